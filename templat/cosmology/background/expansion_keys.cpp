#include "templat/cosmology/background/expansion_keys.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/cosmology/keys/tables.hpp"

namespace templat::detail {
namespace {

using ScaleAndRate = std::array<double, 2>;

void read_stages(Parameters& parameters, Expansion& expansion) {
  const std::vector<double> values =
      parameters.reals("expansionStages", parameters.words("expansionStages").size() | 1);
  std::vector<Expansion> stages;
  std::vector<double> scales{1};
  Expansion stage = expansion;
  stage.initial_rate = parameters.real("H0") / expansion.units.omega_star;
  for (std::size_t i = 0; i < values.size(); i += 2) {
    if (i > 0) {
      const double t = values[i - 1];
      if (t <= stage.start)
        parameters.reject("expansionStages",
                          "must be w, then pairs of a time and a w, with times that increase from t0.");
      scales.push_back(scales.back() * stage.prescribed_a(t));
      stage.initial_rate = stage.prescribed_a_dot(t) / stage.prescribed_a(t);
      stage.start = t;
      expansion.kinks.push_back(t);
    }
    stage.equation_of_state = values[i];
    stages.push_back(stage);
  }
  expansion.given = [stages, scales](double t) {
    std::size_t i = stages.size() - 1;
    while (i > 0 && t < stages[i].start) --i;
    return ScaleAndRate{scales[i] * stages[i].prescribed_a(t), scales[i] * stages[i].prescribed_a_dot(t)};
  };
}

/// Returns whether a formula, a table or stages give the expansion.
bool read_given_expansion(Parameters& parameters, Universe& universe, std::vector<NumberRow>& table,
                          const Communicator& ranks) {
  Expansion& expansion = universe.expansion;
  std::string key;
  for (const char* each : {"scaleFactor", "scaleFactorTable", "expansionStages"})
    if (parameters.given(each) && !std::exchange(key, each).empty())
      parameters.reject(key, "is a second way to give the expansion. Keep one.");
  if (key.empty()) return false;
  if (expansion.kind == Expansion::Kind::none)
    parameters.reject(key, "contradicts expansion = false. Remove one of them.");
  expansion.given_by = key;
  expansion.kind = Expansion::Kind::fixed;
  if (key == "expansionStages") {
    read_stages(parameters, expansion);
  } else if (key == "scaleFactorTable") {
    table =
        read_sorted_table(parameters, key, {{"t", "time", "eta", "tau"}, {"a", "scale_factor", "scalefactor"}}, ranks);
    // Only the rows that the run passes through belong to it, so the table may grow.
    parameters.record_content(key, digest_of_span(table, universe.t0, universe.t_max));
    const std::vector<Knot> knots = spline_through(table);
    if (knots.front().x > universe.t0 || knots.back().x < universe.t_max)
      parameters.reject(key, "does not reach from t0 to tMax. Extend it.");
    expansion.given = [knots](double t) {
      return ScaleAndRate{spline_at(knots.data(), std::ssize(knots) - 1, t),
                          spline_at<1>(knots.data(), std::ssize(knots) - 1, t)};
    };
  } else {
    expansion.given = [known = universe.names, formula = universe.names.read(parameters, key, {"t"}),
                       h = universe.dt / 8](double t) {
      const auto at = [&](double steps) { return known.value_of(formula, {{"t", t + steps * h}}); };
      return ScaleAndRate{at(0), (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * h)};
    };
  }
  const auto [a, a_dot] = expansion.given(universe.t0);
  if (!(a > 0 && std::isfinite(a + a_dot)))
    parameters.reject(key, "gives no positive, smooth a at t0. Change it, or t0.");
  universe.a0 = a;
  expansion.initial_rate = a_dot / a;
  return true;
}

}  // namespace

void declare_expansion_keys(Keys& keys) {
  keys.add("Expansion",
           {{"expansion", "true", "Whether the universe expands. With false, space is flat"},
            {"a0", "1", "The scale factor at `t0` of a self-consistent run", KeyRole::start},
            {"fixedBackground", "false", "Prescribes a(t) as a power law, or as an exponential where 3(1 + w) = 2α"},
            {"H0 omegaEoS", "required, 1/3",
             "The Hubble rate at `t0`, in GeV, and the equation of state w of a fixed background. A model that counts "
             "t from the big bang needs no `H0`"},
            {"scaleFactor scaleFactorTable", "", "Prescribes a(t) as a formula, or as a file with rows of t and a"},
            {"expansionStages", "",
             "With `H0`, prescribes the expansion by w, and then pairs of a time and the w from then on"}});
}

std::vector<NumberRow> read_expansion(Input& input, const ModelFacts& model, Universe& universe,
                                      const Communicator& ranks) {
  Parameters& parameters = input.parameters();
  Expansion& expansion = universe.expansion;
  expansion.units = universe.units;
  expansion.start = universe.t0;
  const bool expands = input.boolean("expansion");
  const bool fixed = input.boolean("fixedBackground");
  expansion.kind = !expands ? Expansion::Kind::none : fixed ? Expansion::Kind::fixed : Expansion::Kind::self_consistent;
  if (fixed && !expands) input.warn_if_given("fixedBackground", "has no effect with expansion = false.");

  std::vector<NumberRow> table;
  const bool is_given = read_given_expansion(parameters, universe, table, ranks);
  if (!is_given && expansion.kind == Expansion::Kind::fixed) {
    expansion.equation_of_state = input.real("omegaEoS");
    expansion.initial_rate =
        (model.counts_from_big_bang ? parameters.real("H0", 0) : input.real("H0")) / expansion.units.omega_star;
    if (model.counts_from_big_bang && expansion.initial_rate == 0) {
      expansion.initial_rate = 1 / (expansion.inverse_power() * universe.t0);
      if (!(universe.t0 > 0 && expansion.inverse_power() > 0))
        input.reject("H0", "is needed unless t0 > 0 and omegaEoS > -1/3. Give it in GeV, or change those.");
    }
  }
  for (const char* key : {"omegaEoS", "H0"})
    if (!parameters.was_read(key))
      input.warn_if_given(key,
                          is_given ? "has no effect on this expansion." : "has no effect without a fixed background.");

  const double a0 = input.positive("a0");
  if (!expansion.is_prescribed())
    universe.a0 = a0;
  else if (a0 != 1 && !model.constants.contains("a0"))
    input.warn_if_given("a0", "has no effect unless the expansion is self-consistent.");

  return table;
}

void check_last_scale_factor(Input& input, const Universe& universe) {
  if (const double last_a = universe.expansion.prescribed_a(universe.t_max);
      input.all_good() && !(std::isnormal(last_a) && last_a > 0))
    input.reject("tMax",
                 "is past the time at which the fixed background has a = 0 or infinity. Check H0 and omegaEoS, or "
                 "the formula for a.");
}

}  // namespace templat::detail
