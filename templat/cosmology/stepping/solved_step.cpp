// The Runge-Kutta step whose stages each take the Hubble rate from the Friedmann equation before their forces.

#include <cmath>

#include "templat/cosmology/stepping/evolver.hpp"

namespace templat::detail {

void Evolver::solve_stage(double time) {
  now_ = time;
  if (expansion_.counts_efolds) state_.a = std::exp(time);
  const MeanMatter mean = matter_.mean_matter(sums_, state_.a);
  require_finite(mean);
  state_.a_dot = expansion_.constrained_a_dot(mean, state_.a);
  if (!(state_.a_dot > 0))
    throw RunError("the energy density fell to ", mean.density, " in the step from t = ", clock().time(),
                   ", so the universe has stopped expanding. Add a constant to the potential that makes its minimum 0,",
                   " or lower tMax. What was written is kept.");
}

void Evolver::solved_step(Then then) {
  SummedFirst& summed = *matter_.summed_first();
  const bool in_efolds = expansion_.counts_efolds;
  unchecked_steps_ = 0;
  sums_ = summed.sums_for_stage(true);
  solve_stage(clock().time());
  const std::int64_t substeps = in_efolds ? summed.substeps(instant(), clock().dt) : 1;
  const double length = clock().dt / static_cast<double>(substeps);
  for (std::int64_t substep = 0; substep < substeps; ++substep) {
    double a_change = 0;
    double earlier_advance = 0;
    for (const RungeKuttaStage& weights : scheme_.stages) {
      if (substep > 0 || earlier_advance != 0) {
        sums_ = summed.sums_for_stage(false);
        solve_stage(clock().time() + (static_cast<double>(substep) + weights.time) * length);
      }
      // An e-fold lasts 1 / H, so the matter takes the same stage on either clock.
      const double hubble = instant().hubble;
      const Stage stage{.a = state_.a,
                        .keep = weights.keep,
                        .dt = in_efolds ? length / hubble : length,
                        .advance = weights.advance,
                        .last = &weights == &scheme_.stages.back(),
                        .step_time = clock().time(),
                        .needs_sums = false,
                        .hubble = hubble,
                        .earlier_advance = std::exchange(earlier_advance, weights.advance)};
      if (in_stages_ != nullptr) in_stages_->stage(stage);
      matter_.stage(stage);
      if (in_efolds) continue;
      a_change = weights.keep * a_change + length * state_.a_dot;
      state_.a += weights.advance * a_change;
    }
  }
  now_ = clock().time_at(clock().step + 1);
  if (in_efolds) state_.a = std::exp(now_);
  if (then == Then::go_on) return;
  sums_ = summed.sums_for_stage(false);
  solve_stage(now_);
  matter_.set_time(instant());
}

}  // namespace templat::detail
