#include "templat/physics/inflation/linear_spectra.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "templat/physics/inflation/linear_modes.hpp"

namespace templat::detail {
namespace {

/// The error of the vacuum is about the cube of the inverse of this k / (a H).
constexpr double starting_depth = 100;
constexpr double longest_step = 0.01;
constexpr double phase_of_spectra = 0.5;

double expansion_mass_squared(const Homogeneous& background) {
  return -(2 - background.epsilon()) * background.hubble * background.hubble;
}

/// Sets Q = (2 beta a^2 Omega)^(-1/2) and Q' = -(i Omega / a + H) Q, both times k^(3/2). The real parts of Q's columns
/// are the first solutions, and their imaginary parts the others.
void start_in_vacuum(LinearModes& modes, std::size_t mode, const Eigensystem& masses, const Homogeneous& background) {
  const int count = modes.fields();
  const double k = modes.k()[mode] / background.a();
  for (int a = 0; a < count; ++a) {
    const double omega = std::sqrt(k * k + masses.values[a]);
    const double size = std::sqrt(k * k * k / (2 * background.physics().universe.beta() * omega));
    for (int f = 0; f < count; ++f) {
      const double value = modes.value(mode, f, a) = size * masses.vectors[a * count + f];
      modes.velocity(mode, f, a) = -background.hubble * value;
      modes.velocity(mode, f, count + a) = -omega * value;
    }
  }
}

LinearPower power_of(const LinearModes& scalars, const LinearModes& tensors, std::size_t mode,
                     const Homogeneous& background) {
  const double speed = background.speed();
  double along_squared = 0;
  double across_squared = 0;
  for (int solution = 0; solution < scalars.solutions(); ++solution) {
    double along = 0;
    for (int f = 0; f < scalars.fields(); ++f)
      along += background.velocity[f] / speed * scalars.value(mode, f, solution);
    along_squared += along * along;
    for (int f = 0; f < scalars.fields(); ++f)
      across_squared += std::pow(scalars.value(mode, f, solution) - along * (background.velocity[f] / speed), 2);
  }
  const double per_volume = 1 / (2 * std::pow(std::numbers::pi, 2));
  const double to_curvature = per_volume * std::pow(background.hubble / speed, 2);
  return {to_curvature * along_squared, to_curvature * across_squared,
          8 * background.physics().universe.units.gravity() * per_volume *
              (std::pow(tensors.value(mode, 0, 0), 2) + std::pow(tensors.value(mode, 0, 1), 2))};
}

}  // namespace

Eigensystem vacuum_masses(const Homogeneous& background) {
  Eigensystem masses = eigensystem_of(background.masses_with_gravity(), static_cast<int>(background.phi.size()));
  for (double& value : masses.values) value += expansion_mass_squared(background);
  return masses;
}

LinearSpectra linear_spectra(Homogeneous background, const std::vector<double>& k, double end) {
  background.clock = Homogeneous::Clock::efolds;
  std::vector<double> sorted = k;
  std::sort(sorted.begin(), sorted.end());
  const auto fields = static_cast<int>(background.phi.size());
  LinearModes scalars(fields, sorted);
  LinearModes tensors(1, sorted);
  std::size_t started = 0;
  const auto start_modes_up_to = [&](double highest) {
    if (started == sorted.size() || sorted[started] > highest) return;
    const Eigensystem masses = vacuum_masses(background);
    for (; started < sorted.size() && sorted[started] <= highest; ++started) {
      start_in_vacuum(scalars, started, masses, background);
      start_in_vacuum(tensors, started, {{expansion_mass_squared(background)}, {1}}, background);
    }
  };

  LinearSpectra spectra{std::vector<LinearPower>(k.size())};
  ModeEquation present(background, background.masses_with_gravity());
  Homogeneous middle = background;
  while (end - background.efolds > 1e-12) {
    // After inflation no mode comes nearer to the horizon, so the rest start at once.
    const bool has_ended = background.epsilon() >= 1 && middle.epsilon() < 1;
    const double starting_k = starting_depth * background.a() * background.hubble;
    start_modes_up_to(has_ended ? HUGE_VAL : starting_k * (1 + 1e-4));
    // If all modes start at the same depth, the error of their vacuum drops out of n_s.
    const double until_next = started == sorted.size() || background.epsilon() >= 1
                                  ? HUGE_VAL
                                  : std::log(sorted[started] / starting_k) / (1 - background.epsilon());
    const double frequency = started == 0 ? 0
                                          : std::sqrt(std::pow(sorted[started - 1] / background.a(), 2) +
                                                      eigenvalue_bound(present.masses_squared, fields));
    const double length = background.advance(
        std::min({longest_step, until_next, phase_of_spectra * background.hubble / frequency, end - background.efolds}),
        &middle);
    if (std::isnan(length)) return spectra;
    std::array equations{present, ModeEquation(middle, middle.masses_with_gravity()),
                         ModeEquation(background, background.masses_with_gravity())};
    present = equations.back();
    if (started == 0) continue;
    scalars.step(length, equations, started);
    for (ModeEquation& equation : equations) equation.masses_squared = {0};
    tensors.step(length, equations, started);
  }
  start_modes_up_to(HUGE_VAL);
  for (std::size_t i = 0; i < k.size(); ++i)
    spectra.powers[i] =
        power_of(scalars, tensors, std::lower_bound(sorted.begin(), sorted.end(), k[i]) - sorted.begin(), background);
  spectra.has_met_kink = background.has_met_kink;
  return spectra;
}

}  // namespace templat::detail
