#include "templat/physics/defects/declarations.hpp"

#include <set>

#include "templat/physics/defects/defect_facts.hpp"
#include "templat/physics/formulas/site_formula.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t most_declarations = 16;
constexpr int most_vacua = 1000;

/// The formula that `text` becomes with these formulas in place of its names.
Formula built_from(const std::string& text, const std::map<std::string, Formula>& parts) {
  return substituted(parse_formula(text), parts);
}

/// Of walls.NAME = ANGLE, n.
int read_vacua(SectorSetup& setup, const Declaration& declaration) {
  double count = 0;
  try {
    count = setup.universe.names.value_of(declaration.components[1], {});
  } catch (const FormulaError&) {
    count = 0;  // It is no constant.
  }
  if (count >= 1 && count <= most_vacua && count == std::floor(count)) return static_cast<int>(count);
  setup.input.reject(
      declaration.key,
      concat("must be a formula F for the walls at F = 0, or an angle and its whole number of vacua from 1 to ",
             most_vacua, ", as in psi_phase, 3."));
  return 1;
}

/// Finds out whether it is a whole complex scalar, or else plain arrays of scalars.
void find_arrays(SectorSetup& setup, Declaration& declaration) {
  const ScalarContent& content = scalars_of(setup.matter).physics.content;
  const SiteVariable* const first = plain_variable(declaration.components[0], setup.universe.names);
  if (declaration.codimension == 2 && declaration.components.size() == 1 && first != nullptr && first->is_norm &&
      first->scalar < content.singlets + content.complex_scalars) {
    declaration.complex_scalar = first->scalar - content.singlets;
    const int real = content.charged_array(first->scalar - content.singlets);
    declaration.arrays = {real, real + 1};
    return;
  }
  for (const Formula& component : declaration.components) {
    const SiteVariable* const variable = plain_variable(component, setup.universe.names);
    if (declaration.vacua > 0 || variable == nullptr || variable->scalar < 0 || variable->array.empty())
      return declaration.arrays.clear();
    const int array = setup.state.place_of(variable->array).index;
    if (std::count(declaration.arrays.begin(), declaration.arrays.end(), array) > 0) return declaration.arrays.clear();
    declaration.arrays.push_back(array);
  }
}

void check_shape(SectorSetup& setup, const Declaration& declaration) {
  Input& input = setup.input;
  const int dimensions = setup.universe.geometry.dimensions;
  const auto count = static_cast<int>(declaration.components.size());
  if (count != declaration.codimension && !declaration.complex_scalar)
    input.reject(declaration.key,
                 std::array{"must be one formula, or an angle and its number of vacua. Remove the rest.",
                            "must be two formulas with a comma between them, or the name of a complex scalar.",
                            "must be three formulas with commas between them."}
                     .at(declaration.codimension - 1));
  if (declaration.codimension > dimensions)
    input.reject(declaration.key,
                 concat("needs at least ", declaration.codimension, " dimensions. Raise `dimensions`, or remove it."));
  if (const SiteVariable* const first = plain_variable(declaration.components[0], setup.universe.names);
      first != nullptr && first->is_norm && !declaration.complex_scalar && declaration.vacua == 0)
    input.reject(
        declaration.key,
        "is a norm, which never changes its sign. Use its parts, or for walls its phase and the number of vacua.");
}

void read_core(SectorSetup& setup, Declaration& declaration) {
  Input& input = setup.input;
  const Universe& universe = setup.universe;
  const FormulaNames& names = universe.names;
  if (const std::string key = "defectVacuum." + declaration.name; input.has(key)) {
    declaration.vacuum = names.read(input.parameters(), key, {"t", "a"});
    const double first =
        input.all_good() ? names.value_of(declaration.vacuum, {{"t", universe.t0}, {"a", universe.a0}}) : 1;
    if (!(first > 0 && std::isfinite(first))) {
      input.reject(key, "must be positive at t0. It is the size of the declared field in its vacuum.");
      declaration.vacuum = number_formula(1);
    }
  }
  const std::string key = "core." + declaration.name;
  declaration.has_own_core = input.has(key);
  if (declaration.has_own_core) {
    declaration.core = names.read(input.parameters(), key, names.at_sites(universe.geometry), true);
  } else if (declaration.vacua > 0) {
    declaration.core = built_from("sin(half * angle)^2", {{"half", number_formula(declaration.vacua / 2.0)},
                                                          {"angle", declaration.components[0]}});
  } else {
    Formula squares = built_from(declaration.complex_scalar ? "2 * F^2" : "F^2", {{"F", declaration.components[0]}});
    for (const Formula& component : std::span(declaration.components).subspan(1))
      squares = built_from("others + F^2", {{"others", squares}, {"F", component}});
    declaration.core = built_from("max(1 - squares / v^2, 0)^2", {{"squares", squares}, {"v", declaration.vacuum}});
  }
  if (pending_values(declaration.core) > Formula::most_pending)
    input.reject(declaration.key,
                 "is past the limit of a formula's size, once it is put into the weight of its cores. Simplify it.");
}

Declaration read_declaration(SectorSetup& setup, const std::string& name, int codimension) {
  const FormulaNames& names = setup.universe.names;
  Declaration declaration{name, concat(defect_stems.at(codimension - 1), ".", name), codimension};
  declaration.components =
      names.read_list(setup.input.parameters(), declaration.key, names.at_sites(setup.universe.geometry), true);
  if (codimension == 1 && declaration.components.size() == 2) {
    declaration.vacua = read_vacua(setup, declaration);
    declaration.components.pop_back();
  }
  find_arrays(setup, declaration);
  check_shape(setup, declaration);
  declaration.mentions.resize(scalars_of(setup.matter).physics.content.variables());
  for (const Formula& component : declaration.components)
    for_each_part(component, [&](const Formula& part) {
      if (const auto found = names.variables.find(part.text);
          part.kind == Formula::Kind::name && found != names.variables.end() && found->second.scalar >= 0)
        declaration.mentions[found->second.scalar] = 1;
    });
  read_core(setup, declaration);
  if (declaration.complex_scalar) declaration.components.clear();

  return declaration;
}

}  // namespace

double Declaration::vacuum_at(const Universe& universe, double t, double a) const {
  const double value = universe.names.value_of(vacuum, {{"t", t}, {"a", a}});
  if (!(value > 0 && std::isfinite(value)))
    throw RunError("at t = ", t, " defectVacuum.", name, " is ", value,
                   ". Keep its formula positive. What was written is kept.");
  return value;
}

void declare_declaration_keys(Keys& keys) {
  keys.add_giving_way(
      "Defects",
      {{"walls.<name>", "",
        "Declares [domain walls](defects.md#declaring-defects) where a formula, in program units, is 0. If you give an "
        "angle and a whole number n, with a "
        "comma between them, the walls lie between the n vacua at the angles 2πj/n. A run may have 16 declarations of "
        "each kind.",
        KeyRole::measurement},
       {"strings.<name>", "",
        "Declares strings, around which F1 + iF2 winds. Give the two formulas in program units, with a comma between "
        "them, or the name of a "
        "complex scalar. On a plane they are vortices.",
        KeyRole::measurement},
       {"monopoles.<name>", "",
        "Declares monopoles, at which three formulas in program units vanish together. This needs three dimensions.",
        KeyRole::measurement},
       {.name = "defectVacuum.<name>",
        .fallback = "1",
        .help = "The length v of the declared field in its vacuum, in the program units of that field. It may be a "
                "formula in `t` and `a`.",
        .role = KeyRole::measurement,
        .shapes = "walls.<name> strings.<name> monopoles.<name>"},
       {.name = "core.<name>",
        .fallback = "computed",
        .help = "A formula for the weight W of the cores, a pure number that other formulas know as `<name>_core`. By "
                "default it is "
                "(1 − F²/v²)² where the length of the field F is below v, and 0 elsewhere. For an angle θ it is "
                "sin²(nθ/2).",
        .role = KeyRole::measurement,
        .shapes = "walls.<name> strings.<name> monopoles.<name>"},
       {network_key, "computed",
        "The name of the declaration whose fields `DefectsNetwork` or `DefectsWhiteNoise` fills. By default that is "
        "the first one in the model, or else in the parameter file.",
        KeyRole::start},
       {"axionSpectrum.<name>", "false",
        "If true, the spectra include that of the [axions](defects.md#the-spectrum-of-axions) around the strings of "
        "that name, with its emission and the index q.",
        KeyRole::measurement},
       {.name = "emissionRange.<name>",
        .fallback = "computed",
        .help = "The least and the greatest k of the fit for q, in units of ω⋆, as two formulas in `t`, `a` and `H`. "
                "By default they are 0 and π/(2 `dx`).",
        .role = KeyRole::measurement,
        .shapes = "axionSpectrum.<name>"}});
}

bool has_declarations(Input& input) {
  return std::any_of(defect_stems.begin(), defect_stems.end(),
                     [&](const char* stem) { return !input.names_after(stem, most_declarations).empty(); });
}

std::vector<Declaration> read_declarations(SectorSetup& setup) {
  Input& input = setup.input;
  std::map<std::string, std::pair<std::string, int>> unread;  // The names and codimensions, by their keys.
  for (int codimension = 1; codimension <= 3; ++codimension)
    for (const std::string& name : input.names_after(defect_stems.at(codimension - 1), most_declarations))
      unread[concat(defect_stems.at(codimension - 1), ".", name)] = {name, codimension};
  // A saved run lists its keys by the alphabet, so no declaration may know the core of another.
  FormulaNames& names = setup.universe.names;
  std::set<std::string> cores;
  for (const auto& [key, each] : unread)
    if (const std::string core = each.first + "_core"; !names.is_taken(core)) cores.insert(core);
  for (const std::string& core : cores)
    names.definitions[core].refusal =
        "is the core of a declaration, which the keys of declarations cannot hold. Write out its formula";
  std::vector<Declaration> declarations;
  for (const std::string& key : input.parameters().keys_as_written()) {
    const auto found = unread.extract(key);
    if (found.empty()) continue;
    const auto& [name, codimension] = found.mapped();
    for (const Declaration& other : declarations)
      if (other.name == name)
        input.reject(key, concat("has the name of ", other.key, ". Give each declaration its own."));
    declarations.push_back(read_declaration(setup, name, codimension));
  }
  for (const Declaration& declaration : declarations)
    if (const std::string core = declaration.name + "_core"; cores.contains(core))
      names.definitions[core] = {declaration.core};
  return declarations;
}

}  // namespace templat::detail
