// What is measured of a network of defects, beyond its fields. The real components of the scalar are the first arrays.

#include "templat/cosmology/gauge/sector.hpp"
#include "templat/cosmology/defects/global_potential.hpp"
#include "templat/cosmology/defects/structure.hpp"
#include "templat/cosmology/stencil.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct DefectQuantities {
  using V = Lanes<T>;
  // The energies are weighted, and lack their constant factors.
  enum { norm, kinetic, gradient, potential, electric, magnetic, masked_array, masked_magnetic };
  static constexpr int count = masked_magnetic + 3;
  static constexpr int spread = 1;

  GaugeState<T> state;
  Content content;
  Stencil<T> stencil;
  GlobalPotential<T> global;
  ArraySet<T> array;  ///< The one that is to be masked.

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    Array<V, count> values{};
    V excess;
    if (content.local_strings > 0) {
      const V norm_squared_here = norm_squared(state.fields.template multiplet<Algebra::complex>(0, site.offset));
      const auto ahead = state.template differences<Algebra::complex>(content, 0, site);
      excess = norm_squared_here - T(0.5);
      values[norm] = square_root(norm_squared_here);
      values[kinetic] = norm_squared(state.momenta.template multiplet<Algebra::complex>(0, site.offset));
      values[potential] = global.stretch * excess * excess;
      TEMPLAT_UNROLL
      for (int i = 0; i < 3; ++i) {
        values[masked_magnetic + i] = state.magnetic(2, i, site);
        values[gradient] += norm_squared(ahead[i]);
        values[electric] += state.momenta(2 + i, site.offset) * state.momenta(2 + i, site.offset);
        values[magnetic] += values[masked_magnetic + i] * values[masked_magnetic + i];
      }
    } else {
      const auto local = global.at([&](int f) { return state.fields(f, site.offset); });
      excess = local.norm_squared - 1;
      values[norm] = square_root(local.norm_squared);
      values[potential] = local.value();
      for (int f = 0; f < content.singlets; ++f) {
        values[kinetic] += T(0.5) * state.momenta(f, site.offset) * state.momenta(f, site.offset);
        values[gradient] += T(0.5) * stencil.differences(site, state.fields, f).gradient_squared;
      }
    }
    const V weight = excess <= 0 ? 4 / global.stretch * values[potential] : V{};
    TEMPLAT_UNROLL
    for (int k = kinetic; k <= magnetic; ++k) values[k] *= weight;
    values[masked_array] = array(0, site.offset);
    TEMPLAT_UNROLL
    for (int k = masked_array; k < count; ++k) values[k] *= 1 - weight;
    return values;
  }
};

template <typename T>
class DefectSector final : public Sector {
  using Q = DefectQuantities<T>;

 public:
  DefectSector(Workbench& bench, GeneralFields& fields, int /*index*/)
      : Sector(bench),
        fields_(fields),
        asked_(physics_.defects),
        local_(physics_.facts.content.local_strings > 0),
        components_(local_ ? 2 : physics_.facts.content.singlets) {}

  void start(double /*a*/, double /*a_dot*/) override {}
  std::vector<NamedBlock> state() override { return {}; }

  void add_names(OutputNames& names) const override {
    if (!local_) names.series.emplace_back("norm");
    if (asked_.energies || asked_.structure) names.series.emplace_back("defects");
    if (!local_) names.spectra.push_back(id("norm"));
    if (asked_.masked_spectra) names.spectra.push_back(id("masked"));
    if (asked_.masked_spectra && local_) names.spectra.push_back(id("masked_U1"));
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    const double a = moment.a;
    averages.beside_scale_factor.push_back({"resolutionPreservingFactor", "1", fields_.stretch(a)});
    fields_.observe(moment);
    const std::vector<Moments> measured =
        !local_ || asked_.energies ? moments_of<T>(fields_, quantities(a)) : std::vector<Moments>();
    if (!local_)
      averages.rows.push_back({"norm",
                               {{"norm(phi)", "f_star", measured[Q::norm].mean},
                                {"norm(phi)^2", "f_star^2", measured[Q::norm].mean_square()},
                                {"var(norm(phi))", "f_star^2", measured[Q::norm].variance}}});
    if (fields_.is_diffusing() || !(asked_.energies || asked_.structure)) return;
    Row& row = averages.rows.emplace_back(Row{"defects"});
    if (asked_.energies) row.quantities = weighted_energies(measured, a);
    if (asked_.structure) row.quantities.push_back(measure_structure(fields_, components_));
  }

  void add_spectra(const Moment& moment, const Background& /*background*/, Spectra& spectra) override {
    fields_.observe(moment);
    const double a = moment.a;
    const double alpha = physics_.facts.units.alpha;
    const auto sum = [&](const std::vector<SharedStorage>& arrays, int first, int count, double factor, bool masked) {
      Spectrum total;
      for (int c = first; c < first + count; ++c)
        add_values(total, masked ? masked_spectrum(a, arrays[c], Q::masked_array, factor)
                                 : bench_.spectrum_of(arrays[c]->owned(), factor));
      return total;
    };
    for (const bool masked : {false, true})
      if (masked ? asked_.masked_spectra : !local_)
        spectra.sets.push_back(
            {id(masked ? "masked" : "norm"),
             bench_.meter.bins(),
             {named(sum(fields_.fields(), 0, components_, 1, masked), "phi", "f_star^2"),
              named(sum(fields_.momenta(), 0, components_, std::pow(a, alpha - 3), masked), "pi", energy_unit)}});
    if (!asked_.masked_spectra || !local_) return;
    Spectrum magnetic;
    for (int i = 0; i < 3; ++i)
      add_values(magnetic, masked_spectrum(a, fields_.fields()[0], Q::masked_magnetic + i, 1 / physics_.geometry.dx));
    spectra.sets.push_back({id("masked_U1"),
                            bench_.meter.bins(),
                            {named(sum(fields_.momenta(), 2, 3, std::pow(a, alpha - 1), true), "E", "omega_star^4"),
                             named(magnetic, "B", "omega_star^4")}});
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    if (label != "Snorm") return;
    fields_.observe(moment);
    write_quantities<T>(fields_, quantities(moment.a), {{Q::norm, 1}}, bench_.transform.sites());
    take({"S_norm", bench_.transform.sites()});
  }

 private:
  [[nodiscard]] SpectrumName id(const std::string& name) const { return {name, physics_.spectra.unbinned}; }

  [[nodiscard]] Q quantities(double a) const {
    return {GaugeState<T>(fields_), physics_.facts.content, Stencil<T>(fields_.grid(), physics_.radius),
            GlobalPotential<T>{components_}.at_time(fields_, a), ArraySet<T>::of(fields_.fields())};
  }

  Spectrum masked_spectrum(double a, const SharedStorage& array, int quantity, double factor) {
    Q terms = quantities(a);
    terms.array = ArraySet<T>::of({array});
    write_quantities<T>(fields_, terms, {{quantity, factor}}, bench_.transform.sites());
    return bench_.spectrum_of_sites();
  }

  [[nodiscard]] std::vector<Quantity> weighted_energies(const std::vector<Moments>& measured, double a) const {
    const Geometry& geometry = physics_.geometry;
    const double volume = std::pow(a * geometry.dx, geometry.dimensions) * geometry.sites();
    const double gauge = 0.5 / (physics_.beta() * std::pow(a, 4));
    const double per_area = 1 / (geometry.dx * geometry.dx);
    const std::string unit = concat("f_star^2 omega_star^", 2 - geometry.dimensions);
    std::vector<Quantity> energies;
    double total = 0;
    double lagrangian = 0;
    const auto add = [&](const char* name, int quantity, double factor, double sign) {
      energies.push_back({name, unit, volume * factor * measured[quantity].mean});
      total += energies.back().value;
      lagrangian += sign * energies.back().value;
    };
    add("Ekin", Q::kinetic, std::pow(a, -6), 1);
    add("Egrad", Q::gradient, per_area / (a * a), -1);
    add("Epot", Q::potential, 1, -1);
    if (local_) {
      add("EE", Q::electric, gauge * fields_.stretch(a), 1);
      add("EB", Q::magnetic, gauge * per_area / fields_.stretch(a), -1);
    }
    energies.push_back({"Etot", unit, total});
    energies.push_back({"Elag", unit, lagrangian});
    return energies;
  }

  GeneralFields& fields_;
  const DefectSettings& asked_;
  bool local_;
  int components_;
};

}  // namespace

GaugeSectorKind global_defect_kind() {
  return {&Content::global_defects, {{"Snorm", "snapshot_scalar_singlet_norm"}}, make_sector<DefectSector>};
}

GaugeSectorKind local_string_kind() { return {&Content::local_strings, {}, make_sector<DefectSector>}; }

}  // namespace templat::detail
