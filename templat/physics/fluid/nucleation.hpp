#pragma once

// When and where bubbles may appear. Every rank works out the same lists.

#include "templat/physics/fluid/fluid_keys.hpp"

namespace templat_fluid {

inline constexpr std::int64_t most_candidates = 10'000'000;

/// Of an exponential nucleation: about how many bubbles survive, and how many are tried.
double expected_bubbles(const Nucleation& nucleation, const Geometry& geometry);
double candidate_count(const Nucleation& nucleation, const Geometry& geometry);

/// In the order of time, and inside the box. Those that are drawn start at t0.
std::vector<Bubble> candidates_of(const Nucleation& nucleation, const Universe& universe, double t0);
/// Those that no earlier one's wall has reached.
std::vector<Bubble> survivors_of(const std::vector<Bubble>& candidates, const Nucleation& nucleation,
                                 const Geometry& geometry);

/// x, y and z as far as the lattice has them, perhaps after t.
std::vector<std::string> bubble_columns(const Geometry& geometry, bool with_time);

/// The distance along one axis to the nearest periodic image.
KOKKOS_FORCEINLINE_FUNCTION double nearest_image(double apart, double length) {
  return apart - length * std::rint(apart / length);
}

/// Bubbles as a kernel reads them.
class BubblesOnLattice {
 public:
  BubblesOnLattice(const std::vector<Bubble>& bubbles, const Geometry& geometry);

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count() const { return static_cast<int>(numbers_.extent(0) / 4); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double time(int bubble) const { return numbers_(4 * bubble + 3); }
  /// To a point whose coordinates along the axes of the lattice are in units of dx.
  template <typename Point>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double distance(int bubble, const Point& point) const {
    double squared = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double apart = nearest_image(dx_ * static_cast<double>(point[axis]) - numbers_(4 * bubble + axis), length_);
      squared += apart * apart;
    }
    return std::sqrt(squared);
  }

 private:
  Kokkos::View<const double*, MemorySpace> numbers_;
  double dx_;
  double length_;
};

/// A copy that kernels can read.
Kokkos::View<const double*, MemorySpace> for_kernels(const std::vector<double>& numbers);

}  // namespace templat_fluid
