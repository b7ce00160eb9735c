// The keys of defect networks: their start, diffusion, stretched couplings and measurements.

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/simulation/settings.hpp"

namespace templat::detail {
namespace {

void ignore(Parameters& parameters, std::initializer_list<const char*> keys, const std::string& without) {
  for (const char* key : keys) {
    parameters.warn_if_given(key, concat("has no effect without ", without, "."));
    parameters.resolve(key, "");
  }
}

void read_network(Parameters& parameters, Physics& physics) {
  StartSettings& start = physics.start;
  const Content& content = physics.facts.content;
  const auto uses = [&](NetworkStart kind) { return start.singlet_network == kind || start.complex_network == kind; };
  if (uses(NetworkStart::correlated)) {
    start.correlation_length = parameters.real("lcorr", std::nullopt, Sign::positive);
    if (content.has_defects()) start.cutoff = std::numeric_limits<double>::infinity();
    if (content.has_defects()) parameters.warn_if_given("kCutOff", "has no effect on DefectsNetwork.");
  } else {
    ignore(parameters, {"lcorr"}, "DefectsNetwork");
  }
  if (uses(NetworkStart::white))
    start.noise = parameters.real("deltaNoise", std::nullopt, Sign::positive);
  else
    ignore(parameters, {"deltaNoise"}, "DefectsWhiteNoise");
  if (content.has_defects() &&
      (content.local_strings > 0 ? start.complex_network : start.singlet_network) == NetworkStart::none)
    parameters.reject(content.local_strings > 0 ? "ICtype_U1" : "ICtype_S",
                      "must be DefectsNetwork or DefectsWhiteNoise for this model.");
}

void read_diffusion(Parameters& parameters, RunSettings& settings) {
  if (!parameters.boolean("doDiffusion", false))
    return ignore(
        parameters,
        {"tmaxdiff", "dtdiff", "diffusionevolver", "tOutputFreqDiff", "tOutputRareFreqDiff", "snapshots_diffusion"},
        "doDiffusion = true");
  DiffusionSettings& diffusion = settings.diffusion.emplace();
  diffusion.dt = parameters.real("dtdiff", std::nullopt, Sign::positive);
  const double steps = std::round(parameters.real("tmaxdiff", std::nullopt, Sign::not_negative) / diffusion.dt);
  if (steps > most_steps)
    parameters.reject("tmaxdiff", concat("is over ", most_steps, " steps. Lower it, or raise dtdiff."));
  diffusion.steps = static_cast<std::int64_t>(std::min(steps, most_steps));
  diffusion.scheme = read_scheme(parameters, "diffusionevolver", "RK2");
  if (diffusion.scheme.stages.empty()) parameters.reject("diffusionevolver", "must be RK2, RK3_3, RK3_4 or RK4_5.");
  diffusion.averages = read_interval(parameters, "tOutputFreqDiff", 10, diffusion.dt);
  diffusion.snapshots = read_interval(parameters, "tOutputRareFreqDiff", 100, diffusion.dt);
  diffusion.snapshot_labels = read_snapshot_labels(parameters, "snapshots_diffusion", settings.physics.facts.content);
}

void read_stretch(Parameters& parameters, RunSettings& settings) {
  Expansion& expansion = settings.physics.expansion;
  const bool asked = parameters.boolean("doResolutionPreserving", false);
  if (!asked || expansion.kind != Expansion::Kind::fixed) {
    if (asked) ignore(parameters, {"doResolutionPreserving"}, "a fixed background");
    return ignore(parameters, {"sRP", "tRP0", "tRPMax"}, "doResolutionPreserving = true on a fixed background");
  }
  const double s = parameters.real("sRP");
  const double first = parameters.real("tRP0", settings.t0);
  if (s >= 1) parameters.reject("sRP", "must be below 1, which is the physical evolution.");
  // The default makes the cores as wide at tMax as at tRP0.
  if (!parameters.given("tRPMax") && (s > 0 || (s < 0 && first <= 0)))
    parameters.reject("tRPMax", "is missing. It has a default only for sRP = 0, or for sRP < 0 with tRP0 > 0.");
  // Fat cores go on past tMax, in case the run is extended.
  const bool endless = s == 0 && !parameters.given("tRPMax");
  const double last =
      endless ? HUGE_VAL : parameters.real("tRPMax", first * std::pow(settings.t_max / first, 1 / (1 - s)));
  if (!parameters.all_good()) return;
  const double first_a = expansion.prescribed_a(first);
  if (last < first) parameters.reject("tRPMax", "is before tRP0. Give a later one.");
  if (!std::isnormal(first_a))
    parameters.reject("tRP0", "is a time at which the background does not exist. Give a later one.");
  const double last_a = endless ? (expansion.initial_rate < 0 ? 0 : HUGE_VAL) : expansion.prescribed_a(last);
  settings.physics.defects.stretch = {first_a, std::isnan(last_a) ? HUGE_VAL : last_a, 2 * (s - 1)};
  expansion.kinks = {first, last};
}

}  // namespace

void read_defect_settings(Parameters& parameters, RunSettings& settings) {
  Physics& physics = settings.physics;
  const Content& content = physics.facts.content;
  read_network(parameters, physics);
  if (!content.has_defects()) return;
  read_diffusion(parameters, settings);
  read_stretch(parameters, settings);
  DefectSettings& defects = physics.defects;
  defects.energies = parameters.boolean("measureDefectsEnergies", false);
  defects.structure = parameters.boolean("measureDefectsStructure", false);
  defects.masked_spectra = parameters.boolean("maskDefectCores", false);
  if (defects.structure && (content.singlets > 3 || physics.geometry.dimensions != 3)) {
    defects.structure = false;
    parameters.warn_if_given("measureDefectsStructure",
                             "has no effect: it needs three dimensions, and at most three fields.");
  }
}

}  // namespace templat::detail
