#include "templat/physics/gauge/gauge_sector.hpp"

#include <cmath>
#include <numbers>

#include "templat/cosmology/model_setup.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/gauge/coupling_keys.hpp"
#include "templat/physics/gauge/coupling_passes.hpp"
#include "templat/physics/gauge/field_parts.hpp"
#include "templat/physics/gauge/gauge_keys.hpp"
#include "templat/physics/gauge/gauge_start.hpp"
#include "templat/physics/gauge/gauss_laws.hpp"
#include "templat/physics/gauge/links.hpp"
#include "templat/physics/gauge/mean_charges.hpp"
#include "templat/physics/gauge/su2_axion.hpp"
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
                                             {"E_A_M", "mass_energy_snapshot_U1"},
                                             {"E_B_K", "electric_energy_snapshot_SU2"},
                                             {"E_B_G", "magnetic_energy_snapshot_SU2"}}});

/// No gauge field is heavier than this where the potential has these arguments.
double vector_mass_squared(const GaugeFields& fields, const std::vector<double>& variables) {
  const GaugeContent& content = fields.content;
  const HomogeneousCouplings couplings = fields.couplings_at(variables);
  double sum = 0;
  for (int k = 0; k < content.charged(); ++k) {
    double charges_squared = k < content.complex_scalars || content.su2_fields == 0
                                 ? 0
                                 : std::pow(fields.su2_coupling / 2, 2) / couplings.functions.back();
    for (int g = 0; g < content.u1_fields; ++g)
      charges_squared += std::pow(fields.u1_coupling(k, g), 2) / couplings.functions[g];
    sum += 2 * fields.universe().beta() * charges_squared * variables[content.singlets + k];
  }
  double own = 0;
  for (int g = 0; g < content.u1_fields; ++g) own = std::max(own, couplings.masses_squared[g] / couplings.functions[g]);
  return sum + own;
}

}  // namespace

GaugeSector::GaugeSector(SectorSetup& setup)
    : LibrarySector(setup),
      fields{setup.model.part<GaugeFacts>(), scalars_of(setup.matter).physics, setup.state,
             scalars_of(setup.matter).fields.group} {
  ScalarSector& scalars = scalars_of(setup.matter);
  read_gauge_keys(setup.input, fields, scalars.physics, setup.saved != nullptr);
  scalars.is_kicked_by_another = true;
  fields.group.wants_spare = fields.group.wants_spare && is_staged();
  fields.group.reads_momenta =
      fields.content.axions > 0 || (fields.content.with_function.count > 0 && universe().uses_runge_kutta());
  if (fields.content.derived_arrays() > 0) declare_couplings(setup);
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

void GaugeSector::declare_couplings(SectorSetup& setup) {
  const GaugeContent& content = fields.content;
  fields.group.scratch_count = content.derived_arrays();
  for (int c = 0; c < content.couplings(); ++c) setup.state.positivity.add(name_of_coupling(content, c));
  // So far the group holds only the real scalars.
  for (ArrayGroup::Drifting& part : fields.group.drifting) part.is_split = content.is_split(part.begin);
  scalars_of(setup.matter).takes_single_steps = true;
  setup.universe.character.is_predictable = false;
}

Needs GaugeSector::needs() const {
  return {.runge_kutta = fields.content.axions + fields.content.su2_axions > 0
                             ? "the axion's coupling makes the forces depend on the momenta"
                             : "",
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
  setting.own_stages = [this](const Pass& pass) {
    std::vector<RowStage> stages = fields.content.su2_fields > 0 ? link_stages(fields, pass) : std::vector<RowStage>();
    if (fields.content.couplings() > 0)
      for (RowStage& stage : coupling_stages(fields, pass)) stages.push_back(std::move(stage));
    return stages;
  };
  if (fields.content.su2_fields > 0)
    setting.own_drift = [this](const Drifts& drifts, const Box<3>& sites) {
      drift_links_into_copy(fields, drifts, sites);
    };
  sweep_.emplace(state(), fields.group, setting);
}

/// A split drift between ranks needs an exchange of its own, and the axion of SU(2) needs several.
bool GaugeSector::fuses(const Pass& pass) const {
  const bool splits_between_ranks =
      fields.content.couplings() > 0 && pass.stage == nullptr && !state().sites().shell.empty();
  return !splits_between_ranks && fields.content.su2_axions == 0 && sweep_.value().fuses(pass);
}

void GaugeSector::kick(const Pass& pass) {
  const auto take = [&](const Pass& part) {
    sweep_.value().take(part, [&](const KernelPass& of_kernel) { return fields.kick(fields, of_kernel); });
  };
  if (fields.content.derived_arrays() == 0) return take(pass);

  Pass rest = pass;
  rest.may_wait = false;
  const bool drifts = pass.fused && pass.stage == nullptr;
  // A staged kernel takes one split drift, so the first of two gets a pass with no kick.
  if (drifts && is_staged() && pass.drifts[0].duration != 0 && pass.drifts[1].duration != 0)
    take({.kick = {pass.kick.a},
          .fused = true,
          .drifts = {std::exchange(rest.drifts[0], {})},
          .sink = state().unread_sums()});
  // The derived arrays are for the kernels that do not work out the couplings themselves.
  if (is_staged() ? pass.stage != nullptr && !pass.fused : !drifts) fields.observe(false);
  take(rest);
  if (fields.content.su2_axions > 0 && pass.stage != nullptr) add_su2_axion_forces(fields, *pass.stage);
}

void GaugeSector::move_fields(const Drifts& drifts) {
  if (fields.content.couplings() > 0) drift_coupled_fields(fields, drifts);
}

void GaugeSector::update_fields(const Stage& stage) { update_coupled_fields(fields, stage); }

std::vector<std::string> GaugeSector::moving_kernels() const {
  std::vector<std::string> kernels{"links.drift", "links.update"};
  if (fields.content.couplings() > 0) kernels.emplace_back(couplings_kernel);
  if (fields.content.su2_axions > 0) kernels.emplace_back(su2_axion_kernel);
  return kernels;
}

/// By a kick that moves nothing, which has the bits of the stress that any other kick leaves. No sector before this one
/// has a stress.
void GaugeSector::add_stress(Stress& stress) {
  kick({.kick = {stress.a}, .only_sums = true, .stress_at = stress.a, .sink = state().unread_sums()});
  stress.filled = true;
}

void GaugeSector::require_fitting(const SavedRun& saved) const {
  if (saved.numbers.contains(initial_axion_number) != (fields.content.su2_axions > 0))
    throw InputError(
        saved.path, fields.content.su2_axions > 0 ? " lacks" : " has",
        " the axion of SU(2), so the momenta of its links would mean something else in this model. Load it "
        "with the model that saved it, or start a new run.");
}

void GaugeSector::warn_of_changes(const SavedRun& saved, const KeyValues& /*ours*/) const {
  warn_of_new_reference(saved, fields);
}

std::string GaugeSector::against_regridding() const {
  return fields.content.su2_fields == 0 ? ""
                                        : "the links of SU(2) are not smooth, and interpolating them would add energy";
}

/// In a rough gauge the charged fields would have short modes that mean nothing.
void GaugeSector::prepare_regridding() { take_to_coulomb_gauge(bench(), fields); }

void GaugeSector::finish_regridding(const Regridding& regridding) {
  const GaugeContent& content = fields.content;
  if (content.u1_fields == 0) return;
  const double a = regridding.now.a;
  const HomogeneousCouplings couplings =
      content.couplings() == 0 ? HomogeneousCouplings(content)
                               : fields.couplings_at(scalars_of(matter()).mean_curvatures_and_variables(a)[1]);
  MeanCharges(fields, MeanCharges::Of::all_u1_fields).turn_to_backgrounds();
  for (int g = 0; g < content.u1_fields; ++g) {
    const VectorStart modes{regridding.adds_vacuum ? GaugeModes::vacuum : GaugeModes::none,
                            concat("U1_", g),
                            regridding.now,
                            couplings.functions[g] / fields.scalars.stretch(a),
                            couplings.masses_squared[g],
                            regridding.before.universe().geometry.side};
    for (int i = 0; i < 3; ++i) add_vector_modes(bench(), modes, i, false, 1, fields.field(content.u1_array(g, i)));
    if (content.with_mass.has(g)) prepare_massive_field(bench(), fields, g, modes.comoving_mass_squared());
    for (int i = 0; i < 3; ++i) add_vector_modes(bench(), modes, i, true, 1, fields.momentum(content.u1_array(g, i)));
  }
  restore_gauss_laws(bench(), fields);
}

void GaugeSector::add_outlook(Outlook& outlook) const {
  const GaugeContent& content = fields.content;
  const std::vector<double> masses = fields.scalars.initial_masses_squared();
  for (int k = fields.homogeneous_complex ? content.complex_scalars : 0; k < content.charged(); ++k)
    if (!fields.scalars.network_parts.contains(content.charged_array(k)))
      outlook.vacuum.push_back({1.0 * content.parts_of_charged(k), masses[content.singlets + k]});
  for (int field = 0; field < std::ssize(fields.starts); ++field) {
    const GaugeModes modes = fields.starts[field];
    // The electric vacuum alone has half the energy of both polarisations.
    const double polarisations = modes == GaugeModes::none                                     ? 0
                                 : modes == GaugeModes::electric_vacuum                        ? 1
                                 : modes == GaugeModes::vacuum && content.with_mass.has(field) ? 3
                                                                                               : 2;
    outlook.vacuum.push_back({(field == content.su2() ? 3 : 1) * polarisations, masses.back()});
  }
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
  if (fields.content.axions + fields.content.su2_axions == 0) return;
  if (fields.content.axions > 0 && now.moment.t <= fields.linear_until) {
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
