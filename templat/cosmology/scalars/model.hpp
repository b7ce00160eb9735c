#pragma once

// A model with its type erased. Only the kernels that contain its potential are compiled with it.

#include <memory>
#include <vector>

namespace templat::detail {

class ScalarKernels;

enum class Precision { single, twice };

inline int bytes_of(Precision precision) { return precision == Precision::single ? sizeof(float) : sizeof(double); }

struct HomogeneousPotential {
  double value;
  std::vector<double> gradient;
  std::vector<double> curvature;  ///< The diagonal of the second derivatives.
};

class ScalarModel {
 public:
  virtual ~ScalarModel() = default;

  [[nodiscard]] virtual int scalars() const = 0;
  [[nodiscard]] virtual int terms() const = 0;
  [[nodiscard]] virtual HomogeneousPotential at(const std::vector<double>& phi) const = 0;
  [[nodiscard]] virtual std::unique_ptr<ScalarKernels> kernels(Precision precision) const = 0;
};

}  // namespace templat::detail
