#include "templat/physics/inflation/linear_tables.hpp"

#include <cmath>

#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/inflation/floquet.hpp"
#include "templat/physics/inflation/inflation_keys.hpp"
#include "templat/physics/inflation/linear_spectra.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

constexpr double rows_in_efold = 100;
/// n_s is the slope over this much of ln k to either side.
constexpr double half_span = 0.05;

/// From the initial values to `end`, with a row at each whole hundredth of an e-fold between them.
ResultTable background_table(Homogeneous state, double end) {
  const ScalarPhysics& physics = state.physics();
  const double origin = std::log(physics.universe.a0);
  ResultTable table{"linear_background", {{"efolds", "1", {}}, {"H", "omega_star", {}}, {"epsilon", "1", {}}}};
  for (const std::string& name : physics.names) table.columns.push_back({name, "f_star", {}});
  for (const std::string& name : physics.names) table.columns.push_back({name + "_dot", derivative_unit, {}});
  for (double efolds = state.efolds - origin; state.advance_to(origin + efolds);) {
    std::vector<double> row{efolds, state.hubble, state.epsilon()};
    row.insert(row.end(), state.phi.begin(), state.phi.end());
    row.insert(row.end(), state.velocity.begin(), state.velocity.end());
    table.add_row(row);
    if (origin + efolds > end - 1e-9) break;
    efolds = std::min(std::floor(efolds * rows_in_efold + 1 + 1e-7) / rows_in_efold, end - origin);
  }
  return table;
}

ResultTable empty_spectra(const std::string& name) {
  return {name,
          {{"k", "omega_star", {}},
           {"P_R", "1", {}},
           {"P_S", "1", {}},
           {"P_t", "1", {}},
           {"n_s", "1", {}},
           {"r", "1", {}}}};
}

/// `what` names the wavenumbers in warnings, and `cure` says how to choose others.
ResultTable spectra_table(const std::string& name, const Homogeneous& first, const std::vector<double>& k, double end,
                          const std::string& what, const std::string& cure) {
  std::vector<double> with_neighbours;
  for (const double centre : k)
    with_neighbours.insert(with_neighbours.end(),
                           {centre * std::exp(-half_span), centre, centre * std::exp(half_span)});
  const LinearSpectra found = linear_spectra(first, with_neighbours, end);
  ResultTable table = empty_spectra(name);
  bool is_finite = true;
  for (std::size_t i = 0; i < k.size(); ++i) {
    const LinearPower& power = found.powers[3 * i + 1];
    const double index =
        1 + std::log(found.powers[3 * i + 2].curvature / found.powers[3 * i].curvature) / (2 * half_span);
    table.add_row({k[i], power.curvature, power.isocurvature, power.tensor, index, power.tensor / power.curvature});
    is_finite = is_finite && std::isfinite(index);
  }
  if (const double depth = k[0] / (first.a() * first.hubble); depth < least_depth * (1 - 1e-9))
    warn(concat(what, " starts at k = ", format_number(depth, 2), " a H, where the vacuum is off by about (a H / k)^3",
                is_finite ? "" : ", or is missing and gives NaN", ". Start higher up the potential, or ", cure, "."));
  else if (!is_finite)
    warn(concat(name,
                " holds NaN. Either a mode starts with a negative squared frequency, or the fields end at rest, or "
                "they oscillate too fast to be followed through inflation. Check the masses."));
  if (found.has_met_kink)
    warn(concat("the slope of the potential jumps on the way, and ", name,
                " misses what that does to the modes. Smooth the kink, for example with a tanh."));
  return table;
}

ResultTable pivot_table(Homogeneous first, double end, double efolds_before) {
  Homogeneous pivot = first;
  if (end - efolds_before < first.efolds || !pivot.advance_to(end - efolds_before)) {
    warn(concat("the background has only ", format_number(end - first.efolds, 4),
                " e-folds, so it does not reach back to pivotEfolds = ", efolds_before,
                ", and the pivot's values are NaN. Lower that, or start higher up the potential."));
    ResultTable table = empty_spectra("linear_pivot");
    table.add_row(std::vector<double>(table.columns.size(), NAN));
    return table;
  }
  // With a = 1 at the pivot, no number leaves the range of double however long inflation has lasted.
  first.efolds -= pivot.efolds;
  ResultTable table =
      spectra_table("linear_pivot", first, {pivot.hubble}, efolds_before, "the pivot", "lower pivotEfolds");
  table.columns[0].values[0] *= pivot.a();
  const auto shown = [&](int column) { return format_number(table.columns[column].values[0], 6); };
  say(concat("At the pivot, ", efolds_before, " e-folds before the end: P_R = ", shown(1), ", n_s = ", shown(4),
             ", r = ", shown(5)));
  return table;
}

std::vector<double> wavenumbers_in(const WavenumberRange& range, bool is_logarithmic) {
  std::vector<double> k(range.count);
  for (int i = 0; i < range.count; ++i) {
    const double share = i == 0 ? 0 : i / (range.count - 1.0);
    k[i] = is_logarithmic ? range.first * std::pow(range.last / range.first, share)
                          : std::lerp(range.first, range.last, share);
  }
  return k;
}

std::vector<ResultTable> inflation_tables(const Homogeneous& first, const InflationFacts& facts,
                                          Parameters& parameters) {
  const Universe& universe = first.physics().universe;
  const double t_max = universe.expansion.counts_efolds && parameters.given("tMax") ? universe.t_max : HUGE_VAL;
  const std::optional<EndOfInflation> ended = end_of_inflation(first);
  if (!ended && t_max == HUGE_VAL)
    throw InputError(
        parameters.origin_of("initial_amplitudes"), ": from these initial values, inflation does not end within ",
        most_efolds_of_inflation,
        " e-folds. Start nearer to its end, or say where to take the spectra with clock = efolds and tMax.");
  const double end = ended ? ended->state.efolds : t_max;
  if (!facts.efolds_before_end)  // Moving the start has said it already.
    say(ended ? concat("Inflation lasts ", format_number(ended->duration, 6), " e-folds.")
              : concat("Inflation does not end within ", most_efolds_of_inflation,
                       " e-folds, so tMax stands for its end."));
  if (t_max < end)
    say(concat("The spectra are those at tMax = ", t_max, ", and the pivot's those at the end of inflation."));
  const double k_max = std::sqrt(universe.largest_k_squared());
  const WavenumberRange range = facts.linear_k.value_or(WavenumberRange{universe.geometry.k_ir, k_max, 50});
  return {background_table(first, end),
          spectra_table("linear_spectrum", first, wavenumbers_in(range, true), std::min(end, t_max), "the longest mode",
                        "raise the first of linearK"),
          pivot_table(first, end, facts.pivot_efolds)};
}

ResultTable floquet_table(const ScalarPhysics& physics, const InflationFacts& facts, const std::string& origin) {
  ResultTable table{"linear_floquet", {{"amplitude", "f_star", {}}, {"k", "omega_star", {}}, {"mu", "omega_star", {}}}};
  for (const std::string& name : physics.names) table.columns.push_back({"mu_" + name, "omega_star", {}});
  const std::vector<double> k = wavenumbers_in(
      facts.floquet_k.value_or(WavenumberRange{0, std::sqrt(physics.universe.largest_k_squared()), 200}), false);
  for (const double amplitude : facts.floquet_amplitudes) {
    std::vector<std::vector<double>> rows = floquet_exponents(physics, amplitude, k, origin);
    for (std::size_t i = 0; i < k.size(); ++i) {
      rows[i].insert(rows[i].begin(), {amplitude, k[i]});
      table.add_row(rows[i]);
    }
  }
  const std::vector<double>& exponents = table.columns[2].values;
  const auto peak = std::max_element(exponents.begin(), exponents.end()) - exponents.begin();
  say(concat("The largest Floquet exponent is ", format_number(exponents[peak], 5),
             ", at k = ", format_number(table.columns[1].values[peak], 4), " and the amplitude ",
             table.columns[0].values[peak], "."));
  return table;
}

}  // namespace

std::vector<ResultTable> linear_tables(Matter& matter, Parameters& parameters) {
  if (const std::string cause = against_inflation(matter, parameters); !cause.empty())
    throw InputError("templat linear ", cause);
  const ScalarPhysics& physics = scalars_of(matter).physics;
  const auto& facts = matter.model.part<InflationFacts>();
  std::vector<ResultTable> tables;
  const std::optional<Homogeneous> first = first_background(physics, facts);
  if (first && (facts.efolds_before_end || (first->hubble > 0 && first->epsilon() < 1)))
    tables = inflation_tables(*first, facts, parameters);
  else if (facts.floquet_amplitudes.empty())
    warn(
        "the initial values do not inflate, so there are no spectra. Start higher up the potential, or give "
        "floquetAmplitudes for a Floquet chart.");
  if (!facts.floquet_amplitudes.empty())
    tables.push_back(floquet_table(physics, facts, parameters.origin_of("floquetAmplitudes")));
  return tables;
}

}  // namespace templat::detail
