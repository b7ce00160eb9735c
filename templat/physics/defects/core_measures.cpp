#include "templat/physics/defects/core_measures.hpp"

#include "templat/cosmology/measure/quantities.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/defects/core_quantities.hpp"
#include "templat/physics/defects/structure.hpp"
#include "templat/physics/gauge/coupling_passes.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct StoredCore {
  ArrayList<T, 2> weight_and_potential;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 2> operator()(const ArraySet<T>& /*fields*/,
                                                            const GaugeContent& /*content*/, const Site& site) const {
    return {weight_and_potential(0, site.offset), weight_and_potential(1, site.offset)};
  }
};

template <typename T, bool Gauged>
struct WriteWindings {
  static constexpr int sums = 0;
  Windings<T, Gauged> windings;
  ArrayList<T, 3> targets;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    const Array<Lanes<T>, 3> sizes = windings.sizes(site);
    TEMPLAT_UNROLL
    for (int k = 0; k < 3; ++k) targets.store(k, site, sizes[k]);
    return {};
  }
};

/// Replaces W with factor * (1 - W) times an array, or times a part of the magnetic field whose arrays start there.
template <typename T>
struct ApplyMask {
  static constexpr int sums = 0;
  GaugeState<T> state;
  bool of_momenta;
  int array;
  int magnetic_axis;  ///< Negative for the array itself.
  T factor;
  T* target;
  Index<3> target_strides;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    T* const here = target + offset_of(site.index, target_strides);
    const Lanes<T> value = magnetic_axis >= 0 ? state.magnetic(array, magnetic_axis, site)
                                              : (of_momenta ? state.momenta : state.fields)(array, site.offset);
    store_lanes(here, factor * (value * (1 - load_lanes(here, site.count))), site.count);
    return {};
  }
};

/// With current ghosts.
template <typename T>
DefectParts<T> observed_parts(const GaugeFields& fields, const DefectField& field) {
  if (field.complex_scalar) fields.observe(false);
  fields.state.refresh(field.components, Ghosts::rows_between_ranks);
  return DefectParts<T>::of(fields, field.components, field.complex_scalar);
}

GaugeFields* gauge_fields_of(const Matter& matter) {
  GaugeSector* const gauge = matter.find<GaugeSector>();
  return gauge == nullptr ? nullptr : &gauge->fields;
}

}  // namespace

FieldsOfDefects::FieldsOfDefects(Matter& matter)
    : ungauged_{{{scalars_of(matter).physics.content}},
                scalars_of(matter).physics,
                matter.state,
                scalars_of(matter).fields.group},
      all_(gauge_fields_of(matter) == nullptr ? ungauged_ : *gauge_fields_of(matter)) {}

double mean_structure(const GaugeFields& fields, const DefectField& field) {
  return in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
    const DefectParts<T> parts = observed_parts<T>(fields, field);
    const auto mean_of = [&](const auto& set) { return moments_of<T>(fields.state, set)[0].mean; };
    if (field.vacua > 0) return mean_of(AngleWallLinks<T>{{}, parts, static_cast<T>(field.vacua)});
    if (field.components.size() == 1) return mean_of(WallLinks<T>{{}, parts});
    if (field.components.size() == 3) return mean_of(Degrees<T>{{}, parts});
    return parts.u1_fields > 0 ? mean_of(Windings<T, true>{{}, parts}) : mean_of(Windings<T, false>{{}, parts});
  });
}

void write_windings(const GaugeFields& fields, const DefectField& field, const Storages& targets) {
  in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
    const State& state = fields.state;
    const DefectParts<T> parts = observed_parts<T>(fields, field);
    const auto sweep = [&](const auto& kernel) {
      sweep_sites<T>("defects.windings", state.decomposition(), state.grid(), state.sites().whole, kernel);
    };
    parts.u1_fields > 0 ? sweep(WriteWindings<T, true>{{{}, parts}, ArrayList<T, 3>::of(targets)})
                        : sweep(WriteWindings<T, false>{{{}, parts}, ArrayList<T, 3>::of(targets)});
  });
}

std::vector<Moments> core_moments(const GaugeFields& fields, const SharedStorage& weight,
                                  const SharedStorage& potential, const std::vector<int>& is_counted, double a) {
  fields.observe(false);
  const Buffer counted = Buffer::from_host("defects.counted", is_counted);
  return in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
    auto quantities = CoreQuantities<T, StoredCore<T>>::of({ArrayList<T, 2>::of({weight, potential})}, fields, a);
    quantities.is_counted = counted.data<int>();
    return moments_of<T>(fields.state, quantities);
  });
}

std::vector<Quantity> weighted_energies(const GaugeFields& fields, const std::vector<Moments>& moments, double a) {
  const Geometry& geometry = fields.universe().geometry;
  const double volume = std::pow(a * geometry.dx, geometry.dimensions) * geometry.sites();
  const double gauge = 0.5 / (fields.universe().beta() * std::pow(a, 4));
  const double per_area = 1 / (geometry.dx * geometry.dx);
  const double stretch = fields.scalars.stretch(a);
  const std::string unit = concat("f_star^2 omega_star^", 2 - geometry.dimensions);
  const auto energy = [&](const char* name, CoreEnergy which, double factor) {
    return Quantity{name, unit, volume * factor * moments[which].mean};
  };
  return {energy("Ekin", core_kinetic, std::pow(a, -6)), energy("Egrad", core_gradient, per_area / (a * a)),
          energy("Epot", core_potential, 1), energy("EE", core_electric, gauge * stretch),
          energy("EB", core_magnetic, gauge * per_area / stretch)};
}

void add_masked_spectra(Workbench& bench, const GaugeFields& fields, const std::vector<int>& arrays, bool with_u1,
                        double a, const std::string& suffix, const std::function<void()>& write_weight,
                        Spectra& spectra) {
  fields.observe(false);
  const State& state = fields.state;
  const auto write = [&](bool of_momenta, int array, int magnetic_axis, double factor) {
    write_weight();
    const Block target = bench.transform.sites();
    in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
      sweep_sites<T>("defects.mask", state.decomposition(), state.grid(), state.sites().whole,
                     ApplyMask<T>{GaugeState<T>(fields), of_momenta, array, magnetic_axis, static_cast<T>(factor),
                                  reinterpret_cast<T*>(target.data), to_index<3>(target.strides)});
    });
  };
  const double alpha = bench.universe.units.alpha;
  const auto of_scalars = [&](bool of_momenta, double factor) {
    return bench.summed_spectra_of(static_cast<int>(arrays.size()),
                                   [&](int c) { write(of_momenta, arrays[c], -1, factor); });
  };
  spectra.sets.push_back(
      bench.set_of("masked" + suffix, {named(of_scalars(false, 1), "phi", "f_star^2"),
                                       named(of_scalars(true, std::pow(a, alpha - 3)), "pi", energy_unit)}));
  if (!with_u1) return;
  const GaugeContent& content = fields.content;
  const Spectrum electric = bench.summed_spectra_of(3 * content.u1_fields, [&](int i) {
    write(true, content.u1_array(0) + i, -1, std::pow(a, alpha - 1));
    divide_by_function(fields, content.u1_array(0) + i, bench.transform.sites());
  });
  const Spectrum magnetic = bench.summed_spectra_of(3 * content.u1_fields, [&](int i) {
    write(false, content.u1_array(i / 3), i % 3, 1 / bench.universe.geometry.dx);
  });
  spectra.sets.push_back(
      bench.set_of("masked_U1" + suffix, {named(electric, "E", "omega_star^4"), named(magnetic, "B", "omega_star^4")}));
}

void watch_width_of_cores(const Universe& universe, double t, double narrowness, double worst,
                          const std::string& ending, Advice& advice) {
  if (!(narrowness > narrowest_core)) return;
  advice.report("cores", concat("at t = ", t,
                                " the cores of the defects are too narrow for the lattice: their mass times a dx is ",
                                format_number(narrowness, 2), ". ",
                                raise_n(universe, std::max(narrowness, worst) / (0.75 * narrowest_core)), ending));
}

}  // namespace templat::detail
