#include "templat/physics/gauge/gauge_sector.hpp"

#include <cmath>
#include <numbers>

#include "templat/core/log.hpp"
#include "templat/cosmology/model_setup.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/gauge/field_parts.hpp"
#include "templat/physics/gauge/gauge_keys.hpp"
#include "templat/physics/gauge/gauss_laws.hpp"
#include "templat/physics/gauge/links.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"
#include "templat/physics/scalars/singlet_quantities.hpp"

namespace templat {

void ModelSetup::decouple_from_u1(int field, int u1_field) {
  auto& gauge = facts_.part<detail::GaugeFacts>();
  const detail::GaugeContent& content = gauge.content;
  if (field < content.singlets || field >= content.variables() || u1_field < 0 || u1_field >= content.u1_fields)
    throw InputError("the model calls decouple_from_u1(", field, ", ", u1_field,
                     "), but has no such charged field or U(1) field. Count the real scalars first, from 0.");
  gauge.u1_couplings[(field - content.singlets) * content.u1_fields + u1_field] = 0;
}

namespace detail {
namespace {

/// Of pi / dx. The lattice averages E and B over neighbours, which weakens the axion's drive from about here on.
constexpr double highest_axion_k = 0.3;
/// The share of a heavy field's stresses that the evolver leaves.
constexpr double poor_cancellation = 0.01;

/// Gauge fields come after the charges that their start needs.
void add_gauge_sectors(SectorSetup& setup) {
  // The spellings of CosmoLattice's examples.
  if (setup.model.part<GaugeFacts>().content.only_singlets()) return refuse_gauge_keys(setup.input);
  GaugeFields& fields = setup.add<GaugeSector>().fields;
  add_charged_sectors(setup, fields);
  add_u1_sectors(setup, fields);
  if (fields.content.su2_fields > 0) add_su2_sector(setup, fields);
  add_part_names(setup, fields);
}

const RegisterKind gauge_kind({.place = SectorKind::first + 10,
                               .declare_keys = declare_gauge_keys,
                               .add_sectors = add_gauge_sectors,
                               .snapshots = {{"CS", "snapshot_complex_scalar"},
                                             {"E_CS_K", "kinetic_energy_snapshot_complex_scalar"},
                                             {"E_CS_G", "gradient_energy_snapshot_complex_scalar"},
                                             {"E_SU2D_K", "kinetic_energy_snapshot_SU2_doublet"},
                                             {"E_SU2D_G", "gradient_energy_snapshot_SU2_doublet"},
                                             {"E_A_K", "electric_energy_snapshot_U1"},
                                             {"E_A_G", "magnetic_energy_snapshot_U1"},
                                             {"E_B_K", "electric_energy_snapshot_SU2"},
                                             {"E_B_G", "magnetic_energy_snapshot_SU2"}}});

/// No gauge field is heavier than this where the potential has these arguments.
double vector_mass_squared(const GaugeFields& fields, const std::vector<double>& variables) {
  const GaugeContent& content = fields.content;
  double sum = 0;
  for (int k = 0; k < content.charged(); ++k) {
    double couplings_squared = k < content.complex_scalars ? 0 : std::pow(fields.su2_coupling / 2, 2);
    for (int g = 0; g < content.u1_fields; ++g) couplings_squared += std::pow(fields.u1_coupling(k, g), 2);
    sum += 2 * fields.universe().beta() * couplings_squared * variables[content.singlets + k];
  }
  return sum;
}

}  // namespace

GaugeSector::GaugeSector(SectorSetup& setup)
    : LibrarySector(setup),
      fields{setup.model.part<GaugeFacts>(), scalars_of(setup.matter).physics, setup.state,
             scalars_of(setup.matter).fields.group} {
  ScalarSector& scalars = scalars_of(setup.matter);
  read_gauge_keys(setup.input, fields, scalars.physics, setup.saved != nullptr);
  scalars.is_kicked_by_another = true;
  fields.group.wants_spare = fields.group.wants_spare && fields.can_stage;
  fields.group.reads_momenta = fields.content.axions > 0;
  scalars.fields.measure = [this, &singlets = scalars.fields](double a) {
    fields.observe(true);
    fields.measured = fields.moments(fields, singlets);
    return singlet_moments(fields.measured, fields.content.singlets, fields.scalars.potential_factor(a));
  };
  scalars.physics.has_vectors = fields.content.u1_fields + fields.content.su2_fields > 0;
  scalars.physics.vector_mass_squared = [this](const std::vector<double>& variables) {
    return vector_mass_squared(fields, variables);
  };
  setup.universe.character.has_vacuum = universe().allows_fluctuations();

  setup.state.add_sum({"electric", 4, SumTerm::Of::momenta});
  setup.state.add_sum({"magnetic", 4, SumTerm::Of::gradients});
  if (universe().character.is_regridded && fields.content.u1_fields > 0)
    setup.state.need_passing_arrays(arrays_for_gauss_laws(fields.content));
  if (fields.wants_helicities)
    setup.state.passing_bytes.emplace_back([](double array_bytes) { return 3 * array_bytes; });
}

Needs GaugeSector::needs() const {
  return {.runge_kutta = fields.content.axions > 0 ? "the axion's coupling makes the forces depend on the momenta" : "",
          .three_dimensions = true};
}

void GaugeSector::prepare() {
  std::vector<double> phases = fields.u1_couplings;
  for (double& phase : phases) phase *= universe().geometry.dx;
  fields.phases = numbers_for_kernels("gauge.phases", phases, universe().precision);

  GroupSweep::Setting setting{.name = "general.kick",
                              .problem = fields.problem,
                              .marches = fields.scalars.model->marches(),
                              .ghosts = Ghosts::rows_between_ranks};
  if (fields.content.su2_fields > 0) {
    setting.own_stages = [this](const Pass& pass) { return link_stages(fields, pass); };
    setting.own_drift = [this](const Drifts& drifts, const Box<3>& sites) {
      drift_links_into_copy(fields, drifts, sites);
    };
  }
  sweep_.emplace(state(), fields.group, setting);
}

void GaugeSector::kick(const Pass& pass) {
  sweep_.value().take(pass, [&](const KernelPass& part) { return fields.kick(fields, part); });
}

/// By a kick that moves nothing, which has the bits of the stress that any other kick leaves. No sector before this one
/// has a stress.
void GaugeSector::add_stress(Stress& stress) {
  kick({.kick = {stress.a}, .only_sums = true, .stress_at = stress.a, .sink = state().unread_sums()});
  stress.filled = true;
}

std::string GaugeSector::against_regridding() const {
  return fields.content.su2_fields == 0 ? ""
                                        : "the links of SU(2) are not smooth, and interpolating them would add energy";
}

/// In a rough gauge the charged fields would have short modes that mean nothing.
void GaugeSector::prepare_regridding() { take_to_coulomb_gauge(bench(), fields); }

void GaugeSector::finish_regridding(const Regridding& regridding) {
  if (regridding.adds_vacuum && fields.content.u1_fields > 0)
    warn("regridVacuum gives the new modes of the scalars their vacuum, and none to those of the U(1) fields.");
  restore_gauss_laws(bench(), fields);
}

void GaugeSector::add_outlook(Outlook& outlook) const {
  const GaugeContent& content = fields.content;
  const std::vector<double> masses = fields.scalars.initial_masses_squared();
  for (int k = fields.homogeneous_complex ? content.complex_scalars : 0; k < content.charged(); ++k)
    if (!fields.scalars.network_parts.contains(content.charged_array(k)))
      outlook.vacuum.push_back({1.0 * content.parts_of_charged(k), masses[content.singlets + k]});
  // The electric vacuum alone has half the energy of both polarisations.
  const auto polarisations = [](GaugeModes modes) {
    return modes == GaugeModes::vacuum ? 2.0 : modes == GaugeModes::none ? 0 : 1;
  };
  outlook.vacuum.push_back(
      {content.u1_fields * polarisations(fields.u1_start) + 3 * content.su2_fields * polarisations(fields.su2_start),
       masses.back()});
}

void GaugeSector::watch_step(const Frequencies& frequencies, Advice& advice) const {
  if (matter().follower() == nullptr || fields.content.charged() == 0 || universe().character.has_all_scales) return;
  const double phase = universe().dt * frequencies.of_mass;
  const double harmless_phase = std::pow(poor_cancellation, 1.0 / universe().scheme.order);
  if (!(phase > harmless_phase)) return;
  advice.report("stresses", concat("the largest mass times dt is ", format_number(phase, 2),
                                   ". The stresses of heavy gauge fields then cancel poorly, and the waves from before "
                                   "a resonance may be far too strong. Lower dt to ",
                                   rounded_down(0.7 * harmless_phase / frequencies.of_mass), "."));
}

void GaugeSector::watch_averages(const Measured& now, Advice& advice) {
  if (fields.content.axions == 0) return;
  if (now.moment.t <= fields.linear_until) {
    // The energies are two for each scalar, and then those of the axion's gauge field.
    const Quantity* const gauge = &now.averages.energies[2 * static_cast<std::size_t>(fields.content.variables())];
    ignored_share_ = std::max(ignored_share_, (gauge[0].value + gauge[1].value) / now.size());
  }
  // One helicity grows for every k below c |pi| / a^2, with the axion's canonical momentum pi.
  const double mean_velocity = now.averages.rows[0].quantities[1].value;
  const double k = std::abs(fields.axion_coupling * mean_velocity) * std::pow(now.moment.a, 1 - universe().units.alpha);
  const double share = k * universe().geometry.dx / std::numbers::pi;
  if (!universe().character.is_inhomogeneous() || !(share > highest_axion_k)) return;
  advice.report(
      "axion",
      concat("at t = ", now.moment.t, " the axion's instability reaches k = ", format_number(k, 3), ", which is ",
             format_percent(share), " of pi/dx. The lattice gives such modes too little growth. ",
             raise_n(universe(), 2 * share / highest_axion_k), "; more if the axion is yet to speed up."));
}

std::string GaugeSector::explain_violation(double violation) const {
  if (!(ignored_share_ > violation)) return "";
  return "The expansion ignored the gauge field until it held that much energy. Lower tNonLinearAxionU1.";
}

}  // namespace detail
}  // namespace templat
