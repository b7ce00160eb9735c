#include "templat/cosmology/waves/sector.hpp"

#include "templat/core/log.hpp"
#include "templat/cosmology/helicities.hpp"
#include "templat/cosmology/vacuum.hpp"
#include "templat/cosmology/waves/today.hpp"

namespace templat::detail {
namespace {

std::string array_name(bool momentum, int part) { return concat(momentum ? "piGWs_" : "fldGWs_", part, "(x)"); }

}  // namespace

std::vector<NamedBlock> WaveSector::state() {
  std::vector<NamedBlock> arrays;
  for (int c = 0; c < wave_parts; ++c) {
    arrays.push_back({array_name(false, c), fields_.u(c)});
    arrays.push_back({array_name(true, c), fields_.pi(c)});
  }
  return arrays;
}

void WaveSector::load(const SavedFields& saved) {
  if (!saved.wave_lag) {
    warn(saved.path + " has no gravitational waves. They start from zero.");
    if (saved.lag != 0) fields_.start_level();
    return;
  }
  Sector::load(saved);
  // CosmoLattice 1.3 saves a sixth part, and with it a trace, which no spectrum sees.
  for (const bool momentum : {false, true}) {
    if (!saved.has(array_name(momentum, wave_parts))) continue;
    const Block first = momentum ? fields_.pi(0) : fields_.u(0);
    const Block second = momentum ? fields_.pi(3) : fields_.u(3);
    const Block& trace = fields_.spare(0);
    read_arrays(saved.path, *bench_.lattice, {{array_name(momentum, wave_parts), trace}});
    for (const Block& diagonal : {first, second}) set_sites(trace, 0, {{1, trace}, {1, diagonal}});
    for (const Block& diagonal : {first, second}) set_sites(diagonal, 0, {{1, diagonal}, {-1.0 / 3, trace}});
  }
  fields_.kick({saved.a, *saved.wave_lag - saved.lag});
}

void WaveSector::add_names(OutputNames& names) const {
  names.series.emplace_back("energies_gws");
  names.spectra.push_back({"energy_gws", physics_.spectra.unbinned});
  names.spectra.push_back({"helicity_gws", physics_.spectra.unbinned});
  names.spectra.push_back({"rho_gws", physics_.spectra.unbinned});
  if (physics_.waves->later) names.spectra.push_back({"today_gws", physics_.spectra.unbinned});
}

void WaveSector::add_spectra(const Moment& moment, const Background& background, Spectra& spectra) {
  Transform& transform = bench_.transform;
  fields_.write_level_momenta();
  std::vector<Block> parts(wave_parts);
  for (int c = 0; c < wave_parts; ++c) parts[c] = fields_.spare(c);
  find_helicities(bench_, parts, physics_.waves->projector, true);

  const ProgramUnits& units = physics_.facts.units;
  const double a = moment.a;
  const double to_energy = std::pow(units.f_star / planck_mass, 2) / (4 * std::pow(a, 6) * background.planck_factor);
  const double to_share = background.energy == 0 ? 0 : 1 / background.energy;
  double variance = 0;
  const Spectrum energy = scaled(bench_.meter.measure(transform, ModePart::both, &variance), to_energy);
  const auto add = [&](const char* name, std::vector<Spectrum> columns) {
    spectra.sets.push_back({{name, physics_.spectra.unbinned}, bench_.meter.bins(), std::move(columns)});
  };
  spectra.rows.push_back(
      {"energies_gws",
       {{"rhoGW_over_rho", "1", to_energy * variance * to_share}, {"rhoGW", energy_unit, to_energy * variance}}});
  add("energy_gws", {named(scaled(energy, to_share), "Omega_GW", "1")});
  add("helicity_gws", helicity_spectra(bench_, to_energy * to_share, "1"));
  add("rho_gws", {named(energy, "drho_GW", energy_unit)});
  if (!physics_.waves->later) return;

  const double critical =
      3 * std::pow(planck_mass * background.a_dot / (units.f_star * std::pow(a, 1 + units.alpha)), 2);
  const Redshift redshift = redshift_to_today(*physics_.waves->later, units, a,
                                              physics_.expansion.is_prescribed() ? critical : background.energy);
  const Spectrum wavenumbers{.value = physics_.spectra.version == 1 ? bench_.meter.bins().k_centre
                                                                    : bench_.meter.bins().k_mean};
  add("today_gws", {named(scaled(wavenumbers, redshift.hertz_per_wavenumber), "f", "Hz"),
                    named(scaled(energy, redshift.h2_omega_per_energy), "h2Omega_GW", "1")});
}

}  // namespace templat::detail
