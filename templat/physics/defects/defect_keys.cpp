#include "templat/physics/defects/defect_keys.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/cosmology/keys/step_keys.hpp"

namespace templat::detail {

void ignore_keys(Input& input, std::initializer_list<const char*> keys, const std::string& without) {
  for (const char* key : keys) {
    input.warn_if_given(key, concat("has no effect without ", without, "."));
    input.parameters().resolve(key, "");
  }
}

bool read_diffusion(SectorSetup& setup, const std::vector<std::string>& series, double mass_squared) {
  Input& input = setup.input;
  if (!input.boolean("doDiffusion")) {
    ignore_keys(
        input,
        {"tmaxdiff", "dtdiff", "diffusionevolver", "tOutputFreqDiff", "tOutputRareFreqDiff", "snapshots_diffusion"},
        "doDiffusion = true");
    return false;
  }
  Diffusion diffusion{.dt = input.positive("dtdiff")};
  const double steps = std::round(input.real("tmaxdiff", Sign::not_negative) / diffusion.dt);
  if (steps > most_steps)
    input.reject("tmaxdiff", concat("is over ", most_steps, " steps. Lower it, or raise dtdiff."));
  diffusion.steps = static_cast<std::int64_t>(std::min(steps, most_steps));
  diffusion.scheme = read_scheme(input, "diffusionevolver");
  if (diffusion.scheme.stages.empty()) input.reject("diffusionevolver", "must be RK2, RK3_3, RK3_4 or RK4_5.");
  diffusion.averages = read_interval(input, "tOutputFreqDiff", diffusion.dt);
  diffusion.snapshots = read_interval(input, "tOutputRareFreqDiff", diffusion.dt);
  diffusion.snapshot_labels = setup.read_snapshot_labels("snapshots_diffusion");
  diffusion.series = series;
  diffusion.fastest_decay = setup.universe.largest_k_squared() + std::max(mass_squared, 0.0);
  if (setup.saved == nullptr) setup.matter.diffusion = diffusion;
  return true;
}

Stretch read_stretch(Input& input, Universe& universe) {
  Expansion& expansion = universe.expansion;
  const bool asked = input.boolean("doResolutionPreserving");
  if (!asked || expansion.kind != Expansion::Kind::fixed) {
    if (asked) ignore_keys(input, {"doResolutionPreserving"}, "a fixed background");
    ignore_keys(input, {"sRP", "tRP0", "tRPMax"}, "doResolutionPreserving = true on a fixed background");
    return {};
  }
  const double s = input.real("sRP");
  const double first = input.real("tRP0");
  if (s >= 1) input.reject("sRP", "must be below 1, which is the physical evolution.");
  // The default makes the cores as wide at tMax as at tRP0.
  if (!input.given("tRPMax") && (s > 0 || (s < 0 && first <= 0)))
    input.reject("tRPMax", "is missing. It has a default only for sRP = 0, or for sRP < 0 with tRP0 > 0.");
  // Fat cores go on past tMax, in case the run is extended.
  const bool endless = s == 0 && !input.given("tRPMax");
  const double last =
      endless ? HUGE_VAL : input.parameters().real("tRPMax", first * std::pow(universe.t_max / first, 1 / (1 - s)));
  if (!input.all_good()) return {};
  const double first_a = expansion.prescribed_a(first);
  if (last < first) input.reject("tRPMax", "is before tRP0. Give a later one.");
  if (!std::isnormal(first_a))
    input.reject("tRP0", "is a time at which the background does not exist. Give a later one.");
  const double last_a = endless ? (expansion.initial_rate < 0 ? 0 : HUGE_VAL) : expansion.prescribed_a(last);
  expansion.kinks.insert(expansion.kinks.end(), {first, last});
  std::sort(expansion.kinks.begin(), expansion.kinks.end());
  return {first_a, std::isnan(last_a) ? HUGE_VAL : last_a, 2 * (s - 1)};
}

void declare_defect_keys(Keys& keys) {
  keys.add(
      "Defects",
      {{"lcorr", "required",
        "The start `DefectsNetwork` is a Gaussian random field with this correlation length, in units of 1/ω⋆. No "
        "other start needs it.",
        KeyRole::start},
       {"deltaNoise", "required",
        "The start `DefectsWhiteNoise` gives the same variance to every mode up to `kCutOff`, and this pure number is "
        "its amplitude. With 1, the parts of the field together have the variance of a vacuum mode of frequency ω⋆. No "
        "other start needs it.",
        KeyRole::start},
       {"doDiffusion", "false",
        "If true, the random start is smoothed before `t0` by diffusion, in which the fields flow towards lower "
        "energy. This forms the defects and removes the excess energy.",
        KeyRole::start},
       {"tmaxdiff", "required", "The diffusion lasts this long, in program units, rounded to whole steps of `dtdiff`.",
        KeyRole::start},
       {"dtdiff", "required", "This is the step of the diffusion, in program units. An unstable step is refused.",
        KeyRole::start},
       {"diffusionevolver", "RK2",
        "This scheme takes the steps of the diffusion. It may be `RK2`, `RK3_3`, `RK3_4` or `RK4_5`.", KeyRole::start},
       {"tOutputFreqDiff", "10*dtdiff",
        "During the diffusion, averages are measured at this interval, in program units. The names of their files end "
        "in `_diffusion`.",
        KeyRole::schedule},
       {"tOutputRareFreqDiff", "100*dtdiff",
        "During the diffusion, snapshots are written at this interval, in program units. The names of their files end "
        "in `_diffusion`.",
        KeyRole::schedule},
       {"snapshots_diffusion", "",
        "This list chooses the snapshots of the diffusion. It takes the same labels as `snapshots`.", KeyRole::origin},
       {"doResolutionPreserving", "false",
        "The core of a defect has a fixed physical width, so the expansion shrinks it on the lattice. If true, the "
        "couplings are scaled with time so that its comoving width goes as a^−s instead. This needs "
        "a given expansion, such as that of `fixedBackground`. A model of your own chooses the terms that scale, with "
        "the factor `fat` in its potential."},
       {"sRP", "required",
        "This is that exponent s, a pure number below 1, which would be the physical evolution. With 0 the cores keep "
        "their comoving width (fat cores), and with −1 they grow."},
       {"tRP0", "t0", "The scaling of the couplings starts at this program time."},
       {"tRPMax", "computed",
        "The scaling of the couplings ends at this program time. For s < 0 and `tRP0` > 0, the default makes the cores "
        "as wide at `tMax` as they were at `tRP0`. For s = 0, the scaling by default never ends. In any other case you "
        "must give the time."},
       {"measureDefectsEnergies", "false",
        "If true, the averages include the energies of the defects. These are sums over the box with a weight W, which "
        "is 1 at the centre of a core and 0 in the vacuum. Declared defects always have them.",
        KeyRole::measurement},
       {"measureDefectsStructure", "false",
        "If true, the averages include the comoving area of the walls, the comoving length of the strings or the "
        "number of monopoles, in program units. This needs three dimensions and at most three real fields. Declared "
        "defects always have their size.",
        KeyRole::measurement},
       {"maskDefectCores", "false",
        "If true, the spectra include those of the fields times 1 − W, which leaves out the cores.",
        KeyRole::measurement}});
}

void warn_of_other_stretch(const SavedRun& saved, const KeyValues& ours) {
  const auto differs = [&](const char* key) { return differs_from_saved(value_of(ours, key), saved.parameter(key)); };
  const std::string end = value_of(ours, "tRPMax");
  if (differs("sRP") || differs("tRP0") ||
      (saved.is_ours && value_of(ours, "sRP").empty() != saved.parameter("sRP").empty()))
    warn(concat("the resolution-preserving evolution differs from that of ", saved.path, ", so the couplings may jump.",
                end.empty() ? "" : concat(" It ends at tRPMax = ", end, ".")));
}

void refuse_defect_keys(Input& input) {
  for (const char* key : {"doDiffusion", "doResolutionPreserving", "measureDefectsEnergies", "measureDefectsStructure",
                          "maskDefectCores"})
    if (!input.parameters().was_read(key) && input.boolean(key))
      input.reject(key,
                   "needs defects. Declare them with walls.NAME, strings.NAME or monopoles.NAME, or set it to false.");
}

}  // namespace templat::detail
