#include "templat/core/errors.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/inflation/linear_modes.hpp"

namespace templat::detail {
namespace {

constexpr double phase_in_step = 0.5;
constexpr double least_steps_in_period = 500;
constexpr int most_steps_of_orbit = 100'000;

/// The time until the first field is at rest for the second time. NaN if it never is.
double period_of(Homogeneous state) {
  const double amplitude = state.phi[0];
  const double force = -state.physics().model->at(state.phi).gradient[0];
  if (!std::isnormal(force)) return NAN;
  double longest = 1e-3 * std::sqrt((amplitude == 0 ? 1 : std::abs(amplitude)) / std::abs(force));
  for (int step = 0; step < most_steps_of_orbit; ++step) {
    const Homogeneous before = state;
    double long_enough = state.advance(longest);
    if (std::isnan(long_enough)) break;
    longest = 2 * long_enough;
    if (!(before.velocity[0] * force < 0 && state.velocity[0] * force >= 0)) continue;
    double too_short = 0;
    for (int halving = 0; halving < 60; ++halving) {
      const double length = (too_short + long_enough) / 2;
      (before.after(length).velocity[0] * force < 0 ? too_short : long_enough) = length;
    }
    return before.t + long_enough;
  }
  return NAN;
}

/// The logarithm of the largest magnitude of an eigenvalue of the map over one period. It is the limit of ln |map^n| /
/// n, and the map is squared again and again to reach it.
double log_of_growth(const LinearModes& modes, std::size_t mode) {
  constexpr int squarings = 48;
  const int side = modes.solutions();
  std::vector<double> map;
  for (int row = 0; row < side; ++row)
    for (int column = 0; column < side; ++column)
      map.push_back(row % 2 == 0 ? modes.value(mode, row / 2, column) : modes.velocity(mode, row / 2, column));
  double logarithm = 0;
  for (int squaring = 0; squaring < squarings; ++squaring) {
    const double size = eigenvalue_bound(map, side);
    logarithm += std::ldexp(std::log(size), -squaring);
    std::vector<double> square(map.size());
    for (int i = 0; i < side; ++i)
      for (int j = 0; j < side; ++j)
        for (int l = 0; l < side; ++l) square[i * side + l] += map[i * side + j] / size * (map[j * side + l] / size);
    map = square;
  }
  // A stable mode gives 0, but for rounding.
  return logarithm < 1e-9 ? 0 : logarithm;
}

LinearModes unit_solutions(int fields, const std::vector<double>& k) {
  LinearModes modes(fields, k);
  for (std::size_t mode = 0; mode < k.size(); ++mode)
    for (int f = 0; f < fields; ++f) modes.value(mode, f, 2 * f) = modes.velocity(mode, f, 2 * f + 1) = 1;
  return modes;
}

}  // namespace

std::vector<std::vector<double>> floquet_exponents(const ScalarPhysics& physics, double amplitude,
                                                   const std::vector<double>& k, const std::string& origin) {
  const auto refuse = [&](const auto&... cause) {
    throw InputError(origin, ": from floquetAmplitudes = ", amplitude, ", ", cause...);
  };
  const Expansion flat{.kind = Expansion::Kind::none};
  const int fields = physics.content.singlets;
  Homogeneous state(physics, flat, Homogeneous::Clock::program_time);
  state.t = 0;
  state.phi = state.velocity = std::vector<double>(fields);
  state.phi[0] = amplitude;
  state.settle();
  const double period = period_of(state);
  if (std::isnan(period))
    refuse(physics.names[0],
           " does not come back to where it started, or does not move. Give amplitudes from which it oscillates.");

  LinearModes together = unit_solutions(fields, k);
  std::vector<LinearModes> alone(fields, unit_solutions(1, k));
  const auto equation_at = [&](const Homogeneous& at) {
    return ModeEquation(at, physics.model->second_derivatives(at.phi));
  };
  const double highest = *std::max_element(k.begin(), k.end());
  ModeEquation present = equation_at(state);
  double reach = 0;
  for (Homogeneous middle = state; period - state.t > 1e-14 * period;) {
    const double frequency = std::sqrt(highest * highest + eigenvalue_bound(present.masses_squared, fields));
    if (!(period * frequency < phase_in_step * Homogeneous::most_steps / 2))
      refuse("the modes oscillate ", rounded(period * frequency / (2 * std::numbers::pi), 2),
             " times in a period, which is too often to follow. Lower floquetK or the couplings.");
    const double length =
        state.advance(std::min({period / least_steps_in_period, phase_in_step / frequency, period - state.t}), &middle);
    if (std::isnan(length)) refuse("the orbit cannot be followed. Check the potential.");
    reach = std::max(reach, std::abs(state.phi[0]));
    for (int f = 1; f < fields; ++f)
      if (std::abs(state.phi[f]) > 1e-10 * reach)
        refuse("the orbit of ", physics.names[0], " exerts a force on ", physics.names[f],
               ", so it has no Floquet exponents. Remove that key, or the terms of first order in ", physics.names[f],
               ".");
    const std::array equations{present, equation_at(middle), equation_at(state)};
    present = equations.back();
    together.step(length, equations);
    for (int f = 0; f < fields; ++f) {
      std::array own = equations;
      for (ModeEquation& equation : own) equation.masses_squared = {equation.masses_squared[f * (fields + 1)]};
      alone[f].step(length, own);
    }
  }
  std::vector<std::vector<double>> exponents(k.size());
  for (std::size_t mode = 0; mode < k.size(); ++mode) {
    exponents[mode].push_back(log_of_growth(together, mode) / period);
    for (const LinearModes& modes : alone) exponents[mode].push_back(log_of_growth(modes, mode) / period);
  }
  return exponents;
}

}  // namespace templat::detail
