// How a Run moves to another lattice.

#include "templat/io/text.hpp"
#include "templat/simulation/advice/stability.hpp"
#include "templat/simulation/input/changed_keys.hpp"
#include "templat/simulation/input/regrid_keys.hpp"
#include "templat/simulation/run_loop.hpp"

namespace templat::detail {
namespace {

/// A move that changes the energy by more than this share of it is reported.
constexpr double harmless_energy_change = 0.01;

/// The clock that goes on at the same time with another step. Its steps count from the first output, so that all
/// intervals keep their times.
Clock clock_with(const Clock& clock, std::int64_t first_step, double dt) {
  const double origin = clock.time_at(first_step);
  const std::int64_t step = std::llround((clock.time() - origin) / dt);
  const double missed = clock.time() - Clock{origin, dt, step}.time();
  return {std::abs(missed) < 1e-9 * dt ? origin : origin + missed, dt, step};
}

}  // namespace

bool Run::is_regrid_due(std::int64_t step) const {
  const Regrid* const next = settings().next_regrid();
  return next != nullptr && tick_at(step).has_reached(next->t);
}

void Run::regrid_if_due() {
  while (is_regrid_due(clock().step)) regrid();
}

void Run::regrid() {
  finish_writing();
  evolver_->level();
  const EvolverState old = evolver_->state();
  const Instant now = evolver_->instant();
  const MeanMatter before = matter().mean_matter({now.a});
  const std::int64_t old_side = matter().universe.geometry.side;

  RunSettings next = settings_after_regrid(request_, settings(), old, options_.ranks);
  Matter& moved = *next.matter;
  const Universe& universe = moved.universe;
  matter().prepare_regridding();
  const Footprint footprint = moved.plan_footprint(options_.ranks, origin_of_regrid(request_.parameters, "regridN"));
  moved.allocate(footprint);
  moved.take_regridded(matter(), now, next.regrids_add_vacuum);

  const Sums sums = moved.engine().sums({now.a});
  const MeanMatter after = moved.engine().mean_matter(sums, now.a);
  const Expansion& expansion = universe.expansion;
  const double a_dot =
      expansion.is_prescribed() ? old.a_dot : std::copysign(expansion.constrained_a_dot(after, now.a), old.a_dot);
  const std::string when = concat("at t = ", now.t, ", the move from N = ", old_side, " to ", universe.geometry.side);
  if (!std::isfinite(after.density + a_dot))
    throw RunError(when, " leaves the energy density ", after.density,
                   ", with which the run cannot go on. Choose a larger regridN. What was written is kept.");
  const bool inhomogeneous =
      sums.has_gradients() || universe.character.is_stirred || universe.character.has_unseen_modes;
  // Later in a run, the watch on the step warns, and the state is not lost.
  if (phase_ == Phase::new_run)
    require_stable(universe, frequencies_on_lattice(moved, now.a, inhomogeneous),
                   concat(origin_of_regrid(request_.parameters, "regridDt"), ", ", when));

  const double old_energy = expansion.total_energy(before, now.a, old.a_dot);
  const double new_energy = expansion.total_energy(after, now.a, a_dot);
  regrid_rows_.push_back({regrid_series,
                          {{"N_before", "1", static_cast<double>(old_side)},
                           {"N_after", "1", static_cast<double>(universe.geometry.side)},
                           {"rho_before", energy_unit, old_energy},
                           {"rho_after", energy_unit, new_energy}}});
  say(concat("Moved to N = ", universe.geometry.side, " and dt = ", universe.dt, " at t = ", now.t, "."));
  if (const double change = std::abs(new_energy - old_energy) / before.size(); change > harmless_energy_change)
    warn(concat(when, " changes the energy density by ", format_percent(change), ". ",
                universe.geometry.side < old_side
                    ? "The new lattice misses modes that hold energy. Choose a larger regridN."
                : next.regrids_add_vacuum ? "Lower kCutOff if that is the new vacuum, or else move earlier, while the "
                                            "old lattice still resolves the fields."
                                          : "The old lattice no longer resolved the fields. Move earlier."));

  const Clock clock = clock_with(old.clock, state_.first_step, universe.dt);
  evolver_ = make_evolver(moved, {clock, old.a, a_dot, 0, old.earlier_steps + old.clock.step});
  watches_ = std::make_unique<Watches>(moved, false);
  plan_.settings = std::move(next);
  plan_.footprint = footprint;
  first_own_step_ += clock.step - old.clock.step;
  state_.first_step = 0;
  state_.first_energy += after.density - before.density;
  if (is_ended_by_condition()) state_.stop_step = std::max<std::int64_t>(clock.step, 1);
  last_step_ = is_ended_by_condition() ? clock.step : step_of_t_max();
  next_look_ = 0;
  time_.book(TimeLedger::regridding);
}

void Run::record_regrids() {
  for (const Row& row : std::exchange(regrid_rows_, {}))
    if (outputs_) outputs_->record(clock().time(), std::vector{row});
}

}  // namespace templat::detail
