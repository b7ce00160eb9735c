#include <cmath>

#include "commands.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/stability.hpp"
#include "templat/simulation/start.hpp"

namespace templat::app {

using namespace detail;

void check(const Arguments& arguments) {
  const Communicator ranks;
  Request request = request_run(arguments.subject, arguments.words, ranks);
  const auto [settings, footprint, at_the_end] = plan_run(request, ranks);
  // What is not a parameter is a comment, so the output is a parameter file.
  for (const auto& [key, value] : settings.resolved)
    if (!value.empty() && key != "input") say(concat(key, " = ", value));

  const Geometry& geometry = settings.physics.geometry;
  const ProgramUnits& units = settings.physics.facts.units;
  say(concat("\n# units: alpha = ", units.alpha, ", f_star = ", units.f_star, " GeV, omega_star = ", units.omega_star,
             " GeV"));
  say(concat("# resolution: dx = ", geometry.dx, ", k from ", geometry.k_ir, " to ", std::numbers::pi / geometry.dx,
             " along an axis, and to ", std::sqrt(geometry.dimensions) * std::numbers::pi / geometry.dx,
             " in the corner"));
  if (!request.saved && std::isfinite(settings.scheme.stability_bound))
    say(concat("# stability: at the start, ", settings.scheme.name, " needs dt < ",
               stable_step(settings, fastest_frequency_at_start(settings))));
  say(concat("# memory: ", format_bytes(footprint.needed_bytes), " a rank, of ", format_bytes(footprint.free_bytes),
             " free"));
}

}  // namespace templat::app
