// A non-compact U(1) field. Its kick is compiled with the model: see gauge_kick.hpp.

#include "templat/cosmology/measure/helicities.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/gauge/axion_forces.hpp"
#include "templat/physics/gauge/gauge_start.hpp"
#include "templat/physics/gauge/vector_sector.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct U1Quantities : VectorQuantity {
  using V = Lanes<T>;
  enum { magnetic_x = first_own, magnetic_y, magnetic_z, charge, topological, topological_squared };
  static constexpr int count = topological_squared + 1;

  GaugeState<T> state;
  GaugeContent content;
  int field;
  T per_length;
  T charge_weight;  ///< 2 beta / dx
  T axion_weight;   ///< -c / (2 dx^2)

  static U1Quantities of(const GaugeFields& fields, int index) {
    const double dx = fields.universe().geometry.dx;
    return {{},
            GaugeState<T>(fields),
            fields.content,
            index,
            static_cast<T>(1 / dx),
            static_cast<T>(2 * fields.universe().beta() / dx),
            static_cast<T>(-fields.axion_coupling / (2 * dx * dx))};
  }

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
                                              Array<V, tensor_parts>& stress) const {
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
  using Base::bench, Base::universe, Base::content_, Base::fields_, Base::index_, Base::name;

 public:
  U1Sector(SectorSetup& setup, const GaugeFields& fields, int index)
      : Base(setup, fields, index, "U1", "E_A", concat("U1_", index)), first_(content_.u1_array(index)) {
    std::vector<std::string> names;
    std::vector<std::string> momenta;
    for (int i = 1; i <= 3; ++i) {
      names.push_back(concat(name(), "_", i));
      momenta.push_back("pi_" + names.back());
    }
    setup.state.add_fields(fields.group, names, momenta,
                           [this](double a) { return fields_.scalars.stretch(a) * this->to_electric(a); });
    if (index == 0) setup.outputs.series.emplace_back(topological_series);
    if (fields.wants_helicities)
      for (const char* stem : {"chiral_", "chiral_Elec_"}) setup.outputs.spectra.push_back(stem + name());
  }

  void start(const Instant& now) override {
    const double a = now.a;
    const double a_dot = a_dot_of(now, universe());
    for (int i = 0; i < 3 && fields_.u1_start == GaugeModes::vacuum; ++i)
      draw_potential(bench(), name(), i, fields_.field(first_ + i));
    for (int i = 0; i < 3; ++i) {
      this->write({{Quantities::charge, 1}});
      start_electric_field(bench(), fields_.u1_start, name(), i, 1, a, a_dot, fields_.momentum(first_ + i));
    }
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    const std::vector<Moments> measured = this->measure();
    this->add_common_averages(measured, moment.a, concat("U1", index_), averages);
    // All U(1) fields share this row.
    auto row = std::find_if(averages.rows.begin(), averages.rows.end(),
                            [](const Row& each) { return each.series == topological_series; });
    if (row == averages.rows.end()) row = averages.rows.insert(row, Row{topological_series});
    row->quantities.push_back({"<EB>_" + name(), "omega_star^4", measured[Quantities::topological].mean});
    row->quantities.push_back({"<(EB)^2>_" + name(), "omega_star^8", measured[Quantities::topological_squared].mean});
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    const Moment& moment = now.moment;
    Spectrum magnetic;
    for (int i = 0; i < 3; ++i) add_values(magnetic, this->spectrum_of({{Quantities::magnetic_x + i, 1}}));
    this->add_both_spectra(bench().spectrum_of(fields_.momenta(), first_, 3, this->to_electric(moment.a)), magnetic,
                           spectra);
    if (!fields_.wants_helicities) return;
    add_chiral("chiral_", fields_.fields(), 1, "omega_star^2", spectra);
    add_chiral("chiral_Elec_", fields_.momenta(), this->to_electric(moment.a), "omega_star^4", spectra);
  }

 private:
  void add_chiral(const char* stem, const std::vector<SharedStorage>& arrays, double factor, const char* unit,
                  Spectra& spectra) {
    find_helicities(bench(), {arrays[first_]->owned(), arrays[first_ + 1]->owned(), arrays[first_ + 2]->owned()}, 2,
                    false);
    spectra.sets.push_back(bench().set_of(stem + name(), helicity_spectra(bench(), factor * factor, unit)));
  }

  static constexpr const char* topological_series = "topological_charges";

  int first_;
};

}  // namespace

void add_u1_sectors(SectorSetup& setup, const GaugeFields& fields) {
  for (int index = 0; index < fields.content.u1_fields; ++index) setup.add_in_precision<U1Sector>(fields, index);
}

}  // namespace templat::detail
