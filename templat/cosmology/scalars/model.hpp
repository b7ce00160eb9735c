#pragma once

// A model with its type erased. Only the kernels that contain its potential are compiled with it.

#include <algorithm>
#include <memory>
#include <vector>

#include "templat/cosmology/dynamics.hpp"

namespace templat::detail {

class ScalarKernels;
class GeneralKernels;

enum class Precision { single, twice };

inline int bytes_of(Precision precision) { return precision == Precision::single ? sizeof(float) : sizeof(double); }

struct HomogeneousPotential {
  double value;
  std::vector<double> gradient;
  std::vector<double> curvature;  ///< The diagonal of the second derivatives.
  std::vector<double> metric;     ///< Empty if it is 1.
};

class ScalarModel {
 public:
  virtual ~ScalarModel() = default;

  [[nodiscard]] virtual int scalars() const = 0;
  [[nodiscard]] virtual int terms() const = 0;
  /// `variables` are the arguments of the potential.
  [[nodiscard]] virtual HomogeneousPotential at(const std::vector<double>& variables) const = 0;
  /// Changes the potential of `at` and of all its kernels. The evolver calls this.
  virtual void set_time(const Instant& /*now*/) const {}
  /// The stiffest direction of the potential, given the diagonal of its second derivatives.
  [[nodiscard]] virtual double largest_mass_squared(const std::vector<double>& curvatures) const {
    return *std::max_element(curvatures.begin(), curvatures.end());
  }
  /// What its kernels take beside the fields, whose `state_bytes` these are.
  [[nodiscard]] virtual double scratch_bytes(double /*state_bytes*/) const { return 0; }

  /// Only a model that can run as plain real scalars has these.
  [[nodiscard]] virtual std::shared_ptr<const ScalarKernels> kernels(Precision /*precision*/) const { return nullptr; }
  [[nodiscard]] virtual std::shared_ptr<const GeneralKernels> general_kernels(Precision precision) const = 0;
};

}  // namespace templat::detail
