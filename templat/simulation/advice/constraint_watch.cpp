#include "templat/simulation/advice/constraint_watch.hpp"

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr double energy_tolerance = 2e-3;
constexpr double gauss_tolerance = 1e-2;

}  // namespace

double ConstraintWatch::energy_violation(const Measured& now, double first_energy) const {
  if (!universe_.character.has_constraint) return 0;
  if (universe_.expansion.kind == Expansion::Kind::none)
    return std::abs(now.energy - first_energy) / std::max(now.size(), std::abs(first_energy));
  const double per_energy = universe_.expansion.a_dot_squared_for(1, now.moment.a);
  const double left = now.a_dot * now.a_dot;
  return std::abs(left - per_energy * now.energy) / (left + per_energy * now.size());
}

std::string ConstraintWatch::cure(bool of_gauss_law, double violation) const {
  const bool single = universe_.precision == Precision::single;
  if (is_at_saved_state_)
    return "The saved state brings it along. See the warnings of the run that saved it, and keep that run's "
           "parameters.";
  if (start_is_faulty_) return "Mend the start first, as its warning says.";
  if (of_gauss_law && was_edited_) return "A field was edited. Change charges and electric fields together.";
  for (const auto& sector : matter_.sectors)
    if (std::string cause = of_gauss_law ? "" : sector->explain_violation(violation); !cause.empty()) return cause;
  // Leapfrog and Verlet keep the Gauss laws at any step, but for rounding.
  if (of_gauss_law && !universe_.uses_runge_kutta())
    return single ? "It comes from rounding. Use precision = double."
                  : "It comes from rounding, which counts where the charge is a small difference of large terms.";
  return single ? "Lower dt, and if that does not help, use precision = double." : "Lower dt.";
}

std::vector<std::string> ConstraintWatch::look(const Measured& now, double first_energy, const std::vector<Row>& rows) {
  std::vector<std::string> warnings;
  for (const Row& row : rows) {
    const bool gauss = row.series.starts_with("gauss_");
    if (!gauss && row.series != "energy_conservation") continue;
    const double violation = gauss ? row.quantities[0].value : energy_violation(now, first_energy);
    if (!(violation > std::max(gauss ? gauss_tolerance : energy_tolerance, 10 * reported_[row.series]))) continue;
    reported_[row.series] = violation;
    warnings.push_back(concat("at t = ", now.moment.t, " the violation in ", row.series, " is ",
                              format_number(violation, 2), ". ", cure(gauss, violation)));
  }
  is_at_saved_state_ = false;
  return warnings;
}

}  // namespace templat::detail
