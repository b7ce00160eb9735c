#pragma once

// A transition whose walls move at a given speed: Jinno, Konstandin, Rubira and Stomberg, arXiv:2209.04369. All its
// bubbles are known at the start, and so is the time at which a wall reaches each site.

#include "templat/physics/fluid/fluid_measures.hpp"
#include "templat/physics/fluid/transition.hpp"

namespace templat_fluid {

/// The time of arrival where no wall ever comes.
inline constexpr double never = 1e30;

/// Finds the times of arrival in a tile of sites. A bubble can be the first at one of them only if, at the centre, it
/// trails the first by less than the time that a wall needs for the tile's diagonal.
template <typename T>
struct FindArrivals {
  static constexpr int side = 8;

  BubblesOnLattice bubbles;
  FieldView<T, 3> arrivals;
  Layout<3> layout;
  double t0;
  double wall_speed;
  double diagonal;

  template <typename Point>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double arrival(int bubble, const Point& point) const {
    return bubbles.time(bubble) - t0 + bubbles.distance(bubble, point) / wall_speed;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& tile) const {
    Box<3> box;
    Array<double, 3> centre;
    for (int axis = 0; axis < 3; ++axis) {
      box.begin[axis] = side * tile[axis];
      box.end[axis] = smaller(box.begin[axis] + side, layout.extents[axis]);
      centre[axis] = static_cast<double>(2 * layout.origin[axis] + box.begin[axis] + box.end[axis] - 1) / 2;
    }
    double first = never;
    for (int bubble = 0; bubble < bubbles.count(); ++bubble) first = smaller(first, arrival(bubble, centre));
    for (int bubble = 0; bubble < bubbles.count(); ++bubble)
      if (arrival(bubble, centre) <= first + diagonal / wall_speed) pass_through(bubble, box);
  }

  KOKKOS_INLINE_FUNCTION void pass_through(int bubble, const Box<3>& box) const {
    for (std::int64_t i = box.begin[0]; i < box.end[0]; ++i)
      for (std::int64_t j = box.begin[1]; j < box.end[1]; ++j)
        for (std::int64_t k = box.begin[2]; k < box.end[2]; ++k) {
          const Index<3> site{layout.origin[0] + i, layout.origin[1] + j, layout.origin[2] + k};
          T& earliest = arrivals({layout.ghosts[0] + i, layout.ghosts[1] + j, layout.ghosts[2] + k});
          earliest = smaller(earliest, static_cast<T>(arrival(bubble, site)));
        }
  }
};

template <typename T>
class Higgsless final : public Transition {
 public:
  Higgsless(SectorSetup& setup, const Fluid<T>& fluid) : Transition(setup), fluid_(fluid) {}

  void start(const Instant& now) override {
    const Nucleation& nucleation = fluid_.keys.nucleation;
    const Geometry& geometry = fluid_.universe.geometry;
    const std::vector<Bubble> candidates = candidates_of(nucleation, fluid_.universe, now.t);
    const std::vector<Bubble> survivors = survivors_of(candidates, nucleation, geometry);
    keep(survivors);

    constexpr int side = FindArrivals<T>::side;
    Field<T, 3>& arrivals = fluid_.field(fluid_.arrival);
    Box<3> tiles{};
    for (int axis = 0; axis < 3; ++axis) tiles.end[axis] = (arrivals.layout().extents[axis] + side - 1) / side;
    for_each_index("fluid.arrivals", tiles,
                   FindArrivals<T>{{survivors, geometry},
                                   arrivals.write(),
                                   arrivals.layout(),
                                   now.t,
                                   nucleation.wall_speed,
                                   side * geometry.dx * std::sqrt(geometry.dimensions)});
    Kokkos::fence();
    if (nucleation.kind == Nucleation::exponential) watch_last_candidate({candidates.back().t, now.a});
  }

  [[nodiscard]] Walls measure(const Instant& now) const override {
    return {write_quantity_of(fluid_, now, Quantity::broken), fluid_.state.number(fluid_.wall_speed)};
  }

 private:
  const Fluid<T>& fluid_;
};

}  // namespace templat_fluid
