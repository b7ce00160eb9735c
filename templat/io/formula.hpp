#pragma once

// Arithmetic as people type it: + - * / ^ and **, comparisons, `and`, `or` and `not`, brackets, |x|, names, and the
// usual functions. No word is reserved: its place tells whether `min` or `and` is a name.

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace templat::detail {

struct FormulaError : std::runtime_error {
  FormulaError(std::size_t at, const std::string& cause_and_cure) : std::runtime_error(cause_and_cure), column(at) {}

  std::size_t column;  ///< From 0, in bytes.
};

struct Formula {
  static constexpr std::size_t most_bytes = 4096;
  static constexpr int deepest = 64;
  static constexpr std::size_t most_arguments = 16;
  /// Of the values that wait for their operator while a formula is worked out from left to right.
  static constexpr int most_pending = 4 * deepest + 3;

  /// A `special_call` is of one of the functions that the caller of parse_formula has added.
  enum class Kind { number, name, negation, comparison, logic, sum, product, power, call, special_call };

  Kind kind = Kind::number;
  std::size_t column = 0;
  double value = 0;
  /// A name, a function's name, or the operator of a comparison or of logic. For a sum or a product, it holds the sign
  /// before each operand.
  std::string text;
  std::vector<Formula> operands;
};

/// ASCII letters, digits and _, with no digit first.
bool is_name(const std::string& text);

/// Throws a FormulaError. `more_functions` may have several arguments, and hide the usual functions of their names.
/// `evaluate` does not know them.
Formula parse_formula(std::string_view text, const std::vector<std::string>& more_functions = {});
/// Whether that operand of a product is a comparison, or logic, that multiplies it. If one is false the product is 0,
/// whatever the rest.
bool is_condition(const Formula& product, std::size_t operand);
bool holds_name(const Formula& formula, const std::string& name);
/// How many values wait at most while the formula is worked out. A product starts from a 1.
int pending_values(const Formula& formula);

/// With these formulas in place of the names.
Formula substituted(Formula formula, const std::map<std::string, Formula>& names);
inline Formula number_formula(double value) { return {Formula::Kind::number, 0, value}; }
inline Formula name_formula(const std::string& name) { return {Formula::Kind::name, 0, 0, name}; }

/// Where each item of a list begins and ends. Commas outside brackets part them. Throws a FormulaError for a comma that
/// may be a decimal one.
std::vector<std::pair<std::size_t, std::size_t>> items_of_list(std::string_view text);

/// Calls `visit` for the formula, and then for each part of it.
void for_each_part(const Formula& formula, const std::function<void(const Formula&)>& visit);
/// Throws a FormulaError with the nearest name, unless each is `pi` or one of `known`. `refused` gives the reason
/// for each name that has a meaning, but cannot be used here.
void require_known_names(const Formula& formula, const std::vector<std::string>& known,
                         const std::map<std::string, std::string>& refused = {});

/// `pi` is known unless `value_of` knows better. Throws a FormulaError for a name that it returns nothing for.
double evaluate(const Formula& formula, const std::function<std::optional<double>(const Formula& name)>& value_of);

}  // namespace templat::detail
