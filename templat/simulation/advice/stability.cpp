#include "templat/simulation/advice/stability.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"

namespace templat::detail {

Frequencies frequencies_at_start(const Matter& matter) {
  const Universe& universe = matter.universe;
  return matter.frequencies({universe.a0, universe.character.is_inhomogeneous() ? universe.largest_k_squared() : 0});
}

Frequencies frequencies_on_lattice(const Matter& matter, double a, bool inhomogeneous, const Measured* now) {
  return matter.frequencies({a, inhomogeneous ? matter.universe.largest_k_squared() : 0, Probe::From::lattice, now});
}

double stable_step(const Scheme& scheme, const Frequencies& frequencies) {
  const double of_decay =
      frequencies.decay > 0 && scheme.decay_bound > 0 ? scheme.decay_bound / frequencies.decay : HUGE_VAL;
  return std::min({scheme.stability_bound / frequencies.fastest, 2 / frequencies.of_follower, of_decay,
                   frequencies.longest_step * (1 + 1e-9)});
}

void require_stable(const Universe& universe, const Frequencies& frequencies, const std::string& dt_origin) {
  const double dt = universe.dt;
  const Scheme& scheme = universe.scheme;
  const double limit = stable_step(scheme, frequencies);
  if (!(dt >= limit)) return;
  const double third_digit = std::pow(10, std::floor(std::log10(limit)) - 2);
  if (limit >= frequencies.longest_step)
    throw InputError(dt_origin, ": dt = ", dt, " is too long: ", frequencies.step_condition, ". Lower dt to ",
                     std::floor(limit / third_digit) * third_digit, " or less.");
  if (dt < stable_step(scheme, {.fastest = frequencies.fastest, .decay = frequencies.decay}))
    throw InputError(dt_origin, ": dt = ", dt, " is unstable for the ", frequencies.follower, ", which need dt < ",
                     limit, ". Lower dt, or ", frequencies.follower_cure, ".");
  // A mass that is too large by itself stays so on any lattice.
  const bool mass_is_stable = dt < stable_step(scheme, {.fastest = frequencies.of_mass});
  const bool by_decay = dt < stable_step(scheme, {.fastest = frequencies.fastest});
  throw InputError(dt_origin, ": dt = ", dt, " is unstable: with dx = ", universe.geometry.dx,
                   by_decay ? " and the rates of decay" : " and the masses", " at the start, ", scheme.name,
                   " needs dt < ", limit, ". Lower dt", mass_is_stable ? ", or use a coarser lattice." : ".");
}

}  // namespace templat::detail
