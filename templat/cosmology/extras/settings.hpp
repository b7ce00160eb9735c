#pragma once

// What a run adds by formulas: to its start, to its equations and to its measurements.

#include <functional>
#include <map>

#include "templat/io/formula.hpp"

namespace templat::detail {

/// What a name in a formula stands for at each site.
struct SiteVariable {
  /// The snapshot that holds it.
  std::string label;
  std::string group;
  int slope_axis = -1;  ///< If not negative, its forward difference along that axis is meant.
};

/// Terms that add to a real scalar, or to its time derivative.
struct ExtraStart {
  int field = 0;
  bool derivative = false;
  std::optional<Formula> formula;
  /// The variance per unit ln k.
  std::function<double(double k)> spectrum;
  std::optional<double> temperature;
  std::string array_file;
  std::string array_name;
  /// How many, their radius, the width of their walls and their height; then any centres that were given.
  std::vector<double> bubbles;
};

/// The means share this series. Those that a resumed run adds to them go to one with a number after this name.
inline constexpr const char* first_mean_series = "observables";

struct Observable {
  enum class Kind { mean, extremes, histogram, spectrum, snapshot };

  Kind kind;
  std::string name;
  Formula formula;
  std::optional<Formula> mask;
  std::string mean_series = first_mean_series;
};

struct Extras {
  std::map<std::string, double> constants;
  std::map<std::string, SiteVariable> variables;
  std::vector<std::string> varying_definitions;  ///< Of a text model. The formulas of keys cannot hold them.
  /// Names of a text model that some formulas of a run use for something else.
  std::vector<std::string> ambiguous_names;
  std::vector<ExtraStart> starts;

  std::map<int, Formula> frictions;  ///< By real scalar.
  std::optional<Formula> noise_temperature;
  bool bath = false;

  std::vector<Observable> observables;
  int histogram_bins = 0;
  int most_arrays = 0;  ///< That one of them needs.
  std::optional<Formula> snapshot_when;
  std::optional<Formula> stop_when;

  /// Of a formula of the constants and of `more`. Throws a FormulaError for any other name.
  [[nodiscard]] double value_of(const Formula& formula, const std::map<std::string, double>& more) const {
    return evaluate(formula, [&](const Formula& name) -> std::optional<double> {
      for (const auto* names : {&more, &constants})
        if (const auto found = names->find(name.text); found != names->end()) return found->second;
      return std::nullopt;
    });
  }
};

}  // namespace templat::detail
