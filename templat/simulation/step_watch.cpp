#include "templat/simulation/step_watch.hpp"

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
/// The share of a heavy field's stresses that the evolver leaves.
constexpr double poor_cancellation = 0.01;
/// An instability has swamped the results when it has raised an energy by this factor.
constexpr double swamped = 1e6;

std::string lower_dt_to(double dt) { return concat("Lower dt to ", rounded_down(dt)); }

}  // namespace

Frequencies StepWatch::measure_frequencies(const Measured& now, Matter& matter) const {
  const Physics& physics = settings_.physics;
  const double a = now.moment.a;
  std::vector<double> masses = matter.mean_curvatures(a);
  for (std::size_t f = 0; f < physics.facts.xis.size(); ++f)
    masses[f] += physics.facts.xis[f] * physics.expansion.ricci(now.averages.sums, a);
  // The energies are the kinetic and the gradient one of each field in turn. A field that has neither is not moving.
  const std::vector<Quantity>& energies = now.averages.energies;
  bool inhomogeneous = false;
  for (std::size_t f = 0; 2 * f < energies.size(); ++f) inhomogeneous = inhomogeneous || energies[2 * f + 1].value != 0;
  const auto variables = static_cast<std::size_t>(physics.facts.content.variables());
  for (std::size_t f = 0; f < masses.size(); ++f)
    if (f < variables ? energies[2 * f].value == 0 && energies[2 * f + 1].value == 0 : !inhomogeneous) masses[f] = 0;
  return frequencies_of(physics, a, masses, inhomogeneous);
}

bool StepWatch::has_new_peak(const Measured& now) {
  const Physics& physics = settings_.physics;
  std::vector<double> variables;
  for (const Row& row : now.averages.rows) {
    // The columns are the mean of the field, that of its derivative, and its mean square.
    if (row.series.starts_with("scalar_"))
      variables.push_back(std::copysign(std::sqrt(row.quantities[2].value), row.quantities[0].value));
    if (row.series.starts_with("norm_cmplx_scalar_") || row.series.starts_with("norm_SU2Doublet_"))
      variables.push_back(row.quantities[2].value);
  }
  const double frequency = frequencies_of(physics, now.moment.a, physics.masses_squared(variables), false).of_mass;
  if (!(frequency > 1.02 * peak_frequency_)) return false;
  peak_frequency_ = frequency;
  return true;
}

void StepWatch::follow_instability(const Frequencies& frequencies, const Measured& now) {
  const double dt = settings_.dt;
  if (const double phase = dt * frequencies.of_waves; phase > 2 && size_at_onset_)
    wave_exponent_ += (now.moment.t - last_t_.value_or(now.moment.t)) / dt * std::acosh(phase * phase / 2 - 1);
  const double limit = stable_step(settings_, frequencies);
  if (!(dt >= limit)) return size_at_onset_.reset();
  if (now.size() > swamped * size_at_onset_.value_or(HUGE_VAL) || 2 * wave_exponent_ > std::log(swamped))
    throw RunError("by t = ", now.moment.t, " the unstable step has swamped the ",
                   2 * wave_exponent_ > std::log(swamped) ? "gravitational waves. " : "fields. ",
                   lower_dt_to(limit / 2), " or less. What was written is kept.");
  if (!size_at_onset_) size_at_onset_ = now.size();
}

std::vector<std::string> StepWatch::look(const Measured& now, Matter& matter) {
  const Frequencies frequencies = measure_frequencies(now, matter);
  follow_instability(frequencies, now);
  return judge(frequencies, now.moment.t, now.a_dot / now.moment.a);
}

/// RK2 multiplies the square of an amplitude by 1 + (omega dt)^4 / 4 in each step.
std::optional<std::string> StepWatch::of_amplification(const Frequencies& frequencies, double t, double rate) {
  const double dt = settings_.dt;
  const double per_time = std::log1p(std::pow(frequencies.fastest * dt, 4) / 4) / (2 * dt);
  amplification_ += per_time * (t - last_t_.value_or(t));
  // Unless time is conformal, the expansion slows the short modes down, and the growth soon ends.
  const double slowing = 2 * (1 - settings_.physics.facts.units.alpha) * rate;
  const double exponent =
      amplification_ + per_time * std::min(settings_.t_max - t, slowing > 0 ? 1 / slowing : HUGE_VAL);
  if (!(exponent > harmless_growth)) return std::nullopt;
  return concat("with dt = ", dt, ", ", settings_.scheme.name, " amplifies every oscillation. As seen at t = ", t,
                ", the fastest grows by a factor ", format_number(std::exp(exponent), 3), " by tMax. ",
                lower_dt_to(dt * std::cbrt(harmless_growth / 2 / exponent)), ", or use RK3_4 or RK4_5.");
}

std::optional<std::string> StepWatch::of_accuracy(const Frequencies& frequencies, double t, double rate) const {
  const double span = std::min(settings_.t_max - t, 1 / std::abs(rate));
  const auto error_with = [&](double dt) {
    return oscillation_error(settings_.scheme, frequencies.of_mass * dt, span / dt);
  };
  const double error = error_with(settings_.dt);
  if (!(error > poor_accuracy) || !std::isfinite(frequencies.of_mass)) return std::nullopt;
  double accurate = settings_.dt;
  while (error_with(accurate) > good_accuracy) accurate *= 0.95;
  return concat("at t = ", t, ", dt = ", settings_.dt, " is stable but not accurate: the largest mass times dt is ",
                format_number(frequencies.of_mass * settings_.dt, 2), ", so that field's energy is off by up to ",
                format_percent(error), ". For ", format_percent(good_accuracy), ", use dt = ", rounded_down(accurate),
                ".");
}

std::optional<std::string> StepWatch::of_heavy_stresses(const Frequencies& frequencies) const {
  const Content& content = settings_.physics.facts.content;
  if (!settings_.physics.waves || content.charged() == 0 || content.has_defects()) return std::nullopt;
  const double phase = settings_.dt * frequencies.of_mass;
  const double harmless_phase = std::pow(poor_cancellation, 1.0 / settings_.scheme.order);
  if (!(phase > harmless_phase)) return std::nullopt;
  return concat("the largest mass times dt is ", format_number(phase, 2), ". The stresses of heavy gauge fields then ",
                "cancel poorly, and the waves from before a resonance may be far too strong. ",
                lower_dt_to(0.7 * harmless_phase / frequencies.of_mass), ".");
}

std::vector<std::string> StepWatch::judge(const Frequencies& frequencies, double t, double rate) {
  std::vector<std::string> warnings;
  const auto report = [&](const char* kind, const std::optional<std::string>& warning) {
    if (warning && reported_.insert(kind).second) warnings.push_back(*warning);
  };
  if (const double limit = stable_step(settings_, frequencies); settings_.dt >= limit)
    report("stability",
           concat("by t = ", t, " the step has become unstable: it would need dt < ", format_number(limit, 2),
                  ". The results from about here on are not to be trusted. ", lower_dt_to(limit / 2), " or less."));
  else if (std::isfinite(settings_.scheme.stability_bound))
    report("accuracy", of_accuracy(frequencies, t, rate));
  else
    report("amplification", of_amplification(frequencies, t, rate));
  report("stresses", of_heavy_stresses(frequencies));
  last_t_ = t;
  return warnings;
}

}  // namespace templat::detail
