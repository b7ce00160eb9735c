#include "templat/simulation/resolution_watch.hpp"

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
/// Of pi / dx. The lattice averages E and B over neighbours, which weakens the axion's drive from about here on.
constexpr double highest_axion_k = 0.3;
/// The largest mass of the vacuum, times the physical spacing of the lattice.
constexpr double narrowest_core = 2;

/// At the same kIR, a lattice that is that much finer.
std::string raise_n(const Geometry& geometry, double factor) {
  return concat("Raise N to ", 2 * std::ceil(static_cast<double>(geometry.side) * factor / 2),
                " or more at the same kIR");
}

}  // namespace

void ResolutionWatch::report(const std::string& kind, const std::optional<std::string>& warning,
                             std::vector<std::string>& warnings) {
  if (warning && reported_.insert(kind).second) warnings.push_back(*warning);
}

/// One helicity grows for every k below c |pi| / a^2, with the axion's canonical momentum pi.
std::optional<std::string> ResolutionWatch::of_axion(const Measured& now) const {
  if (physics_.facts.content.axions == 0 || !physics_.is_inhomogeneous()) return std::nullopt;
  const double mean_velocity = now.averages.rows[0].quantities[1].value;
  const double k =
      std::abs(physics_.facts.axion.coupling * mean_velocity) * std::pow(now.moment.a, 1 - physics_.facts.units.alpha);
  const double share = k * physics_.geometry.dx / std::numbers::pi;
  if (!(share > highest_axion_k)) return std::nullopt;
  return concat("at t = ", now.moment.t, " the axion's instability reaches k = ", format_number(k, 3), ", which is ",
                format_percent(share), " of pi/dx. The lattice gives such modes too little growth. ",
                raise_n(physics_.geometry, 2 * share / highest_axion_k), "; more if the axion is yet to speed up.");
}

std::optional<std::string> ResolutionWatch::of_cores(const Measured& now) const {
  if (!physics_.facts.content.has_defects()) return std::nullopt;
  const double mass = std::sqrt(physics_.model->largest_mass_squared(physics_.initial_masses_squared()));
  const auto narrowness = [&](double a) {
    return mass * std::sqrt(physics_.defects.stretch(a, a)) * a * physics_.geometry.dx;
  };
  const double at_present = narrowness(now.moment.a);
  if (!(at_present > narrowest_core)) return std::nullopt;
  const Expansion& expansion = physics_.expansion;
  const double worst =
      std::max(at_present, expansion.is_prescribed() ? narrowness(expansion.prescribed_a(settings_.t_max)) : 0);
  const bool can_keep_width = expansion.kind == Expansion::Kind::fixed && narrowness(settings_.a0) <= narrowest_core;
  return concat(
      "at t = ", now.moment.t, " the cores of the defects are too narrow for the lattice: their mass times a dx is ",
      format_number(at_present, 2), ". ", raise_n(physics_.geometry, worst / (0.75 * narrowest_core)),
      can_keep_width ? ", or keep their width with doResolutionPreserving = true and sRP = 0, without tRP0 or tRPMax."
                     : ".");
}

std::optional<std::string> ResolutionWatch::of_observables(const Measured& now) const {
  for (const Observable& each : physics_.extras.observables)
    for (const Row& row : now.averages.rows)
      for (const Quantity& quantity : row.quantities) {
        // A mean over no site is not a number, and is meant to be.
        const bool is_its_own = each.kind == Observable::Kind::mean
                                    ? !each.mask && row.series == each.mean_series && quantity.name == each.name
                                    : row.series == "extremes_" + each.name || row.series == "histogram_" + each.name;
        if (is_its_own && !std::isfinite(quantity.value))
          return concat("at t = ", now.moment.t, " the observable ", each.name,
                        " is not finite, since its formula has no ",
                        "value at some sites. Guard it with a comparison, as in (phi > 0) * log(phi).");
      }
  return std::nullopt;
}

/// In inflation a H grows, and the modes below it have left the horizon.
std::optional<std::string> ResolutionWatch::of_inflation(const Measured& now) {
  if (physics_.expansion.is_prescribed() || now.averages.sums.gradient == 0 || now.a_dot <= 0) return std::nullopt;
  const double horizon_k = now.a_dot / std::pow(now.moment.a, physics_.facts.units.alpha);
  least_horizon_k_ = std::min(least_horizon_k_, horizon_k);
  if (horizon_k < std::numbers::e * least_horizon_k_ || horizon_k < physics_.geometry.k_ir) return std::nullopt;
  return concat(
      "by t = ", now.moment.t, " the run has inflated for over an e-fold, and modes have left the horizon. The ",
      "lattice has no perturbations of the metric, so the inflaton's spectrum, and the curvature spectrum from it, ",
      "are wrong outside the horizon. Use only the modes above k = a H, or start after inflation.");
}

std::vector<std::string> ResolutionWatch::of_averages(const Measured& now) {
  std::vector<std::string> warnings;
  report("axion", of_axion(now), warnings);
  report("cores", of_cores(now), warnings);
  report("observables", of_observables(now), warnings);
  report("inflation", of_inflation(now), warnings);
  return warnings;
}

ResolutionWatch::Power ResolutionWatch::power_of(const SpectrumSet& set, const Spectrum& spectrum, double a) const {
  const Geometry& geometry = physics_.geometry;
  const bool magnetic = spectrum.name == "B";
  const std::vector<ExtraStart>& starts = physics_.extras.starts;
  // A thermal state fills the lattice as the vacuum does, but its energy is real.
  const bool is_thermal = physics_.extras.noise_temperature ||
                          std::any_of(starts.begin(), starts.end(), [](const auto& each) { return each.temperature; });
  const bool is_filled = physics_.has_fluctuations() || is_thermal;
  const double vacuum =
      is_filled ? (magnetic ? 2 : 1 / (physics_.beta() * a * a)) / std::pow(2 * std::numbers::pi, 2) : 0;
  const double rounding = physics_.precision == Precision::single ? 1e-12 : 1e-28;
  Power power;
  for (std::size_t bin = 0; bin < spectrum.value.size(); ++bin) {
    const double k = set.bins.k_mean[bin];
    const double density = spectrum.value[bin] * (magnetic ? 1 : k * k);
    const auto stands_out = [&](double factor) {
      return is_filled ? density > factor * vacuum * std::pow(k, 4) : spectrum.value[bin] > rounding;
    };
    // Type 2 counts the modes of a whole sphere, where the corners of the lattice have fewer.
    const double energy = physics_.spectra.type == 1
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
  std::vector<std::string> warnings;
  const double t = now.moment.t;
  if (physics_.waves && now.size() > 0 && (now.energy < 0 || now.is_cancelled(now.energy)))
    report("ratio",
           concat("at t = ", t, " the energy density is ", format_number(now.energy, 2),
                  ", and its terms are of the size ", format_number(now.size(), 2),
                  ", so the ratios rhoGW_over_rho and Omega_GW mean nothing. Use the spectrum ",
                  "rho_gws, which is not divided by it, or add a constant to the potential that makes its minimum 0."),
           warnings);
  // A network of defects has power at every scale. Its cores are watched instead.
  if (physics_.spectra.type == 0 || physics_.facts.content.has_defects()) return warnings;
  for (const SpectrumSet& set : sets)
    for (const Spectrum& spectrum : set.spectra) {
      if (spectrum.name != "B" && spectrum.name != "phi") continue;
      const Power power = power_of(set, spectrum, now.moment.a);
      const auto report_if = [&](bool holds, const char* where, double part, const char* cure) {
        if (holds)
          report(where,
                 concat("at t = ", t, ", ", format_percent(part / power.total), " of the amplified power of ",
                        set.id.name, " lies ", where, ". ", cure, "; `templat converge` shows what can be trusted."),
                 warnings);
      };
      report_if(power.near_cutoff > most_near_cutoff * power.total, "near the lattice cutoff", power.near_cutoff,
                "Raise N at the same kIR");
      // A start by formula may be as long as the box on purpose.
      const double longest = power.longest * now.moment.a * now.moment.a;
      const double first = first_longest_.try_emplace(set.id.name, longest).first->second;
      report_if(power.longest > most_in_longest * power.total &&
                    (physics_.extras.starts.empty() || longest > amplified * first),
                "at the scale of the box", power.longest, "Lower kIR");
    }
  return warnings;
}

}  // namespace templat::detail
