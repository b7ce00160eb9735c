#include "templat/simulation/advice/failure_cause.hpp"

#include <cmath>
#include <limits>

#include "templat/io/text.hpp"

namespace templat::detail {

std::string cause_of_failure(Matter& matter, const Evolver& evolver) {
  constexpr double runaway = 100;
  const Trail& trail = evolver.trail();
  // An unstable step may have thrown the fields to where a function is not positive.
  if (const std::string fault = matter.state.positivity.take_fault(matter.state); !fault.empty())
    return fault + (trail.is_growing ? " The energy was growing too, so first try a lower dt." : "");
  const double first_size = trail.first_size.value_or(HUGE_VAL);
  if (trail.lowest_negative_part < -runaway * first_size)
    return concat("The potential fell to ", format_number(trail.lowest_negative_part, 2),
                  " on the way, so it seems to have no minimum. Check the signs of its terms and couplings.");
  const double a = trail.last_a;
  const Instant last{evolver.clock().time(), a, matter.universe.expansion.hubble(a, evolver.state().a_dot)};
  for (const auto& sector : matter.sectors)
    if (std::string cause = sector->explain_failure(last); !cause.empty()) return cause;
  if (trail.last_size > runaway * first_size)
    return "The energy grew without bound, as it does when the step is unstable. Lower dt.";

  // The momenta hold a^3, and are squared.
  const bool single = matter.universe.precision == Precision::single;
  const double largest = single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (std::abs(6 * std::log(trail.last_a)) > std::log(largest) / 2)
    return concat("After ", format_fixed(std::log(trail.last_a), 1),
                  " e-folds the squared momenta, which go as a^6, are ", "past the range of ",
                  single ? "float. Use precision = double." : "double. Lower tMax.");
  if (evolver.state().a <= 0) return "The universe has collapsed. Lower tMax to before that.";
  if (trail.unseen_since)
    return "The energy was in order before those steps. Check that the fields and the time stay within the potential's "
           "tables, and within the range in which its formulas have a value. If they do, lower dt.";
  return "The energy was in order until then, so a field or the time has left a table, or the range in which a formula "
         "has a value, as sqrt has none below 0. Extend the table, or guard the formula with a comparison.";
}

}  // namespace templat::detail
