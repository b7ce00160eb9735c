#include "templat/simulation/input/key_reference.hpp"

#include <map>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/input/settings.hpp"

namespace templat::detail {
namespace {

/// Says how to read the tables of the page.
constexpr const char* page_introduction = R"text(# Parameters

This page lists every key that a parameter file or the command line may set. It is the output of `templat keys`.
[Running](running.md#parameter-files) explains how to write a parameter file, and `templat check` shows the values that
a run would use.

**Units.** A run works in program units, in which its numbers are of order one. Each [model](running.md#models) fixes
them with two scales in GeV, f⋆ and ω⋆, and an exponent α. Scalar fields are in units of f⋆. Comoving lengths are in
units of 1/ω⋆, and comoving wavenumbers k in units of ω⋆. Program time t is also in units of 1/ω⋆. It is cosmic time
if α = 0 and conformal time if α = 1; in general, a step dt lasts a^α dt/ω⋆ of cosmic time, where a is the scale factor.
Some keys are in GeV instead, and say so. The reduced Planck mass is m_p = 2.435·10¹⁸ GeV.

**Defaults.** The column Default gives the value of a key that you leave out. A key marked "required" must be given
whenever the run uses it, one marked "computed" is worked out by the program, and one marked "none" is simply not set.
If you name no parameter file, the model's example file is read, and its values take the place of these defaults. A list
that has a default is filled up with it. In the name of a key, `<i>` stands for a number, `<field>` for the name of a
field, and `<name>` for a name of your choice.

**Changes.** The column Change says how you can give a key a new value once a run has saved its state.
[Jobs](jobs.md#what-may-change) has the full rules.

| Change | How the key can take a new value |
|---|---|
| resume | Give the value to `templat resume`, which continues the same outputs. |
| add | Give it to `templat resume` too, but only to add a measurement, and not to alter or remove one. |
| load | Start new outputs from the saved state with `load_file`. This is refused if it alters the program units. |
| new | Start a new run from the beginning. |)text";

/// Says what the keys under that title are for. Empty for a title that has no introduction.
std::string introduction_of(const std::string& title) {
  const std::map<std::string, std::string> introductions{
      {"Lattice and time",
       "These keys set the periodic box, the lattice of sites that fills it, and the steps in time."},
      {"Expansion",
       "These keys choose how the scale factor a evolves. By default the expansion is self-consistent, which means "
       "that the\n"
       "energy and pressure of the fields drive it. You can instead prescribe it, or turn it off."},
      {"Start",
       "These keys apply to the initial state of every kind of field. The values of the fields themselves are set by "
       "the keys of\n"
       "the [scalars](#scalars) and of the [gauge fields](#gauge-fields)."},
      {"Output",
       "These keys choose what a run writes, where and how often. [Files](files.md) describes the outputs. The "
       "intervals of the\n"
       "measurements are rounded to whole steps, and one that you give must not be shorter than `dt`."},
      {"The job",
       "These keys control how the program runs, or record what it has read. None of them is a physical parameter."},
      {"Scalars",
       "These keys start and measure the scalar fields. A list has one number for each field of its kind, in the "
       "model's order."},
      {"Gauge fields",
       "These keys apply to models with U(1) or SU(2) fields. The covariant derivative is D = ∂ − i e A − i g Cᵇσ_b/2, "
       "where A is\n"
       "a U(1) field and C the SU(2) field. Each of e and g is the coupling of that gauge field times the charge of "
       "the scalar."},
      {"Defects",
       "These keys start, evolve and measure networks of walls, strings and monopoles, in the models "
       "`defects_ONGlobal` and\n"
       "`defects_U1LocalStrings`. [Physics](physics.md#defects) gives the equations."},
      {"Formulas",
       "These keys add to the initial state, and define measurements of your own. [Formulas](formulas.md) explains how "
       "to write\n"
       "them."},
      {"Friction",
       "These keys damp scalars without a gauge charge, and can pass the lost energy to radiation or add thermal "
       "noise."},
      {"Inflation",
       "These keys are for runs within inflation, and for `templat linear`. [Inflation](inflation.md) gives the "
       "equations.\nThey need real scalars alone, three dimensions, double precision and a self-consistent expansion."},
      {"Gravitational waves",
       "These keys evolve gravitational waves. The keys that end in `Reheating` describe the universe after the run, "
       "and affect\n"
       "only the spectrum that is redshifted to today."}};
  const auto found = introductions.find(title);
  return found == introductions.end() ? "" : found->second;
}

std::string shown_default(const Key& key) {
  std::vector<std::string> parts;
  for (const std::string& part : split(key.fallback, ", "))
    parts.push_back(part == "required" || part == "computed" || part == "none" ? part : concat("`", part, "`"));
  return parts.empty() ? "none" : join(parts, ", ");
}

/// What a run from a saved state does with a new value.
const char* shown_role(const Key& key) {
  switch (key.role) {
    case KeyRole::free:
    case KeyRole::schedule:
      return "resume";
    case KeyRole::measurement:
      return "add";
    case KeyRole::start:
    case KeyRole::origin:
    case KeyRole::lattice:
      return "new";
    default:
      return key.if_changed.empty() ? "load" : "new";
  }
}

std::string table_of(const std::string& title, const std::string& introduction, const std::vector<Key>& keys) {
  if (keys.empty()) return "";
  std::string text = concat("\n\n## ", title, "\n\n", introduction, introduction.empty() ? "" : "\n\n",
                            "| Key | Default | Change | Meaning |\n|---|---|---|---|");
  for (const Key& key : keys)
    text += concat("\n| `", join(split(key.name, " "), "`, `"), "` | ", shown_default(key), " | ", shown_role(key),
                   " | ", replaced(join(split_lines(key.help), " "), "|", "\\|"), " |");
  return text;
}

std::string table_of_model(const std::string& name, const std::string& introduction, const ModelEntry& model) {
  Keys keys;
  keys.add("", model.keys);
  for (const SectorKind& kind : model.sectors) kind.declare_keys(keys);
  std::vector<Key> all;
  for (const Keys::Group& group : keys.groups()) all.insert(all.end(), group.keys.begin(), group.keys.end());
  return table_of(concat("The model `", name, "`"), introduction, all);
}

}  // namespace

std::string key_reference_of(const std::string& name, const ModelEntry& model) {
  return table_of_model(name, "", model);
}

std::string key_reference_page() {
  std::string page = page_introduction;
  const Keys keys = keys_of_runs();
  for (const Keys::Group& group : keys.groups())
    page += table_of(group.title, introduction_of(group.title), group.keys);
  for (const auto& [name, model] : registered_models())
    page += table_of_model(name, concat("This model simulates ", model.description, "."), model);
  return page;
}

}  // namespace templat::detail
