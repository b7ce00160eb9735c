#pragma once

// The boundary between the code compiled once and the code compiled with each model. Every lattice has three axes
// here, some perhaps of one site, and sites count from the rank's first owned one.

#include <any>
#include <array>
#include <span>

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

struct SweepPass : Pass {
  SweepGrid grid;
  Index<3> origin;  ///< Of this rank's sites.
  Arrays phi;
  Arrays pi;
  Arrays new_phi;  ///< The same arrays when working in place.
  Arrays new_pi;
  bool drifts_itself;                   ///< Without that, phi is only read.
  std::array<double, 2> drift_weights;  ///< phi += weight * pi, twice.
  const Universe* universe;
  std::any model;  ///< From SweepKernels::model_at.
  std::span<const Dampings> dampings;
  bool calls_functions;  ///< The potential holds some of functions.hpp.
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
  /// A copy of the model as it is now, for a pass that may be taken later.
  [[nodiscard]] virtual std::any model_at(const ScalarFields& /*fields*/, double /*a*/) const { return {}; }
  [[nodiscard]] virtual KickKernel sweep(const SweepPass& pass) const = 0;
  [[nodiscard]] virtual bool can_damp() const { return false; }

  /// The numbers of steps that a GPU can take in a pass, with the default first. `sweep_steps` takes those above 1.
  [[nodiscard]] virtual std::vector<int> depths() const { return {1}; }
  virtual void sweep_steps(std::span<const SweepPass> /*passes*/, TuningContext& /*tuning*/,
                           const Box<3>& /*sites*/) const {}
};

class SweepMeasurements {
 public:
  virtual ~SweepMeasurements() = default;

  /// `typical` holds phi and pi for each field in turn.
  virtual void add_moments(TuningContext& tuning, const Observation& state, const Box<3>& sites,
                           const std::vector<double>& typical, const ExactSink& sink) const = 0;

  virtual void write(TuningContext& tuning, const Observation& state, const Density& density,
                     const Block& target) const = 0;
};

}  // namespace templat::detail
