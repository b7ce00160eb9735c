#include "templat/simulation/advice/resolution_watch.hpp"

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

/// The vacuum fills the lattice up to its cutoff, so only power this far above it, or above the start's, counts.
constexpr double amplified = 100;
/// Power this far above the vacuum counts in the total, so that the first bin to be amplified is not all of it.
constexpr double growing = 10;
constexpr double near_cutoff = 0.75;
constexpr double most_near_cutoff = 0.1;
constexpr double most_in_longest = 0.5;

}  // namespace

double ResolutionWatch::horizon_of(const Measured& now) const {
  return now.a_dot / std::pow(now.moment.a, universe_.units.alpha);
}

/// In inflation a H grows, and the modes below it have left the horizon.
void ResolutionWatch::watch_inflation(const Measured& now) {
  if (universe_.expansion.is_prescribed() || universe_.character.has_gravity || !now.averages.sums.has_gradients() ||
      now.a_dot <= 0)
    return;
  if (horizon_of(now) < least_horizon_k_ || !(now.matter.epsilon() < 1)) {
    least_horizon_k_ = horizon_of(now);
    a_at_least_horizon_ = now.moment.a;
  }
  if (now.moment.a <= std::numbers::e * a_at_least_horizon_) return;
  advice_.report(
      "inflation",
      concat("by t = ", now.moment.t,
             " the run has inflated for over an e-fold with gravity = none. The inflaton's spectrum, and the curvature "
             "spectrum from it, are then wrong for modes that have left the horizon. For real scalars, set gravity = "
             "linear and evolver = RK4_5, or clock = efolds. "
             "Otherwise use only the modes above k = a H, or start after inflation."));
}

/// A mode freezes as it leaves the horizon, while the vacuum goes on fading. So only growth beyond that level counts.
void ResolutionWatch::note_frozen_modes(const Measured& now, const std::vector<SpectrumSet>& sets) {
  const double horizon = horizon_of(now);
  const bool inflates =
      greatest_horizon_k_ ? horizon > *greatest_horizon_k_ * (1 + 1e-3) : universe_.character.has_inflated;
  greatest_horizon_k_ = std::max(horizon, greatest_horizon_k_.value_or(0));
  if (!inflates ||
      !(universe_.expansion.is_prescribed() || universe_.character.has_inflated || now.matter.epsilon() < 1))
    return;
  for (const SpectrumSet& set : sets)
    for (const Spectrum& spectrum : set.spectra) {
      if (spectrum.of != Spectrum::Of::field) continue;
      const auto inside = std::upper_bound(set.bins.k_mean.begin(), set.bins.k_mean.end(), horizon);
      frozen_[set.id.name].assign(spectrum.value.begin(), spectrum.value.begin() + (inside - set.bins.k_mean.begin()));
    }
}

std::vector<std::string> ResolutionWatch::of_averages(const Measured& now) {
  for (const auto& sector : matter_.sectors) sector->watch_averages(now, advice_);
  watch_inflation(now);
  return advice_.take();
}

ResolutionWatch::Power ResolutionWatch::power_of(const SpectrumSet& set, const Spectrum& spectrum, double a) const {
  const Geometry& geometry = universe_.geometry;
  const bool magnetic = spectrum.of == Spectrum::Of::curl;
  const bool is_thermal = universe_.character.is_thermal;
  const bool is_filled = universe_.character.has_vacuum || is_thermal;
  const double vacuum =
      is_filled ? (magnetic ? 2 : 1 / (universe_.beta() * a * a)) / std::pow(2 * std::numbers::pi, 2) : 0;
  const double rounding = universe_.precision == Precision::single ? 1e-12 : 1e-28;
  const auto frozen = frozen_.find(set.id.name);
  Power power;
  for (std::size_t bin = 0; bin < spectrum.value.size(); ++bin) {
    const double k = set.bins.k_mean[bin];
    const double density = spectrum.value[bin] * (magnetic ? 1 : k * k);
    const auto stands_out = [&](double factor) {
      if (frozen != frozen_.end() && bin < frozen->second.size() &&
          !(spectrum.value[bin] > factor * frozen->second[bin]))
        return false;
      return is_filled ? density > factor * vacuum * std::pow(k, 4) : spectrum.value[bin] > rounding;
    };
    // Type 2 counts the modes of a whole sphere, where the corners of the lattice have fewer.
    const double energy = universe_.spectra.type == 1
                              ? density / k
                              : density * set.bins.multiplicity[bin] / std::pow(k, geometry.dimensions);
    if (stands_out(growing) || is_thermal) power.total += energy;
    if (!stands_out(amplified)) continue;
    if (k > near_cutoff * std::numbers::pi / geometry.dx) power.near_cutoff += energy;
    if (k < 1.5 * geometry.k_ir) power.longest += energy;
  }
  return power;
}

std::vector<std::string> ResolutionWatch::of_spectra(const Measured& now, const std::vector<SpectrumSet>& sets) {
  const double t = now.moment.t;
  for (const auto& sector : matter_.sectors) sector->watch_spectra(now, advice_);
  if (universe_.spectra.type == 0 || universe_.character.has_all_scales) return advice_.take();
  note_frozen_modes(now, sets);
  for (const SpectrumSet& set : sets)
    for (const Spectrum& spectrum : set.spectra) {
      if (spectrum.of == Spectrum::Of::anything) continue;
      const Power power = power_of(set, spectrum, now.moment.a);
      const auto report_if = [&](bool holds, const char* where, double part, const char* cure) {
        if (holds)
          advice_.report(where, concat("at t = ", t, ", ", format_percent(part / power.total),
                                       " of the amplified power of ", set.id.name, " lies ", where, ". ", cure,
                                       "; `templat converge` shows what can be trusted."));
      };
      report_if(power.near_cutoff > most_near_cutoff * power.total, "near the lattice cutoff", power.near_cutoff,
                "Raise N at the same kIR");
      // A start by formula may be as long as the box on purpose.
      const double longest = power.longest * now.moment.a * now.moment.a;
      const double first = first_longest_.try_emplace(set.id.name, longest).first->second;
      report_if(power.longest > most_in_longest * power.total &&
                    (!universe_.character.has_shaped_start || longest > amplified * first),
                "at the scale of the box", power.longest, "Lower kIR");
    }
  return advice_.take();
}

}  // namespace templat::detail
