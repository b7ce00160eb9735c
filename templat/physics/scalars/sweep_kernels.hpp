#pragma once

// The boundary between the code compiled once and the code compiled with each model. Every lattice has three axes
// here, some perhaps of one site, and sites count from the rank's first owned one.

#include <array>

#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

/// The first owned site of each field's array.
using Arrays = std::vector<std::byte*>;

template <typename T, int Count>
Array<T*, Count> typed(const Arrays& arrays) {
  Array<T*, Count> pointers{};
  for (int f = 0; f < Count; ++f) pointers[f] = reinterpret_cast<T*>(arrays[f]);
  return pointers;
}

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
  const Universe* universe;
  Kick kick;
  TuningContext* tuning;
  ExactSink sink;
};

/// The state for measuring: phi with current ghosts, and pi, which leads as the moment says.
struct Observation {
  SweepGrid grid;
  Arrays phi;
  Arrays pi;
  const Universe* universe;
  Moment moment;
};

/// The sums of `add_moments` for each field; the terms of V follow the last field's. The first four are of
/// differences from a typical value, which keeps a small variance accurate beside a large mean.
enum MomentSum { sum_phi, sum_pi, sum_phi_squared, sum_pi_squared, sum_gradient_squared, moment_sums };

class SweepKernels {
 public:
  virtual ~SweepKernels() = default;

  /// Tells this model's kernels from others in the tuning cache.
  [[nodiscard]] virtual std::string problem(const Tile& shape) const = 0;
  virtual void sweep(const SweepPass& pass) const = 0;

  /// `typical` holds phi and pi for each field in turn.
  virtual void add_moments(TuningContext& tuning, const Observation& state, const Box<3>& sites,
                           const std::vector<double>& typical, const ExactSink& sink) const = 0;

  virtual void write(TuningContext& tuning, const Observation& state, const Density& density,
                     const Block& target) const = 0;
};

}  // namespace templat::detail
