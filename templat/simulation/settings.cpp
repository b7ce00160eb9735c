#include "templat/simulation/settings.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/identity.hpp"
#include "templat/simulation/model_constants.hpp"
#include "templat/simulation/registry.hpp"

namespace templat::detail {
namespace {

/// kIR, lSide and dx all give the size of the box.
void read_box(Parameters& parameters, Geometry& geometry) {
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
  if (!best) return parameters.reject("kIR", "is missing. Give the size of the box as one of kIR, lSide and dx.");

  std::string first_key;
  for (const std::string& key : keys) {
    // What the user gives replaces the box of an example.
    if (parameters.source_of(key) > std::max(*best, Source::file)) {
      parameters.resolve(key, "");
      continue;
    }
    const double value = parameters.real(key, std::nullopt, Sign::positive);
    const double dx = key == "kIR" ? two_pi / (value * side) : value / (key == "dx" ? 1 : side);
    if (first_key.empty()) {
      first_key = key;
      geometry.dx = dx;
      geometry.k_ir = key == "kIR" ? value : two_pi / (dx * side);
    } else if (std::abs(dx / geometry.dx - 1) > 1e-8 && best != Source::saved) {
      parameters.reject(key, concat("gives another box than ", first_key, " (", parameters.origin_of(first_key),
                                    "). Give only one of kIR, lSide and dx."));
    }
  }
}

/// For a model whose keys are each in order.
void check_model(Parameters& parameters, const RunSettings& settings) {
  const ProgramUnits& units = settings.physics.facts.units;
  const Content& content = settings.physics.facts.content;
  const char* const key = content.doublets > 0          ? "SU2Doublet_initial_norm"
                          : content.complex_scalars > 0 ? "cmplx_field_initial_norm"
                                                        : "initial_amplitudes";
  if (settings.physics.facts.awaits_units)
    throw InputError("the constructor of the model ", settings.model, " must call setup.set_units. Add that.");
  if (!std::isnormal(units.f_star) || !std::isnormal(units.omega_star) || !std::isfinite(units.alpha))
    return parameters.reject(
        key, concat("leaves ", settings.model, " with the units f_star = ", units.f_star, " and omega_star = ",
                    units.omega_star, " GeV. Neither may be 0 or infinite: check the amplitudes and the couplings."));
  const HomogeneousPotential start = settings.physics.initial_potential();
  double total = start.value;
  for (std::size_t f = 0; f < start.gradient.size(); ++f) total += start.gradient[f] + start.curvature[f];
  for (const double factor : start.metric) total += factor > 0 ? factor : NAN;
  if (!std::isfinite(total))
    parameters.reject(key,
                      "is a point where the potential or its derivatives are not finite, which includes the outside of "
                      "a table, or where a metric is not positive. Start elsewhere.");
}

/// What formulas may call the fields and the numbers of a run.
void name_things(Physics& physics) {
  ModelFacts& facts = physics.facts;
  if (facts.names.empty())
    for (const auto& [stem, count] : {std::pair{"scalar_", facts.content.singlets},
                                      {"complex_", facts.content.complex_scalars},
                                      {"doublet_", facts.content.doublets}})
      for (int i = 0; i < count; ++i) facts.names.push_back(concat(stem, i));
  const Geometry& geometry = physics.geometry;
  const auto side = static_cast<double>(geometry.side);
  physics.extras.constants = constants_of(facts);
  physics.extras.constants.insert(
      {{"N", side}, {"dx", geometry.dx}, {"kIR", geometry.k_ir}, {"L", side * geometry.dx}});
}

/// A potential that holds H, and the H that it causes, are brought to agree.
void set_first_time(const RunSettings& settings) {
  const Physics& physics = settings.physics;
  const Expansion& expansion = physics.expansion;
  const double a = settings.a0;
  double a_dot = expansion.is_prescribed() ? expansion.prescribed_a_dot(settings.t0) : 0;
  for (int round = 0; round < (physics.facts.uses_hubble && !expansion.is_prescribed() ? 50 : 1); ++round) {
    physics.model->set_time({settings.t0, a, a_dot / std::pow(a, 1 + expansion.units.alpha)});
    a_dot = expansion.constrained_a_dot(physics.homogeneous_sums(a), a);
  }
}

void read_times(Parameters& parameters, RunSettings& settings) {
  settings.dt = parameters.real("dt", std::nullopt, Sign::positive);
  settings.t0 = parameters.real("t0", 0);
  settings.t_max = parameters.real("tMax", 10000 * settings.dt);
  if (settings.t_max < settings.t0)
    parameters.reject("tMax",
                      concat("is before t0 = ", settings.t0, ". It is the time at which to end: give a later one."));
  if ((settings.t_max - settings.t0) / settings.dt > most_steps)
    parameters.reject("tMax", concat("is over ", most_steps, " steps away. Lower it, or raise dt."));

  settings.scheme = read_scheme(parameters, "evolver", "LF");
  settings.physics.runge_kutta = settings.scheme.family == Scheme::Family::runge_kutta;
}

void read_expansion(Parameters& parameters, RunSettings& settings, const Communicator& ranks) {
  Expansion& expansion = settings.physics.expansion;
  expansion.units = settings.physics.facts.units;
  expansion.start = settings.t0;
  const bool expands = parameters.boolean("expansion", true);
  const bool fixed = parameters.boolean("fixedBackground", false);
  expansion.kind = !expands ? Expansion::Kind::none : fixed ? Expansion::Kind::fixed : Expansion::Kind::self_consistent;
  if (fixed && !expands) parameters.warn_if_given("fixedBackground", "has no effect with expansion = false.");

  if (read_given_expansion(parameters, settings, ranks)) {
    for (const char* key : {"omegaEoS", "H0"})
      if (!parameters.was_read(key)) parameters.warn_if_given(key, "has no effect on this expansion.");
  } else if (expansion.kind == Expansion::Kind::fixed) {
    expansion.equation_of_state = parameters.real("omegaEoS", 1.0 / 3);
    const bool has_defects = settings.physics.facts.content.has_defects();
    expansion.initial_rate =
        parameters.real("H0", has_defects ? std::optional(0.0) : std::nullopt) / expansion.units.omega_star;
    // For defects, t then counts from the big bang.
    if (has_defects && expansion.initial_rate == 0) {
      expansion.initial_rate = 1 / (expansion.inverse_power() * settings.t0);
      if (!(settings.t0 > 0 && expansion.inverse_power() > 0))
        parameters.reject("H0", "is needed unless t0 > 0 and omegaEoS > -1/3. Give it in GeV, or change those.");
    }
  } else {
    for (const char* key : {"omegaEoS", "H0"})
      if (!parameters.was_read(key)) parameters.warn_if_given(key, "has no effect without a fixed background.");
  }

  const double a0 = parameters.real("a0", 1, Sign::positive);
  if (!expansion.is_prescribed())
    settings.a0 = a0;
  else if (a0 != 1 && !settings.physics.facts.constants.contains("a0"))
    parameters.warn_if_given("a0", "has no effect unless the expansion is self-consistent.");
}

void read_start(Parameters& parameters, Physics& physics, bool from_saved_state, const Communicator& ranks) {
  StartSettings& start = physics.start;
  start.seed = parameters.text("baseSeed", "0");
  if (start.seed == "0") {
    start.seed = std::to_string(std::max(std::random_device()(), 1U));
    ranks.broadcast(start.seed);
    parameters.resolve("baseSeed", start.seed);
  }
  if (const double cutoff = parameters.real("kCutOff", -1); cutoff >= 0) start.cutoff = cutoff;

  const int type = parameters.choice(
      "ICtype_S", {"Default", "RandomWithMatter", "DefectsNetwork", "DefectsWhiteNoise", "Homogeneous"});
  start.singlet_network = type == 2 ? NetworkStart::correlated : type == 3 ? NetworkStart::white : NetworkStart::none;
  start.homogeneous_axion = type == 0 && physics.facts.content.axions > 0;
  if (type != 0 && physics.facts.content.singlets == 0)
    parameters.warn_if_given("ICtype_S", "has no effect: this model has no real scalar.");
  physics.geometry.seed_multiple = static_cast<int>(parameters.integer("seedBoxMultiple", 1, 1, 1024));
  start.homogeneous_singlets = type == 4;
  read_external_spectra(parameters, physics, from_saved_state, ranks);
}

void read_spectra(Parameters& parameters, Physics& physics) {
  SpectrumSettings& spectra = physics.spectra;
  const int dimensions = physics.geometry.dimensions;
  spectra.unbinned = parameters.boolean("saveUnbinnedSpectra", false);
  spectra.type = static_cast<int>(parameters.integer("PS_type", dimensions == 3 ? 1 : 2, 0, 2));
  spectra.version = static_cast<int>(parameters.integer("PS_version", 1, 1, 3));
  spectra.bin_width = parameters.real("deltaKBin", 1, Sign::positive);
  spectra.occupation_numbers = parameters.boolean("flagON", false);
  spectra.chiral = parameters.boolean("flagChiralPS", false);
  if (spectra.unbinned && spectra.version != 1)
    parameters.warn_if_given("PS_version", "has no effect on unbinned spectra.");
  if (spectra.unbinned && spectra.bin_width != 1)
    parameters.warn_if_given("deltaKBin", "has no effect on unbinned spectra.");
  if (spectra.chiral && physics.facts.content.u1_fields == 0)
    parameters.reject("flagChiralPS", "needs a U(1) field, which this model lacks. Set it to false.");
  if (spectra.type == 0 && !spectra.unbinned)
    parameters.reject("PS_type", "is for unbinned spectra only. Use 1 or 2, or set saveUnbinnedSpectra = true.");
  if (spectra.type == 1 && dimensions != 3) parameters.reject("PS_type", "needs three dimensions. Use 2.");
  if (spectra.bin_width < 1 && static_cast<double>(physics.geometry.side) / spectra.bin_width > 1e7)
    parameters.reject("deltaKBin", "is below the limit of N / 10^7. Make the bins wider.");
}

void read_tuning(Parameters& parameters, RunSettings& settings) {
  if (parameters.given("tuning")) settings.tuning = parameters.boolean("tuning", true);
  for (const std::string& pin : parameters.words("tuningPin")) {
    const std::size_t colon = pin.find(':');
    if (colon == std::string::npos || pin.find('=', colon) == std::string::npos)
      return parameters.reject(
          "tuningPin",
          "must list KERNEL:VARIABLE=CHOICE, such as scalars.sweep:tile=32x4x32. `templat tune` shows them.");
    settings.pins[pin.substr(0, colon)] += pin.substr(colon + 1) + " ";
  }
}

}  // namespace

Precision read_precision(Parameters& parameters) {
  return parameters.choice("precision", {"double", "float", "single"}) == 0 ? Precision::twice : Precision::single;
}

Scheme read_scheme(Parameters& parameters, const std::string& key, const std::string& fallback) {
  std::vector<std::string> names;
  for (const Scheme& scheme : schemes()) names.push_back(scheme.name);
  return schemes()[parameters.choice(key, names, static_cast<int>(&scheme_named(fallback) - schemes().data()))];
}

RunSettings read_settings(const std::string& model, Parameters& parameters, bool from_saved_state,
                          const Communicator& ranks) {
  if (parameters.choice("unknownKeys", {"error", "warn"}) == 1) parameters.tolerate_unknown();
  parameters.alias("OccNumb", "flagON");
  parameters.alias("energy_snapshot", "snapshots");

  for (const std::string& name : model_named(model).own_names) parameters.reserve(name);

  ModelConstants constants(model_named(model), parameters, ranks);
  RunSettings settings{.model = model};
  Physics& physics = settings.physics;
  physics.geometry.dimensions = static_cast<int>(parameters.integer("dimensions", 3, 1, 3));
  physics.geometry.side = parameters.integer("N", std::nullopt, 2, 10'000'000);
  physics.precision = read_precision(parameters);
  read_box(parameters, physics.geometry);
  read_times(parameters, settings);
  physics.model = model_named(model).make(parameters, physics.facts, ranks);
  constants.confirm(physics.facts);
  read_gauge_settings(parameters, physics, from_saved_state);
  name_things(physics);
  note_names_of_text_model(physics);
  read_expansion(parameters, settings, ranks);
  if (parameters.all_good()) set_first_time(settings);
  if (parameters.all_good()) check_model(parameters, settings);
  read_end_of_inflation(parameters, physics);
  if (const double last_a = physics.expansion.prescribed_a(settings.t_max);
      parameters.all_good() && !(std::isnormal(last_a) && last_a > 0))
    parameters.reject("tMax",
                      "is past the time at which the fixed background has a = 0 or infinity. Check H0 and omegaEoS, or "
                      "the formula for a.");
  read_start(parameters, physics, from_saved_state, ranks);
  read_spectra(parameters, physics);
  read_coupling_settings(parameters, settings);
  read_wave_settings(parameters, settings);
  read_defect_settings(parameters, settings);
  if (from_saved_state) settings.diffusion.reset();
  read_output_settings(parameters, settings);
  physics.diagnostics = {.covariance = parameters.boolean("covariance", false),
                         .extremes = parameters.boolean("extremes", false),
                         .histogram_bins = static_cast<int>(parameters.integer("histogramBins", 0, 0, 1000))};
  if (physics.facts.content.singlets == 0 &&
      (std::exchange(physics.diagnostics, {}) != DiagnosticSettings() || physics.spectra.occupation_numbers))
    for (const char* key : {"covariance", "extremes", "histogramBins", "flagON"})
      parameters.warn_if_given(key, "has no effect: this model has no real scalar.");
  read_extras(parameters, settings, from_saved_state, ranks);
  if (settings.output.snapshot_labels.empty() && (!settings.diffusion || settings.diffusion->snapshot_labels.empty()))
    for (const char* key : {"snap_lowercoord", "snap_uppercoord", "snap_stepcoord"})
      parameters.warn_if_given(key, "has no effect without snapshots.");
  read_tuning(parameters, settings);
  read_inert_keys(parameters);
  carry_recorded_keys(parameters);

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
