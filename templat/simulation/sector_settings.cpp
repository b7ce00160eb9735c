// The keys of the gauge fields, of further couplings and of the gravitational waves.

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/simulation/settings.hpp"

namespace templat::detail {
namespace {

/// CosmoLattice's examples misspell these keys, and it then ignores them.
std::vector<double> read_charges(Parameters& parameters, const std::string& stem, std::size_t count) {
  const std::string key = stem + "_charges";
  const std::string misspelt = stem + "Charges";
  const bool is_misspelt = parameters.has_spelling(misspelt);
  parameters.alias(misspelt, key);
  if (count == 0) return {};
  std::vector<double> charges = parameters.reals(key, count, 1);
  if (is_misspelt && charges != std::vector<double>(count, 1))
    parameters.warn_if_given(
        key, concat("is used as given. CosmoLattice ignores the spelling ", misspelt, ", and takes 1."));
  return charges;
}

void read_u1_couplings(Parameters& parameters, ModelFacts& facts) {
  const Content& content = facts.content;
  const auto couplings = content.u1_fields > 0 ? parameters.reals("gU1s", content.u1_fields, 1) : std::vector<double>();
  const auto read_pairs = [&](const char* stem, int first, int last) {
    const auto begin = facts.u1_couplings.begin() + std::ptrdiff_t{first} * content.u1_fields;
    const auto end = facts.u1_couplings.begin() + std::ptrdiff_t{last} * content.u1_fields;
    const std::vector<double> charges = read_charges(parameters, stem, std::count(begin, end, 1.0));
    auto charge = charges.begin();
    for (auto pair = begin; pair != end; ++pair)
      if (*pair != 0) *pair = *charge++ * couplings[(pair - begin) % content.u1_fields];
  };
  read_pairs("CSU1", 0, content.complex_scalars);
  read_pairs("SU2DoubletU1", content.complex_scalars, content.charged());
}

void read_su2_coupling(Parameters& parameters, ModelFacts& facts) {
  const Content& content = facts.content;
  const std::vector<double> charges =
      read_charges(parameters, "SU2DoubletSU2", static_cast<std::size_t>(content.su2_fields) * content.doublets);
  if (content.su2_fields == 0) return;
  const double coupling = parameters.reals("gSU2s", 1, 1)[0];
  facts.su2_coupling = coupling * (charges.empty() ? 1 : charges[0]);
  if (facts.su2_coupling == 0)
    parameters.reject(coupling == 0 ? "gSU2s" : "SU2DoubletSU2_charges",
                      "cannot be 0, because the links are divided by it. Give a small value instead.");
  if (std::adjacent_find(charges.begin(), charges.end(), std::not_equal_to<>()) != charges.end())
    parameters.reject("SU2DoubletSU2_charges", "must be the same for all doublets, since they share the links.");
}

void read_gauge_start(Parameters& parameters, Physics& physics, bool from_saved_state) {
  const Content& content = physics.facts.content;
  if (content.u1_fields > 0) {
    enum { usual, with_matter, plane_waves, zero_b, bunch_davies, network, white_noise, both_vacua };
    const int type = parameters.choice(
        "ICtype_U1", {"Default", "RandomWithMatter", "PlaneWaves", "PlaneWavesZeroB", "BunchDavisTransverseU1",
                      "DefectsNetwork", "DefectsWhiteNoise", "BunchDavisWithMatter"});
    const bool is_network = type == network || type == white_noise;
    const std::vector<double>& couplings = physics.facts.u1_couplings;
    const bool has_charges =
        content.complex_scalars > 0 || std::any_of(couplings.begin(), couplings.end(), [](double e) { return e != 0; });
    if (type == plane_waves)
      parameters.reject("ICtype_U1",
                        "has no definition. Use PlaneWavesZeroB, or BunchDavisTransverseU1 to have B too.");
    if (is_network) physics.start.complex_network = type == network ? NetworkStart::correlated : NetworkStart::white;
    if (is_network && content.complex_scalars == 0)
      parameters.reject("ICtype_U1", "needs a complex scalar, which this model lacks. Use Default.");
    physics.start.u1 =
        type == bunch_davies || type == both_vacua || (type == usual && !has_charges && content.axions > 0)
            ? GaugeModes::vacuum
        : type == zero_b || (type == usual && !has_charges) ? GaugeModes::electric_vacuum
                                                            : GaugeModes::none;
    physics.start.homogeneous_complex = physics.start.u1 != GaugeModes::none && type != both_vacua;
    const std::string for_both = " For the vacuum of both, set ICtype_U1 = BunchDavisWithMatter.";
    if (!from_saved_state && physics.start.homogeneous_complex && content.complex_scalars > 0)
      parameters.warn("ICtype_U1", "leaves the complex scalars without fluctuations." + for_both);
    if (!from_saved_state && type == usual && has_charges && content.axions > 0)
      parameters.warn(
          "ICtype_U1",
          "gives the charged fields their vacuum, and none to the gauge field that the axion amplifies." + for_both);
  }
  if (content.su2_fields > 0) {
    const int type = parameters.choice("ICtype_SU2", {"Default", "RandomWithMatter", "PlaneWaves", "PlaneWavesZeroB"});
    if (type == 2) parameters.reject("ICtype_SU2", "has no definition. Use PlaneWavesZeroB.");
    physics.start.su2 = type == 3 ? GaugeModes::electric_vacuum : GaugeModes::none;
  }
}

LaterHistory read_later_history(Parameters& parameters) {
  LaterHistory history;
  history.degrees_of_freedom = parameters.real("gReheating", history.degrees_of_freedom, Sign::positive);
  history.entropy_degrees_of_freedom = parameters.real("gsReheating", history.degrees_of_freedom, Sign::positive);
  if (!parameters.given("TReheating")) {
    if (parameters.given("wReheating"))
      parameters.reject("wReheating", "needs the temperature at which that stage ends. Give TReheating, in GeV.");
    return history;
  }
  history.reheating_temperature = parameters.real("TReheating", std::nullopt, Sign::positive);
  history.equation_of_state = parameters.real("wReheating");
  if (history.equation_of_state <= -1 || history.equation_of_state > 1)
    parameters.reject("wReheating", "must be above -1, and at most 1.");
  return history;
}

}  // namespace

void read_gauge_settings(Parameters& parameters, Physics& physics, bool from_saved_state) {
  read_u1_couplings(parameters, physics.facts);
  read_su2_coupling(parameters, physics.facts);
  read_gauge_start(parameters, physics, from_saved_state);
  if (!physics.facts.content.only_singlets() && physics.geometry.dimensions != 3)
    parameters.reject("dimensions", "must be 3 for a model with charged scalars or gauge fields.");
}

void read_coupling_settings(Parameters& parameters, RunSettings& settings) {
  Physics& physics = settings.physics;
  ModelFacts& facts = physics.facts;
  const auto needs_runge_kutta = [&](const char* why) {
    if (!physics.runge_kutta)
      parameters.reject("evolver", concat("must be RK2, RK3_3, RK3_4 or RK4_5, because ", why,
                                          " makes the forces depend on the momenta."));
  };
  if (!facts.xis.empty()) {
    const std::vector<double> given = parameters.reals("xis", std::count(facts.xis.begin(), facts.xis.end(), 1.0), 1);
    auto next = given.begin();
    for (double& xi : facts.xis)
      if (xi != 0) xi = *next++;
    physics.expansion.non_minimal = true;
    if (!physics.expansion.is_prescribed()) needs_runge_kutta("the non-minimal coupling");
  }
  if (facts.content.has_metric > 0) needs_runge_kutta("the field-space metric");
  if (facts.uses_time && !physics.expansion.is_prescribed()) {
    physics.expansion.driven = true;
    physics.expansion.potential_holds_hubble = facts.uses_hubble;
    if (!facts.xis.empty() || facts.content.axions > 0)
      parameters.reject("fixedBackground",
                        "must be true for a potential that depends on time, with an axion or a non-minimal coupling.");
    if (!physics.runge_kutta)
      parameters.reject("evolver",
                        "must be RK2, RK3_3, RK3_4 or RK4_5, because a potential that depends on time does work on the "
                        "expansion. Or give the expansion.");
  }
  if (facts.content.has_metric > 0 && !facts.xis.empty())
    parameters.reject(
        "xis", "cannot be combined with a field-space metric, which R does not allow for. Remove one from the model.");
  if (facts.content.has_metric > 0 && physics.spectra.occupation_numbers)
    parameters.reject("flagON", "has no meaning with a field-space metric. Set it to false.");
  if (facts.content.axions > 0) {
    facts.axion = {
        parameters.real("alphaLambda_AxionU1", 1) * parameters.real("gAxionU1", 1) * facts.units.f_star / planck_mass,
        settings.t0 + parameters.real("tNonLinearAxionU1", -1)};
    needs_runge_kutta("the axion's coupling");
  }
  const auto order = static_cast<int>(parameters.integer("laplacianOrder", 2, 2, 6));
  if (order % 2 != 0) parameters.reject("laplacianOrder", "must be 2, 4 or 6.");
  if (order > 2 && (!facts.content.only_singlets() || facts.content.has_metric > 0))
    parameters.reject("laplacianOrder", "must be 2 unless all fields are real scalars, without a metric.");
  physics.radius = order / 2;
}

void read_wave_settings(Parameters& parameters, RunSettings& settings) {
  // Most parameter files carry these two beside withGWs = false.
  WaveSettings waves{.projector = static_cast<int>(parameters.integer("GWprojectorType", 2, 1, 3)),
                     .whole_steps = parameters.boolean("doLFforGWs", true)};
  const bool on = parameters.boolean("withGWs", false);
  const Expansion& expansion = settings.physics.expansion;
  if (on && (!expansion.is_prescribed() || expansion.initial_rate > 0))
    waves.later = read_later_history(parameters);
  else
    for (const char* key : {"gReheating", "gsReheating", "TReheating", "wReheating"})
      parameters.warn_if_given(key, "has no effect without withGWs = true and an expanding universe.");
  if (!on) return;
  if (settings.physics.radius > 1 && std::exchange(waves.projector, 1) != 1)
    parameters.warn_if_given("GWprojectorType",
                             "has no effect: with this laplacianOrder the projector is the centred one.");
  if (expansion.non_minimal && !expansion.is_prescribed() && std::exchange(waves.whole_steps, false))
    parameters.warn_if_given("doLFforGWs", "has no effect: with a non-minimal coupling the waves take every stage.");
  settings.physics.waves = waves;
  if (settings.physics.geometry.dimensions != 3)
    parameters.reject("withGWs", "needs three dimensions. Set it to false, or remove `dimensions`.");
}

}  // namespace templat::detail
