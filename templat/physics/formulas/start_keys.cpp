#include "templat/physics/formulas/start_keys.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/cosmology/keys/tables.hpp"
#include "templat/io/checksum.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

constexpr int most_bubbles = 10000;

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

/// The real scalars, and the parts of the other fields whose names no scalar has.
std::vector<FieldPart> parts_with_starts(const Matter& matter) {
  const ScalarPhysics& scalars = scalars_of(matter).physics;
  std::vector<FieldPart> parts;
  parts.reserve(scalars.content.singlets);
  for (int f = 0; f < scalars.content.singlets; ++f) parts.push_back({scalars.names[f], f, f, f});
  if (const GaugeSector* const gauge = matter.find<GaugeSector>())
    for (const FieldPart& part : parts_of(gauge->fields))
      if (std::count(scalars.names.begin(), scalars.names.end(), part.name) == 0) parts.push_back(part);
  return parts;
}

/// A field with several parts has no start as a whole, and none for its phase.
void refuse_starts_of_whole_fields(Parameters& parameters, const ScalarPhysics& scalars,
                                   const std::vector<FieldPart>& parts, const std::string& stem) {
  for (int f = scalars.content.singlets; f < scalars.content.variables(); ++f) {
    std::vector<std::string> keys;
    for (const FieldPart& part : parts)
      if (part.scalar == f) keys.push_back(concat(stem, ".", part.name));
    for (const char* ending : {"", "_dot", "_phase", "_phase_dot"})
      if (const std::string key = concat(stem, ".", scalars.names[f], ending);
          parameters.keys_starting_with(key, 1) == std::vector{key} && !parameters.was_read(key))
        parameters.reject(
            key,
            concat("cannot be added to ", scalars.names[f], ", which starts by its parts. Give ", join(keys, " and "),
                   stem == "startTemperature" || stem == "startBubbles" ? "."
                                                                        : ", with _dot for their time derivatives."));
  }
}

void read_bubbles(Parameters& parameters, const std::string& key, int dimensions, AddedStart& added) {
  added.bubbles = parameters.reals(key, std::max<std::size_t>(parameters.words(key).size(), 4));
  const double count = added.bubbles[0];
  if (count < 1 || count > most_bubbles || count != std::floor(count) || added.bubbles[2] <= 0 ||
      (added.bubbles.size() > 4 && static_cast<double>(added.bubbles.size() - 4) != count * dimensions))
    parameters.reject(key, concat("must be a count up to ", most_bubbles,
                                  ", a radius, a wall width above 0 and a height; then nothing, or ", dimensions,
                                  " coordinates for each bubble."));
}

}  // namespace

void declare_start_keys(Keys& keys) {
  keys.add(
      "Formulas",
      {{"start.<field>", "",
        "Adds a [formula](formulas.md#the-start) in `x`, `y` and `z` to the start of that real scalar, in units of f⋆. "
        "The field of this key and of the next five may also be a [part](formulas.md#charged-fields-and-gauge-fields) "
        "such as `psi_re` or `U1_0_Ax`. "
        "With "
        "`_dot` after the field's name, it adds to the derivative by program time, in units of f⋆ω⋆.",
        KeyRole::start},
       {"startSpectrum.<field>", "",
        "Adds a Gaussian random field to the start of that real scalar. The formula gives its variance per ln k, in "
        "units of "
        "f⋆², for `k` in units of ω⋆. With `_dot` after the field's name, it adds to the time derivative.",
        KeyRole::start},
       {"startSpectrumTable.<field>", "",
        "Does the same as `startSpectrum.<field>`, from a file whose rows hold k and the variance. Modes outside the "
        "rows get nothing.",
        KeyRole::start},
       {"startTemperature.<field>", "",
        "Adds thermal modes to the start of that real scalar and of its derivative. They follow the Bose-Einstein "
        "distribution at this temperature, in units of ω⋆.",
        KeyRole::start},
       {"startArray.<field>", "",
        "Adds an array from an HDF5 file to the start of that real scalar. Write FILE:DATASET, for an array of the "
        "lattice's "
        "shape in units of f⋆. With `_dot` after the field's name, it adds to the time derivative.",
        KeyRole::start},
       {"startBubbles.<field>", "",
        "Adds bubbles to the start of that real scalar. List their count, their radius and the width of their walls in "
        "units of "
        "1/ω⋆, and their height in units of f⋆. The coordinates of their centres may follow, and are otherwise random.",
        KeyRole::start}});
}

std::vector<AddedStart> read_added_starts(SectorSetup& setup) {
  return read_starts(setup, parts_with_starts(setup.matter), StartKinds::of_model);
}

std::vector<AddedStart> read_starts(SectorSetup& setup, const std::vector<FieldPart>& parts, StartKinds kinds) {
  const ScalarPhysics& scalars = scalars_of(setup.matter).physics;
  const bool of_model = kinds == StartKinds::of_model;
  std::vector<std::string> part_names(parts.size());
  std::transform(parts.begin(), parts.end(), part_names.begin(), std::mem_fn(&FieldPart::name));
  Parameters& parameters = setup.input.parameters();
  const Communicator& ranks = setup.ranks;
  const Geometry& geometry = setup.universe.geometry;
  const FormulaNames& names = setup.universe.names;
  std::vector<AddedStart> starts;
  const auto each = [&](const char* stem, StartKinds least,
                        const std::function<void(const std::string&, AddedStart&)>& read) {
    if (kinds < least) return;
    const bool derivatives = of_model && least != StartKinds::of_model;
    for (const auto& [key, field, derivative] : keys_of_fields(parameters, part_names, stem, derivatives)) {
      if (setup.saved != nullptr) {
        key.starts_with("startArray.") || key.starts_with("startSpectrumTable.") ? parameters.path(key)
                                                                                 : parameters.text(key);
        continue;
      }
      read(key, starts.emplace_back(AddedStart{parts[field], derivative}));
    }
    if (of_model) refuse_starts_of_whole_fields(parameters, scalars, parts, stem);
  };
  each("start", StartKinds::profiles, [&](const std::string& key, AddedStart& added) {
    added.formula = names.read(parameters, key, coordinate_names(geometry));
  });
  each("startSpectrum", StartKinds::spectra, [&](const std::string& key, AddedStart& added) {
    added.spectrum = [formula = names.read(parameters, key, {"k"}), &names](double k) {
      return names.value_of(formula, {{"k", k}});
    };
  });
  each("startSpectrumTable", StartKinds::spectra, [&](const std::string& key, AddedStart& added) {
    added.spectrum = read_spectrum_table(parameters, key, ranks);
  });
  each("startTemperature", StartKinds::of_model, [&](const std::string& key, AddedStart& added) {
    added.temperature = parameters.real(key, std::nullopt, Sign::positive);
    if (added.part.scalar < 0 || scalars.is_charged[added.part.scalar])
      parameters.reject(key,
                        "needs a scalar without a gauge charge, since free thermal modes depend on the gauge. Use "
                        "startSpectrum instead.");
    if (scalars.content.has_full_metric > 0)
      parameters.reject(
          key, "needs a field that has modes of its own, and this metric mixes the fields. Use startSpectrum instead.");
  });
  each("startBubbles", StartKinds::of_model,
       [&](const std::string& key, AddedStart& added) { read_bubbles(parameters, key, geometry.dimensions, added); });
  each("startArray", StartKinds::profiles, [&](const std::string& key, AddedStart& added) {
    const std::string text = parameters.path(key);
    const std::size_t colon = text.rfind(':');
    if (colon == std::string::npos) return parameters.reject(key, "must be FILE:DATASET.");
    added.array_file = text.substr(0, colon);
    added.array_name = text.substr(colon + 1);
    try {
      parameters.record_content(key, checksum_in_file(added.array_file, added.array_name, ranks));
    } catch (const InputError& error) {
      parameters.reject(key, concat("cannot be used: ", error.what()));
    }
  });
  return starts;
}

}  // namespace templat::detail
