// The keys that hold formulas: of the start, of friction and noise, and of observables.

#include <set>

#include "templat/core/errors.hpp"
#include "templat/cosmology/extras/sector.hpp"
#include "templat/cosmology/extras/site_formula.hpp"
#include "templat/cosmology/spline.hpp"
#include "templat/io/checksum.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/identity.hpp"
#include "templat/simulation/settings.hpp"
#include "templat/simulation/text_model.hpp"

namespace templat::detail {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t most_observables = 64;
constexpr int most_bubbles = 10000;

void name_variables(Physics& physics) {
  const Content& content = physics.facts.content;
  std::map<std::string, SiteVariable>& variables = physics.extras.variables;
  variables = {{"V", {"E_V", "E_V"}}, {"rho", {"E", "E_Total"}}};
  const auto add = [&](const std::string& name, const std::string& label, int index, int axis = -1) {
    variables[name] = {label, concat(label, "_", index), axis};
  };
  const auto add_energies = [&](const std::string& name, const std::string& stem, int index, bool vector) {
    add(name + (vector ? "_electric" : "_kinetic"), stem + "_K", index);
    add(name + (vector ? "_magnetic" : "_gradient"), stem + "_G", index);
  };
  for (int f = 0; f < content.variables(); ++f) {
    const std::string& name = physics.facts.names[f];
    const int k = f - content.singlets;
    const bool complex = k < content.complex_scalars;
    const int index = k < 0 ? f : complex ? k : k - content.complex_scalars;
    add(name, k < 0 ? "S" : complex ? "CS" : "SU2D", index);
    add_energies(name, k < 0 ? "E_S" : complex ? "E_CS" : "E_SU2D", index, false);
    if (k >= 0) continue;
    add(name + "_dot", "S_dot", f);
    for (int d = 0; d < physics.geometry.dimensions; ++d)
      add(concat(name, "_", coordinate_names(physics.geometry)[d]), "S", f, physics.geometry.axis_of(d));
  }
  for (int g = 0; g < content.u1_fields; ++g) add_energies(concat("U1_", g), "E_A", g, true);
  if (content.su2_fields > 0) add_energies("SU2", "E_B", 0, true);
}

/// The key that has this stem for each real scalar, and perhaps for its time derivative, as far as they are given.
std::vector<std::pair<std::string, ExtraStart>> keys_of_fields(Parameters& parameters, const Physics& physics,
                                                               const std::string& stem, bool derivatives) {
  std::vector<std::pair<std::string, ExtraStart>> found;
  for (const std::string& name : physics.facts.names)
    for (const char* ending : {"", "_dot"}) parameters.reserve(concat(stem, ".", name, ending));
  for (int f = physics.facts.content.singlets; f < physics.facts.content.variables(); ++f)
    if (const std::string key = concat(stem, ".", physics.facts.names[f]);
        parameters.has_spelling(key) && parameters.keys_starting_with(key, 1) == Names{key})
      parameters.reject(key,
                        "is for real scalars only, since it would break the Gauss law of a charged field. Remove it.");
  for (int f = 0; f < physics.facts.content.singlets; ++f)
    for (const bool derivative : {false, true})
      if (const std::string key = concat(stem, ".", physics.facts.names[f], derivative ? "_dot" : "");
          (derivatives || !derivative) && parameters.given(key))
        found.push_back({key, {f, derivative}});
  return found;
}

std::function<double(double)> read_spectrum_table(Parameters& parameters, const std::string& key,
                                                  const Communicator& ranks) {
  const std::vector<NumberRow> rows = read_sorted_table(parameters, key, {{"k"}, {"the variance"}}, ranks);
  if (const auto row = std::find_if(rows.begin(), rows.end(), [](const NumberRow& each) { return each.values[1] < 0; });
      row != rows.end())
    parameters.reject(key, concat("has a negative variance in its line ", row->line, ". Correct it, or give 0."));
  const std::vector<Knot> knots = spline_through(rows);
  return [knots](double k) {
    return k < knots.front().x || k > knots.back().x ? 0
                                                     : std::max(spline_at(knots.data(), std::ssize(knots) - 1, k), 0.0);
  };
}

void read_bubbles(Parameters& parameters, const std::string& key, int dimensions, ExtraStart& extra) {
  extra.bubbles = parameters.reals(key, std::max<std::size_t>(parameters.words(key).size(), 4));
  const double count = extra.bubbles[0];
  if (count < 1 || count > most_bubbles || count != std::floor(count) || extra.bubbles[2] <= 0 ||
      (extra.bubbles.size() > 4 && static_cast<double>(extra.bubbles.size() - 4) != count * dimensions))
    parameters.reject(key, concat("must be a count up to ", most_bubbles,
                                  ", a radius, a wall width above 0 and a height; then nothing, or ", dimensions,
                                  " coordinates for each bubble."));
}

void read_starts(Parameters& parameters, Physics& physics, bool from_saved_state, const Communicator& ranks) {
  Extras& extras = physics.extras;
  const auto each = [&](const char* stem, bool derivatives,
                        const std::function<void(const std::string&, ExtraStart&)>& read) {
    for (auto& [key, extra] : keys_of_fields(parameters, physics, stem, derivatives)) {
      if (from_saved_state) {
        key.starts_with("startArray.") || key.starts_with("startSpectrumTable.") ? parameters.path(key)
                                                                                 : parameters.text(key);
        parameters.warn_if_given(key, "has no effect on a saved state.");
        continue;
      }
      if (physics.facts.content.axions > 0) parameters.reject(key, "would break the Gauss law of an axion. Remove it.");
      read(key, extra);
      extras.starts.push_back(extra);
    }
  };
  each("start", true, [&](const std::string& key, ExtraStart& extra) {
    extra.formula = read_formula(parameters, key, extras, coordinate_names(physics.geometry));
  });
  each("startSpectrum", true, [&](const std::string& key, ExtraStart& extra) {
    extra.spectrum = [formula = read_formula(parameters, key, extras, {"k"}),
                      known = Extras{extras.constants}](double k) {
      return known.value_of(formula, {{"k", k}});
    };
  });
  each("startSpectrumTable", true, [&](const std::string& key, ExtraStart& extra) {
    extra.spectrum = read_spectrum_table(parameters, key, ranks);
  });
  each("startTemperature", false, [&](const std::string& key, ExtraStart& extra) {
    extra.temperature = parameters.real(key, std::nullopt, Sign::positive);
  });
  each("startBubbles", false, [&](const std::string& key, ExtraStart& extra) {
    read_bubbles(parameters, key, physics.geometry.dimensions, extra);
  });
  each("startArray", true, [&](const std::string& key, ExtraStart& extra) {
    const std::string text = parameters.path(key);
    const std::size_t colon = text.rfind(':');
    if (colon == std::string::npos) return parameters.reject(key, "must be FILE:DATASET.");
    extra.array_file = text.substr(0, colon);
    extra.array_name = text.substr(colon + 1);
    try {
      parameters.record_content(key, checksum_in_file(extra.array_file, extra.array_name, ranks));
    } catch (const InputError& error) {
      parameters.reject(key, concat("cannot be used: ", error.what()));
    }
  });
}

void read_dissipation(Parameters& parameters, Physics& physics) {
  Extras& extras = physics.extras;
  const Names background{"t", "a", "H", "rho_bath"};
  for (const auto& [key, extra] : keys_of_fields(parameters, physics, "friction", false)) {
    extras.frictions[extra.field] = read_formula(parameters, key, extras, background);
    if (physics.facts.content.has_metric > 0 || !physics.facts.xis.empty())
      parameters.reject(key,
                        "cannot be combined with a field-space metric or a non-minimal coupling, whose energies it "
                        "would misstate. Remove it.");
  }
  if (parameters.given("noiseTemperature"))
    extras.noise_temperature = read_formula(parameters, "noiseTemperature", extras, background);
  extras.bath = parameters.boolean("bath", false);
  if (extras.frictions.empty() && (extras.bath || extras.noise_temperature))
    parameters.reject(extras.bath ? "bath" : "noiseTemperature",
                      concat("needs a friction. Give one, such as friction.", physics.facts.names[0], "."));
}

void read_observables(Parameters& parameters, RunSettings& settings) {
  using Kind = Observable::Kind;
  Extras& extras = settings.physics.extras;
  Names at_sites = coordinate_names(settings.physics.geometry);
  at_sites.insert(at_sites.end(), {"t", "a"});
  for (const auto& [name, variable] : extras.variables) at_sites.push_back(name);
  Names measured{"t", "a"};
  for (const auto& [stem, kind] : {std::pair{"mean.", Kind::mean},
                                   {"extremes.", Kind::extremes},
                                   {"histogram.", Kind::histogram},
                                   {"spectrum.", Kind::spectrum},
                                   {"snapshot.", Kind::snapshot}})
    for (const std::string& key : parameters.keys_starting_with(stem, most_observables + 1)) {
      Observable each{kind, key.substr(std::string_view(stem).size()), read_formula(parameters, key, extras, at_sites)};
      if (!is_name(each.name) || each.name == "t" || each.name == "a" || each.name.starts_with("scalar_"))
        parameters.reject(key, "needs a name of letters, digits and _ that is not t, a or scalar_...");
      if (extras.observables.size() == most_observables)
        return parameters.reject(key, concat("is past the limit of ", most_observables, " observables."));
      const bool takes_mask = kind != Kind::extremes && kind != Kind::histogram;
      if (takes_mask && parameters.given("mask." + each.name))
        each.mask = read_formula(parameters, "mask." + each.name, extras, at_sites);
      if (kind == Kind::mean) measured.push_back(each.name);
      if (const std::string series = mean_series_key(each.name);
          kind == Kind::mean && parameters.has_spelling(series) && parameters.source_of(series) == Source::saved)
        each.mean_series = parameters.text(series);
      if (kind == Kind::extremes) measured.insert(measured.end(), {each.name + "_min", each.name + "_max"});
      if (kind == Kind::snapshot) settings.output.snapshot_labels.push_back(observable_label + each.name);
      std::set<std::string> arrays;
      for (const Formula& formula : {each.formula, each.mask.value_or(Formula())})
        evaluate(formula, [&](const Formula& name) {
          if (extras.variables.contains(name.text)) arrays.insert(extras.variables.at(name.text).group);
          return 0.0;
        });
      extras.most_arrays = std::max(extras.most_arrays, static_cast<int>(arrays.size()));
      extras.observables.push_back(each);
    }
  for (const std::string& key : parameters.keys_starting_with("mask.", most_observables))
    if (!parameters.was_read(key) && parameters.source_of(key) != Source::saved)
      parameters.reject(key, "has no mean, spectrum or snapshot of its name. Add one, or remove it.");
  extras.histogram_bins = static_cast<int>(parameters.integer("observableBins", 50, 1, 1000));
  if (parameters.given("stopWhen")) extras.stop_when = read_formula(parameters, "stopWhen", extras, measured);
  if (parameters.given("snapshotWhen"))
    extras.snapshot_when = read_formula(parameters, "snapshotWhen", extras, measured);
  if (extras.snapshot_when && settings.output.snapshot_labels.empty())
    parameters.reject("snapshotWhen", "has nothing to write. Give snapshots, or snapshot.NAME.");
}

/// For a formula that may hold the constants and `names`: the other names that have a meaning, with the reason.
std::map<std::string, std::string> refused_names(const Extras& extras, const Names& names) {
  const auto is_allowed = [&](const std::string& name) { return std::count(names.begin(), names.end(), name) > 0; };
  Names elsewhere{"t", "a", "H", "k", "x", "y", "z", "rho_bath"};
  for (const auto& [name, variable] : extras.variables) elsewhere.push_back(name);
  const Names shown(names.begin(), names.begin() + std::min<std::ptrdiff_t>(std::ssize(names), 8));
  const std::string reason = concat("has no value in this key, whose formula may hold only the model's constants and ",
                                    join(shown, ", "), shown == names ? "" : ", ...", ". Write it in those");
  std::map<std::string, std::string> refused;
  for (const std::string& name : elsewhere)
    if (!is_allowed(name) && !extras.constants.contains(name)) refused[name] = reason;
  for (const std::string& name : extras.varying_definitions)
    if (!is_allowed(name))
      refused[name] = "is a `let` that changes during the run, which a key cannot use. Write it out";
  for (const std::string& name : extras.ambiguous_names)
    if (is_allowed(name) || name == "L")
      refused[name] = "is a name of the model, and has a meaning of its own in this key too. Rename it in the model";
  return refused;
}

}  // namespace

void note_names_of_text_model(Physics& physics) {
  if (!physics.facts.text_model) return;
  const TextModel& model = *physics.facts.text_model;
  Names own = model.fields;
  for (const TextModel::Statement& parameter : model.parameters) own.push_back(parameter.name);
  for (const TextModel::Statement& definition : model.definitions) {
    own.push_back(definition.name);
    if (!definition.constant) physics.extras.varying_definitions.push_back(definition.name);
  }
  for (const char* name : {"x", "y", "z", "k", "L", "V", "rho", "rho_bath"})
    if (std::count(own.begin(), own.end(), name) > 0) physics.extras.ambiguous_names.emplace_back(name);
}

Formula read_formula(Parameters& parameters, const std::string& key, const Extras& extras,
                     const std::vector<std::string>& names) {
  try {
    Formula formula = parse_formula(parameters.text(key));
    Names known = names;
    for (const auto& [name, value] : extras.constants) known.push_back(name);
    require_known_names(formula, known, refused_names(extras, names));
    return formula;
  } catch (const FormulaError& error) {
    parameters.reject(key, concat("cannot be read at its character ", error.column + 1, ": ", error.what(), "."));
    return {};
  }
}

void read_extras(Parameters& parameters, RunSettings& settings, bool from_saved_state, const Communicator& ranks) {
  name_variables(settings.physics);
  read_starts(parameters, settings.physics, from_saved_state, ranks);
  read_dissipation(parameters, settings.physics);
  read_observables(parameters, settings);
}

}  // namespace templat::detail
