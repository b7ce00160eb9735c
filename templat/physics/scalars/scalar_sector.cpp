#include "templat/physics/scalars/scalar_sector.hpp"

#include <cmath>

#include "templat/core/log.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/scalars/end_of_inflation.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/scalar_start.hpp"
#include "templat/physics/scalars/sweep_kernels.hpp"

namespace templat::detail {
namespace {

constexpr const char* initial_phase_key = "cmplx_field_initial_phase";

void declare_scalar_keys(Keys& keys) {
  keys.add("Scalars", homogeneous_keys());
  keys.add_giving_way(
      "Scalars",
      {{initial_phase_key, "pi/4",
        "This list gives the angle of each complex scalar's homogeneous value and of its momentum, in radians.",
        KeyRole::start}});
  keys.add(
      "Scalars",
      {{"startAtEndOfInflation", "false",
        "If true, the initial values are taken to lie within inflation. The homogeneous equations are solved from "
        "there until the expansion stops accelerating, and the lattice starts at that point. This needs a model of "
        "minimally coupled real scalars, with no field-space metric and a potential that does not depend on time.",
        KeyRole::origin},
       {"ICtype_S", "Default",
        "This chooses the initial fluctuations of the real scalars. With `Default` each gets those of the vacuum, "
        "except that the axion of a U(1) field starts homogeneous. `RandomWithMatter` gives them to that too, and "
        "`Homogeneous` "
        "gives none to any. `DefectsNetwork` and `DefectsWhiteNoise` are the random starts from which defects form: "
        "see `lcorr` and `deltaNoise`. Those two can also fill a complex scalar that is declared to have strings. "
        "`BunchDavies` is the vacuum of [inflation](inflation.md#the-start), in which the fields may mix.",
        KeyRole::start},
       {"ext_PS<i>", "none",
        "This file gives the initial spectrum of real scalar number i, counted from 0, in place of its vacuum. Each "
        "row holds k in GeV, 𝓕 in 1/GeV and 𝓖 in GeV, with k increasing. They are defined by ⟨δφ²⟩ = ∫ d³k 𝓕 / (2π)³, "
        "and likewise by 𝓖 for the time derivative. A natural cubic spline joins the rows. A negative power is "
        "refused, and the run warns if the rows do not cover the lattice's range of k. The file may have 16 MiB, and "
        "the lattice must have three dimensions.",
        KeyRole::start},
       {"xis", "1",
        "This list gives the pure number ξ in the term ξRφ²/2, for each real scalar that the model couples to the "
        "curvature R. With a self-consistent expansion, such a model needs a Runge-Kutta evolver."},
       {"flagON", "false",
        "If true, the spectra include the occupation number of each real scalar. The vacuum's 1/2 is not subtracted, "
        "and a bin whose squared frequency is negative holds `nan`. The key `OccNumb` means the same.",
        KeyRole::measurement},
       {"covariance", "false",
        "If true, the averages include the covariance matrix ⟨δφ_i δφ_j⟩ of the real scalars, in units of f⋆².",
        KeyRole::measurement},
       {"extremes", "false",
        "If true, the averages include the least and the greatest value of each real scalar, in units of f⋆, and the "
        "sites where they lie.",
        KeyRole::measurement},
       {"histogramBins", "0",
        "The averages include a histogram of each real scalar with this many bins, up to 1000, between its least and "
        "its greatest value. With 0 there is no histogram.",
        KeyRole::measurement}});
}

const RegisterKind scalar_kind({.place = SectorKind::first,
                                .declare_keys = declare_scalar_keys,
                                .add_sectors = [](SectorSetup& setup) { setup.add<ScalarSector>(); },
                                .snapshots = {{"S", "snapshot_scalar_singlet"},
                                              {"E_S_K", "kinetic_energy_snapshot_scalar"},
                                              {"E_S_G", "gradient_energy_snapshot_scalar"},
                                              {"E_V", "potential_energy_snapshot"}}});

std::vector<std::string> default_names(const ScalarContent& content) {
  std::vector<std::string> names;
  for (const auto& [stem, count] :
       {std::pair{"scalar_", content.singlets}, {"complex_", content.complex_scalars}, {"doublet_", content.doublets}})
    for (int i = 0; i < count; ++i) names.push_back(concat(stem, i));
  return names;
}

/// A potential that holds H, and the H that it causes, are brought to agree.
void set_first_time(const ScalarPhysics& physics) {
  const Expansion& expansion = physics.universe.expansion;
  const double t = physics.universe.t0;
  const double a = physics.universe.a0;
  double a_dot = expansion.is_prescribed() ? expansion.prescribed_a_dot(t) : 0;
  for (int round = 0; round < (expansion.energy_holds_hubble ? 50 : 1); ++round) {
    physics.model->set_time({t, a, expansion.hubble(a, a_dot)});
    a_dot = expansion.constrained_a_dot(physics.homogeneous_matter(a), a);
  }
}

/// For a model whose keys are each in order.
void check_model(Input& input, const ScalarPhysics& physics) {
  const ProgramUnits& units = physics.universe.units;
  const char* const key = physics.content.doublets > 0          ? "SU2Doublet_initial_norm"
                          : physics.content.complex_scalars > 0 ? "cmplx_field_initial_norm"
                                                                : "initial_amplitudes";
  if (!std::isnormal(units.f_star) || !std::isnormal(units.omega_star) || !std::isfinite(units.alpha))
    return input.reject(
        key, concat("leaves the model with the units f_star = ", units.f_star, " and omega_star = ", units.omega_star,
                    " GeV. Neither may be 0 or infinite: check the amplitudes and the couplings."));
  const HomogeneousPotential start = physics.initial_potential();
  double total = start.value;
  for (std::size_t f = 0; f < start.gradient.size(); ++f) total += start.gradient[f] + start.curvature[f];
  if (!std::isfinite(total))
    return input.reject(
        key,
        "is a point where the potential or its derivatives are not finite, which includes the outside of "
        "a table. Start elsewhere.");
  for (std::size_t f = 0; f < start.gradient.size() && physics.content.has_metric > 0; ++f)
    if (!(physics.initial_metric(static_cast<int>(f)) > 0 && std::isfinite(physics.initial_masses_squared()[f])))
      return input.reject(key,
                          "is a point where the metric is not positive. All its eigenvalues must be, so change its "
                          "formulas or their parameters, or start elsewhere.");
}

}  // namespace

ScalarSector::ScalarSector(SectorSetup& setup)
    : LibrarySector(setup),
      physics{setup.model.part<ScalarFacts>(), setup.universe, setup.model.names},
      fields{physics, setup.state, setup.state.add_group()},
      typical(physics.content.variables()),
      count_(physics.content.singlets) {
  Input& input = setup.input;
  if (physics.names.empty()) physics.names = default_names(physics.content);
  physics.is_charged.resize(physics.content.variables());
  physics.phases.assign(physics.content.complex_scalars, std::numbers::pi / 4);
  if (!physics.phases.empty() && input.has(initial_phase_key))
    physics.phases = input.reals(initial_phase_key, physics.phases.size());
  read_couplings(setup);
  if (input.all_good()) set_first_time(physics);
  if (input.all_good()) check_model(input, physics);
  read_end_of_inflation(input, physics);
  read_scalar_start(input, physics, setup.saved != nullptr, setup.ranks);
  setup.universe.character.has_vacuum = universe().allows_fluctuations() && !physics.homogeneous && has_fields();
  describe_to_sectors(setup);
  declare_state();
  declare_outputs(setup);
}

void ScalarSector::describe_to_sectors(SectorSetup& setup) const {
  for (int f = 0; f < count_; ++f) setup.model.real_scalars.push_back({physics.names[f], physics.initial_phi(f)});
  for (const auto& [holds, words] : {std::pair{!physics.is_alone, "charged scalars or gauge fields"},
                                     {physics.content.has_metric > 0, "a field-space metric"},
                                     {!physics.xis.empty(), "a non-minimal coupling"},
                                     {setup.model.uses_time, "a formula with t, a or H"}})
    if (holds) setup.universe.character.complications.emplace_back("", words);
}

void ScalarSector::read_couplings(SectorSetup& setup) {
  Input& input = setup.input;
  Expansion& expansion = setup.universe.expansion;
  if (setup.model.uses_time) {
    setup.universe.character.depends_on_time = true;
    setup.universe.character.has_moving_table = setup.model.has_table_of_two;
    setup.universe.character.has_constraint = false;
    expansion.driven = !expansion.is_prescribed();
    expansion.energy_holds_hubble = expansion.driven && setup.model.uses_hubble;
  }
  if (expansion.driven && !universe().uses_runge_kutta())
    input.reject("evolver",
                 "must be RK2, RK3_3, RK3_4 or RK4_5, because a potential that depends on time does work on the "
                 "expansion. Or give the expansion.");
  if (physics.xis.empty()) return;

  const std::vector<double> given = input.reals("xis", std::count(physics.xis.begin(), physics.xis.end(), 1.0));
  auto next = given.begin();
  for (double& xi : physics.xis)
    if (xi != 0) xi = *next++;
  expansion.non_minimal = true;
  if (expansion.given)
    input.reject(expansion.given_by,
                 "cannot be combined with a non-minimal coupling, which needs a power law. Use fixedBackground with a "
                 "constant omegaEoS.");
  if (expansion.driven)
    input.reject("fixedBackground", "must be true for a potential that depends on time, with a non-minimal coupling.");
  if (physics.content.has_metric > 0)
    input.reject(
        "xis", "cannot be combined with a field-space metric, which R does not allow for. Remove one from the model.");
}

void ScalarSector::declare_state() {
  State& all = state();
  std::vector<std::string> names;
  std::vector<std::string> momenta;
  for (int f = 0; f < count_; ++f) {
    names.push_back(scalar_name(f));
    momenta.push_back("pi_" + names[f]);
    all.add_alias("pi_" + physics.names[f], momenta[f]);
  }
  for (int f = 0; f < count_; ++f) all.add_alias(physics.names[f], names[f]);
  all.add_fields(fields.group, names, momenta, scalar_velocity(universe()));
  fields.group.scratch_count = physics.content.metric_entries();
  if (physics.content.has_metric > 0) all.positivity.add("the field-space metric");
  const bool only_kicks = reads_leading_momenta() && physics.model->sweep_style() == SweepStyle::kick_only;
  fields.group.wants_spare =
      physics.model->marches() && !only_kicks && (physics.content.has_metric == 0 || physics.stages_metric());
  all.passing_bytes.emplace_back(
      [this](double array_bytes) { return physics.model->scratch_bytes(2 * count_ * array_bytes); });

  all.add_sum({"kinetic", 6, SumTerm::Of::momenta, 1, universe().expansion.counts_efolds});
  all.add_sum({"gradient", 2, SumTerm::Of::gradients});
  all.add_sum({"potential", 0});
  for (int k = 0; k < coupled_sums && !physics.xis.empty(); ++k) all.add_sum({concat("coupled_", k)});
}

Needs ScalarSector::needs() const {
  const bool feels_curvature = !physics.xis.empty() && !universe().expansion.is_prescribed();
  const char* const cause = physics.content.has_metric > 0 ? "the field-space metric" : "the non-minimal coupling";
  return {.runge_kutta = physics.content.has_metric > 0 || feels_curvature
                             ? concat(cause, " makes the forces depend on the momenta")
                             : "",
          .follows_stencil_order = physics.content.has_metric == 0};
}

/// These are the equations that the fused sweep solves.
bool ScalarSector::reads_leading_momenta() const {
  return physics.model->sweep_style() != SweepStyle::none && physics.xis.empty() && universe().geometry.radius == 1 &&
         !universe().uses_runge_kutta();
}

/// A GPU does so only in the fused sweep.
std::vector<int> ScalarSector::pass_depths() const {
  const ScalarModel& model = *physics.model;
  if (reads_leading_momenta() && model.sweep_style() != SweepStyle::fused) return {1};
  if (!model.marches() && !takes_single_steps) return pipeline_depths();
  return reads_leading_momenta() ? model.sweep_kernels(universe().precision)->depths() : std::vector{1};
}

std::vector<std::string> ScalarSector::replaced_kernels() const {
  std::vector<std::string> kernels;
  // A mass matrix that takes no GEMM has none of its variables.
  if (physics.model->has_constant_masses() && physics.model->sweep_style() != SweepStyle::kick_only)
    kernels = {"scalars.sweep", "scalars.moments", "scalars.density"};
  if (pausing_sweep_) kernels.emplace_back("general.kick");
  return kernels;
}

void ScalarSector::prepare() {
  std::vector<double> xis = physics.xis;
  xis.resize(count_);
  fields.xis = numbers_for_kernels("scalars.xis", xis, universe().precision);
  fields.kernels = physics.model->site_kernels(universe().precision);
  method_ = matter().reads_leading_momenta() ? make_sweep_method(fields, false) : make_site_method(fields);
  if (reads_leading_momenta() && !matter().reads_leading_momenta() && matter().has_only_kernels())
    pausing_sweep_ = make_sweep_method(fields, true);
  if (wants_occupation_)
    unit_meter_.emplace(bench().transform, universe().geometry,
                        SpectrumSettings{.with_spread = universe().spectra.with_spread});
}

void ScalarSector::start(const Instant& now) {
  start_scalars(fields, bench().transform, now);
  if (!universe().character.has_vacuum) return;
  const SingletMoments measured = method_->moments({now.a, 0});
  for (int f = 0; f < count_; ++f)
    if (physics.fluctuates(f)) warn_if_lost_in_rounding(universe(), concat("scalar ", f), measured.fields[f].phi);
}

void ScalarSector::finish_regridding(const Regridding& regridding) {
  if (!regridding.adds_vacuum) return;
  const ScalarContent& content = physics.content;
  const std::vector<double> masses = mean_masses_squared(regridding.now.a);
  std::vector<double> metric(count_, 1);
  if (content.has_metric > 0) {
    const auto [curvatures, means] = mean_curvatures_and_variables(regridding.now.a);
    if (content.has_full_metric > 0)
      return add_normal_modes(fields, bench().transform, physics.normal_modes(means, curvatures), regridding.now,
                              regridding.before.universe().geometry.side);
    metric = physics.model->at(means).metric;
  }
  for (int f = 0; f < count_; ++f) add_new_vacuum(fields, bench().transform, regridding, f, masses[f], metric[f]);
  for (int k = 0; k < content.charged(); ++k)
    for (int c = 0; c < content.parts_of_charged(k); ++c)
      add_new_vacuum(fields, bench().transform, regridding, content.charged_array(k) + c, masses[count_ + k], 2);
}

std::array<std::vector<double>, 2> ScalarSector::mean_curvatures_and_variables(double a) const {
  const std::vector<double> means = fields.kernels->mean_masses_and_variables(fields, a);
  const auto middle = means.begin() + std::ssize(means) / 2;
  return {std::vector(means.begin(), middle), std::vector(middle, means.end())};
}

std::vector<double> ScalarSector::mean_masses_squared(double a) const {
  if (physics.model->has_constant_masses()) return physics.initial_masses_squared();
  auto [means, variables] = mean_curvatures_and_variables(a);
  if (physics.content.has_full_metric > 0) return physics.normal_modes(variables, means).values;
  if (physics.content.has_metric > 0)
    std::transform(means.begin(), means.end(), physics.model->at(variables).metric.begin(), means.begin(),
                   std::divides());
  if (physics.vector_mass_squared) means.push_back(physics.stretch(a) * physics.vector_mass_squared(variables));
  return means;
}

/// A field that does not move sets no limit on the step, and has the mass 0 here.
std::vector<double> ScalarSector::masses_squared_for(const Probe& probe) {
  const int variables = physics.content.variables();
  if (probe.from == Probe::From::averages) {
    std::vector<double> values(variables);
    for (int f = 0; f < variables; ++f) values[f] = typical[f].value;
    return physics.masses_squared(values);
  }
  const bool at_start = probe.from == Probe::From::start;
  std::vector<double> masses = at_start ? physics.initial_masses_squared() : mean_masses_squared(probe.a);
  if (!at_start && probe.now == nullptr) return masses;

  const MeanMatter mean = at_start ? physics.homogeneous_matter(probe.a) : probe.now->matter;
  for (std::size_t f = 0; f < physics.xis.size(); ++f)
    masses[f] += physics.xis[f] * universe().expansion.ricci(mean, probe.a);
  const bool inhomogeneous = probe.k_squared > 0;
  const std::vector<double> slopes = at_start ? physics.initial_potential().gradient : std::vector<double>();
  // A normal mode of a full metric belongs to no single field.
  for (int f = 0; f < variables && physics.content.has_full_metric == 0; ++f) {
    const bool is_pushed =
        at_start && (physics.content.has_parts > 0 || (slopes[f] != 0 && (f < count_ || physics.initial_phi(f) != 0)));
    if (!(at_start ? inhomogeneous || is_pushed || physics.momenta[f] != 0 : typical[f].moves)) masses[f] = 0;
  }
  if (!inhomogeneous) masses.resize(variables);
  return masses;
}

/// omega^2 = a^(2 alpha) (k^2 / a^2 + m^2), also for the vector fields whose masses the scalars give.
Frequencies ScalarSector::frequencies(const Probe& probe) {
  if (!has_fields()) return {};
  const double to_program_time = std::pow(probe.a, universe().units.alpha);
  const double mass = std::sqrt(std::max(physics.model->largest_mass_squared(masses_squared_for(probe)), 0.0));
  return {.fastest = to_program_time * std::hypot(std::sqrt(probe.k_squared) / probe.a, mass),
          .of_mass = to_program_time * mass};
}

void ScalarSector::warn_of_changes(const SavedRun& saved, const KeyValues& /*ours*/) const {
  if (!saved.is_ours && saved.has(scalar_name(count_) + "(x)"))
    warn(concat(saved.path, " has more real scalars than the ", count_, " of this run. The rest are left out."));
}

void ScalarSector::add_outlook(Outlook& outlook) const {
  const std::vector<double> masses = physics.initial_masses_squared();
  for (int f = 0; f < count_; ++f)
    if (physics.starts_in_vacuum(f)) outlook.vacuum.push_back({1, masses[f]});
}

}  // namespace templat::detail
