#include "templat/io/formula.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "templat/core/errors.hpp"
#include "templat/io/formula_arithmetic.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

using Kind = Formula::Kind;

const std::map<std::string, UnaryStep>& functions_of_one() {
  static const std::map<std::string, UnaryStep> known{
      {"abs", UnaryStep::abs},   {"acos", UnaryStep::acos},   {"asin", UnaryStep::asin},   {"asinh", UnaryStep::asinh},
      {"atan", UnaryStep::atan}, {"atanh", UnaryStep::atanh}, {"cos", UnaryStep::cos},     {"cosh", UnaryStep::cosh},
      {"erf", UnaryStep::erf},   {"exp", UnaryStep::exp},     {"expm1", UnaryStep::expm1}, {"floor", UnaryStep::floor},
      {"log", UnaryStep::log},   {"log1p", UnaryStep::log1p}, {"sign", UnaryStep::sign},   {"sin", UnaryStep::sin},
      {"sinh", UnaryStep::sinh}, {"sqrt", UnaryStep::sqrt},   {"tan", UnaryStep::tan},     {"tanh", UnaryStep::tanh}};
  return known;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

class Parser {
 public:
  Parser(std::string_view text, const std::vector<std::string>& more_functions)
      : text_(text), more_functions_(more_functions) {}

  Formula whole() {
    if (text_.size() > Formula::most_bytes)
      throw FormulaError(0, concat("the formula is past the limit of ", Formula::most_bytes, " bytes. Shorten it"));
    Formula formula = disjunction();
    if (next() == '\0' && at_ == text_.size()) return formula;
    fail_for_operator(next() == ')' ? "this bracket was never opened. Remove it"
                                    : "an operator is missing here. Write products with *");
  }

 private:
  [[noreturn]] void fail(const std::string& cause_and_cure) const { throw FormulaError(at_, cause_and_cure); }

  /// Where an operator should stand. Those of other languages get a message of their own.
  [[noreturn]] void fail_for_operator(const std::string& otherwise) const {
    const std::string_view rest = text_.substr(at_);
    if (rest.starts_with('=') || rest.starts_with("!=")) fail("the comparisons are <, >, <= and >=. Use one of them");
    if (rest.starts_with('&') || rest.starts_with("||")) fail("logic is written in words. Write `and` or `or`");
    fail(otherwise);
  }

  [[nodiscard]] char letter(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  char next() {
    while (letter(at_) == ' ') ++at_;
    return letter(at_);
  }
  bool take(std::string_view word) {
    next();
    const bool found = text_.substr(at_).starts_with(word);
    if (found) at_ += word.size();
    return found;
  }

  bool take_word(std::string_view word) {
    next();
    const char after = letter(at_ + word.size());
    return !is_letter(after) && !is_digit(after) && take(word);
  }
  void descend() {
    if (++depth_ > Formula::deepest)
      fail(concat("the formula is nested past the limit of ", Formula::deepest, ". Simplify it"));
  }

  /// A chain is one node, so that the tree is only as deep as the brackets.
  Formula chain(Kind kind, std::string_view signs, Formula (Parser::*operand)()) {
    Formula all{kind, at_, 0, std::string(1, signs[0]), {}};
    all.operands.push_back((this->*operand)());
    while (next() == signs[0] || next() == signs[1]) {
      all.text += text_[at_++];
      all.operands.push_back((this->*operand)());
    }
    if (all.operands.size() > 1) return all;
    return std::move(all.operands[0]);
  }
  Formula chain_of_words(std::string_view word, Formula (Parser::*operand)()) {
    Formula all{Kind::logic, at_, 0, std::string(word), {}};
    for (all.operands.push_back((this->*operand)()); take_word(word);) all.operands.push_back((this->*operand)());
    if (all.operands.size() > 1) return all;
    return std::move(all.operands[0]);
  }
  Formula disjunction() { return chain_of_words("or", &Parser::conjunction); }
  Formula conjunction() { return chain_of_words("and", &Parser::denial); }

  /// `not` is the operator only before what could not follow a name, so `not - 1` takes 1 from the name `not`.
  bool take_not() {
    const std::size_t before = at_;
    if (take_word("not") && (is_letter(next()) || is_digit(next()) || next() == '.' ||
                             (next() == '(' && !is_special("not")) || (next() == '|' && closer_ != "|")))
      return true;
    at_ = before;
    return false;
  }
  Formula denial() {
    Formula result{Kind::logic, at_, 0, "not", {}};
    if (!take_not()) return comparison();
    descend();
    result.operands.push_back(denial());
    --depth_;
    return result;
  }

  /// Empty if no comparison follows.
  std::string take_comparison() {
    if (take("<=") || take("\u2264")) return "<=";
    if (take(">=") || take("\u2265")) return ">=";
    return take("<") ? "<" : take(">") ? ">" : "";
  }
  Formula comparison() {
    Formula result{Kind::comparison, at_};
    result.operands.push_back(sum());
    result.text = take_comparison();
    if (result.text.empty()) return std::move(result.operands[0]);
    result.operands.push_back(sum());
    if (!take_comparison().empty()) fail("comparisons do not chain. Write a < b and b < c");
    return result;
  }
  Formula sum() { return chain(Kind::sum, "+-", &Parser::product); }
  Formula product() {
    Formula result = chain(Kind::product, "*/", &Parser::signed_power);
    // In -(x > 0) * log(x) the sign becomes a factor of its own, so that the condition still guards the product.
    for (std::size_t i = 0; result.kind == Kind::product && i < result.operands.size(); ++i) {
      Formula& factor = result.operands[i];
      if (result.text[i] != '*' || factor.kind != Kind::negation) continue;
      if (factor.operands[0].kind != Kind::comparison && factor.operands[0].kind != Kind::logic) continue;
      factor = Formula(factor.operands[0]);
      result.operands.push_back({Kind::number, factor.column, -1});
      result.text += '*';
    }
    return result;
  }

  Formula signed_power() {
    descend();
    next();
    Formula result{Kind::negation, at_};
    if (take("+")) {
      result = signed_power();
    } else if (take("-")) {
      result.operands.push_back(signed_power());
    } else if (Formula base = primary(); take("^") || take("**")) {
      result.kind = Kind::power;
      result.operands.push_back(std::move(base));
      result.operands.push_back(signed_power());
    } else {
      result = std::move(base);
    }
    --depth_;
    return result;
  }

  /// What stands before `closer`, or before the comma that ends an argument.
  Formula inside(std::string_view closer) {
    const std::string_view outer = std::exchange(closer_, closer);
    Formula formula = disjunction();
    closer_ = outer;
    return formula;
  }
  void close(std::string_view closer) {
    if (!take(closer)) fail_for_operator(concat("expected an operator or '", closer, "' here. Add it"));
  }
  Formula enclosed(std::string_view closer) {
    Formula formula = inside(closer);
    close(closer);
    return formula;
  }

  [[nodiscard]] bool is_special(const std::string& function) const {
    return std::count(more_functions_.begin(), more_functions_.end(), function) > 0;
  }

  void require_function(const Formula& call) const {
    if (call.text == "not")
      throw FormulaError(call.column, "`not` binds more loosely than arithmetic. Put brackets around it: (not x)");
    std::vector<std::string> names{"atan2", "max", "min"};
    for (const auto& [name, step] : functions_of_one()) names.push_back(name);
    names.insert(names.end(), more_functions_.begin(), more_functions_.end());
    if (std::count(names.begin(), names.end(), call.text) == 0)
      throw FormulaError(call.column, concat("there is no function ", quote(call.text), ". The nearest is ",
                                             nearest_word(call.text, names), "; write products with *"));
  }

  /// After the bracket that opens them.
  void read_arguments(Formula& call) {
    bool has_comma_in_digits = false;
    for (call.operands.push_back(inside(")")); take(",");) {
      has_comma_in_digits = has_comma_in_digits || (is_digit(letter(at_ - 2)) && is_digit(letter(at_)));
      call.operands.push_back(inside(")"));
    }
    close(")");
    const std::size_t count = call.operands.size();
    if (call.kind == Kind::special_call) return;
    if (functions_of_one().contains(call.text)) {
      if (count > 1)
        throw FormulaError(call.column, concat(call.text, " takes one argument. Write decimals with a point"));
    } else if (call.text == "atan2") {
      if (count != 2) throw FormulaError(call.column, "atan2 takes two arguments. Write it like atan2(y, x)");
    } else if (count < 2 || count > Formula::most_arguments) {
      throw FormulaError(call.column, concat(call.text, " takes from 2 to ", Formula::most_arguments,
                                             " arguments. Write it like ", call.text, "(x, 0)"));
    } else if (count > 2 && has_comma_in_digits) {
      throw FormulaError(call.column, concat("a comma between two digits is ambiguous in ", call.text,
                                             ". Write a decimal point, or a blank after the comma"));
    }
  }

  Formula primary() {
    const char first = next();
    Formula result{Kind::call, at_};
    if (take("(")) return enclosed(")");
    if (is_digit(first) || first == '.') return number();
    if (take("|")) {
      result.text = "abs";
      result.operands.push_back(enclosed("|"));
      return result;
    }
    if (first == '=') fail("an = cannot stand here. Write <= or >= with no blank inside");
    if (first == '!') fail("logic is written in words. Write `not`");
    if (!is_letter(first)) fail("expected a number, a name or a bracket here. Add one");
    while (is_letter(letter(at_)) || is_digit(letter(at_))) result.text += text_[at_++];
    if (!take("(")) {
      result.kind = Kind::name;
      return result;
    }
    if (is_special(result.text))
      result.kind = Kind::special_call;
    else
      require_function(result);
    read_arguments(result);
    return result;
  }

  Formula number() {
    std::size_t end = at_;
    while (is_digit(letter(end)) || letter(end) == '.') ++end;
    if (std::string_view("eEdD").find(letter(end)) != std::string_view::npos) {
      const std::size_t digits = end + (letter(end + 1) == '+' || letter(end + 1) == '-' ? 2 : 1);
      if (is_digit(letter(digits)))
        for (end = digits; is_digit(letter(end));) ++end;
    }
    const std::optional<double> value = parse_number(text_.substr(at_, end - at_));
    if (!value) fail("this is not a finite number. Write it like 0.25 or 1e-3");
    return {Kind::number, std::exchange(at_, end), *value};
  }

  std::string_view text_;
  const std::vector<std::string>& more_functions_;
  std::size_t at_ = 0;
  std::string_view closer_;  ///< Of the innermost bracket or bar that is open.
  int depth_ = 0;
};

FormulaError unknown_name(const Formula& name, const std::string& cure) {
  if (name.text == "not") return {name.column, "`not` needs brackets before a sign. Write it like not (-x > 1)"};
  return {name.column, concat("the name ", quote(name.text), " is not known here. ", cure)};
}

}  // namespace

bool is_name(const std::string& text) {
  return !text.empty() && text.size() <= 64 && is_letter(text[0]) &&
         std::all_of(text.begin(), text.end(), [](char each) { return is_letter(each) || is_digit(each); });
}

UnaryStep unary_step_of(const Formula& formula) {
  if (formula.kind == Kind::call) return functions_of_one().at(formula.text);
  return formula.kind == Kind::negation ? UnaryStep::negate : UnaryStep::logical_not;
}

BinaryStep binary_step_of(const Formula& formula, std::size_t operand) {
  if (formula.kind == Kind::power) return BinaryStep::power;
  if (formula.kind == Kind::sum) return formula.text[operand] == '+' ? BinaryStep::add : BinaryStep::subtract;
  if (formula.kind == Kind::product) return formula.text[operand] == '*' ? BinaryStep::multiply : BinaryStep::divide;
  static const std::map<std::string, BinaryStep> steps{
      {"<", BinaryStep::less},      {">", BinaryStep::greater},       {"<=", BinaryStep::at_most},
      {">=", BinaryStep::at_least}, {"and", BinaryStep::logical_and}, {"or", BinaryStep::logical_or},
      {"min", BinaryStep::min},     {"max", BinaryStep::max},         {"atan2", BinaryStep::atan2}};
  return steps.at(formula.text);
}

Formula parse_formula(std::string_view text, const std::vector<std::string>& more_functions) {
  return Parser(text, more_functions).whole();
}

bool is_condition(const Formula& product, std::size_t operand) {
  return product.kind == Kind::product && product.text[operand] == '*' &&
         (product.operands[operand].kind == Kind::comparison || product.operands[operand].kind == Kind::logic);
}

void for_each_part(const Formula& formula, const std::function<void(const Formula&)>& visit) {
  visit(formula);
  for (const Formula& operand : formula.operands) for_each_part(operand, visit);
}

int pending_values(const Formula& formula) {
  int most = 1;
  for (std::size_t i = 0; i < formula.operands.size(); ++i)
    most =
        std::max(most, pending_values(formula.operands[i]) + (i > 0 || formula.kind == Formula::Kind::product ? 1 : 0));
  // A derivative is a sum over the axes.
  return formula.kind == Formula::Kind::special_call ? std::max(most, 3) : most;
}

Formula substituted(Formula formula, const std::map<std::string, Formula>& names) {
  if (formula.kind == Kind::name && names.contains(formula.text)) return names.at(formula.text);
  for (Formula& operand : formula.operands) operand = substituted(std::move(operand), names);
  return formula;
}

std::vector<std::pair<std::size_t, std::size_t>> items_of_list(std::string_view text) {
  std::vector<std::pair<std::size_t, std::size_t>> items{{0, text.size()}};
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (text[at] != ',' || depth > 0) continue;
    std::size_t digits = at;
    while (digits > 0 && is_digit(text[digits - 1])) --digits;
    const bool ends_whole_number =
        digits < at && (digits == 0 || (!is_letter(text[digits - 1]) && text[digits - 1] != '.'));
    if (ends_whole_number && at + 1 < text.size() && is_digit(text[at + 1]))
      throw FormulaError(at,
                         "a comma between two digits is ambiguous. Write a decimal point, or a blank after the comma");
    items.back().second = at;
    items.emplace_back(at + 1, text.size());
  }
  return items;
}

bool holds_name(const Formula& formula, const std::string& name) {
  bool holds = false;
  for_each_part(formula, [&](const Formula& part) { holds = holds || (part.kind == Kind::name && part.text == name); });
  return holds;
}

void require_known_names(const Formula& formula, const std::vector<std::string>& known,
                         const std::map<std::string, std::string>& refused) {
  if (formula.kind == Kind::name && refused.contains(formula.text))
    throw FormulaError(formula.column, concat(formula.text, " ", refused.at(formula.text)));
  if (formula.kind == Kind::name && formula.text != "pi" && std::count(known.begin(), known.end(), formula.text) == 0)
    throw unknown_name(formula, "The nearest is " + nearest_word(formula.text, known));
  for (const Formula& operand : formula.operands) require_known_names(operand, known, refused);
}

double evaluate(const Formula& formula, const std::function<std::optional<double>(const Formula& name)>& value_of) {
  const auto operand = [&](std::size_t i) { return evaluate(formula.operands[i], value_of); };
  if (formula.kind == Kind::number) return formula.value;
  if (formula.kind == Kind::name) {
    if (const std::optional<double> value = value_of(formula)) return *value;
    if (formula.text == "pi") return std::numbers::pi;
    throw unknown_name(formula, "Give a number");
  }
  double result = operand(0);
  if (formula.operands.size() == 1) return value_after(unary_step_of(formula), result);
  bool fails = is_condition(formula, 0) && result == 0;
  for (std::size_t i = 1; i < formula.operands.size(); ++i) {
    const double value = operand(i);
    fails = fails || (is_condition(formula, i) && value == 0);
    result = value_after(binary_step_of(formula, i), result, value);
  }
  return fails ? 0 : result;
}

}  // namespace templat::detail
