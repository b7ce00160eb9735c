#pragma once

// A model with its type erased. Only the kernels that contain its potential are compiled with it.

#include <algorithm>
#include <memory>
#include <vector>

#include "templat/cosmology/stepping/dynamics.hpp"
#include "templat/cosmology/universe.hpp"

namespace templat::detail {

class SweepKernels;
class SweepMeasurements;
class SiteKernels;
class InflationKernels;

enum class SweepStyle {
  none,       ///< The model has no fused sweep.
  fused,      ///< A CPU drifts and kicks in place, and a GPU into other arrays, or only kicks.
  kick_only,  ///< In place, after a pass that drifts.
};

struct HomogeneousPotential {
  double value;
  std::vector<double> gradient;
  std::vector<double> curvature;  ///< The diagonal of the second derivatives.
  std::vector<double> metric;     ///< Its entries, as ScalarContent lists them. Empty if it is 1.
};

class ScalarModel {
 public:
  virtual ~ScalarModel() = default;

  [[nodiscard]] virtual int terms() const = 0;
  [[nodiscard]] virtual HomogeneousPotential at(const std::vector<double>& arguments) const = 0;
  /// Changes the potential of `at` and of all its kernels. The evolver calls this.
  virtual void set_time(const Instant& /*now*/) const {}
  /// The same for the factor that keeps the cores of defects resolved, if its potential holds that.
  virtual void set_core_factor(double /*factor*/) const {}
  /// If so, nobody needs a pass over the lattice to find them.
  [[nodiscard]] virtual bool has_constant_masses() const { return false; }
  /// The stiffest direction of the potential, given the diagonal of its second derivatives.
  [[nodiscard]] virtual double largest_mass_squared(const std::vector<double>& curvatures) const {
    return *std::max_element(curvatures.begin(), curvatures.end());
  }
  /// What its kernels take beside the fields, whose `state_bytes` these are.
  [[nodiscard]] virtual double scratch_bytes(double /*state_bytes*/) const { return 0; }

  /// Whether its kernels are the GPU's. Tests run those on a CPU too.
  [[nodiscard]] virtual bool marches() const { return on_gpu; }
  /// Only a model of canonical real scalars can have a fused sweep.
  [[nodiscard]] virtual SweepStyle sweep_style() const { return SweepStyle::none; }
  [[nodiscard]] virtual std::shared_ptr<const SweepKernels> sweep_kernels(Precision /*precision*/) const {
    return nullptr;
  }
  /// Only a model whose runs never pause their kicks needs these.
  [[nodiscard]] virtual std::shared_ptr<const SweepMeasurements> sweep_measurements(Precision /*precision*/) const {
    return nullptr;
  }
  [[nodiscard]] virtual std::shared_ptr<const SiteKernels> site_kernels(Precision precision) const = 0;

  /// For canonical real scalars alone, and in double.
  [[nodiscard]] virtual std::shared_ptr<const InflationKernels> inflation_kernels() const { return nullptr; }
  /// All second derivatives of the potential, row by row, for canonical real scalars alone or with a full metric.
  [[nodiscard]] virtual std::vector<double> second_derivatives(const std::vector<double>& /*phi*/) const { return {}; }
};

}  // namespace templat::detail
