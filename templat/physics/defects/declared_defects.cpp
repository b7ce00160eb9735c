#include "templat/physics/defects/declared_defects.hpp"

#include <numeric>

#include "templat/cosmology/measure/distribution.hpp"
#include "templat/physics/defects/axion_spectrum.hpp"
#include "templat/physics/defects/core_quantities.hpp"
#include "templat/physics/defects/network_start.hpp"
#include "templat/physics/defects/structure.hpp"
#include "templat/physics/scalars/singlet_quantities.hpp"

namespace templat::detail {
namespace {

void note_declarations(Input& input, Matter& matter, bool /*from_saved_state*/) {
  ModelFacts& model = matter.model;
  if (has_declarations(input)) model.part<ScalarFacts>().declares_defects = model.counts_from_big_bang = true;
}

void add_declared_defects(SectorSetup& setup) {
  if (scalars_of(setup.matter).physics.declares_defects) add_axion_spectra(setup, setup.add<DeclaredDefects>());
  for (const char* stem : {"defectVacuum", "core"}) setup.input.refuse_unowned(stem, "walls, strings or monopoles");
  setup.input.refuse_unowned("axionSpectrum", "strings");
  setup.input.refuse_unowned("emissionRange", "axionSpectrum");
}

/// After the sectors of users, whose variables a declaration may hold, and before the formulas that know its core.
const RegisterKind declared_kind({.place = SectorKind::observers - 10,
                                  .declare_keys = declare_declaration_keys,
                                  .add_sectors = add_declared_defects,
                                  .add_facts = note_declarations});

}  // namespace

DeclaredDefects::DeclaredDefects(SectorSetup& setup)
    : LibrarySector(setup),
      scalars_(scalars_of(setup.matter)),
      fields_(setup.matter),
      declarations_(read_declarations(setup)),
      owns_dynamics_(setup.model.part<DefectFacts>().kind == DefectFacts::Kind::none),
      stretch_{{}, setup.state} {
  if (owns_dynamics_) read_dynamics(setup);
  wants_masks_ = setup.input.boolean("maskDefectCores");
  fuse_with_averages(setup.model.part<DefectFacts>());
  for (const Declaration& declaration : declarations_) declare_outputs(setup, declaration);
}

void DeclaredDefects::read_dynamics(SectorSetup& setup) {
  Input& input = setup.input;
  Character& character = setup.universe.character;
  ScalarPhysics& physics = scalars_.physics;
  const GaugeContent& content = fields_->content;
  for (const char* implied : {"measureDefectsEnergies", "measureDefectsStructure"})
    if (input.given(implied)) input.boolean(implied);
  start_declared_network(setup, declarations_);

  const std::optional<double> of_vacuum =
      input.all_good() ? vacuum_mass_squared(universe().t0, universe().a0) : std::nullopt;
  // The width of the cores is watched in place of the ends of the spectra.
  if (of_vacuum) character.has_all_scales = true;
  std::vector<std::string> series{"energies"};
  for (const std::string& name : setup.outputs.series)
    for (const char* stem : {"scalar_", "Re_cmplx_scalar_", "Im_cmplx_scalar_", "norm_"})
      if (name.starts_with(stem)) series.push_back(name);
  const double at_start = physics.model->largest_mass_squared(physics.initial_masses_squared());
  const bool diffuses = read_diffusion(setup, series, std::max(at_start, of_vacuum.value_or(0)));
  if (diffuses && content.has_metric + content.su2_fields + content.axions > 0)
    input.reject("doDiffusion", concat("cannot move a model with ",
                                       content.has_metric > 0 ? "a field-space metric"
                                       : content.axions > 0   ? "an axion"
                                                              : "an SU(2) field",
                                       ", whose forces are no plain gradient of its energy. Set it to false."));
  if (diffuses && content.couplings() > 0)
    input.reject("doDiffusion", "cannot move a gauge field with a kinetic function or a mass. Set it to false.");
  if (diffuses || !physics.network_parts.empty()) character.is_predictable = false;

  stretch_.stretch = read_stretch(input, setup.universe);
  if (stretch_.stretch.exponent == 0) return;
  if (content.couplings() > 0)
    input.reject("doResolutionPreserving",
                 "cannot be combined with a kinetic function or a mass, since it scales the gauge fields by a function "
                 "of its own. Set it to false.");
  if (!setup.model.uses_core_factor)
    input.reject("doResolutionPreserving",
                 "needs a potential that holds its factor. Multiply the terms that are to scale by `fat`, or give a "
                 "C++ model at_core_factor.");
  if (content.axions > 0)
    input.reject("doResolutionPreserving",
                 "cannot scale the gauge field of an axion, whose Gauss law would not hold. Set it to false.");
  physics.stretch = std::ref(stretch_);
  character.complications.emplace_back("doResolutionPreserving", "");
  physics.stretches_itself = character.depends_on_time = true;
  character.is_predictable = false;
  physics.model->set_core_factor(stretch_(universe().a0));
}

void DeclaredDefects::declare_outputs(SectorSetup& setup, const Declaration& declaration) {
  OutputNames& outputs = setup.outputs;
  setup.add_output(outputs.series, "defects_" + declaration.name, declaration.key);
  // The weight and the potential.
  if (&declaration != fused_ || wants_masks_) setup.state.need_passing_arrays(arrays_for(declaration) + 2);
  if (!wants_masks_) return;
  if (std::count(declaration.mentions.begin(), declaration.mentions.end(), 1) == 0)
    setup.input.reject(
        declaration.key,
        "mentions no scalar, so maskDefectCores has nothing to mask. Use spectrum.NAME with mask.NAME instead.");
  setup.add_output(outputs.spectra, "masked_" + declaration.name, declaration.key);
  if (has_masked_u1(declaration)) setup.add_output(outputs.spectra, "masked_U1_" + declaration.name, declaration.key);
}

void DeclaredDefects::fuse_with_averages(const DefectFacts& facts) {
  const GaugeContent& content = fields_->content;
  std::vector<int> all_arrays(content.charged_array(content.charged()));
  std::iota(all_arrays.begin(), all_arrays.end(), 0);
  const auto found = std::find_if(declarations_.begin(), declarations_.end(), [&](const Declaration& each) {
    return each.arrays == all_arrays && !each.has_own_core &&
           each.complex_scalar.has_value() == (content.complex_scalars > 0) && !holds_name(each.vacuum, "t");
  });
  if (!facts.fused_moments || found == declarations_.end() || universe().geometry.radius > 1) return;
  fused_ = &*found;
  scalars_.fields.measure = [this, moments = facts.fused_moments](double a) {
    fields_->observe(fields_->content.u1_fields > 0);
    SetMoments all = moments(*fields_, scalars_.fields, fused_->vacuum_at(universe(), universe().t0, a));
    fused_moments_.assign(all.end() - 2, all.end());
    all.resize(all.size() - 2);
    fields_->measured = all;
    return singlet_moments(all, fields_->content.singlets, 1);
  };
}

const Declaration* DeclaredDefects::find(const std::string& name) const {
  const auto found = std::find_if(declarations_.begin(), declarations_.end(),
                                  [&](const Declaration& each) { return each.name == name; });
  return found == declarations_.end() ? nullptr : &*found;
}

int DeclaredDefects::arrays_for(const Declaration& declaration) const {
  std::vector<Formula> formulas = declaration.components;
  formulas.push_back(declaration.core);
  return arrays_for_formulas(formulas, universe().names) + (declaration.arrays.empty() ? declaration.codimension : 0);
}

DefectField DeclaredDefects::field_of(const Declaration& declaration, SiteFormulas& formulas) const {
  DefectField field{{}, declaration.vacua, declaration.complex_scalar};
  for (const int array : declaration.arrays) field.components.push_back(fields_->fields()[array]);
  if (declaration.arrays.empty())
    for (const Formula& component : declaration.components) field.components.push_back(formulas.array_of(component));
  return field;
}

void DeclaredDefects::set_time(const Instant& now) {
  if (scalars_.physics.stretches_itself) scalars_.physics.model->set_core_factor(stretch_(now.a));
}

SetMoments DeclaredDefects::measure(const Declaration& declaration, const Moment& moment) {
  static_cast<void>(declaration.vacuum_at(universe(), moment.t, moment.a));
  SiteFormulas formulas(matter(), moment);
  const DefectField field = field_of(declaration, formulas);
  if (declaration.arrays.empty())
    for (const SharedStorage& component : field.components)
      watch_.look_at(mean_of_sites(bench(), component->owned()), declaration.key, moment.t);
  const double structure = mean_structure(*fields_, field);
  const SharedStorage weight = formulas.array_of(declaration.core);
  const SharedStorage potential = bench().borrow();
  scalars_.fields.kernels->write_potential(scalars_.fields, moment.a, 1, potential->owned());
  const std::vector<Moments> moments = core_moments(*fields_, weight, potential, declaration.mentions, moment.a);
  if (declaration.has_own_core) watch_.look_at(moments[core_gradient].mean, "core." + declaration.name, moment.t);
  return {moments, {{structure}}};
}

/// zeta = size / (L^d (2 a H)^c), and velocity^2 = c R / (1 + (c - 1) R) with R = Ekin / Egrad, for the codimension c.
Row DeclaredDefects::row_of(const Declaration& declaration, const SetMoments& measured, double a) const {
  const Geometry& geometry = universe().geometry;
  const int c = declaration.codimension;
  const Quantity size = size_from(measured[1][0].mean, c, geometry);
  const double box = geometry.sites() * std::pow(geometry.dx, geometry.dimensions);
  const double hubble = matter().measured_hubble.value_or(0);
  const std::vector<Quantity> energies = weighted_energies(*fields_, measured[0], a);
  const double kinetic = energies[core_kinetic].value;
  const double gradient = energies[core_gradient].value;
  Row row{"defects_" + declaration.name,
          {size,
           {"zeta", "1", hubble == 0 ? NAN : size.value / (box * std::pow(2 * a * std::abs(hubble), c))},
           {"velocity_squared", "1", gradient == 0 ? NAN : c * kinetic / (gradient + (c - 1) * kinetic)}}};
  row.quantities.insert(row.quantities.end(), energies.begin(), energies.end());
  return row;
}

void DeclaredDefects::add_diagnostics(const Moment& moment, Averages& averages) {
  for (const Declaration& declaration : declarations_)
    averages.rows.push_back(
        row_of(declaration, &declaration == fused_ ? fused_moments_ : measure(declaration, moment), moment.a));
}

bool DeclaredDefects::has_masked_u1(const Declaration& declaration) const {
  return declaration.complex_scalar &&
         scalars_.physics.is_charged[fields_->content.singlets + *declaration.complex_scalar];
}

void DeclaredDefects::add_spectra(const Measured& now, Spectra& spectra) {
  if (!wants_masks_) return;
  const GaugeContent& content = fields_->content;
  for (const Declaration& declaration : declarations_) {
    std::vector<int> arrays;
    for (int f = 0; f < content.variables(); ++f) {
      const int k = f - content.singlets;
      for (int c = 0; c < declaration.mentions[f] * (k < 0 ? 1 : content.parts_of_charged(k)); ++c)
        arrays.push_back(k < 0 ? f : content.charged_array(k) + c);
    }
    const SharedStorage weight = SiteFormulas(matter(), now.moment).array_of(declaration.core);
    add_masked_spectra(
        bench(), *fields_, arrays, has_masked_u1(declaration), now.moment.a, "_" + declaration.name,
        [&] { copy_block(bench().transform.sites(), weight->owned()); }, spectra);
  }
}

std::optional<double> DeclaredDefects::vacuum_mass_squared(double t, double a) const {
  const auto plain = std::find_if(declarations_.begin(), declarations_.end(),
                                  [](const Declaration& each) { return !each.arrays.empty(); });
  if (plain == declarations_.end()) return std::nullopt;
  const ScalarPhysics& physics = scalars_.physics;
  std::vector<double> variables = physics.initial_variables();
  for (std::size_t f = 0; f < variables.size(); ++f)
    if (plain->mentions[f] != 0) variables[f] = 0;
  const auto first = std::find(plain->mentions.begin(), plain->mentions.end(), 1) - plain->mentions.begin();
  const double vacuum = plain->vacuum_at(universe(), t, a);
  variables[first] = first < physics.content.singlets ? vacuum : vacuum * vacuum / (plain->complex_scalar ? 2 : 1);
  std::vector<double> masses = physics.masses_squared(variables);
  if (physics.vector_mass_squared) masses.back() *= physics.stretch(a);
  // Another scalar may be heavy without making the cores narrow.
  for (std::size_t f = 0; f < variables.size(); ++f) masses[f] *= plain->mentions[f];
  return *std::max_element(masses.begin(), masses.end());
}

void DeclaredDefects::watch_averages(const Measured& now, Advice& advice) {
  const std::optional<double> mass_squared =
      owns_dynamics_ ? vacuum_mass_squared(now.moment.t, now.moment.a) : std::nullopt;
  if (!mass_squared) return;
  watch_width_of_cores(
      universe(), now.moment.t, std::sqrt(*mass_squared) * now.moment.a * universe().geometry.dx, 0,
      universe().expansion.kind == Expansion::Kind::none ? "." : ", and further if they go on narrowing.", advice);
}

void DeclaredDefects::warn_of_changes(const SavedRun& saved, const KeyValues& ours) const {
  if (owns_dynamics_) warn_of_other_stretch(saved, ours);
}

}  // namespace templat::detail
