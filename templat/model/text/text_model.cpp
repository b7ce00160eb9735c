#include "templat/model/text/text_model.hpp"

#include <algorithm>
#include <set>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/defects/defect_facts.hpp"

namespace templat::detail {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t most_problems_shown = 20;

bool is_among(const Names& names, const std::string& name) { return std::count(names.begin(), names.end(), name) > 0; }

struct Line {
  int number;
  std::string text;
  std::string keyword;
  Names words;        ///< Between the keyword and any `=`.
  std::size_t value;  ///< Where what follows the `=` starts, if there is one.
  std::string typed_value;

  [[nodiscard]] bool declares() const {
    return is_among({"real", "complex", "doublet", "parameter", "table", "let"}, keyword);
  }
  /// The words that it uses, as against those that it declares.
  [[nodiscard]] Names used() const {
    return split(declares() ? text.substr(std::min(value, text.size())) : text, " ,=+-*/^()<>|");
  }
};

class Reader {
 public:
  Reader(TextModel& model, const Keys& keys_of_runs) : model_(model), keys_of_runs_(keys_of_runs.names()) {
    std::erase_if(keys_of_runs_, [&](const std::string& name) {
      const Key* const key = keys_of_runs.find(name);
      return key != nullptr && key->gives_way;
    });
  }

  void read(const std::vector<Line>& lines) {
    offer_run_keys(lines);
    for (const Line& line : lines)
      if (line.keyword == "table" && !line.words.empty() && !is_among(taken_, line.words[0]))
        all_tables_.push_back(line.words[0]);
    for (const char* kind : {"real", "complex", "doublet"})
      each(lines, [&](const Line& line) {
        if (line.keyword == kind) declare_fields(line);
      });
    offer_newer_names(lines);
    each(lines, [&](const Line& line) {
      if (line.keyword == "fluid") declare_fluid(line, lines);
      if (line.keyword == "gauge") declare_gauge_fields(line);
    });
    each(lines, [&](const Line& line) { read_statement(line); });
    if (model_.fields.empty() && !model_.has_fluid && problems_.empty())
      problems_.push_back(model_.path + " has no field. Add a line like: real phi");
    if (model_.terms.empty() && !model_.fields.empty() && problems_.empty())
      problems_.push_back(model_.path + " has no potential. Add a line like: potential = 0");
    for (const char* unit : {"f_star", "omega_star"})
      if (!model_.units.contains(unit) && problems_.empty())
        problems_.push_back(concat(model_.path, " does not set its units. Add: ", unit, " = ..., in GeV"));
    if (problems_.empty()) return;
    problems_.resize(std::min(problems_.size(), most_problems_shown));
    throw InputError(join(problems_, "\n  "));
  }

 private:
  static bool is_declared(const std::vector<Line>& lines, const std::string& name) {
    return std::any_of(lines.begin(), lines.end(),
                       [&](const Line& line) { return line.declares() && is_among(line.words, name); });
  }

  /// The factor of the cores, and the parts of the complex scalars. The model's own names come first.
  void offer_newer_names(const std::vector<Line>& lines) {
    using Which = TextModel::Part::Which;
    model_.knows_core_factor = !is_declared(lines, TextModel::core_factor);
    if (model_.knows_core_factor) varying_.emplace_back(TextModel::core_factor);
    for (int k = 0; k < model_.content.complex_scalars; ++k)
      for (const auto& [ending, which] :
           {std::pair{"_re", Which::real}, {"_im", Which::imaginary}, {"_phase", Which::phase}})
        if (const std::string name = model_.fields[model_.content.singlets + k] + ending; !is_declared(lines, name)) {
          model_.parts[name] = {k, which};
          varying_.push_back(name);
        }
  }

  /// A name that the model declares is its own, whichever key has it too.
  void offer_run_keys(const std::vector<Line>& lines) {
    for (const auto& entry : keys_for_models()) {
      const std::string& key = entry.first;
      if (is_declared(lines, key)) continue;
      constants_.push_back(key);
      if (std::any_of(lines.begin(), lines.end(), [&](const Line& line) {
            return line.keyword != "set" && line.keyword != "table" && is_among(line.used(), key);
          }))
        model_.run_keys.push_back(key);
    }
  }

  /// A line that fails leaves its names undefined. The lines that use them then fail too, and are not reported.
  void each(const std::vector<Line>& lines, const std::function<void(const Line&)>& work) {
    for (const Line& line : lines) {
      try {
        work(line);
      } catch (const FormulaError& error) {
        const Names used = line.used();
        if (std::none_of(used.begin(), used.end(), [&](const std::string& name) { return undefined_.contains(name); }))
          problems_.push_back(concat(model_.path, ":", line.number, ":", error.column + 1, ": ", error.what(), "."));
        if (is_among({"alpha", "f_star", "omega_star"}, line.keyword)) undefined_.insert(line.keyword);
        for (const std::string& name : line.declares() ? line.words : Names()) undefined_.insert({name, name + "_0"});
      }
    }
  }

  [[noreturn]] static void fail(const Line& line, const std::string& word, const std::string& cause_and_cure) {
    throw FormulaError(std::min(line.text.find(word, word == line.keyword ? 0 : line.keyword.size()), line.text.size()),
                       cause_and_cure);
  }

  void claim(const Line& line, const std::string& name) {
    if (!is_name(name))
      fail(line, name,
           concat(quote(name), " cannot be a name. Use ASCII letters, digits and _, and start with a letter"));
    if (is_among(taken_, name)) fail(line, name, concat("the name ", name, " is taken. Choose another"));
    if (line.keyword == "parameter" && keys_for_models().contains(name))
      fail(line, name,
           concat("the name ", name,
                  " is taken by a key of the run, which formulas read as it is. Remove it here; `set ", name,
                  " = ...` gives it a default"));
    if ((line.keyword == "parameter" || line.keyword == "table") && is_among(keys_of_runs_, name))
      fail(line, name, concat("the name ", name, " is taken by a key of the run. Choose another"));
    taken_.push_back(name);
  }

  const std::string& only_word(const Line& line) {
    if (line.words.size() != 1)
      fail(line, line.keyword, concat("one name must follow ", line.keyword, ". Give each a line of its own"));
    return line.words[0];
  }

  static void require_no_value(const Line& line) {
    if (line.value != std::string::npos || line.words.empty())
      fail(line, line.keyword, concat("write ", line.keyword, " and then only names"));
  }

  void declare_fields(const Line& line) {
    require_no_value(line);
    for (const std::string& name : line.words) {
      if (model_.fields.size() == TextModel::most_fields)
        fail(line, name, concat("this is past the limit of ", TextModel::most_fields, " fields"));
      claim(line, name);
      model_.fields.push_back(name);
      taken_.push_back(name + "_0");
      constants_.push_back(name + "_0");
      GaugeContent& content = model_.content;
      ++(line.keyword == "real"      ? content.singlets
         : line.keyword == "complex" ? content.complex_scalars
                                     : content.doublets);
    }
  }

  void declare_fluid(const Line& line, const std::vector<Line>& lines) {
    if (std::exchange(model_.has_fluid, true) || line.value != std::string::npos ||
        !(line.words.empty() || line.words == Names{"higgsless"}))
      fail(line, line.keyword, "write, once, `fluid` or `fluid higgsless`");
    model_.is_higgsless = !line.words.empty();
    if (model_.is_higgsless && !model_.fields.empty())
      fail(line, "higgsless", "a Higgsless transition has no fields. Remove them, or write only `fluid`");
    for (const Line& other : lines)
      if (is_among({"complex", "doublet", "gauge", "metric", "nonminimal"}, other.keyword))
        fail(line, line.keyword,
             concat("a fluid cannot be combined with `", other.keyword, "` of line ", other.number,
                    ". Remove one of the two"));
    if (is_declared(lines, TextModel::temperature))
      fail(line, line.keyword, "fluid_T is the temperature of the fluid. Rename the model's own");
    varying_.emplace_back(TextModel::temperature);
  }

  void declare_gauge_fields(const Line& line) {
    require_no_value(line);
    GaugeContent& content = model_.content;
    for (const std::string& group : line.words)
      if ((group != "U1" && group != "SU2") ||
          ++(group == "U1" ? content.u1_fields : content.su2_fields) > (group == "U1" ? 4 : 1))
        fail(line, group, "the gauge fields are up to four U1 and one SU2");
  }

  /// Whether a word has the form of a gauge field's name, and is none of the model's fields.
  [[nodiscard]] bool names_gauge_field(const std::string& word) const {
    return !is_among(model_.fields, word) && (word.starts_with("U1") || word.starts_with("SU2"));
  }

  /// Its number among the gauge fields. U1 stands for U1_0.
  [[nodiscard]] int gauge_field(const Line& line, const std::string& name) const {
    Names names;
    for (int g = 0; g < model_.content.u1_fields; ++g) names.push_back(concat("U1_", g));
    if (model_.content.su2_fields > 0) names.emplace_back("SU2");
    const auto found = std::find(names.begin(), names.end(), name == "U1" ? "U1_0" : name);
    if (found == names.end())
      fail(line, name,
           concat("the model has no gauge field ", quote(name), ". ",
                  names.empty() ? "" : concat("It has ", join(names, ", "), ". "),
                  "Declare one with `gauge U1` or `gauge SU2`"));
    return static_cast<int>(found - names.begin());
  }

  void declare_axion(const Line& line) {
    GaugeContent& content = model_.content;
    if (line.words.empty() || line.words.size() > 2 || line.value != std::string::npos ||
        names_gauge_field(line.words[0]))
      fail(line, line.keyword, "write `axion FIELD` for the first U(1) field, or `axion FIELD SU2`");
    const std::string group = line.words.size() == 2 ? line.words[1] : "U1";
    if (!names_gauge_field(group) && line.words.size() == 2)
      fail(line, group, "a model has one axion. Name only the first real field, and then perhaps SU2");
    const bool is_su2 = group == "SU2";
    if (real_field(line, line.words[0]) != 0 || (is_su2 ? content.su2_fields : content.u1_fields) == 0)
      fail(line, line.keyword,
           concat("the axion is the first real field, and needs `gauge ", is_su2 ? "SU2" : "U1", "`"));
    if (!is_su2 && gauge_field(line, group) != 0)
      fail(line, group, "an axion couples to the first U(1) field. Write U1_0, or no gauge field");
    (is_su2 ? content.su2_axions : content.axions) = 1;
    if (content.axions + content.su2_axions > 1)
      fail(line, line.keyword,
           "an axion couples to a U(1) field or to SU(2), and not to both. Remove one of the two lines");
    require_no_function_on_axion(line);
  }

  void require_no_function_on_axion(const Line& line) const {
    const GaugeContent& content = model_.content;
    if ((content.axions > 0 && content.with_function.has(0)) ||
        (content.su2_axions > 0 && content.with_function.has(content.su2())))
      fail(line, line.keyword,
           "the gauge field of an axion cannot have a kinetic function, which its equations lack. Remove `axion` or "
           "`metric`");
  }

  void read_metric(const Line& line) {
    if (line.words.empty() || line.words.size() > 2)
      fail(line, line.keyword, "write `metric FIELD = FORMULA`, or two real fields for the entry between them");
    GaugeContent& content = model_.content;
    if (line.words.size() == 1 && names_gauge_field(line.words[0])) {
      const int field = gauge_field(line, line.words[0]);
      if (!model_.kinetic_functions.emplace(field, statement(line, "a kinetic function", false)).second)
        fail(line, line.keyword, "this gauge field has a kinetic function already");
      content.with_function.add(field);
      return require_no_function_on_axion(line);
    }
    for (const std::string& word : line.words)
      if (!is_among(model_.fields, word) && (lower_case(word).starts_with("u1") || lower_case(word) == "su2"))
        fail(line, word,
             "a kinetic function takes one gauge field. Write `metric U1 = FORMULA` or `metric SU2 = FORMULA`");
    const int first = real_field(line, line.words.front());
    const int second = real_field(line, line.words.back());
    if (!model_.metric.emplace(std::minmax(first, second), statement(line, "a metric", false)).second)
      fail(line, line.keyword,
           first == second ? "this field has a metric already"
                           : "the metric has this entry already. It is symmetric, so give it once");
    content.has_metric = 1;
    if (first != second) content.has_full_metric = 1;
  }

  void read_mass(const Line& line) {
    if (line.words.empty()) fail(line, line.keyword, "name the gauge field, as in: mass_squared U1 = FORMULA");
    const std::string& name = only_word(line);
    if (is_among(model_.fields, name) && !name.starts_with("U1"))
      fail(line, name, "mass_squared is for a U(1) field. Put the mass of a scalar into the potential");
    const int field = gauge_field(line, name);
    if (field == model_.content.su2())
      fail(line, name,
           "a mass would break the gauge symmetry of SU(2). Give it one through a doublet with a vacuum value");
    if (!model_.masses.emplace(field, statement(line, "a mass", false)).second)
      fail(line, line.keyword, "this gauge field has a mass already");
    model_.content.with_mass.add(field);
  }

  void couple_to_fluid(const Line& line) {
    if (!model_.has_fluid || model_.fields.empty())
      fail(line, line.keyword,
           concat(line.keyword, " couples real fields to a fluid. Add the lines `fluid` and `real NAME`"));
    if (line.keyword == "radiation") {
      if (!line.words.empty() || model_.radiation) fail(line, line.keyword, "write, once: radiation = FORMULA");
      model_.radiation = statement(line, line.keyword, false);
      return;
    }
    real_field(line, only_word(line));
    if (!model_.drags.emplace(line.words[0], statement(line, line.words[0], false)).second)
      fail(line, line.keyword, "this field has a drag already");
  }

  int real_field(const Line& line, const std::string& name) const {
    const Names reals(model_.fields.begin(), model_.fields.begin() + model_.content.singlets);
    if (!is_among(reals, name))
      fail(line, name, concat(quote(name), " is not a real field. Declare it with: real NAME"));
    return static_cast<int>(std::find(reals.begin(), reals.end(), name) - reals.begin());
  }

  /// A formula that is not `constant` may hold the fields, the time and the tables too.
  TextModel::Statement statement(const Line& line, const std::string& name, bool constant) {
    if (line.value == std::string::npos) fail(line, line.keyword, "a formula is missing. Add: = FORMULA");
    try {
      Formula formula = parse_formula(line.text.substr(line.value), all_tables_);
      require_known_tables(formula, constant);
      Names known = constants_;
      if (!constant) known.insert(known.end(), varying_.begin(), varying_.end());
      if (!constant) known.insert(known.end(), model_.fields.begin(), model_.fields.end());
      std::map<std::string, std::string> refused;
      for (const Names* names : {&varying_, &model_.fields})
        for (const std::string& each : constant ? *names : Names())
          refused[each] = concat("changes during the run, and ", line.keyword, " must be constant. Use constants only");
      for (const char* each : {"x", "y", "z", "N", "dx", "dt", "kIR", "lSide"})
        if (!is_among(known, each))
          refused.try_emplace(
              each, "belongs to the lattice, which a model cannot depend on. Declare a parameter of another name");
      for (int k = model_.content.complex_scalars; k < model_.content.charged(); ++k)
        for (const char* ending : {"_re1", "_im1", "_re2", "_im2"})
          if (const std::string& doublet = model_.fields[model_.content.singlets + k];
              !is_among(known, doublet + ending))
            refused.try_emplace(
                doublet + ending,
                concat("is a part of a doublet, which enters only through its norm. Write |", doublet, "|"));
      require_known_names(formula, known, refused);
      require_norms(formula);
      return {name, formula, line.number, line.keyword == "physical_potential", constant};
    } catch (const FormulaError& error) {
      throw FormulaError(line.value + error.column, error.what());
    }
  }

  void require_known_tables(const Formula& formula, bool constant) const {
    for_each_part(formula, [&](const Formula& part) {
      if (part.kind != Formula::Kind::special_call) return;
      if (constant)
        throw FormulaError(part.column, concat(part.text, " is a table, which a constant cannot use. Give a number"));
      if (!is_among(model_.tables, part.text))
        throw FormulaError(part.column, concat("the table ", part.text, " is declared below. Move it above this line"));
    });
  }

  void require_norms(const Formula& formula) const {
    const Names charged(model_.fields.begin() + model_.content.singlets, model_.fields.end());
    if (formula.kind == Formula::Kind::name && is_among(charged, formula.text))
      throw FormulaError(formula.column,
                         concat("a charged field enters only through its norm. Write |", formula.text, "|",
                                model_.parts.contains(formula.text + "_re")
                                    ? concat(", or if it has no charge ", formula.text, "_re, ", formula.text,
                                             "_im or ", formula.text, "_phase")
                                    : ""));
    const bool is_norm =
        formula.kind == Formula::Kind::call && formula.text == "abs" && formula.operands[0].kind == Formula::Kind::name;
    for (const Formula& operand : formula.operands)
      if (!is_norm) require_norms(operand);
  }

  void define(const Line& line) {
    claim(line, only_word(line));
    const std::string& name = line.words[0];
    try {
      model_.definitions.push_back(statement(line, name, true));
      constants_.push_back(name);
    } catch (const FormulaError&) {
      model_.definitions.push_back(statement(line, name, false));
      varying_.push_back(name);
    }
  }

  void read_statement(const Line& line) {
    static const Names keywords{
        "real",   "complex", "doublet", "gauge",     "axion",      "nonminimal",  "parameter",
        "table",  "let",     "alpha",   "f_star",    "omega_star", "potential",   "physical_potential",
        "metric", "set",     "fluid",   "radiation", "drag",       "mass_squared"};
    const std::string& keyword = line.keyword;
    if (!is_among(keywords, keyword))
      fail(line, keyword,
           concat("a line cannot start with ", quote(keyword), ". The nearest is ",
                  keyword.starts_with("mass") ? "mass_squared" : nearest_word(keyword, keywords),
                  "; a run's key needs `set`"));
    if (keyword == "axion") {
      declare_axion(line);
    } else if (keyword == "nonminimal") {
      require_no_value(line);
      for (const std::string& name : line.words) model_.coupled_to_curvature.push_back(real_field(line, name));
    } else if (keyword == "parameter") {
      if (line.value == std::string::npos) require_no_value(line);
      for (const std::string& name : line.words) {
        claim(line, name);
        model_.parameters.push_back(line.value == std::string::npos
                                        ? TextModel::Statement{name, std::nullopt, line.number}
                                        : statement(line, only_word(line), true));
        constants_.push_back(name);
      }
    } else if (keyword == "table") {
      claim(line, only_word(line));
      model_.tables.push_back(line.words[0]);
      if (line.value != std::string::npos) model_.settings.push_back({line.words[0], line.typed_value, line.number});
    } else if (keyword == "let") {
      define(line);
    } else if (keyword == "set") {
      if (line.value == std::string::npos) fail(line, keyword, "write: set KEY = VALUE");
      model_.settings.push_back({only_word(line), line.typed_value, line.number});
    } else if (keyword == "metric") {
      read_metric(line);
    } else if (keyword == "mass_squared") {
      read_mass(line);
    } else if (keyword == "radiation" || keyword == "drag") {
      couple_to_fluid(line);
    } else if (keyword.find("potential") != std::string::npos) {
      if (model_.has_fluid && model_.fields.empty())
        fail(line, keyword, "a potential needs a field. Add a line like `real phi`, or remove this one");
      if (!line.words.empty()) fail(line, line.words[0], concat("write: ", keyword, " = FORMULA"));
      model_.terms.push_back(statement(line, keyword, false));
    } else if (!is_among({"real", "complex", "doublet", "fluid", "gauge"}, keyword)) {
      if (!line.words.empty() || model_.units.contains(keyword))
        fail(line, keyword, concat("write, once: ", keyword, " = FORMULA"));
      model_.units[keyword] = statement(line, keyword, true);
      constants_.push_back(keyword);
    }
  }

  TextModel& model_;
  Names keys_of_runs_;
  Names all_tables_;  ///< Anywhere in the file, each hides a function of its name.
  /// This list must never grow, since older models may use any other name.
  Names taken_{"t",    "a",   "H",     "pi",  "m_p",   "N",   "dt",  "dx",  "alpha", "f_star", "omega_star", "abs",
               "sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "atan",  "sinh",   "cosh",       "tanh"};
  Names constants_{"m_p"};
  Names varying_{"t", "a", "H"};
  std::set<std::string> undefined_;
  Names problems_;
};

}  // namespace

const std::map<std::string, std::optional<double>>& keys_for_models() {
  static const std::map<std::string, std::optional<double>> keys{
      {"H0", std::nullopt}, {"omegaEoS", 1.0 / 3}, {"a0", 1}, {"t0", 0}};
  return keys;
}

std::set<std::string> TextModel::names_in_terms(bool physical) const {
  std::set<std::string> used;
  const auto add_names = [&](const Statement& statement) {
    for_each_part(statement.formula.value_or(Formula()), [&](const Formula& part) {
      if (part.kind == Formula::Kind::name) used.insert(part.text);
    });
  };
  for (const Statement& term : terms)
    if (term.physical == physical) add_names(term);
  const auto add_all = [&](const auto&... lists) {
    (std::for_each(lists.begin(), lists.end(), [&](const auto& entry) { add_names(entry.second); }), ...);
  };
  if (!physical) add_all(metric, kinetic_functions, masses, drags);
  if (radiation && !physical) add_names(*radiation);
  for (auto definition = definitions.rbegin(); definition != definitions.rend(); ++definition)
    if (used.contains(definition->name)) add_names(*definition);
  return used;
}

TextModel::TextModel(const std::string& text, std::string its_path, const Keys& keys_of_runs, bool run_declares_defects)
    : path(std::move(its_path)), declares_defects(run_declares_defects) {
  std::vector<Line> lines;
  int number = 0;
  for (const std::string& whole : split_lines(text)) {
    ++number;
    const std::string typed = without_comment(whole);
    const std::string line = plain_characters(typed);
    if (trim(line).empty()) continue;
    if (lines.size() == most_statements)
      throw InputError(path, ":", number, ": this is past the limit of ", most_statements,
                       " statements. Shorten the model.");
    const std::size_t equals = line.find('=');
    Names words = split(line.substr(0, equals), " ,");
    words.resize(std::clamp<std::size_t>(words.size(), 1, 100));
    lines.push_back({number,
                     line,
                     words[0],
                     {words.begin() + 1, words.end()},
                     equals == std::string::npos ? equals : equals + 1,
                     typed.substr(typed.find('=') + 1)});
    meaning_ += join(split(line, " "), " ") + "\n";
  }
  Reader(*this, keys_of_runs).read(lines);
  if (content.has_metric > 0 && !content.only_singlets())
    throw InputError(path, ":", metric.begin()->second.line,
                     ": a metric of the scalars needs a model of real fields only. Remove it, or the others.");
  std::set<int> with_own_parts;
  for (const bool physical : {false, true})
    for (const std::string& name : names_in_terms(physical))
      if (parts.contains(name)) with_own_parts.insert(parts.at(name).field);
  with_parts.assign(with_own_parts.begin(), with_own_parts.end());
  content.has_parts = with_parts.empty() ? 0 : 1;
  for (const Setting& setting : settings) declares_defects = declares_defects || is_declaration_of_defects(setting.key);
  code_ = translate(*this, {}).code;
}

}  // namespace templat::detail
