#include "templat/simulation/health.hpp"

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr double energy_tolerance = 2e-3;
constexpr double gauss_tolerance = 1e-2;
/// The vacuum fills the lattice up to its cutoff, so only power this far above it counts.
constexpr double above_vacuum = 100;
constexpr double near_cutoff = 0.75;
constexpr double most_near_cutoff = 0.1;
constexpr double most_in_first_bin = 0.5;

std::string percent(double share) { return format_fixed(100 * share, 0) + "%"; }

}  // namespace

std::vector<std::string> Health::of_constraints(double t, const std::vector<Row>& rows) {
  std::vector<std::string> warnings;
  for (const Row& row : rows) {
    const bool gauss = row.series.starts_with("gauss_");
    const bool conserves = !physics_.facts.uses_time && (physics_.extras.frictions.empty() || physics_.extras.bath ||
                                                         !physics_.expansion.is_prescribed());
    if (!gauss && (row.series != "energy_conservation" || !conserves)) continue;
    const double violation = std::abs(row.quantities[0].value);
    if (!(violation > std::max(gauss ? gauss_tolerance : energy_tolerance, 10 * reported_[row.series]))) continue;
    reported_[row.series] = violation;
    const char* const cure =
        physics_.precision == Precision::single ? "Use precision = double, or lower dt." : "Lower dt.";
    warnings.push_back(
        concat("at t = ", t, " the violation in ", row.series, " is ", format_number(violation, 2), ". ", cure));
  }
  return warnings;
}

std::vector<std::string> Health::of_spectra(double t, double a, const std::vector<SpectrumSet>& sets) {
  std::vector<std::string> warnings;
  if (physics_.spectra.type == 0) return warnings;
  const double nyquist = std::numbers::pi / physics_.geometry.dx;
  const double vacuum = physics_.facts.content.has_defects() ? 0 : 1 / (4 * std::pow(std::numbers::pi, 2));
  for (const SpectrumSet& set : sets)
    for (const Spectrum& spectrum : set.spectra) {
      const bool magnetic = spectrum.name == "B";
      if (!magnetic && spectrum.name != "phi") continue;
      // The shares are of the gradient or magnetic energy.
      const std::vector<double>& k = set.bins.k_mean;
      double total = 0;
      double high = 0;
      double lowest = 0;
      for (std::size_t bin = 0; bin < k.size(); ++bin) {
        const double density = spectrum.value[bin] * (magnetic ? 1 : k[bin] * k[bin]);
        if (density <= above_vacuum * vacuum * std::pow(k[bin], 4) * (magnetic ? 2 : 1 / (physics_.beta() * a * a)))
          continue;
        // Type 2 counts the modes of a whole sphere, where the corners of the lattice have fewer.
        const double modes = set.bins.multiplicity[bin];
        const double energy = physics_.spectra.type == 1
                                  ? density / k[bin]
                                  : density * modes / std::pow(k[bin], physics_.geometry.dimensions);
        total += energy;
        if (k[bin] > near_cutoff * nyquist) high += energy;
        if (k[bin] < 1.5 * physics_.geometry.k_ir) lowest += energy;
      }
      const auto report = [&](const std::string& where, double share, double most, const char* cure) {
        if (share > most && reported_.try_emplace(where, share).second)
          warnings.push_back(concat("at t = ", t, ", ", percent(share), " of the amplified power of ", set.id.name,
                                    " lies ", where, ". ", cure));
      };
      if (total == 0) continue;
      report("near the lattice cutoff", high / total, most_near_cutoff,
             "Raise N; `templat converge` shows what can be trusted.");
      report("at the scale of the box", lowest / total, most_in_first_bin,
             "Lower kIR; `templat converge` shows what can be trusted.");
    }
  return warnings;
}

}  // namespace templat::detail
