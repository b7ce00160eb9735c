#include "templat/physics/inflation/inflation_keys.hpp"

#include <cmath>

#include "templat/core/log.hpp"
#include "templat/cosmology/keys/step_keys.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/scalars/end_of_inflation.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

/// Beyond them, a^2 and k^2 / a^2 near the ends of the range of double.
constexpr double most_efolds_of_run = 300;
constexpr int most_wavenumbers = 10'000;
constexpr std::size_t most_floquet_amplitudes = 1000;

void declare_inflation_keys(Keys& keys) {
  keys.add_giving_way(
      "Inflation",
      {{"clock", "time",
        "With `efolds`, the time t is the number of e-folds from the start, in every key, formula and file, and a step "
        "is cut into as many substeps as its fastest mode needs. The defaults then become `gravity = linear`, `evolver "
        "= RK4_5`, `ICtype_S = BunchDavies` and `curvature = true`, and `tMax` may be up to 300.",
        KeyRole::layout},
       {"gravity", "none",
        "With `linear`, the fields feel the perturbations of spacetime that they cause, to first order. Spectra "
        "outside the horizon are wrong without that. It needs a Runge-Kutta evolver.",
        KeyRole::method},
       {"tGravityOff", "",
        "From the first step at or after this time, the run goes on without those perturbations. Use it once "
        "preheating has made the fields inhomogeneous."},
       {"phasePerStep", "0.25",
        "The phase of the fastest mode grows by at most this many radians in a substep of `clock = efolds`, and in a "
        "step of the induced waves.",
        KeyRole::method},
       {"startEfoldsBeforeEnd", "",
        "The homogeneous equations are solved from the initial values to the end of inflation, and the lattice starts "
        "this many e-folds before that end.",
        KeyRole::origin},
       {"stopAtEndOfInflation", "false",
        "If true, the run ends after the step in which inflation ends, as it would at `tMax`.", KeyRole::schedule},
       {"kIROverH", "",
        "This gives the size of the box in place of `kIR`, as the pure number `kIR` / (aH) at the homogeneous start.",
        KeyRole::origin},
       {"vacuumAmplitudes", "gaussian",
        "With `fixed`, each vacuum mode of a scalar has the mean amplitude and only a random phase. The linear "
        "spectrum of one field then has no sample variance.",
        KeyRole::start},
       {"randomSign", "1",
        "With −1, all Gaussian numbers of the start change their sign. The mean of two such runs has far less noise in "
        "its bispectrum.",
        KeyRole::start},
       {"curvature", "false",
        "If true, the run measures the curvature perturbation ℛ and the isocurvature 𝒮. With `withGWs` it also writes "
        "the spectrum of the tensors.",
        KeyRole::measurement},
       {"newtonianPotential", "false",
        "If true, the run measures the Newtonian potential Φ, with its averages and with its spectra.",
        KeyRole::measurement},
       {"deltaN", "false",
        "If true, the run ends by finding the non-linear curvature perturbation ζ at every site, with its moments, "
        "probability density and spectrum. The label `zeta` in `snapshots` saves it.",
        KeyRole::measurement},
       {"bispectrum", "computed",
        "If true, the run also writes the equilateral and the squeezed bispectrum of ζ. By default it does whenever "
        "`deltaN` is true.",
        KeyRole::schedule},
       {"deltaNSurface", "",
        "Each site counts its e-folds until this [formula](formulas.md) first reaches 0 from above. It may hold the "
        "fields, their `_dot` and `rho`. By default all sites run to the same density.",
        KeyRole::schedule},
       {"deltaNEfolds", "5",
        "That density is the one which the mean fields reach after this many e-folds from the final state.",
        KeyRole::schedule},
       {"deltaNMaxEfolds", "30", "A site that has not arrived after this many e-folds counts as trapped.",
        KeyRole::schedule},
       {"deltaNStep", "0.01", "The sites take steps of this many e-folds. There may be up to a million of them.",
        KeyRole::schedule},
       {"inducedGWs", "false",
        "If true, the run then follows ζ into the era of radiation, and finds the gravitational waves that it induces. "
        "This needs `deltaN`, and a `laplacianOrder` of 4 or 6.",
        KeyRole::measurement},
       {"inducedEnd", "20",
        "Those waves are measured when `kIR` times the conformal time has reached this pure number, which may be up to "
        "1000.",
        KeyRole::schedule},
       {"kIRToday", "computed",
        "This is the frequency today of a wave with the wavenumber `kIR`, in Hz. By default it follows from the rest "
        "of inflation and from the keys that end in `Reheating`.",
        KeyRole::schedule},
       {"linearK", "computed",
        "`templat linear` gives its spectra at these wavenumbers: the first, the last and their number, up to 10000, "
        "evenly spaced in ln k. By default there are 50, from `kIR` to the largest k of the lattice.",
        KeyRole::free},
       {"pivotEfolds", "55",
        "The pivot of `templat linear` is the mode that leaves the horizon this many e-folds before the end of "
        "inflation.",
        KeyRole::free},
       {"floquetAmplitudes", "",
        "`templat linear` gives Floquet exponents for each of these amplitudes of the first field, in units of f⋆. The "
        "list may have up to 1000.",
        KeyRole::free},
       {"floquetK", "computed",
        "It gives them at these wavenumbers: the first, the last and their number, up to 10000, evenly spaced in k. By "
        "default there are 200, from 0 to the largest k of the lattice.",
        KeyRole::free}});
}

/// Gives a key another default. That also replaces the value of a model's example.
void change_default(Parameters& parameters, const std::string& key, const std::string& value) {
  if (parameters.source_of(key) == Source::example) parameters.drop(key, Source::example);
  if (!parameters.given(key)) parameters.add_default(key, value, "by default with clock = efolds");
}

void read_clock(Input& input, Matter& matter) {
  Universe& universe = matter.universe;
  if (!input.has("clock") || input.choice("clock", {"time", "efolds"}) == 0) return;
  universe.expansion.counts_efolds = true;
  matter.model.units.alpha = 0;
  Parameters& parameters = input.parameters();
  change_default(parameters, "evolver", "RK4_5");
  change_default(parameters, "ICtype_S", "BunchDavies");
  for (const auto& [key, value] : {std::pair{"gravity", "linear"}, {"curvature", "true"}})
    if (input.is_kept(key)) change_default(parameters, key, value);
  universe.scheme = read_scheme(input, "evolver");
  if (universe.t0 != 0) input.reject("t0", "must be 0 with clock = efolds, which counts from the start. Remove it.");
  if (input.positive("a0") != 1 && !matter.model.constants.contains("a0"))
    input.reject("a0", "must be 1 with clock = efolds, in which a = exp(t). Remove it.");
  if (universe.t_max > most_efolds_of_run)
    input.reject("tMax", concat("is past the limit of ", most_efolds_of_run, " e-folds. Lower it."));
}

std::optional<WavenumberRange> read_range(Input& input, const std::string& key, bool is_logarithmic) {
  if (!input.has(key)) return std::nullopt;
  const std::vector<double> given = input.reals(key, 3);
  if ((is_logarithmic ? given[0] > 0 : given[0] >= 0) && given[1] >= given[0] && given[2] >= 1 &&
      given[2] <= most_wavenumbers && given[2] == std::floor(given[2]))
    return WavenumberRange{given[0], given[1], static_cast<int>(given[2])};
  input.reject(key, concat("must be the first k, which is ", is_logarithmic ? "above 0" : "not negative",
                           ", the last k, which is no smaller, and their number, from 1 to ", most_wavenumbers, "."));
  return std::nullopt;
}

void read_linear_keys(Input& input, InflationFacts& facts) {
  facts.linear_k = read_range(input, "linearK", true);
  facts.floquet_k = read_range(input, "floquetK", false);
  facts.pivot_efolds = real_or(input, "pivotEfolds", 55, Sign::not_negative);
  if (!input.has("floquetAmplitudes")) return;
  const std::size_t count = input.parameters().words("floquetAmplitudes").size();
  if (count > most_floquet_amplitudes)
    return input.reject("floquetAmplitudes", concat("has over ", most_floquet_amplitudes, " numbers. Give fewer."));
  facts.floquet_amplitudes = input.reals("floquetAmplitudes", count);
}

/// Moves the initial values along their path to startEfoldsBeforeEnd.
void move_start(Input& input, const ScalarPhysics& physics, double efolds_before_end, ScalarFacts& scalars) {
  constexpr const char* key = "startEfoldsBeforeEnd";
  const ProgramUnits& units = physics.universe.units;
  Homogeneous start(physics, physics.universe.expansion, Homogeneous::Clock::efolds);
  const std::optional<EndOfInflation> end = end_of_inflation(start);
  if (!end)
    return input.reject(key, concat("finds no end of inflation within ", most_efolds_of_inflation,
                                    " e-folds of the initial values. Start nearer to the end, check that the field is "
                                    "not trapped on its way, or remove this key."));
  if (end->duration < efolds_before_end || !start.advance_to(end->state.efolds - efolds_before_end))
    return input.reject(
        key, concat("is more than the ", format_number(end->duration, 6),
                    " e-folds for which the initial values inflate. Lower it, or start higher up the potential."));
  for (std::size_t f = 0; f < start.phi.size(); ++f) {
    scalars.amplitudes[f] = start.phi[f] * units.f_star;
    scalars.momenta[f] = start.velocity[f] * units.f_star * units.omega_star;
  }
  say(concat("# Inflation lasts ", format_number(end->duration, 6), " e-folds. The run starts ", efolds_before_end,
             " before its end, with ", physics.names.empty() ? "the first scalar" : physics.names[0], " = ",
             scalars.amplitudes[0], " GeV."));
}

/// The keys that need the homogeneous start, before there is a box or a sector.
void find_start(Input& input, Matter& matter, InflationFacts& facts, bool from_saved_state) {
  ModelFacts& model = matter.model;
  auto& scalars = model.part<ScalarFacts>();
  facts.amplitudes = scalars.amplitudes;
  facts.momenta = scalars.momenta;
  const bool moves = input.has("startEfoldsBeforeEnd");
  if (moves) facts.efolds_before_end = input.real("startEfoldsBeforeEnd", Sign::not_negative);
  if (input.boolean("startAtEndOfInflation")) {
    if (moves) input.reject("startEfoldsBeforeEnd", "contradicts startAtEndOfInflation = true. Remove one of them.");
    facts.efolds_before_end = 0;
  }
  if (from_saved_state || !(moves || input.has("kIROverH"))) return;
  if (const std::string cause = against_inflation(model); !cause.empty())
    return input.reject(moves ? "startEfoldsBeforeEnd" : "kIROverH", cause);
  Universe universe{.units = model.units, .a0 = input.positive("a0")};
  universe.expansion.units = model.units;
  if (!input.all_good()) return;
  if (moves) move_start(input, {scalars, universe, model.names}, facts.efolds_before_end.value_or(0), scalars);
  ScalarPhysics physics{scalars, universe, {""}};
  const Listening quiet(deaf_listener);
  read_end_of_inflation(input, physics);
  const Homogeneous start(physics, universe.expansion, Homogeneous::Clock::efolds);
  if (std::isnormal(start.hubble))
    model.first_horizon = universe.a0 * start.hubble;
  else if (input.has("kIROverH"))
    input.reject("kIROverH", "needs a positive energy density at the start. Check the initial values, or give kIR.");
}

void read_before_box(Input& input, Matter& matter, bool from_saved_state) {
  Universe& universe = matter.universe;
  auto& facts = matter.model.part<InflationFacts>();
  read_clock(input, matter);
  const bool in_efolds = universe.expansion.counts_efolds;

  universe.character.has_gravity = input.has("gravity") ? input.choice("gravity", {"none", "linear"}) == 1 : in_efolds;
  facts.phase_per_step = 0.25;
  if (in_efolds || input.is_on("inducedGWs"))
    facts.phase_per_step = recorded_real(input, "phasePerStep", facts.phase_per_step);
  else if (input.has("phasePerStep") && input.positive("phasePerStep") > 0)
    input.warn_if_given("phasePerStep", "has no effect without clock = efolds or inducedGWs = true.");
  universe.fixes_amplitudes =
      input.has("vacuumAmplitudes") && input.choice("vacuumAmplitudes", {"gaussian", "fixed"}) == 1;
  universe.random_sign = real_or(input, "randomSign", 1, Sign::any);
  if (std::abs(universe.random_sign) != 1) input.reject("randomSign", "must be 1 or -1.");
  read_linear_keys(input, facts);
  find_start(input, matter, facts, from_saved_state);
}

/// Refuses the first key that asks for what this run cannot have.
void check_run(SectorSetup& setup) {
  Input& input = setup.input;
  const Universe& universe = setup.universe;
  const bool is_new = setup.saved == nullptr;
  for (const char* key : {"startEfoldsBeforeEnd", "kIROverH", "stopAtEndOfInflation"})
    if (universe.expansion.is_prescribed() &&
        (key == std::string("stopAtEndOfInflation") ? input.is_on(key) : is_new && input.has(key)))
      input.reject(key, "needs an expansion that the fields drive. Remove it, or the keys that give the expansion.");
  const std::vector<std::pair<const char*, bool>> wishes{
      {"clock", universe.expansion.counts_efolds},
      {"gravity", universe.character.has_gravity},
      {"ICtype_S", is_new && scalars_of(setup.matter).physics.has_bunch_davies},
      {"curvature", input.is_on("curvature")},
      {"newtonianPotential", input.is_on("newtonianPotential")},
      {"deltaN", input.is_on("deltaN")}};
  const auto wish = std::find_if(wishes.begin(), wishes.end(), [](const auto& each) { return each.second; });
  if (wish == wishes.end()) return;
  if (const std::string cause = against_inflation(setup.matter, input.parameters()); !cause.empty())
    input.reject(wish->first, cause);
}

const RegisterKind inflation_kind({.place = SectorKind::observers + 1,
                                   .declare_keys = declare_inflation_keys,
                                   .add_sectors = check_run,
                                   .snapshots = {},
                                   .add_facts = read_before_box});

}  // namespace

double real_or(Input& input, const std::string& key, double fallback, Sign sign) {
  return input.has(key) ? input.real(key, sign) : fallback;
}

double recorded_real(Input& input, const std::string& key, double fallback) {
  return input.is_kept(key) ? input.positive(key) : fallback;
}

std::string against_inflation(ModelFacts& model) {
  const auto& scalars = model.part<ScalarFacts>();
  const char* const cure = " Remove that from the model, or do without this.";
  if (!scalars.is_alone)
    return concat("needs real scalars alone, and the model has other fields.", " Remove those, or do without this.");
  if (model.statements.contains("fluid")) return concat("cannot be combined with a fluid.", cure);
  if (scalars.content.has_metric > 0) return concat("cannot be combined with a field-space metric.", cure);
  if (!scalars.xis.empty()) return concat("cannot be combined with a non-minimal coupling.", cure);
  if (model.uses_time) return concat("cannot be combined with t, a or H in the potential.", cure);
  if (scalars.vacuum)
    return "cannot be used with a built-in model of defects. Write its potential as a model of your own.";
  return "";
}

std::string against_inflation(Matter& matter, Parameters& parameters) {
  const Universe& universe = matter.universe;
  if (std::string cause = against_inflation(matter.model); !cause.empty()) return cause;
  if (universe.geometry.dimensions != 3) return "needs three dimensions. Remove the key dimensions.";
  if (universe.precision != Precision::twice)
    return "needs double precision, since the fluctuations are small beside the fields. Remove the key precision.";
  if (universe.expansion.is_prescribed())
    return "needs a self-consistent expansion. Remove the keys that give the expansion or turn it off.";
  if (matter.between_steps() != nullptr || parameters.resolved("bath") == "true")
    return "cannot be combined with friction or a bath. Remove their keys.";
  if (parameters.resolved("doResolutionPreserving") == "true")
    return "cannot be combined with doResolutionPreserving, which puts a in the potential. Set that to false.";
  const State& state = matter.state;
  MeanMatter of_others;
  for (const auto& sector : matter.sectors) sector->add_mean_matter(Sums(state.sums), 1, of_others);
  const auto has_equation = [](const State::Place& place) { return place.takes_rates(); };
  if (std::any_of(state.places.begin(), state.places.end(), has_equation) || of_others.size() != 0 ||
      *std::max_element(state.owners_of_energies.begin(), state.owners_of_energies.end()) >= 0)
    return "needs real scalars alone, and a sector adds equations or energy to them. Remove that sector.";
  return "";
}

std::optional<Homogeneous> first_background(const ScalarPhysics& physics, const InflationFacts& facts) {
  const ProgramUnits& units = physics.universe.units;
  Homogeneous first(physics, physics.universe.expansion, Homogeneous::Clock::efolds);
  for (std::size_t f = 0; f < first.phi.size(); ++f) {
    first.phi[f] = facts.amplitudes[f] / units.f_star;
    first.velocity[f] = facts.momenta[f] / (units.f_star * units.omega_star);
  }
  first.settle();
  if (!facts.efolds_before_end) return first;
  const std::optional<EndOfInflation> end = end_of_inflation(first);
  if (!end) return std::nullopt;
  first.efolds -= end->state.efolds - first.efolds - *facts.efolds_before_end;
  return first;
}

}  // namespace templat::detail
