#include "templat/simulation/advice/start_advice.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/advice/stability.hpp"

namespace templat::detail {
namespace {

/// The advice aims at a share of the energy that is this much below the one which is reported.
constexpr double vacuum_margin = 5;

/// The radius of the sphere that holds as many modes as the lattice.
double lattice_cutoff(const Geometry& geometry) {
  return std::cbrt(6 / std::numbers::pi) * std::numbers::pi / geometry.dx;
}

/// The zero-point energy density, omega / 2 for each mode from kIR to `cutoff`.
double vacuum_energy(const Universe& universe, const std::vector<VacuumModes>& vacuum, double cutoff) {
  constexpr int points = 50;
  const double a = universe.a0;
  const double least = 0.6 * universe.geometry.k_ir;  // The sphere that the homogeneous mode takes up.
  const double width = (cutoff - least) / points;
  double sum = 0;
  for (int i = 0; i < points; ++i)
    for (const auto& [count, mass_squared] : vacuum) {
      const double k = least + (i + 0.5) * width;
      sum += count * k * k * std::sqrt(k * k + a * a * std::max(mass_squared, 0.0)) * width;
    }
  const double noise = (std::pow(universe.field_noise, 2) + std::pow(universe.momentum_noise, 2)) / 2;
  return noise * sum / (std::pow(2 * std::numbers::pi * a * a, 2) * universe.beta());
}

std::optional<std::string> of_vacuum(const Matter& matter, const Outlook& outlook, std::optional<double> energy) {
  const std::vector<VacuumModes>& modes = outlook.vacuum;
  const Universe& universe = matter.universe;
  const bool has_more = universe.character.has_shaped_start;
  if (universe.expansion.is_prescribed() || !universe.character.has_vacuum || (has_more && !energy))
    return std::nullopt;
  double cutoff = std::min(universe.cutoff, lattice_cutoff(universe.geometry));
  const double vacuum = vacuum_energy(universe, modes, cutoff);
  const double rest =
      has_more ? std::max(energy.value_or(0) - vacuum, 0.0) : std::abs(matter.homogeneous_matter(universe.a0).density);
  if (!(vacuum > outlook.large_vacuum_share * (vacuum + rest))) return std::nullopt;
  const double k_ir = universe.geometry.k_ir;
  while (cutoff >= k_ir && vacuum_energy(universe, modes, cutoff) > outlook.large_vacuum_share / vacuum_margin * rest)
    cutoff *= 0.95;
  return concat("the vacuum fluctuations hold about ", format_percent(vacuum / (vacuum + rest)),
                " of the energy at the start, and drive the expansion as if they were real radiation. ",
                cutoff >= k_ir
                    ? concat("Set kCutOff = ", rounded(cutoff, 2), " or less.")
                    : "Even the longest modes are too much: lower kIR and set kCutOff near it, or set kCutOff = 0.");
}

}  // namespace

std::vector<std::string> faults_of_start(const Matter& matter, std::optional<double> energy) {
  Outlook outlook;
  for (const auto& sector : matter.sectors) sector->add_outlook(outlook);
  if (const auto fault = of_vacuum(matter, outlook, energy)) outlook.faults.insert(outlook.faults.begin(), *fault);
  return outlook.faults;
}

Prediction predict(const Matter& matter) {
  const Universe& universe = matter.universe;
  Prediction prediction{[&](double dx) {
    const double k_squared = universe.largest_k_squared() * std::pow(universe.geometry.dx / dx, 2);
    return stable_step(universe.scheme, matter.frequencies({universe.a0, k_squared}));
  }};
  for (const auto& sector : matter.sectors) sector->predict(prediction);
  return prediction;
}

}  // namespace templat::detail
