#include "templat/simulation/input/settings.hpp"

#include <algorithm>
#include <numbers>
#include <random>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/cosmology/background/expansion_keys.hpp"
#include "templat/cosmology/keys/step_keys.hpp"
#include "templat/io/text.hpp"
#include "templat/model/model_constants.hpp"
#include "templat/model/text/text_model.hpp"
#include "templat/simulation/input/identity.hpp"
#include "templat/simulation/input/output_settings.hpp"
#include "templat/simulation/input/regrid_keys.hpp"

namespace templat::detail {
namespace {

void declare_lattice_keys(Keys& keys) {
  keys.add(
      "Lattice and time",
      {{"N", "required",
        "The lattice has this many sites along each side, from 2 to 10⁷. The number need not be even, or a multiple of "
        "the number of MPI ranks.",
        KeyRole::lattice},
       {"kIR", "computed",
        "This is the lowest wavenumber in the box, 2π / `lSide`, in units of ω⋆. You must give one of `kIR`, `lSide` "
        "and `dx`, and the other two follow from it. If you give several, they must agree.",
        KeyRole::lattice},
       {"lSide", "computed", "This is the comoving length of a side of the box, in units of 1/ω⋆.", KeyRole::lattice},
       {"dx", "computed", "This is the comoving distance between neighbouring sites, `lSide` / `N`, in units of 1/ω⋆.",
        KeyRole::lattice},
       {"dimensions", "3",
        "The lattice has this many dimensions: 1, 2 or 3. A line or a plane is a cheap slice that mimics "
        "three-dimensional physics. Charged scalars, gauge fields and gravitational waves need all three.",
        KeyRole::lattice},
       {"laplacianOrder", "2",
        "The finite differences in space have this order of accuracy in `dx`: 2, 4 or 6. The gradient energy, the "
        "gravitational waves and the limit on `dt` all follow it. Orders 4 and 6 need a model that has only real "
        "scalars and no field-space metric."},
       {"precision", "double",
        "The fields are stored as `double` or as `float`, which takes half the memory. Sums, the scale factor and the "
        "time stay in double. A run warns if its vacuum fluctuations are smaller than 1000 times the rounding error of "
        "the mean field, as those of `lphi4` are in float.",
        KeyRole::method},
       {"dt", "required",
        "This is the time step, in program time. A step that makes the fastest mode unstable at the start is refused. "
        "A run [warns](jobs.md#warnings) if the step becomes unstable later, if a mass is too large for it to be "
        "accurate, or if the slow growth that `RK2` always causes would reach 1% by `tMax`.",
        KeyRole::method},
       {"t0", "0", "The run starts at this program time."},
       {"tMax", "10000*dt",
        "The run ends at the step that is nearest to this program time. It is the time of the end, and not the "
        "duration.",
        KeyRole::schedule},
       {"evolver", "LF",
        "This scheme advances the fields in time. `LF` is leapfrog, which is of second order. Velocity Verlet is "
        "`VV2`, `VV4`, `VV6`, `VV6_2`, `VV8` or `VV10`, and position Verlet has the same names with `PV`. Runge-Kutta "
        "is `RK2`, `RK3_3`, `RK3_4` or `RK4_5`. The first number in a name is the order in `dt`. The numbers by which "
        "CosmoLattice names the schemes work too. With a [fluid](fluids.md) the default is `RK3_3`.",
        KeyRole::method}});
}

void declare_common_start_keys(Keys& keys) {
  keys.add(
      "Start",
      {{"baseSeed", "0",
        "This text is the seed of all random numbers. With 0, the run draws a seed and records it with its results. "
        "One seed gives the same modes on any number of ranks, and for any `N` as long as the box is the same.",
        KeyRole::origin},
       {"seedBoxMultiple", "1",
        "Use this whole number, from 1 to 1024, to compare boxes of two sizes. Give it in the run whose box is that "
        "many times longer. The modes that both boxes have then get the same random numbers from the same seed.",
        KeyRole::origin},
       {"kCutOff", "-1",
        "Modes above this wavenumber, in units of ω⋆, start without vacuum fluctuations. With 0 no mode has any, and a "
        "negative value means that there is no cutoff.",
        KeyRole::start},
       {"load_file", "",
        "The run starts from the state in this file, which may be a checkpoint, a final state or a save file of "
        "CosmoLattice: see [jobs](jobs.md#starting-from-a-saved-state). The key `load_dir` means the same.",
        KeyRole::origin}});
}

void declare_job_keys(Keys& keys) {
  keys.add(
      "The job",
      {{"input", "",
        "The run reads its keys from this parameter file. You may also name the file directly after the model.",
        KeyRole::free},
       {"unknownKeys", "error",
        "With `error`, a key or a snapshot label that templat does not know is refused. With `warn` it only gives a "
        "warning, which lets you use another program's parameter file.",
        KeyRole::free},
       {"tuning", "true",
        "If true, the run times several ways to launch each kernel and keeps the fastest: see [tuning](tuning.md).",
        KeyRole::free},
       {"tuningPin", "computed",
        "This list of entries KERNEL:VARIABLE=CHOICE fixes choices that the tuner would otherwise make. For example, "
        "`mpi:transport=staged` fixes [how data travels](scaling.md#transports) between ranks.",
        KeyRole::free},
       {"tolerance", "", "This key has no effect. It is accepted so that CosmoLattice's parameter files can be read."},
       {"modelFile", "computed",
        "The run records the path of its model file here. If that file has moved, give the new path to `templat "
        "resume`.",
        KeyRole::free},
       {"modelHash", "computed",
        "The run records a digest (a checksum) of its model file here, so that it can tell later whether the file was "
        "edited. You do not set it.",
        KeyRole::model},
       {"hash.<key>", "computed",
        "For each key that names a file, the run records a digest of the file's content here. `hash.modelHeaders` is "
        "the digest of a C++ model's own headers. A value that you give is ignored.",
        KeyRole::model}});
}

void declare_run_keys(Keys& keys) {
  declare_lattice_keys(keys);
  declare_regrid_keys(keys);
  declare_expansion_keys(keys);
  declare_common_start_keys(keys);
  declare_output_keys(keys);
  declare_job_keys(keys);
}

/// kIR, lSide, dx and kIROverH all give the size of the box. A saved state has recorded the kIR that the last gave.
void read_box(Input& input, Matter& matter, bool from_saved_state) {
  Parameters& parameters = input.parameters();
  Geometry& geometry = matter.universe.geometry;
  const auto side = static_cast<double>(geometry.side);
  const double two_pi = 2 * std::numbers::pi;
  std::optional<Source> best;
  std::vector<std::string> keys;
  for (const char* key : {"kIR", "lSide", "dx"}) {
    const std::optional<Source> source = parameters.source_of(key);
    if (!source || parameters.real(key) == -1) continue;
    keys.emplace_back(key);
    best = std::min(*source, best.value_or(*source));
  }
  if (const char* const key = "kIROverH"; input.has(key) && input.positive(key) > 0 && !from_saved_state) {
    if (!matter.model.first_horizon) return;  // That has been reported.
    keys.emplace_back(key);
    best = std::min(parameters.source_of(key).value_or(Source::model), best.value_or(Source::model));
  }
  if (!best) return parameters.reject("kIR", "is missing. Give the size of the box as one of kIR, lSide and dx.");

  std::string first_key;
  for (const std::string& key : keys) {
    // What the user gives replaces the box of an example.
    if (parameters.source_of(key) > std::max(*best, Source::file)) {
      parameters.resolve(key, "");
      continue;
    }
    const double value = parameters.real(key, std::nullopt, Sign::positive) *
                         (key == "kIROverH" ? matter.model.first_horizon.value_or(1) : 1);
    const double dx = key.starts_with("kIR") ? two_pi / (value * side) : value / (key == "dx" ? 1 : side);
    if (first_key.empty()) {
      first_key = key;
      geometry.dx = dx;
      geometry.k_ir = key.starts_with("kIR") ? value : two_pi / (dx * side);
      if (key == "kIROverH") parameters.resolve("kIR", format_exactly(value));
    } else if (std::abs(dx / geometry.dx - 1) > 1e-8 && best != Source::saved) {
      parameters.reject(
          key, concat("gives another box than ", first_key, " (", parameters.origin_of(first_key),
                      "). Give only one of kIR, lSide", key == "kIROverH" ? ", dx and kIROverH." : " and dx."));
    }
  }
}

void read_times(Input& input, Universe& universe) {
  universe.dt = input.positive("dt");
  universe.t0 = input.real("t0");
  universe.t_max = input.real("tMax");
  if (universe.t_max < universe.t0)
    input.reject("tMax", concat("is before t0 = ", universe.t0, ". It is the time at which to end: give a later one."));
  if ((universe.t_max - universe.t0) / universe.dt > most_steps)
    input.reject("tMax", concat("is over ", most_steps, " steps away. Lower it, or raise dt."));
}

/// Passes on what the model has stated for all sectors.
void adopt_model(Matter& matter) {
  Universe& universe = matter.universe;
  universe.units = matter.model.units;
  universe.field_noise = matter.model.field_noise;
  universe.momentum_noise = matter.model.momentum_noise;
  const Geometry& geometry = universe.geometry;
  const auto side = static_cast<double>(geometry.side);
  universe.names.constants = constants_of(matter.model);
  universe.names.constants.insert(
      {{"N", side}, {"dx", geometry.dx}, {"kIR", geometry.k_ir}, {"L", side * geometry.dx}});
  if (const TextFacts& text = matter.model.part<TextFacts>(); text.model)
    note_names_of_text_model(text, universe.names);
}

void read_stencil(Input& input, Geometry& geometry) {
  const auto order = static_cast<int>(input.integer("laplacianOrder", 2, 6));
  if (order % 2 != 0) input.reject("laplacianOrder", "must be 2, 4 or 6.");
  geometry.radius = order / 2;
}

void read_fluctuations(Input& input, Universe& universe, const Communicator& ranks) {
  universe.seed = input.text("baseSeed");
  if (universe.seed == "0") {
    universe.seed = std::to_string(std::max(std::random_device()(), 1U));
    ranks.broadcast(universe.seed);
    input.parameters().resolve("baseSeed", universe.seed);
  }
  if (const double cutoff = input.real("kCutOff"); cutoff >= 0) universe.cutoff = cutoff;
  universe.geometry.seed_multiple = static_cast<int>(input.integer("seedBoxMultiple", 1, 1024));
}

/// A file written for another model may hold keys of sectors that this one lacks.
void warn_of_idle_keys(Parameters& parameters, const std::vector<SectorKind>& kinds) {
  parameters.warn_if_given("tolerance", "is not used.");
  for (const SectorKind& kind : kinds) {
    Keys own;
    kind.declare_keys(own);
    for (const std::string& key : own.names())
      if (const std::vector<std::string>& known = parameters.known_keys();
          key.find('<') == std::string::npos && std::count(known.begin(), known.end(), key) == 0)
        parameters.warn_if_given(key, "is not used: this model has no such field or coupling.");
  }
}

}  // namespace

Keys keys_of_runs() {
  Keys keys;
  declare_run_keys(keys);
  std::vector<SectorKind> kinds = sector_kinds();
  std::stable_sort(kinds.begin(), kinds.end(),
                   [](const auto& one, const auto& other) { return one.place < other.place; });
  for (const SectorKind& kind : kinds) {
    keys.add("Other sectors", {});
    kind.declare_keys(keys);
  }
  return keys;
}

std::map<std::string, std::string> read_pins(Parameters& parameters) {
  std::map<std::string, std::string> pins;
  for (const std::string& pin : parameters.words("tuningPin")) {
    const std::size_t colon = pin.find(':');
    if (colon != std::string::npos && pin.find('=', colon) != std::string::npos)
      pins[pin.substr(0, colon)] += pin.substr(colon + 1) + " ";
    else
      parameters.reject(
          "tuningPin",
          "must list KERNEL:VARIABLE=CHOICE, such as scalars.sweep:tile=32x4x32. `templat tune` shows them.");
  }
  return pins;
}

Precision read_precision(Parameters& parameters) {
  Keys keys;
  declare_run_keys(keys);
  return Input(parameters, keys).choice("precision", {"double", "float", "single"}) == 0 ? Precision::twice
                                                                                         : Precision::single;
}

RunSettings read_settings(Request& request, const Communicator& ranks) {
  const ModelEntry& model = request.entry;
  Parameters& parameters = request.parameters;
  RunSettings settings{.model = request.model, .keys = keys_of_runs()};
  std::vector<SectorKind> kinds = sector_kinds();
  for (const SectorKind& kind : model.sectors) {
    kinds.push_back(kind);
    kind.declare_keys(settings.keys);
  }
  // A model may also read a key of the run.
  for (const Key& key : model.keys) {
    settings.keys.make_way_for(key.name);
    if (settings.keys.find(key.name) == nullptr) settings.keys.add(key);
  }

  Input input(parameters, settings.keys);
  if (input.choice("unknownKeys", {"error", "warn"}) == 1) parameters.tolerate_unknown();
  for (const std::string& name : model.own_names) parameters.reserve(name);
  ModelConstants constants(model, parameters, ranks);
  Matter& matter = *settings.matter;
  Universe& universe = matter.universe;
  universe.geometry.dimensions = static_cast<int>(input.integer("dimensions", 1, 3));
  universe.geometry.side = input.integer("N", 2, 10'000'000);
  universe.precision = read_precision(parameters);
  // The box is read later, since kIROverH needs the model. The model cannot set these keys, or take their spellings.
  for (const char* key : {"kIR", "lSide", "dx"}) parameters.source_of(key);
  read_times(input, universe);

  state_facts(model, parameters, matter.model, ranks);
  // A model need not declare its keys, so only now is it known which names it has taken.
  for (const auto& [key, value] : parameters.resolved()) {
    settings.keys.make_way_for(key);
    input.make_way_for(key);
  }
  constants.confirm(matter.model);
  if (matter.model.awaits_units)
    throw InputError("the constructor of the model ", settings.model, " must call setup.set_units. Add that.");
  ModelDefaults defaults(parameters, matter.model);
  for (const SectorKind& kind : kinds)
    if (kind.set_defaults != nullptr) kind.set_defaults(defaults);
  universe.scheme = read_scheme(input, "evolver");
  for (const SectorKind& kind : kinds)
    if (kind.add_facts != nullptr) kind.add_facts(input, matter, request.saved.has_value());
  read_box(input, matter, request.saved.has_value());
  read_regridding(input, request, settings);
  adopt_model(matter);
  settings.expansion_rows = read_expansion(input, matter.model, universe, ranks);
  read_stencil(input, universe.geometry);
  read_fluctuations(input, universe, ranks);
  read_spectrum_keys(input, universe);

  const std::optional<SavedRun> saved = request.saved ? std::optional(request.saved->for_sectors()) : std::nullopt;
  SectorSetup setup{input,          matter.state, universe, matter,
                    matter.outputs, matter.model, ranks,    saved ? &*saved : nullptr,
                    request.resumes};
  add_sectors(kinds, setup);
  check_regridding(setup, settings);
  check_last_scale_factor(input, universe);
  read_output_keys(setup, settings);
  if (input.given("tuning")) settings.tuning = input.boolean("tuning");
  settings.pins = read_pins(parameters);

  warn_of_idle_keys(parameters, kinds);
  carry_recorded_keys(parameters, settings.keys);
  parameters.report_unknown();
  settings.known_keys = parameters.known_keys();
  for (const std::string& warning : parameters.warnings()) warn(warning);
  parameters.finish();
  settings.resolved = parameters.resolved();
  for (const auto& [key, value] : settings.resolved)
    if (parameters.given(key)) settings.given_keys.insert(key);
  return settings;
}

}  // namespace templat::detail
