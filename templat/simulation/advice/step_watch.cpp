#include "templat/simulation/advice/step_watch.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

/// Of an amplitude over a run.
constexpr double harmless_growth = 0.01;
/// Of the energy or the frequency of a field's oscillation: what is reported, and what the advice aims at.
constexpr double poor_accuracy = 0.1;
constexpr double good_accuracy = 0.01;

/// An instability has swamped the results when it has raised an energy by this factor.
constexpr double swamped = 1e6;

std::string lower_dt_to(double dt) { return concat("Lower dt to ", rounded_down(dt)); }

}  // namespace

bool StepWatch::has_new_peak(const Measured& now) {
  const double frequency = matter_.frequencies({now.moment.a, 0, Probe::From::averages, &now}).of_mass;
  if (!(frequency > 1.02 * peak_frequency_)) return false;
  peak_frequency_ = frequency;
  return true;
}

void StepWatch::follow_instability(const Frequencies& frequencies, const Measured& now) {
  const double dt = universe_.dt;
  if (const double phase = dt * frequencies.of_follower; phase > 2 && size_at_onset_)
    follower_exponent_ += (now.moment.t - last_t_.value_or(now.moment.t)) / dt * std::acosh(phase * phase / 2 - 1);
  const double limit = stable_step(universe_.scheme, frequencies);
  if (!(dt >= limit)) return size_at_onset_.reset();
  if (now.size() > swamped * size_at_onset_.value_or(HUGE_VAL) || 2 * follower_exponent_ > std::log(swamped))
    throw RunError("by t = ", now.moment.t, " the unstable step has swamped the ",
                   2 * follower_exponent_ > std::log(swamped) ? frequencies.follower : "fields", ". ",
                   lower_dt_to(limit / 2), " or less. What was written is kept.");
  if (!size_at_onset_) size_at_onset_ = now.size();
}

std::vector<std::string> StepWatch::look(const Measured& now) {
  const bool inhomogeneous = now.averages.sums.has_gradients() || universe_.character.has_unseen_modes;
  const Frequencies frequencies = frequencies_on_lattice(matter_, now.moment.a, inhomogeneous, &now);
  follow_instability(frequencies, now);
  return judge(frequencies, now.moment.t, now.a_dot / now.moment.a);
}

/// RK2 multiplies the square of an amplitude by 1 + (omega dt)^4 / 4 in each step.
std::optional<std::string> StepWatch::of_amplification(const Frequencies& frequencies, double t, double rate) {
  const double dt = universe_.dt;
  const double per_time = std::log1p(std::pow(frequencies.fastest * dt, 4) / 4) / (2 * dt);
  amplification_ += per_time * (t - last_t_.value_or(t));
  // Unless time is conformal, the expansion slows the short modes down, and the growth soon ends.
  const double slowing = 2 * (1 - universe_.units.alpha) * rate;
  const double exponent =
      amplification_ + per_time * std::min(universe_.t_max - t, slowing > 0 ? 1 / slowing : HUGE_VAL);
  if (!(exponent > harmless_growth)) return std::nullopt;
  return concat("with dt = ", dt, ", ", universe_.scheme.name, " amplifies every oscillation. As seen at t = ", t,
                ", the fastest grows by a factor ", format_number(std::exp(exponent), 3), " by tMax. ",
                lower_dt_to(dt * std::cbrt(harmless_growth / 2 / exponent)), ", or use RK3_4 or RK4_5.");
}

std::optional<std::string> StepWatch::of_accuracy(const Frequencies& frequencies, double t, double rate) const {
  const double span = std::min(universe_.t_max - t, 1 / std::abs(rate));
  const auto error_with = [&](double dt) {
    return oscillation_error(universe_.scheme, frequencies.of_mass * dt, span / dt);
  };
  const double error = error_with(universe_.dt);
  if (!(error > poor_accuracy) || !std::isfinite(frequencies.of_mass)) return std::nullopt;
  double accurate = universe_.dt;
  while (error_with(accurate) > good_accuracy) accurate *= 0.95;
  return concat("at t = ", t, ", dt = ", universe_.dt, " is stable but not accurate: the largest mass times dt is ",
                format_number(frequencies.of_mass * universe_.dt, 2), ", so that field's energy is off by up to ",
                format_percent(error), ". For ", format_percent(good_accuracy), ", use dt = ", rounded_down(accurate),
                ".");
}

std::vector<std::string> StepWatch::judge(const Frequencies& frequencies, double t, double rate) {
  const auto report = [&](const char* kind, const std::optional<std::string>& warning) {
    if (warning) advice_.report(kind, *warning);
  };
  if (const double limit = stable_step(universe_.scheme, frequencies); universe_.dt >= limit)
    report("stability",
           concat("by t = ", t, " the step has become unstable: it would need dt < ", format_number(limit, 2),
                  ". The results from about here on are not to be trusted. ", lower_dt_to(limit / 2), " or less."));
  else if (std::isfinite(universe_.scheme.stability_bound))
    report("accuracy", of_accuracy(frequencies, t, rate));
  else
    report("amplification", of_amplification(frequencies, t, rate));
  for (const auto& sector : matter_.sectors) sector->watch_step(frequencies, advice_);
  last_t_ = t;
  return advice_.take();
}

}  // namespace templat::detail
