#include "templat/io/formula.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

using Kind = Formula::Kind;

const std::map<std::string, double (*)(double)>& functions() {
  static const std::map<std::string, double (*)(double)> known{
      {"abs", std::fabs},    {"sqrt", std::sqrt}, {"exp", std::exp},  {"expm1", std::expm1}, {"log", std::log},
      {"log1p", std::log1p}, {"sin", std::sin},   {"cos", std::cos},  {"tan", std::tan},     {"atan", std::atan},
      {"sinh", std::sinh},   {"cosh", std::cosh}, {"tanh", std::tanh}};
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
    Formula formula = comparison();
    if (next() == '\0' && at_ == text_.size()) return formula;
    fail(next() == ')' ? "this bracket was never opened. Remove it"
                       : "an operator is missing here. Write products with *");
  }

 private:
  [[noreturn]] void fail(const std::string& cause_and_cure) const { throw FormulaError(at_, cause_and_cure); }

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
  Formula comparison() {
    Formula formula = chain(Kind::comparison, "<>", &Parser::sum);
    if (formula.kind == Kind::comparison && formula.operands.size() > 2)
      fail("comparisons do not chain. Write (a < b) * (b < c)");
    return formula;
  }
  Formula sum() { return chain(Kind::sum, "+-", &Parser::product); }
  Formula product() { return chain(Kind::product, "*/", &Parser::signed_power); }

  Formula signed_power() {
    if (++depth_ > Formula::deepest)
      fail(concat("the formula is nested past the limit of ", Formula::deepest, ". Simplify it"));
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

  Formula enclosed(std::string_view closer) {
    Formula inside = comparison();
    if (!take(closer)) fail(concat("expected an operator or '", closer, "' here. Add it"));
    return inside;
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
    if (first == '=') fail("the only comparisons are < and >. Remove the =");
    if (!is_letter(first)) fail("expected a number, a name or a bracket here. Add one");
    while (is_letter(letter(at_)) || is_digit(letter(at_))) result.text += text_[at_++];
    if (!take("(")) {
      result.kind = Kind::name;
      return result;
    }
    if (std::count(more_functions_.begin(), more_functions_.end(), result.text) > 0) {
      for (result.operands.push_back(comparison()); take(",");) result.operands.push_back(comparison());
      if (!take(")")) fail("expected an operator or ')' here. Add it");
      return result;
    }
    if (!functions().contains(result.text)) {
      std::vector<std::string> names = function_names();
      names.insert(names.end(), more_functions_.begin(), more_functions_.end());
      throw FormulaError(result.column, concat("there is no function ", quote(result.text), ". The nearest is ",
                                               nearest_word(result.text, names), "; write products with *"));
    }
    result.operands.push_back(enclosed(")"));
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
  int depth_ = 0;
};

}  // namespace

bool is_name(const std::string& text) {
  return !text.empty() && text.size() <= 64 && is_letter(text[0]) &&
         std::all_of(text.begin(), text.end(), [](char each) { return is_letter(each) || is_digit(each); });
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const auto& [name, function] : functions()) names.push_back(name);
  return names;
}

Formula parse_formula(std::string_view text, const std::vector<std::string>& more_functions) {
  return Parser(text, more_functions).whole();
}

bool is_condition(const Formula& product, std::size_t operand) {
  return product.kind == Kind::product && product.text[operand] == '*' &&
         product.operands[operand].kind == Kind::comparison;
}

void require_known_names(const Formula& formula, const std::vector<std::string>& known,
                         const std::map<std::string, std::string>& refused) {
  if (formula.kind == Kind::name && refused.contains(formula.text))
    throw FormulaError(formula.column, concat(formula.text, " ", refused.at(formula.text)));
  if (formula.kind == Kind::name && formula.text != "pi" && std::count(known.begin(), known.end(), formula.text) == 0)
    throw FormulaError(formula.column, concat("the name ", quote(formula.text), " is not known here. The nearest is ",
                                              nearest_word(formula.text, known)));
  for (const Formula& operand : formula.operands) require_known_names(operand, known, refused);
}

double evaluate(const Formula& formula, const std::function<std::optional<double>(const Formula& name)>& value_of) {
  const auto operand = [&](std::size_t i) { return evaluate(formula.operands[i], value_of); };
  if (formula.kind == Kind::number) return formula.value;
  if (formula.kind == Kind::name) {
    if (const std::optional<double> value = value_of(formula)) return *value;
    if (formula.text == "pi") return std::numbers::pi;
    throw FormulaError(formula.column, concat("the name ", quote(formula.text), " is not known here. Give a number"));
  }
  double result = operand(0);
  if (formula.kind == Kind::negation) return -result;
  if (formula.kind == Kind::comparison)
    return (formula.text[1] == '<' ? result < operand(1) : result > operand(1)) ? 1 : 0;
  if (formula.kind == Kind::power) return std::pow(result, operand(1));
  if (formula.kind == Kind::call) return functions().at(formula.text)(result);
  bool fails = is_condition(formula, 0) && result == 0;
  for (std::size_t i = 1; i < formula.operands.size(); ++i) {
    const double value = operand(i);
    fails = fails || (is_condition(formula, i) && value == 0);
    const char sign = formula.text[i];
    result = sign == '+'   ? result + value
             : sign == '-' ? result - value
             : sign == '*' ? result * value
                           : result / value;
  }
  return fails ? 0 : result;
}

}  // namespace templat::detail
