// Gravitational waves, driven by the stress of all other sectors.

#include <cmath>

#include "templat/core/log.hpp"
#include "templat/cosmology/measure/helicities.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/cosmology/sector_setup.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/waves/today.hpp"
#include "templat/physics/waves/wave_fields.hpp"

namespace templat::detail {
namespace {

void declare_wave_keys(Keys& keys) {
  keys.add("Gravitational waves",
           {{"withGWs", "false",
             "If true, the run evolves gravitational waves and measures their spectra. They start from zero, every "
             "field is their source, and they need three dimensions."},
            {"GWprojectorType", "2",
             "The waves are projected onto their transverse and traceless part with a lattice derivative, which is "
             "centred for 1, backward for 2 and forward for 3. With a `laplacianOrder` above 2 it is always centred. "
             "With a fluid the default is 1."},
            {"doLFforGWs", "true",
             "If true, the waves take one second-order step for each step of the fields. If false, they take every "
             "stage of the evolver, and so have its order. They always do that with a non-minimal coupling and a "
             "self-consistent expansion, and with `clock = efolds`.",
             KeyRole::method},
            {"wReheating", "",
             "This is the equation of state w = p/ρ from the time of a measurement until radiation takes over. It must "
             "be above −1 and at most 1. Give it together with `TReheating`. If you give neither, the universe is "
             "taken to be filled with radiation from the measurement on."},
            {"TReheating", "", "Radiation takes over at this temperature, in GeV."},
            {"gReheating", "106.75",
             "The energy of the radiation has this effective number of degrees of freedom when it takes over."},
            {"gsReheating", "gReheating",
             "The entropy of the radiation has this effective number of degrees of freedom when it takes over."}});
}

class WaveSector final : public UndemandingSector {
 public:
  WaveSector(SectorSetup& setup, int projector, bool whole_steps, const std::optional<LaterHistory>& later)
      : UndemandingSector(setup),
        fields_(setup.state, setup.matter.sectors, whole_steps),

        later_(later) {
    setup.outputs.series.emplace_back("energies_gws");
    setup.outputs.spectra.insert(setup.outputs.spectra.end(), {"energy_gws", "helicity_gws", "rho_gws"});
    if (later) setup.outputs.spectra.emplace_back("today_gws");
    fields_.projector = projector;
  }

  Follower* follower() override { return &fields_; }

  Frequencies frequencies(const Probe& probe) override {
    const double fastest = std::pow(probe.a, universe().units.alpha) * (std::sqrt(probe.k_squared) / probe.a);
    return {.of_follower = fields_.takes_whole_steps() ? fastest : 0,
            .follower = "gravitational waves",
            .follower_cure = "set doLFforGWs = false"};
  }

  void load(const SavedRun& saved) override {
    const auto has_part = [&](bool momentum, int part) { return saved.has(wave_array_name(momentum, part) + "(x)"); };
    if (!has_part(false, 0) && saved.parameter("withGWs") != "true") {
      warn(saved.path + " has no gravitational waves. They start from zero.");
      if (saved.lag != 0) fields_.start_level();
      return;
    }
    Sector::load(saved);
    for (const bool momentum : {false, true})
      if (has_part(momentum, tensor_parts)) remove_trace(saved.path, momentum);
    // CosmoLattice 2.0, which saves five parts, leapfrogs them by default under any evolver.
    const bool leapfrogs = !saved.is_ours && !has_part(false, tensor_parts) && saved.parameter("doLFforGWs") != "false";
    fields_.kick({saved.a, (leapfrogs ? saved.dt / 2 : saved.follower_lag) - saved.lag});
  }

  Block level_momentum(const State::Place& momentum, const Moment& /*moment*/) override {
    fields_.write_level_momenta();
    return fields_.group.scratch[momentum.index]->owned();
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    fields_.write_level_momenta();
    std::vector<Block> parts(tensor_parts);
    for (int c = 0; c < tensor_parts; ++c) parts[c] = fields_.group.scratch[c]->owned();
    find_helicities(bench(), parts, fields_.projector, true);

    const ProgramUnits& units = universe().units;
    const double a = now.moment.a;
    const double to_energy =
        std::pow(units.f_star / planck_mass, 2) /
        (4 * std::pow(a, 2 * universe().momentum_power()) * universe().expansion.planck_factor(now.matter));
    const double to_share = now.energy == 0 ? 0 : 1 / now.energy;
    double variance = 0;
    const Spectrum energy = scaled(bench().meter.measure(bench().transform, ModePart::both, &variance), to_energy);
    spectra.rows.push_back(
        {"energies_gws",
         {{"rhoGW_over_rho", "1", to_energy * variance * to_share}, {"rhoGW", energy_unit, to_energy * variance}}});
    spectra.sets.push_back(bench().set_of("energy_gws", {named(scaled(energy, to_share), "Omega_GW", "1")}));
    spectra.sets.push_back(bench().set_of("helicity_gws", helicity_spectra(bench(), to_energy * to_share, "1")));
    spectra.sets.push_back(bench().set_of("rho_gws", {named(energy, "drho_GW", energy_unit)}));
    if (!later_) return;

    const double critical = 3 * std::pow(planck_mass * now.a_dot / (units.f_star * std::pow(a, 1 + units.alpha)), 2);
    const Redshift redshift =
        redshift_to_today(*later_, units, a, universe().expansion.is_prescribed() ? critical : now.energy);
    const Bins& bins = bench().meter.bins();
    const Spectrum wavenumbers{.value = universe().spectra.version == 1 ? bins.k_centre : bins.k_mean};
    spectra.sets.push_back(
        bench().set_of("today_gws", {named(scaled(wavenumbers, redshift.hertz_per_wavenumber), "f", "Hz"),
                                     named(scaled(energy, redshift.h2_omega_per_energy), "h2Omega_GW", "1")}));
  }

  void watch_spectra(const Measured& now, Advice& advice) const override {
    if (now.size() > 0 && (now.energy < 0 || now.is_cancelled(now.energy)))
      advice.report(
          "ratio",
          concat("at t = ", now.moment.t, " the energy density is ", format_number(now.energy, 2),
                 ", and its terms are of the size ", format_number(now.size(), 2),
                 ", so the ratios rhoGW_over_rho and Omega_GW mean nothing. Use the spectrum ",
                 "rho_gws, which is not divided by it, or add a constant to the potential that makes its minimum 0."));
  }

 private:
  /// CosmoLattice 1.3 saves a sixth part, and with it a trace, which no spectrum sees.
  void remove_trace(const std::string& path, bool momentum) {
    const Storages& parts = momentum ? fields_.group.momenta : fields_.group.fields;
    const Block& trace = fields_.group.scratch[0]->owned();
    read_arrays(path, *bench().lattice, {{wave_array_name(momentum, tensor_parts) + "(x)", trace}});
    for (const int diagonal : {0, 3}) set_sites(trace, 0, {{1, trace}, {1, parts[diagonal]->owned()}});
    for (const int diagonal : {0, 3})
      set_sites(parts[diagonal]->owned(), 0, {{1, parts[diagonal]->owned()}, {-1.0 / 3, trace}});
  }

  WaveFields fields_;

  std::optional<LaterHistory> later_;  ///< Absent without expansion.
};

void add_wave_sector(SectorSetup& setup) {
  Input& input = setup.input;
  // Most parameter files carry these two beside withGWs = false.
  auto projector = static_cast<int>(input.integer("GWprojectorType", 1, 3));
  bool whole_steps = input.boolean("doLFforGWs");
  const bool on = input.boolean("withGWs");
  const Expansion& expansion = setup.universe.expansion;
  std::optional<LaterHistory> later;
  if (on && (!expansion.is_prescribed() || expansion.initial_rate > 0))
    later = read_later_history(input);
  else if (!input.parameters().was_read("gReheating"))  // Induced waves use these keys too.
    for (const char* key : {"gReheating", "gsReheating", "TReheating", "wReheating"})
      input.warn_if_given(key, "has no effect without withGWs = true and an expanding universe.");
  if (!on) return;

  if (setup.universe.geometry.radius > 1 && std::exchange(projector, 1) != 1)
    input.warn_if_given("GWprojectorType", "has no effect: with this laplacianOrder the projector is the centred one.");
  if (expansion.non_minimal && !expansion.is_prescribed() && std::exchange(whole_steps, false))
    input.warn_if_given("doLFforGWs", "has no effect: with a non-minimal coupling the waves take every stage.");
  if (expansion.counts_efolds && std::exchange(whole_steps, false))
    input.warn_if_given("doLFforGWs", "has no effect: with clock = efolds the waves take every stage.");
  if (setup.universe.geometry.dimensions != 3)
    input.reject("withGWs", "needs three dimensions. Set it to false, or remove `dimensions`.");
  setup.add<WaveSector>(projector, whole_steps, later);
}

const RegisterKind wave_kind({SectorKind::followers, declare_wave_keys, add_wave_sector});

}  // namespace

}  // namespace templat::detail
