#include "templat/cosmology/keys/step_keys.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"

namespace templat::detail {

Scheme read_scheme(Input& input, const std::string& key) {
  std::vector<std::string> names;
  for (const Scheme& scheme : schemes()) names.push_back(scheme.name);
  return schemes()[input.choice(key, names)];
}

std::int64_t read_interval(Input& input, const std::string& key, double dt) {
  const double steps = input.positive(key) / dt;
  // An example's or a save file's intervals should not stand in the way of a larger step.
  if (steps < 1 - 1e-9 && input.all_good() && input.parameters().source_of(key).value_or(Source::model) <= Source::file)
    input.reject(key, concat("is shorter than dt = ", dt, ". Make it at least that."));
  return static_cast<std::int64_t>(std::clamp(std::round(steps), 1.0, 1e18));
}

std::int64_t read_interval(Input& input, const std::string& key, const Universe& universe) {
  return in_present_steps(read_interval(input, key, universe.given_dt), universe);
}

std::int64_t in_present_steps(std::int64_t steps, const Universe& universe) {
  const double present = static_cast<double>(steps) * (universe.given_dt / universe.dt);
  return static_cast<std::int64_t>(std::clamp(std::round(present), 1.0, 1e18));
}

}  // namespace templat::detail
