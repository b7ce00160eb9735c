// A network of defects: its stretched couplings, and what is measured of it beyond its fields.

#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/defects/defect_keys.hpp"
#include "templat/physics/defects/defect_models.hpp"
#include "templat/physics/defects/defect_quantities.hpp"
#include "templat/physics/defects/network_start.hpp"
#include "templat/physics/defects/structure.hpp"
#include "templat/physics/gauge/gauge_quantities.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"
#include "templat/physics/scalars/singlet_quantities.hpp"

namespace templat::detail {
namespace {

/// The largest mass of the vacuum, times the physical spacing of the lattice.
constexpr double narrowest_core = 2;

template <typename T>
class DefectSector final : public LibrarySector {
  using Q = DefectQuantities<T>;

 public:
  explicit DefectSector(SectorSetup& setup)
      : LibrarySector(setup),
        scalars_(scalars_of(setup.matter)),
        facts_(setup.model.part<DefectFacts>()),
        local_(facts_.kind == DefectFacts::Kind::local_strings),
        components_(local_ ? 2 : scalars_.physics.content.singlets),
        ungauged_{{{scalars_.physics.content}}, scalars_.physics, setup.state, scalars_.fields.group},
        fields_(local_ ? setup.matter.find<GaugeSector>()->fields : ungauged_) {
    OutputNames& names = setup.outputs;
    if (!local_) names.snapshots.emplace_back("Snorm");
    asked_ = read_defect_keys(setup, scalars_.physics, local_);
    scalars_.physics.stretch = [this](double a) { return stretch(a); };
    scalars_.fields.measure = [this](double a) { return measure(a); };
    setup.universe.character.has_all_scales = true;
    setup.universe.character.is_predictable = false;

    if (!local_) names.series.emplace_back("norm");
    if (asked_.energies || asked_.structure) names.series.emplace_back("defects");
    if (!local_) names.spectra.emplace_back("norm");
    if (asked_.masked_spectra) names.spectra.emplace_back("masked");
    if (asked_.masked_spectra && local_) names.spectra.emplace_back("masked_U1");
  }

  [[nodiscard]] Needs needs() const override { return {.follows_stencil_order = true}; }
  void continue_from(double a) override { branch_a_ = a; }

  void warn_of_changes(const SavedRun& saved, const KeyValues& ours) const override {
    const auto differs = [&](const char* key) { return differs_from_saved(value_of(ours, key), saved.parameter(key)); };
    const std::string end = value_of(ours, "tRPMax");
    if (differs("sRP") || differs("tRP0") ||
        (saved.is_ours && value_of(ours, "sRP").empty() != saved.parameter("sRP").empty()))
      warn(concat("the resolution-preserving evolution differs from that of ", saved.path,
                  ", so the couplings may jump.", end.empty() ? "" : concat(" It ends at tRPMax = ", end, ".")));
  }

  void watch_averages(const Measured& now, Advice& advice) override {
    const ScalarPhysics& physics = scalars_.physics;
    const double mass = std::sqrt(physics.model->largest_mass_squared(physics.initial_masses_squared()));
    const auto narrowness = [&](double a) {
      return mass * std::sqrt(asked_.stretch(a, a)) * a * universe().geometry.dx;
    };
    const double at_present = narrowness(now.moment.a);
    if (!(at_present > narrowest_core)) return;
    const Expansion& expansion = universe().expansion;
    const double worst =
        std::max(at_present, expansion.is_prescribed() ? narrowness(expansion.prescribed_a(universe().t_max)) : 0);
    const bool can_keep_width = expansion.kind == Expansion::Kind::fixed && narrowness(universe().a0) <= narrowest_core;
    advice.report(
        "cores",
        concat("at t = ", now.moment.t,
               " the cores of the defects are too narrow for the lattice: their mass times a dx is ",
               format_number(at_present, 2), ". ", raise_n(universe().geometry, worst / (0.75 * narrowest_core)),
               can_keep_width
                   ? ", or keep their width with doResolutionPreserving = true and sRP = 0, without tRP0 or tRPMax."
                   : "."));
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    const double a = moment.a;
    averages.beside_scale_factor.push_back({"resolutionPreservingFactor", "1", stretch(a)});
    const std::vector<Moments>& measured = measured_[0];
    if (!local_)
      averages.rows.push_back({"norm",
                               {{"norm(phi)", "f_star", measured[Q::norm].mean},
                                {"norm(phi)^2", "f_star^2", measured[Q::norm].mean_square()},
                                {"var(norm(phi))", "f_star^2", measured[Q::norm].variance}}});
    if (state().is_diffusing || !(asked_.energies || asked_.structure)) return;
    Row& row = averages.rows.emplace_back(Row{"defects"});
    if (asked_.energies) row.quantities = weighted_energies(measured, a);
    if (asked_.structure)
      row.quantities.push_back(structure_from(measured_.back()[0].mean, components_, universe().geometry));
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    fields_.observe(local_);
    const double a = now.moment.a;
    const double alpha = universe().units.alpha;
    const auto sum = [&](const std::vector<SharedStorage>& arrays, int first, int count, double factor, bool masked) {
      if (!masked) return bench().spectrum_of(arrays, first, count, factor);
      return bench().summed_spectra_of(count,
                                       [&](int c) { write_masked(a, arrays[first + c], Q::masked_array, factor); });
    };
    for (const bool masked : {false, true})
      if (masked ? asked_.masked_spectra : !local_)
        spectra.sets.push_back(bench().set_of(
            masked ? "masked" : "norm",
            {named(sum(fields_.fields(), 0, components_, 1, masked), "phi", "f_star^2"),
             named(sum(fields_.momenta(), 0, components_, std::pow(a, alpha - 3), masked), "pi", energy_unit)}));
    if (!asked_.masked_spectra || !local_) return;
    const Spectrum magnetic = bench().summed_spectra_of(
        3, [&](int i) { write_masked(a, fields_.fields()[0], Q::masked_magnetic + i, 1 / universe().geometry.dx); });
    spectra.sets.push_back(bench().set_of(
        "masked_U1", {named(sum(fields_.momenta(), 2, 3, std::pow(a, alpha - 1), true), "E", "omega_star^4"),
                      named(magnetic, "B", "omega_star^4")}));
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    if (label != "Snorm") return;
    fields_.observe(local_);
    write_quantities<T>(state(), quantities(moment.a), {{Q::norm, 1}}, bench().transform.sites());
    take({"S_norm", bench().transform.sites()});
  }

 private:
  [[nodiscard]] double stretch(double a) const {
    return state().is_diffusing ? 1 : asked_.stretch(a, branch_a_.value_or(a));
  }

  [[nodiscard]] Q quantities(double a) const {
    const auto potential = GlobalPotential<T>{components_, 1, static_cast<T>(facts_.bias)}.at_time(scalars_.fields, a);
    return {GaugeState<T>(fields_),
            fields_.content,
            Stencil<T>(state().grid(), universe().geometry.radius),
            potential,
            ArraySet<T>::of(fields_.fields()),
            4 / potential.stretch};
  }

  /// In one pass, the moments of the fields, of Q and of the structure.
  SetMoments all_moments(double a) {
    const bool counts = asked_.structure && !state().is_diffusing;
    const auto structure = [&]<typename Structure>(std::type_identity<Structure> /*kind*/) {
      return Several<Structure>{{{}, GaugeState<T>(fields_)}, counts ? 1 : 0};
    };
    const auto of_global = [&]<int Fields>(std::integral_constant<int, Fields> /*count*/, const auto& counted) {
      const KnownDefects<T, Fields> own{quantities(a)};
      return moments_together<T>(
          state(), joined(std::tuple_cat(nearest_singlets<T, Fields>(scalars_.fields), std::tuple(own))), counted);
    };
    const auto walls = structure(std::type_identity<WallLinks<T>>());
    const auto strings = structure(std::type_identity<Windings<T, false>>());
    const auto monopoles = structure(std::type_identity<Degrees<T>>());
    if (local_)
      return moments_together<T>(
          state(),
          joined(std::tuple_cat(known_sets<LocalStringModel, ChargedQuantities<T, Algebra::complex>, 1>(fields_),
                                known_sets<LocalStringModel, U1Quantities<T>, 1>(fields_),
                                std::tuple(KnownDefects<T, 0>{quantities(a)}))),
          structure(std::type_identity<Windings<T, true>>()));
    if (universe().geometry.radius == 1 && components_ == 1) return of_global(std::integral_constant<int, 1>(), walls);
    if (universe().geometry.radius == 1 && components_ == 2)
      return of_global(std::integral_constant<int, 2>(), strings);
    const auto only_for = [&](auto counted, int components) {
      counted.count *= components_ == components ? 1 : 0;
      return counted;
    };
    return moments_together<T>(state(), all_singlets<T>(scalars_.fields), Several<Q>{quantities(a)}, only_for(walls, 1),
                               only_for(strings, 2), only_for(monopoles, 3));
  }

  /// It keeps the moments of the defects, and hands on those of the fields.
  SingletMoments measure(double a) {
    fields_.observe(local_);
    SetMoments all = all_moments(a);
    const int singlets = fields_.content.singlets;
    const int of_fields = local_ ? 2 : singlets;
    measured_.assign(all.begin() + of_fields, all.end());
    all.resize(of_fields);
    all.insert(all.begin() + singlets, {measured_[0][Q::plain_potential]});
    fields_.measured = all;
    return singlet_moments(all, singlets, 1);
  }

  void write_masked(double a, const SharedStorage& array, int quantity, double factor) {
    Q terms = quantities(a);
    terms.array = ArraySet<T>::of({array});
    write_quantities<T>(state(), terms, {{quantity, factor}}, bench().transform.sites());
  }

  [[nodiscard]] std::vector<Quantity> weighted_energies(const std::vector<Moments>& measured, double a) const {
    const Geometry& geometry = universe().geometry;
    const double volume = std::pow(a * geometry.dx, geometry.dimensions) * geometry.sites();
    const double gauge = 0.5 / (universe().beta() * std::pow(a, 4));
    const double per_area = 1 / (geometry.dx * geometry.dx);
    const std::string unit = concat("f_star^2 omega_star^", 2 - geometry.dimensions);
    std::vector<Quantity> energies;
    double total = 0;
    double lagrangian = 0;
    const auto add = [&](const char* name, int quantity, double factor, double sign) {
      energies.push_back({name, unit, volume * factor * measured[quantity].mean});
      total += energies.back().value;
      lagrangian += sign * energies.back().value;
    };
    add("Ekin", Q::kinetic, std::pow(a, -6), 1);
    add("Egrad", Q::gradient, per_area / (a * a), -1);
    add("Epot", Q::potential, 1, -1);
    if (local_) {
      add("EE", Q::electric, gauge * stretch(a), 1);
      add("EB", Q::magnetic, gauge * per_area / stretch(a), -1);
    }
    energies.push_back({"Etot", unit, total});
    energies.push_back({"Elag", unit, lagrangian});
    return energies;
  }

  ScalarSector& scalars_;
  DefectFacts facts_;
  bool local_;
  int components_;
  GaugeFields ungauged_;  ///< The measures see global defects as fields with no gauge field.
  GaugeFields& fields_;
  DefectSettings asked_;
  SetMoments measured_;  ///< For the averages that are being taken: of Q, and of the structure if it was asked for.
  std::optional<double> branch_a_;
};

void add_defect_sector(SectorSetup& setup) {
  const bool has_defects = setup.model.part<DefectFacts>().kind != DefectFacts::Kind::none;
  read_network_start(setup, has_defects);
  has_defects ? setup.add_in_precision<DefectSector>() : refuse_defect_keys(setup.input);
}

const RegisterKind defect_kind(
    {SectorKind::first + 20, declare_defect_keys, add_defect_sector, {{"Snorm", "snapshot_scalar_singlet_norm"}}});

}  // namespace
}  // namespace templat::detail
