// Each part of a formula is a scale, which the host knows, times code whose size is about 1. That keeps a potential in
// GeV within the range of float.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/model/text/text_model.hpp"
#include "templat/parallel/logic.hpp"
#include "templat/physics/defects/defect_facts.hpp"

namespace templat::detail {
namespace {

using Kind = Formula::Kind;

constexpr int deepest_definition = 400;

struct Part {
  double scale = 1;
  std::string code;  ///< Empty for a number.
  /// If this is the norm of a charged field, the code of its square.
  std::string square;
};

std::ptrdiff_t position_in(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) - names.begin();
}

class Translator {
 public:
  Translator(const TextModel& model, const std::map<std::string, double>& values) : model_(model), values_(values) {
    result.table_positions.assign(model.tables.size(), NAN);
  }

  /// In program units. A physical potential has its fields in GeV, and is in GeV^4.
  std::string code_of(const TextModel::Statement& statement) {
    line_ = statement.line;
    field_unit_ = statement.physical ? value_named("f_star") : 1;
    Part part = part_of(statement.formula.value_or(Formula()));
    if (statement.physical) part.scale /= std::pow(value_named("f_star") * value_named("omega_star"), 2);
    return concat("Real(", whole(part), ")");
  }

  /// The same for a statement that can hold only real scalars and constants. These come before all others.
  std::string code_of_real_fields(const TextModel::Statement& statement) {
    std::string code = code_of(statement);
    if (result.uses_time || result.uses_core_factor)
      fail(concat(statement.name, " cannot depend on t, a or H, or on fat. Make it a function of the real fields"));
    if (uses_charged_field_)
      fail(concat(statement.name, " cannot hold a complex scalar or a doublet. Make it a function of the real fields"));
    return code;
  }

  Part part_of(const Formula& formula) {
    if (++nodes_ > TextModel::most_nodes || ++depth_ > deepest_definition)
      fail("with its definitions written out, the model is past the limit of its size. Simplify it");
    Part part = formula.kind == Kind::number ? Part{formula.value}
                : formula.kind == Kind::name ? named(formula.text)
                                             : compound(formula);
    --depth_;
    return part;
  }

  Translation result;
  bool knows_temperature = false;

 private:
  [[noreturn]] void fail(const std::string& cause_and_cure) const {
    throw InputError(model_.path, ":", line_, ": ", cause_and_cure, ".");
  }

  [[nodiscard]] double value_named(const std::string& name) const {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : name == "pi" ? std::numbers::pi : name == "m_p" ? planck_mass : 1;
  }

  std::string slot(double value) {
    result.coefficients.push_back(value);
    return concat("c[", result.coefficients.size() - 1, "]");
  }
  std::string whole(const Part& part) {
    return part.code.empty() ? slot(part.scale) : concat("(", slot(part.scale), " * ", part.code, ")");
  }

  [[nodiscard]] Part argument(int position) const { return {field_unit_, concat("v[", position, "]")}; }

  [[nodiscard]] Part norm_of(int k) const {
    const std::string first = argument(model_.content.argument_of(k)).code;
    if (!model_.content.passes_parts(k)) return {std::abs(field_unit_), "sqrt(" + first + ")", first};
    const std::string second = argument(model_.content.argument_of(k) + 1).code;
    return {std::abs(field_unit_), concat("hypot(", first, ", ", second, ")"),
            concat("(pow<2>(", first, ") + pow<2>(", second, "))")};
  }

  Part angle_of(const Part& y, const Part& x) {
    const double scale = exact_scale(std::max(std::abs(y.scale), std::abs(x.scale)));
    const std::string first = over(scale, y);
    return {1, concat("atan2(", first, ", ", over(scale, x), ")")};
  }

  Part named(const std::string& name) {
    const GaugeContent& content = model_.content;
    const auto f = static_cast<int>(position_in(model_.fields, name));
    if (f < content.singlets) return argument(f);
    uses_charged_field_ = uses_charged_field_ || f < std::ssize(model_.fields) || model_.parts.contains(name);
    if (f < std::ssize(model_.fields)) return norm_of(f - content.singlets);
    if (const auto found = model_.parts.find(name); found != model_.parts.end()) {
      using Which = TextModel::Part::Which;
      const int real = content.argument_of(found->second.field);
      if (found->second.which == Which::phase) return angle_of(argument(real + 1), argument(real));
      return argument(found->second.which == Which::real ? real : real + 1);
    }
    if (model_.has_fluid && name == TextModel::temperature) {
      if (!knows_temperature)
        fail("only a drag can hold fluid_T. The free energy is V - A T^4, so put a term with T^4 into `radiation`");
      return {1, "temperature"};
    }
    result.uses_core_factor = result.uses_core_factor || (model_.knows_core_factor && name == TextModel::core_factor);
    for (const TextModel::Statement& definition : model_.definitions)
      if (definition.name == name) return part_of(definition.formula.value_or(Formula()));
    result.uses_hubble = result.uses_hubble || name == "H";
    result.uses_time = result.uses_time || name == "t" || name == "a" || name == "H";
    return {value_named(name)};
  }

  Part compound(const Formula& formula) {
    std::vector<Part> parts;
    Formula folded{formula.kind, 0, 0, formula.text};
    for (const Formula& operand : formula.operands)
      folded.operands.push_back({Kind::number, 0, parts.emplace_back(part_of(operand)).scale});
    if (formula.kind == Kind::special_call) return tabulated(formula.text, parts);
    double of_scales = evaluate(folded, {});
    for (std::size_t i = 0; i < parts.size(); ++i)
      if (is_condition(formula, i) && parts[i].scale == 0) of_scales = 0;
    if (std::all_of(parts.begin(), parts.end(), [](const Part& part) { return part.code.empty(); })) return {of_scales};
    if (formula.kind == Kind::negation) return {of_scales, parts[0].code};
    if (formula.kind == Kind::sum) return sum(formula.text, parts);
    if (formula.kind == Kind::power) return power(formula.operands[1], parts[0], parts[1]);
    if (formula.kind == Kind::comparison) return compared(formula.text, parts);
    if (formula.kind == Kind::logic) return logical(formula.text, parts);
    if (formula.kind == Kind::call) return called(formula.text, parts, of_scales);
    return product(formula, parts, of_scales);
  }

  /// The parser has made sure that the function's name is one of ours.
  Part called(const std::string& function, const std::vector<Part>& arguments, double of_scales) {
    const Part& x = arguments[0];
    if (function == "abs") return {of_scales, x.square.empty() ? "abs(" + x.code + ")" : x.code, x.square};
    if (function == "sqrt") return power({}, x, {0.5}, true);
    if (function == "sign") return {1, concat("sign(", with_sign_only(x), ")")};
    if (function == "atan2") return angle_of(x, arguments[1]);
    if (function == "min" || function == "max") return extreme(function, arguments);
    return {1, concat(function, "(", whole(x), ")")};
  }

  /// The code of a part whose size does not matter.
  std::string with_sign_only(const Part& part) { return whole({logic::sign(part.scale), part.code}); }

  /// The code of a part in units of `scale`.
  std::string over(double scale, const Part& part) {
    return concat("Real(", whole({part.scale / scale, part.code}), ")");
  }

  /// The power of two below a size. Dividing by it is exact, so parts that are equal stay equal.
  static double exact_scale(double size) { return std::isnormal(size) ? std::ldexp(1.0, std::ilogb(size)) : 1; }

  Part compared(const std::string& sign, const std::vector<Part>& sides) {
    if (sign == "<" || sign == ">") return {1, concat("Real(", sum("+-", sides).code, " ", sign, " 0 ? 1 : 0)")};
    const double scale = exact_scale(std::max(std::abs(sides[0].scale), std::abs(sides[1].scale)));
    const std::string left = over(scale, sides[0]);
    return {1, concat("Real(", left, " ", sign, " ", over(scale, sides[1]), " ? 1 : 0)")};
  }

  Part logical(const std::string& word, const std::vector<Part>& parts) {
    const auto plain = [&](const Part& part) { return concat("Real(", with_sign_only(part), ").plain()"); };
    std::string code = plain(parts[0]);
    if (word == "not") code = concat("detail::logic::opposite(", code, ")");
    for (std::size_t i = 1; i < parts.size(); ++i)
      code = concat("detail::logic::", word == "and" ? "both(" : "either(", code, ", ", plain(parts[i]), ")");
    return {1, concat("Real(", code, ")")};
  }

  /// A constant that only caps the result, as in min(phi, 1e50), says nothing of its size.
  Part extreme(const std::string& function, const std::vector<Part>& parts) {
    double size = 0;
    for (const Part& part : parts)
      size = std::max(size, !part.code.empty() ? std::abs(part.scale) : function == "max" ? part.scale : -part.scale);
    const double scale = exact_scale(size);
    std::string code = over(scale, parts[0]);
    for (std::size_t i = 1; i < parts.size(); ++i) code = concat(function, "(", code, ", ", over(scale, parts[i]), ")");
    return {scale, code};
  }

  Part product(const Formula& formula, const std::vector<Part>& parts, double of_scales) {
    std::string code;
    std::vector<std::string> comparisons;
    std::vector<std::string> logic_factors;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::string& factor = parts[i].code;
      if (is_condition(formula, i) && formula.operands[i].kind == Kind::logic && !factor.empty())
        logic_factors.push_back(factor);
      else if (is_condition(formula, i))
        comparisons.push_back(concat("(", factor.empty() ? slot(parts[i].scale) : factor, " > 0)"));
      else if (!factor.empty())
        code += concat(formula.text[i] == '/' ? (code.empty() ? "1 / " : " / ") : (code.empty() ? "" : " * "), factor);
    }
    if (code.empty()) code = "1";
    if (!logic_factors.empty())
      code =
          concat("masked(Real(", code, "), Array<Real, ", logic_factors.size(), ">{", join(logic_factors, ", "), "})");
    if (comparisons.empty()) return {of_scales, "(" + code + ")"};
    return {of_scales, concat("only_where(", join(comparisons, " & "), ", Real(", code, "))")};
  }

  Part sum(const std::string& signs, std::vector<Part> parts) {
    double scale = std::numeric_limits<double>::min();
    for (const Part& part : parts) scale = std::max(scale, std::abs(part.scale));
    std::vector<std::string> terms;
    bool only_numbers = true;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i].scale /= signs[i] == '-' ? -scale : scale;
      // Numbers at the head of a sum are added here, in double, since they may cancel.
      only_numbers = only_numbers && parts[i].code.empty();
      if (only_numbers && i > 0)
        result.coefficients.back() += parts[i].scale;
      else
        terms.push_back(whole(parts[i]));
    }
    return {scale, "(" + join(terms, " + ") + ")"};
  }

  Part power(const Formula& written, const Part& base, const Part& exponent, bool root = false) {
    if (!exponent.code.empty()) {
      const std::string logarithm = concat("log(Real(", whole(base), "))");
      return {1, concat("exp(", whole(exponent), " * ", logarithm, ")")};
    }
    const Formula& literal = written.kind == Kind::negation ? written.operands[0] : written;
    if (!root && literal.kind == Kind::number && literal.value <= 64 && literal.value == std::floor(literal.value)) {
      const auto n = static_cast<int>(exponent.scale);
      const bool even_norm = !base.square.empty() && n % 2 == 0;
      return {std::pow(base.scale, n),
              concat("pow<", even_norm ? n / 2 : n, ">(", even_norm ? base.square : base.code, ")")};
    }
    const std::string inside = whole({std::copysign(1.0, base.scale), base.code});
    return {std::pow(std::abs(base.scale), exponent.scale),
            root ? concat("sqrt(", inside, ")") : concat("pow(", inside, ", ", slot(exponent.scale), ")")};
  }

  Part tabulated(const std::string& name, const std::vector<Part>& arguments) {
    const std::ptrdiff_t table = position_in(model_.tables, name);
    if (arguments.size() > 2 ||
        (arguments.size() == 2 && (!arguments[1].code.empty() || !std::isnan(result.table_positions[table]))))
      fail(concat("the table ", name,
                  " takes one argument, or two. With two it can be used once, and the second cannot hold a field"));
    if (arguments.size() == 2)
      result.table_positions[table] = std::isnan(arguments[1].scale) ? HUGE_VAL : arguments[1].scale;
    return {1, concat("tables[", table, "](Real(", whole(arguments[0]), "))")};
  }

  const TextModel& model_;
  const std::map<std::string, double>& values_;
  double field_unit_ = 1;
  bool uses_charged_field_ = false;
  int line_ = 0;
  std::size_t nodes_ = 0;
  int depth_ = 0;
};

std::string function_returning(const char* name, const std::vector<std::string>& terms, int variables,
                               const char* further_argument = "") {
  if (terms.empty()) return "";
  return concat("  template <typename Real>\n  KOKKOS_INLINE_FUNCTION auto ", name,
                "([[maybe_unused]] const Array<Real, ", variables, ">& v", further_argument, ") const {\n",
                "    [[maybe_unused]] const auto& c = coefficients<Real>();\n    return terms(",
                join(terms, ",\n                 "), ");\n  }\n");
}

}  // namespace

Translation translate(const TextModel& model, const std::map<std::string, double>& values) {
  Translator translator(model, values);
  const GaugeContent& content = model.content;
  std::vector<std::string> metric(content.metric_entries(), "Real(0)");
  for (int f = 0; f < content.singlets * content.has_metric; ++f) metric[content.metric_entry(f, f)] = "Real(1)";
  for (const auto& [place, entry] : model.metric)
    metric[content.metric_entry(place.first, place.second)] = translator.code_of_real_fields(entry);
  std::vector<std::string> functions(model.kinetic_functions.empty() ? 0 : content.u1_fields + content.su2_fields,
                                     "Real(1)");
  for (const auto& [field, function] : model.kinetic_functions)
    functions[field] = translator.code_of_real_fields(function);
  std::vector<std::string> masses(model.masses.empty() ? 0 : content.u1_fields, "Real(0)");
  for (const auto& [field, mass] : model.masses) masses[field] = translator.code_of_real_fields(mass);
  std::vector<std::string> terms;
  terms.reserve(model.terms.size());
  for (const TextModel::Statement& term : model.terms) terms.push_back(translator.code_of(term));
  std::vector<std::string> radiation;
  if (model.radiation) radiation.push_back(translator.code_of(*model.radiation));
  translator.knows_temperature = true;
  std::vector<std::string> drags(model.drags.empty() ? 0 : content.singlets, "Real(0)");
  for (const auto& [field, drag] : model.drags) drags[position_in(model.fields, field)] = translator.code_of(drag);

  Translation result = std::move(translator.result);
  result.code = concat(
      "#include \"templat/simulation/model.hpp\"\n",  // First, since it may be precompiled.
      "#include \"templat/model/text/generated_model.hpp\"\n\nnamespace {\n\nusing namespace templat;\n\n",
      "struct Generated : detail::GeneratedModel<", result.coefficients.size(), ", ", model.tables.size(), ">",
      model.declares_defects && can_fuse_cores(content) ? ", detail::MeasuresCores" : "", " {\n",
      "  using GeneratedModel::GeneratedModel;\n  static constexpr int scalars = ", content.singlets,
      ", complex_scalars = ", content.complex_scalars, ", su2_doublets = ", content.doublets,
      ", u1_fields = ", content.u1_fields, ", su2_fields = ", content.su2_fields,
      ";\n  static constexpr bool axion = ", content.axions, ", axion_su2 = ", content.su2_axions,
      ", complex_parts = ", content.has_parts, ", fluid = ", model.has_fluid, ", higgsless = ", model.is_higgsless,
      ";\n", "  static constexpr detail::GivenCouplings given_couplings{", content.with_function.bits, ", ",
      content.with_mass.bits, "};\n", function_returning("gauge_metric", functions, content.arguments()),
      function_returning("gauge_mass_squared", masses, content.arguments()),
      function_returning("potential", terms, content.arguments()),
      function_returning("metric", metric, content.variables()),
      function_returning("radiation", radiation, content.variables()),
      function_returning("drag", drags, content.variables(), ", [[maybe_unused]] const Real& temperature"),
      "};\n\nconst RegisterModel<Generated> registration(\"generated\", \"a text model\");\n\n}  // namespace\n");
  return result;
}

double value_in(const TextModel& model, const Formula& formula, const std::map<std::string, double>& values) {
  return Translator(model, values).part_of(formula).scale;
}

}  // namespace templat::detail
