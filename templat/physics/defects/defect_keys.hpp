#pragma once

// The keys of defect networks: their diffusion, stretched couplings and measurements.

#include <algorithm>

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/defects/defect_facts.hpp"
#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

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

/// That factor during a run. It is 1 while the fields diffuse.
struct RunningStretch {
  Stretch stretch;
  const State& state;
  std::optional<double> branch_a;  ///< See Dynamics::continue_from.

  double operator()(double a) const { return state.is_diffusing ? 1 : stretch(a, branch_a.value_or(a)); }
};

void declare_defect_keys(Keys& keys);

/// Sets the diffusion of a new run, if doDiffusion asks for one. It records those `series`, and no mass squared in it
/// exceeds `mass_squared`. Returns whether it was asked for.
bool read_diffusion(SectorSetup& setup, const std::vector<std::string>& series, double mass_squared);

/// What doResolutionPreserving asks for. Its exponent is 0 if that is nothing.
Stretch read_stretch(Input& input, Universe& universe);

/// For a run from a saved state whose couplings may jump.
void warn_of_other_stretch(const SavedRun& saved, const KeyValues& ours);

/// For a model that has no defects.
void refuse_defect_keys(Input& input);

/// Warns if one of the keys is given, and leaves it out of the run's record.
void ignore_keys(Input& input, std::initializer_list<const char*> keys, const std::string& without);

}  // namespace templat::detail
