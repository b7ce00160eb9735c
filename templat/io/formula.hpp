#pragma once

// Arithmetic as people type it: + - * / ^ and **, < and >, brackets, |x|, names, and the usual functions.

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

  enum class Kind { number, name, negation, comparison, sum, product, power, call };

  Kind kind = Kind::number;
  std::size_t column = 0;
  double value = 0;
  /// A name, or a function's. For a comparison, sum or product: the sign before each operand.
  std::string text;
  std::vector<Formula> operands;
};

/// ASCII letters, digits and _, with no digit first.
bool is_name(const std::string& text);
/// In the order of the alphabet.
std::vector<std::string> function_names();

/// Throws a FormulaError. `more_functions` may have several arguments; `evaluate` does not know them.
Formula parse_formula(std::string_view text, const std::vector<std::string>& more_functions = {});
/// Whether that operand of a product is a comparison that multiplies it. If one is false the product is 0, whatever the
/// rest.
bool is_condition(const Formula& product, std::size_t operand);
/// Throws a FormulaError with the nearest name, unless each is `pi` or one of `known`. `refused` gives the reason
/// for each name that has a meaning, but cannot be used here.
void require_known_names(const Formula& formula, const std::vector<std::string>& known,
                         const std::map<std::string, std::string>& refused = {});

/// `pi` is known unless `value_of` knows better. Throws a FormulaError for a name that it returns nothing for.
double evaluate(const Formula& formula, const std::function<std::optional<double>(const Formula& name)>& value_of);

}  // namespace templat::detail
