#include "templat/simulation/start_advice.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/cosmology/extras/sector.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

/// Of the energy that drives the expansion: what is reported, and what the advice aims at.
constexpr double large_vacuum_share = 0.05;
constexpr double small_vacuum_share = 0.01;

/// The radius of the sphere that holds as many modes as the lattice.
double lattice_cutoff(const Geometry& geometry) {
  return std::cbrt(6 / std::numbers::pi) * std::numbers::pi / geometry.dx;
}

/// The zero-point energy density, omega / 2 for each mode from kIR to `cutoff`.
double vacuum_energy(const RunSettings& settings, double cutoff) {
  const Physics& physics = settings.physics;
  const Content& content = physics.facts.content;
  const StartSettings& start = physics.start;
  std::vector<double> parts(content.variables() + 1);
  for (int f = 0; f < content.singlets; ++f)
    parts[f] = physics.fluctuates(f) && start.singlet_network == NetworkStart::none && !start.external[f] ? 1 : 0;
  for (int k = 0; k < content.charged(); ++k)
    if (k >= content.complex_scalars || (!start.homogeneous_complex && start.complex_network == NetworkStart::none))
      parts[content.singlets + k] = content.parts_of_charged(k);
  // The electric vacuum alone has half the energy of both polarisations.
  const auto polarisations = [](GaugeModes modes) {
    return modes == GaugeModes::vacuum ? 2 : modes == GaugeModes::none ? 0 : 1;
  };
  parts.back() = content.u1_fields * polarisations(start.u1) + 3 * content.su2_fields * polarisations(start.su2);
  std::vector<double> masses = physics.initial_masses_squared();
  masses.resize(parts.size());

  constexpr int points = 50;
  const double a = settings.a0;
  const double least = 0.6 * physics.geometry.k_ir;  // The sphere that the homogeneous mode takes up.
  const double width = (cutoff - least) / points;
  double sum = 0;
  for (int i = 0; i < points; ++i)
    for (std::size_t f = 0; f < parts.size(); ++f) {
      const double k = least + (i + 0.5) * width;
      sum += parts[f] * k * k * std::sqrt(k * k + a * a * std::max(masses[f], 0.0)) * width;
    }
  const double noise = (std::pow(physics.facts.field_noise, 2) + std::pow(physics.facts.momentum_noise, 2)) / 2;
  return noise * sum / (std::pow(2 * std::numbers::pi * a * a, 2) * physics.beta());
}

std::optional<std::string> of_vacuum(const RunSettings& settings, std::optional<double> energy) {
  const Physics& physics = settings.physics;
  const bool has_extras = !physics.extras.starts.empty();
  if (physics.expansion.is_prescribed() || !physics.has_fluctuations() || (has_extras && !energy)) return std::nullopt;
  double cutoff = std::min(physics.start.cutoff, lattice_cutoff(physics.geometry));
  const double vacuum = vacuum_energy(settings, cutoff);
  const double rest = has_extras ? std::max(energy.value_or(0) - vacuum, 0.0)
                                 : std::abs(energy_density(physics.homogeneous_sums(settings.a0), settings.a0));
  if (!(vacuum > large_vacuum_share * (vacuum + rest))) return std::nullopt;
  const double k_ir = physics.geometry.k_ir;
  while (cutoff >= k_ir && vacuum_energy(settings, cutoff) > small_vacuum_share * rest) cutoff *= 0.95;
  return concat("the vacuum fluctuations hold about ", format_percent(vacuum / (vacuum + rest)),
                " of the energy at the start, and drive the expansion as if they were real radiation. ",
                cutoff >= k_ir
                    ? concat("Set kCutOff = ", rounded(cutoff, 2), " or less.")
                    : "Even the longest modes are too much: lower kIR and set kCutOff near it, or set kCutOff = 0.");
}

/// The profiles of bubbles add up, so where two overlap the field overshoots the true vacuum.
std::optional<std::string> of_bubbles(const Physics& physics, const ExtraStart& extra) {
  const std::vector<double> centres = bubble_centres(physics, extra);
  const double length = physics.geometry.dx * static_cast<double>(physics.geometry.side);
  const double diameter = 2 * extra.bubbles[1];
  for (std::size_t i = 0; i < centres.size(); i += 3)
    for (std::size_t j = 0; j < i; j += 3) {
      double squared = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double apart = centres[i + axis] - centres[j + axis];
        squared += std::pow(apart - length * std::rint(apart / length), 2);
      }
      if (squared >= diameter * diameter) continue;
      return concat("bubbles ", j / 3 + 1, " and ", i / 3 + 1, " of startBubbles.", physics.facts.names[extra.field],
                    " overlap, since their centres are ", rounded(std::sqrt(squared), 3),
                    " apart. Their profiles add up there, to as much as twice the height. Give centres at least ",
                    diameter, " apart after the height", extra.bubbles.size() > 4 ? "." : ", or try another baseSeed.");
    }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> faults_of_start(const RunSettings& settings, std::optional<double> energy) {
  std::vector<std::string> faults;
  if (const auto fault = of_vacuum(settings, energy)) faults.push_back(*fault);
  for (const ExtraStart& extra : settings.physics.extras.starts)
    if (const auto fault = extra.bubbles.empty() ? std::nullopt : of_bubbles(settings.physics, extra))
      faults.push_back(*fault);
  return faults;
}

}  // namespace templat::detail
