#include "templat/physics/gauge/su2_axion.hpp"

#include "templat/lattice/site_sweep.hpp"
#include "templat/physics/gauge/clovers.hpp"
#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {
namespace {

/// What its kernels share. Each takes the three axes in turn.
template <typename T>
struct AxionSite {
  using V = Lanes<T>;
  static constexpr int sums = 0;

  GaugeState<T> state;
  GaugeContent content;
  T reference;

  explicit AxionSite(const GaugeFields& fields)
      : state(fields), content(fields.content), reference(static_cast<T>(fields.axion_reference())) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V theta(std::int64_t offset) const {
    return state.fields(0, offset) - reference;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Su2<V> clover(int axis, std::int64_t offset) const {
    return colour_at(state.derived, content.clover_array(axis), offset);
  }
};

template <typename T>
KOKKOS_FORCEINLINE_FUNCTION void store_colour(const ArraySet<T>& arrays, int first, const Site& site,
                                              const Su2<Lanes<T>>& colour) {
  arrays.store(first, site, Array<Lanes<T>, 3>{colour[1], colour[2], colour[3]});
}

/// Writes the momenta of the state plus a multiple of y.
template <typename T>
struct ShiftMomenta : AxionSite<T> {
  using V = Lanes<T>;

  T weight;
  ArraySet<T> target;
  int first;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    const GaugeState<T>& arrays = this->state;
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const std::int64_t next = site.offset + site.up[i];
      const Su2<V> both_ends =
          this->theta(site.offset) * this->clover(i, site.offset) +
          this->theta(next) * carried_over(arrays.link(this->content, i, site.offset), this->clover(i, next));
      store_colour(target, first + 3 * i, site,
                   arrays.link_momentum(this->content, i, site.offset) + in_all_lanes<V>(weight) * both_ends);
    }
    return {};
  }
};

/// Adds the forces that need no loop: p . b on the axion, and theta b x p on the links. It then puts theta times the
/// centred p in place of the clovers.
template <typename T>
struct AddLocalForces : AxionSite<T> {
  using V = Lanes<T>;

  ArraySet<T> registers;
  T on_axion;
  T on_links;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    const GaugeState<T>& arrays = this->state;
    const GaugeContent& counts = this->content;
    const V theta = this->theta(site.offset);
    V product{};
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Su2<V> p = arrays.link_velocity(counts, i, site);
      const Su2<V> behind = carried_over<daggered>(arrays.link(counts, i, site.offset + site.down[i]),
                                                   arrays.link_velocity(counts, i, site, true));
      const Su2<V> centred = in_all_lanes<V>(0.5) * (p + behind);
      const Su2<V> clover = this->clover(i, site.offset);
      product += dot(centred, clover);
      const int first = counts.link_momentum_array(i);
      // The product p b of two elements of the algebra has the part b x p.
      store_colour(registers, first, site,
                   colour_at(registers, first, site.offset) + (on_links * theta) * (p * clover));
      store_colour(arrays.derived, counts.clover_array(i), site, theta * centred);
    }
    registers.store(0, site, add_scaled(on_axion, product, registers(0, site.offset)));
    return {};
  }
};

/// Adds the force of the four plaquettes around each link along `I`, with theta p at each of their corners in turn.
template <typename T, int I>
struct AddLoopForces : AxionSite<T> {
  using V = Lanes<T>;

  ArraySet<T> registers;
  T weight;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    constexpr int j = (I + 1) % 3;
    constexpr int k = (I + 2) % 3;
    const Su2<V> total =
        (loop(site, j, k, true) - loop(site, j, k, false)) - (loop(site, k, j, true) - loop(site, k, j, false));
    const int first = this->content.link_momentum_array(I);
    store_colour(registers, first, site, colour_at(registers, first, site.offset) + in_all_lanes<V>(weight) * total);
    return {};
  }

  /// It goes along I, and then up or down along `j`. The plaquette faces the axis `k`.
  KOKKOS_FORCEINLINE_FUNCTION Su2<V> loop(const Site& site, int j, int k, bool goes_up) const {
    const auto link = [&](int axis, std::int64_t at) { return this->state.link(this->content, axis, at); };
    const std::int64_t across = goes_up ? site.up[j] : site.down[j];
    const Array<std::int64_t, 4> corners{site.offset + site.up[I], site.offset + site.up[I] + across,
                                         site.offset + across, site.offset};
    const Array<Su2<V>, 4> links{link(I, site.offset), goes_up ? link(j, corners[0]) : dagger(link(j, corners[1])),
                                 dagger(link(I, corners[2])),
                                 goes_up ? dagger(link(j, corners[3])) : link(j, corners[2])};
    Su2<V> path = links[0];
    Su2<V> sum = path * this->clover(k, corners[0]);
    TEMPLAT_UNROLL
    for (int m = 1; m < 4; ++m) {
      path = path * links[m];
      sum = sum * links[m] + path * this->clover(k, corners[m]);
    }
    return sum;
  }
};

Storages clover_arrays(const GaugeFields& fields) {
  return {fields.group.scratch.begin() + fields.content.clover_array(), fields.group.scratch.end()};
}

/// b over a clover.
double per_clover(const GaugeFields& fields) {
  return 1 / (4 * fields.su2_coupling * std::pow(fields.universe().geometry.dx, 2));
}

template <typename T, typename Kernel>
void sweep_for_axion(const GaugeFields& fields, const char* problem, const Kernel& kernel) {
  TuningContext tuning = fields.state.begin_tuning(su2_axion_kernel, problem);
  sweep_sites<T>(tuning, su2_axion_kernel, fields.state.grid(), fields.state.sites().whole, kernel);
}

/// Puts the momenta plus `sign` c y into the nine arrays of `target` from `first` on.
void shift_momenta(const GaugeFields& fields, int sign, const Storages& target, int first) {
  const Storages clovers = clover_arrays(fields);
  write_clovers(fields, clovers);
  fields.state.refresh(clovers, Ghosts::faces_between_ranks);
  in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
    const auto weight = static_cast<T>(sign * fields.axion_coupling * per_clover(fields) / 2);
    sweep_for_axion<T>(fields, " shift", ShiftMomenta<T>{AxionSite<T>(fields), weight, ArraySet<T>::of(target), first});
  });
  mark_changed({target.begin() + first, target.begin() + first + 9});
}

}  // namespace

void write_kinetic_momenta(const GaugeFields& fields) {
  shift_momenta(fields, -1, fields.group.scratch, fields.content.kinetic_momentum_array());
}

void make_momenta_canonical(const GaugeFields& fields) {
  fields.state.refresh(fields.fields(), Ghosts::rows_between_ranks);
  shift_momenta(fields, 1, fields.momenta(), fields.content.link_momentum_array());
}

void add_su2_axion_forces(const GaugeFields& fields, const Stage& stage) {
  const Universe& universe = fields.universe();
  const double dx = universe.geometry.dx;
  const double weight = stage.dt * fields.axion_coupling * std::pow(stage.a, universe.units.alpha - 1);
  in_precision(universe.precision, [&]<typename T>(T /*type*/) {
    const AxionSite<T> site(fields);
    const auto registers = ArraySet<T>::of(fields.group.momentum_changes);
    sweep_for_axion<T>(
        fields, " local",
        AddLocalForces<T>{site, registers, static_cast<T>(4 * weight * per_clover(fields) / universe.beta()),
                          static_cast<T>(weight * fields.su2_coupling * dx * per_clover(fields))});
    mark_changed(clover_arrays(fields));
    fields.state.refresh(clover_arrays(fields), Ghosts::rows_between_ranks);
    const auto of_loops = static_cast<T>(weight / (4 * dx));
    sweep_for_axion<T>(fields, " loops", AddLoopForces<T, 0>{site, registers, of_loops});
    sweep_for_axion<T>(fields, " loops", AddLoopForces<T, 1>{site, registers, of_loops});
    sweep_for_axion<T>(fields, " loops", AddLoopForces<T, 2>{site, registers, of_loops});
  });
}

}  // namespace templat::detail
