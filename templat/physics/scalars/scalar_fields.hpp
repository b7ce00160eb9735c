#pragma once

// The scalars have two sets of kernels, which take the same step on the same arrays. The fused sweep is the fastest,
// and serves canonical real scalars with the nearest-neighbour stencil under leapfrog and Verlet. The site kernels
// serve all.

#include "templat/cosmology/measure/results.hpp"
#include "templat/cosmology/measure/stress.hpp"
#include "templat/cosmology/stepping/group_sweep.hpp"
#include "templat/physics/scalars/damping.hpp"
#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

struct SingletMoments;

/// The arrays of the scalars, as their kernels see them. The arrays of charged scalars follow those of the real ones.
struct ScalarFields {
  const ScalarPhysics& physics;
  State& state;
  ArrayGroup& group;
  Buffer xis;  ///< For each real scalar, in the precision of the fields.
  std::shared_ptr<const SiteKernels> kernels;
  /// For each real scalar, what the next sweep is to do between the two parts of its kick. Otherwise empty.
  std::vector<Dampings> dampings;
  /// Set by a sector that takes the scalars' moments, at a scale factor, in the same pass as its own.
  std::function<SingletMoments(double a)> measure;

  [[nodiscard]] const Universe& universe() const { return physics.universe; }
  [[nodiscard]] const Storages& fields() const { return group.fields; }
  [[nodiscard]] const Storages& momenta() const { return group.momenta; }
  /// The entries of the field-space metric, if the model has one.
  [[nodiscard]] Storages metric() const { return physics.content.has_metric > 0 ? group.scratch : Storages(); }
};

/// Numbers for a kernel, in that precision.
Buffer numbers_for_kernels(const std::string& label, std::vector<double> values, Precision precision);

/// A quantity at each site: potential * V, plus these weights times each field's own.
struct Density {
  struct OfField {
    double phi = 0;
    double pi = 0;
    double pi_squared = 0;
    double gradient_squared = 0;  ///< Of forward differences, in lattice units.

    bool operator==(const OfField&) const = default;
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double of(double field, double momentum, double gradient) const {
      return phi * field + (pi + pi_squared * momentum) * momentum + gradient_squared * gradient;
    }
  };

  std::vector<OfField> fields;
  double potential = 0;
};

struct SingletMoments {
  struct OfField {
    Moments phi;
    Moments pi;
    double gradient_squared;                    ///< In lattice units.
    std::optional<double> weighted_pi_squared;  ///< If a metric may make it differ from the mean square.
  };

  std::vector<OfField> fields;
  std::vector<double> terms;    ///< Of the potential.
  std::vector<double> coupled;  ///< As CoupledSum lists them, or none.
};

/// One of the two sets of kernels. Everything here is collective.
class ScalarMethod {
 public:
  virtual ~ScalarMethod() = default;
  [[nodiscard]] virtual bool fuses(const Pass& pass) const = 0;
  virtual void kick(const Pass& pass) = 0;
  virtual void catch_up() = 0;
  [[nodiscard]] virtual bool can_damp() const { return false; }
  virtual void add_stress(Stress& stress) = 0;
  virtual SingletMoments moments(const Moment& moment) = 0;

  virtual void write(const Moment& moment, const Density& density, const Block& target) = 0;
};

/// `may_pause` says whether any kick of the run may stop at the time of the fields.
std::unique_ptr<ScalarMethod> make_sweep_method(ScalarFields& fields, bool may_pause);
std::unique_ptr<ScalarMethod> make_site_method(ScalarFields& fields);

/// The site kernels that are compiled with a model, since they hold its potential.
class SiteKernels {
 public:
  virtual ~SiteKernels() = default;
  /// Tells this model's kernels from others in the tuning cache.
  [[nodiscard]] virtual std::string problem() const = 0;
  /// Only for a model that has no field but real scalars, as are the next two.
  [[nodiscard]] virtual KickKernel kick(const ScalarFields& fields, const KernelPass& pass) const = 0;
  /// Whether the kick can be fused with a drift. A GPU needs room for all fields in its scratch memory.
  [[nodiscard]] virtual bool can_drift(const ScalarFields& fields) const = 0;
  /// Adds the ScalarSums times `weight`, and after them the CoupledSums, in one pass.
  virtual void add_coupled_sums(const ScalarFields& /*fields*/, double /*weight*/, const ExactSink& /*sink*/) const {}
  virtual void write_metric(const ScalarFields& /*fields*/) const {}

  /// Without the coupled sums. A model with other fields sets ScalarFields::measure instead.
  [[nodiscard]] virtual SingletMoments moments(const ScalarFields& fields, double a) const = 0;
  /// The means of each variable's mass squared, and then of the variables.
  [[nodiscard]] virtual std::vector<double> mean_masses_and_variables(const ScalarFields& fields, double a) const = 0;
  virtual void write_potential(const ScalarFields& fields, double a, double weight, const Block& target) const = 0;
};

}  // namespace templat::detail
