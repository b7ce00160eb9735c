#pragma once

// The boundary between the code of inflation that is compiled once, and its kernels that hold a model's potential.

#include "templat/physics/formulas/interpreter.hpp"
#include "templat/physics/inflation/homogeneous.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

/// The kernels take the fields in batches, and give these sums for each. Those in the plural have one for each field.
struct SumsOfBatch {
  int batch;

  enum { gradients_squared, potential, first_of_fields };
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION constexpr int values() const { return first_of_fields; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION constexpr int slopes() const { return values() + batch; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION constexpr int count_of_fields() const { return slopes() + batch; }

  enum { momenta_squared, first_momentum };
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION constexpr int count_of_momenta() const { return first_momentum + batch; }
};

/// What the force of gravity needs of each field.
struct GravitatingField {
  double mean;
  GravityTerm term;
};

struct GravityStage {
  const ScalarFields& scalars;
  const Stage& stage;
  const std::vector<GravitatingField>& fields;
  ExactSink sink;  ///< For the sums of the new momenta.
};

/// The sites of a lattice as homogeneous universes, which each run until they reach a surface.
struct SeparateUniverses {
  /// In place of its e-folds, a site that is trapped gets the first of these, and one that is early the second.
  static constexpr double trapped = -1;
  static constexpr double early = -2;

  ArraySet<double> fields;
  ArraySet<double> momenta;
  double* efolds;
  Index<3> extents;
  Index<3> strides;  ///< Of all three.
  double to_efolds;  ///< A momentum times this is its field's derivative by ln a.
  double gravity;
  double step;
  double most_efolds;
  /// The surface is where this program gives 0. Its arrays are the fields, their velocities, and the density, by
  /// number. With no instruction, it is where the density is `last_density`.
  const Instruction* surface;
  int instructions;
  double last_density;
};

class InflationKernels {
 public:
  virtual ~InflationKernels() = default;

  /// Tells this model's kernels from others in the tuning cache.
  [[nodiscard]] virtual std::string problem() const = 0;
  [[nodiscard]] virtual SumsOfBatch layout() const = 0;

  /// The sums of the fields, batch after batch, and then if wanted one of the magnitudes of all squared masses.
  virtual void add_field_sums(const ScalarFields& scalars, const Box<3>& sites, bool with_masses,
                              const ExactSink& sink) const = 0;
  virtual void add_momentum_sums(const ScalarFields& scalars, const ExactSink& sink) const = 0;
  /// Needs current ghosts. Returns whether it has added the sums of the new momenta, with the bits of the function
  /// above.
  virtual bool take_stage(TuningContext& tuning, const GravityStage& stage) const = 0;

  virtual void count_efolds(const SeparateUniverses& universes) const = 0;
};

}  // namespace templat::detail
