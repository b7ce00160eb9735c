#pragma once

// The keys of defect networks: their diffusion, stretched couplings and measurements.

#include <algorithm>

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

/// What a model has stated about its defects.
struct DefectFacts {
  enum class Kind { none, global, local_strings };
  Kind kind = Kind::none;
  double bias = 0;  ///< Of the walls' potential.
};

/// The factor of the couplings that keeps the cores of defects resolved: a power of a, between two values of a.
struct Stretch {
  double first_a = 1;
  double last_a = 1;
  double exponent = 0;

  /// On the smooth branch that holds `branch_a`. At a kink, both branches give the same bits.
  double operator()(double a, double branch_a) const {
    const double held = std::clamp(branch_a, std::min(first_a, last_a), std::max(first_a, last_a));
    const auto is_at = [&](double kink) { return std::abs(a / kink - 1) < 1e-8; };
    return std::pow((is_at(first_a)     ? first_a
                     : is_at(last_a)    ? last_a
                     : held == branch_a ? a
                                        : held) /
                        first_a,
                    exponent);
  }
};

struct DefectSettings {
  Stretch stretch;
  bool energies = false;
  bool structure = false;
  bool masked_spectra = false;
};

void declare_defect_keys(Keys& keys);

/// For a model of defects. It also sets the diffusion of the run.
DefectSettings read_defect_keys(SectorSetup& setup, const ScalarPhysics& scalars, bool local);

/// For any other model.
void refuse_defect_keys(Input& input);

/// Warns if one of the keys is given, and leaves it out of the run's record.
void ignore_keys(Input& input, std::initializer_list<const char*> keys, const std::string& without);

}  // namespace templat::detail
