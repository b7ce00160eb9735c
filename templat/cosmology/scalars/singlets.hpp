#pragma once

#include "templat/cosmology/dynamics.hpp"
#include "templat/cosmology/results.hpp"
#include "templat/cosmology/scalars/kernels.hpp"

namespace templat::detail {

struct Stress;

struct SingletMoments {
  struct OfField {
    Moments phi;
    Moments pi;
    double gradient_squared;                    ///< In lattice units.
    std::optional<double> weighted_pi_squared;  ///< If a metric may make it differ from the mean square.
  };

  std::vector<OfField> fields;
  std::vector<double> terms;  ///< Of the potential.
  CoupledSums coupled;
};

/// The real scalars and the potential, whichever way they are evolved. The measurements are collective.
class Singlets {
 public:
  virtual ~Singlets() = default;

  /// The owned sites, to be changed or saved. Valid until the next sweep.
  virtual Block phi(int field) = 0;
  virtual Block pi(int field) = 0;
  [[nodiscard]] virtual const Block& phi_to_read(int field) const = 0;
  virtual void add_stress(Stress& stress) = 0;

  virtual SingletMoments moments(const Moment& moment) = 0;
  virtual std::vector<double> mean_curvatures(double a) = 0;
  virtual void write(const Moment& moment, const Density& density, const Block& target) = 0;
};

}  // namespace templat::detail
