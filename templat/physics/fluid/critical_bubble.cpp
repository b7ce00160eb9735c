#include "templat/physics/fluid/critical_bubble.hpp"

#include <numbers>

#include "templat/simulation/extending.hpp"

namespace templat_fluid {
namespace {

using templat::concat;

/// The first minimum downhill from `phi`, in steps too short to jump a barrier. From a hilltop it goes the way of
/// `step`. NaN if there is none nearby.
double minimum_from(const FreeEnergy& free_energy, double phi, double step) {
  constexpr int most_steps = 1'000'000;
  const auto slope = [&](double at) { return free_energy(at)[1]; };
  // A point without a slope is a minimum only if F rises on both sides of it.
  if (slope(phi) == 0 && !(slope(phi + step) * step < 0) && !(slope(phi - step) * step > 0)) return phi;
  if (slope(phi) * step > 0 || (slope(phi) == 0 && !(slope(phi + step) * step < 0))) step = -step;
  for (int taken = 0; slope(phi + step) * step < 0; ++taken, phi += step)
    if (taken == most_steps) return NAN;
  if (std::isnan(slope(phi + step))) return NAN;
  for (int halving = 0; halving < 64; ++halving, step /= 2)
    if (slope(phi + step / 2) * step < 0) phi += step / 2;
  return phi + step;
}

/// A fiftieth of the shortest length on which the field can bend between the vacua.
double spacing_for(const FreeEnergy& free_energy, double from, double to) {
  constexpr int samples = 1000;
  const double step = (to - from) / samples;
  double curvature = 0;
  for (int i = 0; i < samples; ++i)
    curvature =
        std::max(curvature, std::abs((free_energy(from + (i + 1) * step)[1] - free_energy(from + i * step)[1]) / step));
  return 0.02 / std::sqrt(curvature);
}

/// Follows the equation outwards from a height at the centre, by Runge-Kutta steps. Returns the profile up to where it
/// turns back, or nothing if it passes the false vacuum or never leaves the true one.
std::vector<double> shoot(const FreeEnergy& free_energy, const CriticalBubble& bubble, double height, int dimensions) {
  constexpr int most_steps = 100'000;
  using Point = std::array<double, 2>;
  const double h = bubble.spacing;
  const auto rates = [&](double r, const Point& from, const Point& towards, double length) {
    const double force = free_energy(bubble.false_vacuum + from[0] + length * towards[0])[1];
    const double slope = from[1] + length * towards[1];
    return Point{slope, r == 0 ? force / dimensions : force - (dimensions - 1) * slope / r};
  };
  std::vector<double> profile;
  Point point{height, 0};
  for (int step = 0; step < most_steps && point[0] * height > 0; ++step) {
    if (point[1] * height > 0) return profile;
    profile.insert(profile.end(), point.begin(), point.end());
    const double r = step * h;
    const Point first = rates(r, point, {}, 0);
    const Point second = rates(r + h / 2, point, first, h / 2);
    const Point third = rates(r + h / 2, point, second, h / 2);
    const Point fourth = rates(r + h, point, third, h);
    for (int k = 0; k < 2; ++k) point[k] += h / 6 * (first[k] + 2 * (second[k] + third[k]) + fourth[k]);
  }
  return {};
}

void measure(const FreeEnergy& free_energy, int dimensions, CriticalBubble& bubble) {
  constexpr std::array<double, 3> areas{2, 2 * std::numbers::pi, 4 * std::numbers::pi};
  const std::vector<double>& profile = bubble.profile;
  const double outside = free_energy(bubble.false_vacuum)[0];
  for (std::size_t at = 0; at < profile.size(); at += 2) {
    const double r = bubble.spacing * static_cast<double>(at) / 2;
    const double density =
        std::pow(profile[at + 1], 2) / 2 + free_energy(bubble.false_vacuum + profile[at])[0] - outside;
    bubble.action +=
        (at == 0 ? 0.5 : 1) * bubble.spacing * areas[dimensions - 1] * std::pow(r, dimensions - 1) * density;
    if (bubble.radius == 0 && profile[at] / profile[0] < 0.5)
      bubble.radius = r - bubble.spacing * (profile[at] - profile[0] / 2) / (profile[at] - profile[at - 2]);
  }
}

}  // namespace

CriticalBubble solve_critical_bubble(const FreeEnergy& free_energy, double near_false, double near_true,
                                     int dimensions) {
  const double step = (near_true - near_false) / 1000;
  CriticalBubble bubble{"", minimum_from(free_energy, near_false, step), minimum_from(free_energy, near_true, step)};
  const double gap = bubble.true_vacuum - bubble.false_vacuum;
  if (std::isnan(gap))
    return {"the free energy has no minimum downhill from the initial amplitude, or from brokenValue. Check both"};
  if (!(std::abs(gap) > std::abs(step)))
    return {concat("the initial amplitude and brokenValue lead downhill to the same minimum of the free energy, at ",
                   bubble.true_vacuum, ". Choose values, and a temperature, with a barrier between them")};
  if (!(free_energy(bubble.true_vacuum)[0] < free_energy(bubble.false_vacuum)[0]))
    return {concat("the free energy at ", bubble.true_vacuum, " is not below that at ", bubble.false_vacuum,
                   ", where the field starts. Lower the temperature, or check brokenValue")};

  bubble.spacing = spacing_for(free_energy, bubble.false_vacuum, bubble.true_vacuum);
  double too_short = 0;
  double too_far = gap;
  for (int halving = 0; halving < 52; ++halving) {
    const double height = (too_short + too_far) / 2;
    std::vector<double> profile = shoot(free_energy, bubble, height, dimensions);
    (profile.empty() ? too_far : too_short) = height;
    if (!profile.empty()) bubble.profile = std::move(profile);
  }
  // The last one that fell short must have come close to the false vacuum.
  if (bubble.profile.empty() || std::abs(bubble.profile.end()[-2]) > 0.01 * std::abs(bubble.profile[0]))
    return {
        "its height cannot be bracketed, since its wall is too thin for its size or another minimum lies on its way. "
        "Lower the temperature, or give that minimum as brokenValue"};
  measure(free_energy, dimensions, bubble);
  return bubble;
}

}  // namespace templat_fluid
