// A non-compact U(1) field. Its kick is compiled with the model: see kick.hpp.

#include "templat/cosmology/gauge/axion.hpp"
#include "templat/cosmology/gauge/start.hpp"
#include "templat/cosmology/gauge/vector_sector.hpp"
#include "templat/cosmology/helicities.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct U1Quantities : VectorQuantity {
  using V = Lanes<T>;
  enum { magnetic_x = first_own, magnetic_y, magnetic_z, charge, topological, topological_squared };
  static constexpr int count = topological_squared + 1;

  GaugeState<T> state;
  Content content;
  int field;
  T per_length;
  T charge_weight;  ///< 2 beta / dx
  T axion_weight;   ///< -c / (2 dx^2)

  KOKKOS_FORCEINLINE_FUNCTION void strengths(const Site& site, Array<V, 3>& e, Array<V, 3>& b) const {
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      e[i] = state.momenta(content.u1_array(field, i), site.offset);
      b[i] = per_length * state.magnetic(content.u1_array(field), i, site);
    }
  }

  template <Algebra Which>
  KOKKOS_FORCEINLINE_FUNCTION V charge_of(int k, const Site& site) const {
    return (charge_weight * state.phase(content, k, field)) *
           cross(state.fields.template multiplet<Which>(content.charged_array(k), site.offset),
                 state.momenta.template multiplet<Which>(content.charged_array(k), site.offset));
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    const int first = content.u1_array(field);
    Array<V, 3> e;
    Array<V, 3> b;
    strengths(site, e, b);
    Array<V, count> values{};
    set_strengths(values, e[0] * e[0] + e[1] * e[1] + e[2] * e[2], b[0] * b[0] + b[1] * b[1] + b[2] * b[2]);
    Array<V, 3> divergence;
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const V behind = state.momenta(first + i, site.offset + site.down[i]);
      divergence[i] = per_length * (e[i] - behind);
      values[magnetic_x + i] = b[i];
      values[topological] += per_length * state.centred_momentum(first, i, site, site.offset) *
                             state.centred_magnetic(first, i, site, site.offset);
    }
    values[topological_squared] = values[topological] * values[topological];
    for (int k = 0; k < content.charged(); ++k)
      values[charge] +=
          k < content.complex_scalars ? charge_of<Algebra::complex>(k, site) : charge_of<Algebra::doublet>(k, site);
    if (content.axions > 0 && field == 0) values[charge] += axion_weight * axion_charge(state, first, site);
    add_gauss_law(values, divergence, values[charge]);
    return values;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_stress(const Site& site, const Array<T, 2>& weights,
                                              Array<V, wave_parts>& stress) const {
    Array<V, 3> e;
    Array<V, 3> b;
    strengths(site, e, b);
    add_outer_product(stress, weights[0], e);
    add_outer_product(stress, weights[1], b);
  }
};

template <typename T>
class U1Sector final : public VectorSector<T, U1Quantities<T>> {
  using Quantities = U1Quantities<T>;
  using Base = VectorSector<T, Quantities>;
  using Base::bench_, Base::content_, Base::fields_, Base::index_, Base::name, Base::physics_;

 public:
  U1Sector(Workbench& bench, GeneralFields& fields, int index)
      : Base(bench, fields, index,
             {{},
              GaugeState<T>(fields),
              bench.physics.facts.content,
              index,
              static_cast<T>(1 / bench.physics.geometry.dx),
              static_cast<T>(2 * bench.physics.beta() / bench.physics.geometry.dx),
              static_cast<T>(-bench.physics.facts.axion.coupling / (2 * std::pow(bench.physics.geometry.dx, 2)))},
             "U1", "E_A"),
        first_(content_.u1_array(index)) {}

  void start(double a, double a_dot) override {
    for (int i = 0; i < 3 && physics_.start.u1 == GaugeModes::vacuum; ++i)
      draw_potential(bench_, name(), i, fields_.field(first_ + i));
    for (int i = 0; i < 3; ++i) {
      this->write({a, 0}, {{Quantities::charge, 1}});
      start_electric_field(bench_, physics_.start.u1, name(), i, 1, a, a_dot, fields_.momentum(first_ + i));
    }
  }

  std::vector<NamedBlock> state() override {
    std::vector<NamedBlock> arrays;
    for (int i = 0; i < 3; ++i) {
      arrays.push_back({concat(name(), "_", i + 1, "(x)"), fields_.field(first_ + i)});
      arrays.push_back({concat("pi_", name(), "_", i + 1, "(x)"), fields_.momentum(first_ + i)});
    }
    return arrays;
  }

  void add_names(OutputNames& names) const override {
    Base::add_names(names);
    names.series.emplace_back(topological_series);
    if (physics_.spectra.chiral)
      for (const char* stem : {"chiral_", "chiral_Elec_"}) names.spectra.push_back(this->spectrum_name(stem + name()));
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    const std::vector<Moments> measured = this->measure(moment);
    this->add_common_averages(measured, moment.a, concat("U1", index_), averages);
    // All U(1) fields share this row.
    auto row = std::find_if(averages.rows.begin(), averages.rows.end(),
                            [](const Row& each) { return each.series == topological_series; });
    if (row == averages.rows.end()) row = averages.rows.insert(row, Row{topological_series});
    row->quantities.push_back({"<EB>_" + name(), "omega_star^4", measured[Quantities::topological].mean});
    row->quantities.push_back({"<(EB)^2>_" + name(), "omega_star^8", measured[Quantities::topological_squared].mean});
  }

  void add_spectra(const Moment& moment, const Background& /*background*/, Spectra& spectra) override {
    Spectrum magnetic;
    for (int i = 0; i < 3; ++i) add_values(magnetic, this->spectrum_of(moment, {{Quantities::magnetic_x + i, 1}}));
    this->add_both_spectra(this->summed_spectrum(fields_.momenta(), first_, 3, this->to_electric(moment.a)), magnetic,
                           spectra);
    if (!physics_.spectra.chiral) return;
    add_chiral("chiral_", fields_.fields(), 1, "omega_star^2", spectra);
    add_chiral("chiral_Elec_", fields_.momenta(), this->to_electric(moment.a), "omega_star^4", spectra);
  }

 private:
  void add_chiral(const char* stem, const std::vector<SharedStorage>& arrays, double factor, const char* unit,
                  Spectra& spectra) {
    find_helicities(bench_, {arrays[first_]->owned(), arrays[first_ + 1]->owned(), arrays[first_ + 2]->owned()}, 2,
                    false);
    spectra.sets.push_back(
        {this->spectrum_name(stem + name()), bench_.meter.bins(), helicity_spectra(bench_, factor * factor, unit)});
  }

  static constexpr const char* topological_series = "topological_charges";

  int first_;
};

}  // namespace

GaugeSectorKind u1_kind() {
  return {&Content::u1_fields,
          {{"E_A_K", "electric_energy_snapshot_U1"}, {"E_A_G", "magnetic_energy_snapshot_U1"}},
          make_sector<U1Sector>};
}

}  // namespace templat::detail
