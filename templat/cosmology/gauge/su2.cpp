// The SU(2) field. Its stored momenta p are minus half the electric field.

#include "templat/cosmology/gauge/links.hpp"
#include "templat/cosmology/gauge/start.hpp"
#include "templat/cosmology/gauge/vector_sector.hpp"
#include "templat/cosmology/vacuum.hpp"

namespace templat::detail {
namespace {

/// The angle of a member of the group over the sine of that angle, from that sine and the cosine.
template <typename T>
struct AngleOverSine {
  KOKKOS_FORCEINLINE_FUNCTION Array<T, 1> operator()(const Array<T, 2>& of) const {
    return {of[0] == 0 ? 1 : std::atan2(of[0], of[1]) / of[0]};
  }
};

/// As colour_current, but exactly 0 where all parts of x, and of y, are equal, as they are in a homogeneous start.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> colour_charge(const Doublet<V>& x, const Doublet<V>& y) {
  const Doublet<V> swapped{y[2], y[3], y[0], y[1]};
  return {V{}, cross(x, swapped), (x[2] * y[0] + x[3] * y[1]) - (x[0] * y[2] + x[1] * y[3]),
          cross(x, Doublet<V>{y[0], y[1], -y[2], -y[3]})};
}

template <typename T>
struct Su2Quantities : VectorQuantity {
  using V = Lanes<T>;
  enum { first_charge = first_own };
  static constexpr int count = first_charge + 3;

  GaugeState<T> state;
  Content content;
  T per_length;
  T charge_weight;    ///< -beta g / 2
  T magnetic_weight;  ///< 2 / (g dx^2)

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    V momentum_squared{};
    V deficit{};
    Array<Su2<V>, 3> divergence;
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Su2<V> momentum = state.link_momentum(content, i, site.offset);
      const Su2<V> link = state.link(content, i, site.offset + site.down[i]);
      divergence[i] = momentum - dagger(link) * state.link_momentum(content, i, site.offset + site.down[i]) * link;
      momentum_squared += norm_squared(momentum);
      deficit += trace_deficit(state.plaquette(content, i, site));
    }
    Su2<V> charge{};
    for (int k = content.complex_scalars; k < content.charged(); ++k)
      charge = charge +
               colour_charge(state.fields.template multiplet<Algebra::doublet>(content.charged_array(k), site.offset),
                             state.momenta.template multiplet<Algebra::doublet>(content.charged_array(k), site.offset));
    Array<V, count> values{};
    set_strengths(values, 4 * momentum_squared, magnetic_weight * (magnetic_weight * deficit));
    TEMPLAT_UNROLL
    for (int b = 1; b <= 3; ++b) {
      values[first_charge + b - 1] = charge_weight * charge[b];
      add_gauss_law<V>(values,
                       {per_length * divergence[0][b], per_length * divergence[1][b], per_length * divergence[2][b]},
                       charge_weight * charge[b]);
    }
    return values;
  }

  /// B is the logarithm of the plaquette, so that one colour alone gives the stress of a U(1) field.
  KOKKOS_FORCEINLINE_FUNCTION void add_stress(const Site& site, const Array<T, 2>& weights,
                                              Array<V, wave_parts>& stress) const {
    Array<Su2<V>, 3> p;
    Array<Su2<V>, 3> b;
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Su2<V> loop = state.plaquette(content, i, site);
      const Su2<V> in_algebra{V{}, loop[1], loop[2], loop[3]};
      const Array<V, 2> sine_cosine{square_root(norm_squared(in_algebra)), loop[0]};
      b[i] = (magnetic_weight * lane_by_lane<T, 1>(sine_cosine, AngleOverSine<T>())[0]) * in_algebra;
      p[i] = state.link_momentum(content, i, site.offset);
    }
    add_outer_product(stress, 4 * weights[0], p);
    add_outer_product(stress, weights[1], b);
  }
};

/// CosmoLattice 1.3 saves three parts of a link, and takes the other to be positive.
template <typename T>
struct CompleteLinks {
  static constexpr int sums = 0;

  GaugeState<T> state;
  Content content;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    for (int i = 0; i < 3; ++i) {
      const Su2<Lanes<T>> u = state.link(content, i, site.offset);
      state.fields.store(content.link_array(i), site, square_root(1 - (u[1] * u[1] + u[2] * u[2] + u[3] * u[3])));
    }
    return {};
  }
};

template <typename T>
class Su2Sector final : public VectorSector<T, Su2Quantities<T>> {
  using Quantities = Su2Quantities<T>;
  using Base = VectorSector<T, Quantities>;
  using Base::bench_, Base::content_, Base::fields_, Base::name, Base::physics_;

 public:
  Su2Sector(Workbench& bench, GeneralFields& fields, int index)
      : Base(bench, fields, index, quantities_of(fields), "SU2", "E_B") {
    fields.add(make_link_equations(physics_.precision));
  }

  void start(double a, double a_dot) override {
    for (int i = 0; i < 3; ++i) set_sites(fields_.field(content_.link_array(i)), 1);
    for (int i = 0; i < 3; ++i)
      for (int b = 0; b < 3; ++b) {
        this->write({a, 0}, {{Quantities::first_charge + b, 1}});
        start_electric_field(bench_, physics_.start.su2, concat(name(), "_", b + 1), i, -0.5, a, a_dot,
                             fields_.momentum(content_.link_momentum_array(i) + b));
      }
  }

  std::vector<NamedBlock> state() override { return arrays(0); }

  void load(const SavedFields& saved) override {
    const bool complete = saved.has(array_name(0, 0));
    read_arrays(saved.path, *bench_.lattice, arrays(complete ? 0 : 1));
    if (!complete)
      sweep_sites<T>("links.complete", *bench_.lattice, fields_.grid(), fields_.sites(),
                     CompleteLinks<T>{GaugeState<T>(fields_), content_});
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    this->add_common_averages(this->measure(moment), moment.a, "SU2", averages);
  }

  void add_spectra(const Moment& moment, const Background& /*background*/, Spectra& spectra) override {
    const Spectrum electric = this->spectrum_of(moment, {{Quantities::electric, this->to_electric(moment.a)}});
    this->add_both_spectra(electric, this->spectrum_of(moment, {{Quantities::magnetic, 1}}), spectra);
  }

 private:
  static Quantities quantities_of(const GeneralFields& fields) {
    const Physics& physics = fields.physics();
    const double g = physics.facts.su2_coupling;
    const double dx = physics.geometry.dx;
    return {{},
            GaugeState<T>(fields),
            physics.facts.content,
            static_cast<T>(1 / dx),
            static_cast<T>(-physics.beta() * g / 2),
            static_cast<T>(2 / (g * dx * dx))};
  }

  static std::string array_name(int axis, int part) { return concat("SU2Fld_0_", axis + 1, "_", part, "(x)"); }

  std::vector<NamedBlock> arrays(int first_part) {
    std::vector<NamedBlock> all;
    for (int i = 0; i < 3; ++i)
      for (int c = first_part; c < 4; ++c) {
        all.push_back({array_name(i, c), fields_.field(content_.link_array(i) + c)});
        if (c > 0) all.push_back({"pi_" + array_name(i, c), fields_.momentum(content_.link_momentum_array(i) + c - 1)});
      }
    return all;
  }
};

}  // namespace

GaugeSectorKind su2_kind() {
  return {&Content::su2_fields,
          {{"E_B_K", "electric_energy_snapshot_SU2"}, {"E_B_G", "magnetic_energy_snapshot_SU2"}},
          make_sector<Su2Sector>};
}

}  // namespace templat::detail
