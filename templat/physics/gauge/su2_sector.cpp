// The SU(2) field. Its stored momenta p are minus half the electric field.

#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/gauge/gauge_start.hpp"
#include "templat/physics/gauge/links.hpp"
#include "templat/physics/gauge/vector_sector.hpp"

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
  GaugeContent content;
  T per_length;
  T charge_weight;    ///< -beta g / 2
  T magnetic_weight;  ///< 2 / (g dx^2)

  static Su2Quantities of(const GaugeFields& fields, int /*index*/) {
    const double g = fields.su2_coupling;
    const double dx = fields.universe().geometry.dx;
    return {{},
            GaugeState<T>(fields),
            fields.content,
            static_cast<T>(1 / dx),
            static_cast<T>(-fields.universe().beta() * g / 2),
            static_cast<T>(2 / (g * dx * dx))};
  }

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
                                              Array<V, tensor_parts>& stress) const {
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
  GaugeContent content;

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
  using Base::bench, Base::universe, Base::content_, Base::fields_, Base::name;

 public:
  Su2Sector(SectorSetup& setup, const GaugeFields& fields) : Base(setup, fields, 0, "SU2", "E_B", "SU2") {
    std::vector<std::string> names;
    std::vector<std::string> momenta;
    for (int i = 0; i < 3; ++i)
      for (int c = 0; c < 4; ++c) {
        names.push_back(concat("SU2Fld_0_", i + 1, "_", c));
        if (c > 0) momenta.push_back("pi_" + names.back());
      }
    setup.state.add_fields(fields.group, names, momenta);
  }

  void kick(const Pass& pass) override {
    TuningContext tuning = this->state().begin_tuning("links.kick", pass.stage == nullptr ? "" : pass.stage->kind());
    this->state().refresh_during(fields_.fields(), Ghosts::rows_between_ranks, [&](const Box<3>& box) {
      kick_links({pass, fields_, box, tuning});
    });
  }
  void move_fields(const Drifts& drifts) override { drift_links(fields_, drifts); }
  void update_fields(const Stage& stage) override { update_links(fields_, stage); }

  void start(const Instant& now) override {
    const double a = now.a;
    const double a_dot = a_dot_of(now, universe());
    for (int i = 0; i < 3; ++i) set_sites(fields_.field(content_.link_array(i)), 1);
    for (int i = 0; i < 3; ++i)
      for (int b = 0; b < 3; ++b) {
        this->write({{Quantities::first_charge + b, 1}});
        start_electric_field(bench(), fields_.su2_start, concat(name(), "_", b + 1), i, -0.5, a, a_dot,
                             fields_.momentum(content_.link_momentum_array(i) + b));
      }
  }

  void load(const SavedRun& saved) override {
    const bool complete = saved.has("SU2Fld_0_1_0(x)");
    std::vector<NamedBlock> arrays = this->state().saved_arrays(this->position());
    std::erase_if(arrays, [&](const NamedBlock& array) { return !complete && array.name.ends_with("_0(x)"); });
    read_arrays(saved.path, *bench().lattice, arrays);
    if (!complete)
      sweep_sites<T>("links.complete", *bench().lattice, fields_.state.grid(), fields_.state.sites().whole,
                     CompleteLinks<T>{GaugeState<T>(fields_), content_});
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    this->add_common_averages(this->measure(), moment.a, "SU2", averages);
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    const Moment& moment = now.moment;
    const Spectrum electric = this->spectrum_of({{Quantities::electric, this->to_electric(moment.a)}});
    this->add_both_spectra(electric, this->spectrum_of({{Quantities::magnetic, 1}}), spectra);
  }
};

}  // namespace

void add_su2_sector(SectorSetup& setup, const GaugeFields& fields) { setup.add_in_precision<Su2Sector>(fields); }

}  // namespace templat::detail
