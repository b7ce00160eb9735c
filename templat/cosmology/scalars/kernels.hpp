#pragma once

// The boundary between the code compiled once and the code compiled with each model. Every lattice has three axes
// here, some perhaps of one site, and sites count from the rank's first owned one.

#include <array>

#include "templat/lattice/block.hpp"
#include "templat/parallel/exact_sum.hpp"
#include "templat/parallel/layout.hpp"

namespace templat::detail {

/// The first owned site of each field's array.
using Arrays = std::vector<std::byte*>;

template <typename T, int Count>
Array<T*, Count> typed(const Arrays& arrays) {
  Array<T*, Count> pointers{};
  for (int f = 0; f < Count; ++f) pointers[f] = reinterpret_cast<T*>(arrays[f]);
  return pointers;
}

/// The shape that all arrays share. A sweep reads ghosts only along split axes, and wraps around the others.
struct SweepGrid {
  Index<3> extents;
  Index<3> strides;
  Array<bool, 3> split;

  /// The offset from position `i` along `axis` to its neighbour.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t below(int axis, std::int64_t i) const {
    return i == 0 && !split[axis] ? (extents[axis] - 1) * strides[axis] : -strides[axis];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t above(int axis, std::int64_t i) const {
    return i == extents[axis] - 1 && !split[axis] ? (1 - extents[axis]) * strides[axis] : strides[axis];
  }
  /// The offset to the next site when the ghosts are current: 0 along an axis of one site.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t step(int axis) const {
    return extents[axis] == 1 && !split[axis] ? 0 : strides[axis];
  }
};

/// The force is gradient * laplacian(phi) - potential * dV/dphi, with the Laplacian in lattice units.
struct ForceWeights {
  double gradient;
  double potential;
};

/// The sums of a sweep, over all fields: pi^2, -phi laplacian(phi), and V.
inline constexpr int sweep_sums = 3;

struct SweepPass {
  SweepGrid grid;
  Arrays phi;
  Arrays pi;
  Arrays new_phi;  ///< The same arrays when working in place.
  Arrays new_pi;
  Box<3> kicked;  ///< Whole rows.
  /// Without drifts, phi is only read.
  bool drifts;
  std::array<double, 2> drift_weights;  ///< phi += weight * pi, twice.
  ForceWeights force;
  std::array<double, 2> kick_durations;
  /// Marching: planes, rows and lanes of a team. By rows: tile[1] rows in a cache block. No result depends on it.
  Index<3> tile;
  ExactSink sink;
};

/// The state for measuring: phi with current ghosts, and pi, which leads by `momentum_lead`.
struct Observation {
  SweepGrid grid;
  Arrays phi;
  Arrays pi;
  ForceWeights force;
  double momentum_lead;
};

/// The sums of `add_moments` for each field; the terms of V follow the last field's. The first four are of
/// differences from a typical value, which keeps a small variance accurate beside a large mean.
enum MomentSum { sum_phi, sum_pi, sum_phi_squared, sum_pi_squared, sum_gradient_squared, moment_sums };

/// A quantity at each site: potential * V, plus these weights times each field's own.
struct Density {
  struct OfField {
    double phi = 0;
    double pi = 0;
    double pi_squared = 0;
    double gradient_squared = 0;  ///< Of forward differences, in lattice units.
  };

  std::vector<OfField> fields;
  double potential = 0;
};

class ScalarKernels {
 public:
  virtual ~ScalarKernels() = default;

  /// Whether `sweep` is the GPU's kernel, which cannot drift in place, or the CPU's.
  [[nodiscard]] virtual bool marches() const = 0;
  virtual void sweep(const SweepPass& pass) const = 0;

  /// `typical` holds phi and pi for each field in turn.
  virtual void add_moments(const Observation& state, const Box<3>& sites, const std::vector<double>& typical,
                           const ExactSink& sink) const = 0;
  virtual void add_curvatures(const Observation& state, const ExactSink& sink) const = 0;
  virtual void write(const Observation& state, const Density& density, const Block& target) const = 0;
};

}  // namespace templat::detail
