// The built-in models of defects: their stretched couplings, and what is measured of them beyond their fields.

#include "templat/core/log.hpp"

#include <numeric>
#include "templat/io/text.hpp"
#include "templat/physics/defects/core_measures.hpp"
#include "templat/physics/defects/defect_keys.hpp"
#include "templat/physics/defects/defect_models.hpp"
#include "templat/physics/defects/fused_moments.hpp"
#include "templat/physics/defects/global_potential.hpp"
#include "templat/physics/defects/network_start.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

/// Their weight is 4 V over the factor of the couplings, wherever the field is inside its vacuum.
template <typename T>
struct BuiltInCore {
  using V = Lanes<T>;
  GlobalPotential<T> global;
  T per_potential;

  /// The weight, the potential and the squared norm.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, 3> all(const ArraySet<T>& fields, const GaugeContent& content,
                                                            const Site& site) const {
    if (content.u1_fields > 0) {
      const V squared = norm_squared(fields.template multiplet<Algebra::complex>(0, site.offset));
      const V excess = squared - T(0.5);
      const V potential = global.stretch * excess * excess;
      return {excess <= 0 ? per_potential * potential : V{}, potential, squared};
    }
    GlobalPotential<T> counted = global;
    counted.count = content.singlets;
    const auto local = counted.at([&](int f) { return fields(f, site.offset); });
    return {local.norm_squared - 1 <= 0 ? per_potential * local.value() : V{}, local.value(), local.norm_squared};
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 2> operator()(const ArraySet<T>& fields, const GaugeContent& content,
                                                     const Site& site) const {
    const Array<V, 3> found = all(fields, content, site);
    return {found[0], found[1]};
  }
};

template <typename T>
struct NormQuantities {
  enum { norm, potential, weight };
  static constexpr int averaged = weight;
  static constexpr int count = weight + 1;
  static constexpr int spread = 1;
  BuiltInCore<T> core;
  ArraySet<T> fields;
  GaugeContent content;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, count> operator()(const Site& site) const {
    const Array<Lanes<T>, 3> found = core.all(fields, content, site);
    return {square_root(found[2]), found[1], found[0]};
  }
};

template <int Fields>
struct GlobalContent {
  static constexpr int scalars = Fields;
};

template <typename T>
class DefectSector final : public LibrarySector {
  using Norm = NormQuantities<T>;
  using Cores = CoreQuantities<T, BuiltInCore<T>>;

 public:
  explicit DefectSector(SectorSetup& setup)
      : LibrarySector(setup),
        scalars_(scalars_of(setup.matter)),
        fields_(setup.matter),
        bias_(setup.model.part<DefectFacts>().bias),
        local_(setup.model.part<DefectFacts>().kind == DefectFacts::Kind::local_strings),
        components_(local_ ? 2 : scalars_.physics.content.singlets),
        stretch_{{}, setup.state} {
    OutputNames& names = setup.outputs;
    if (!local_) names.snapshots.emplace_back("Snorm");
    read_keys(setup);
    scalars_.physics.stretch = std::ref(stretch_);
    scalars_.fields.measure = [this](double a) { return measure(a); };
    setup.universe.character.has_all_scales = true;
    setup.universe.character.is_predictable = false;

    if (!local_) names.series.emplace_back("norm");
    if (wants_energies_ || wants_structure_) names.series.emplace_back("defects");
    if (!local_) names.spectra.emplace_back("norm");
    if (wants_masks_) names.spectra.emplace_back("masked");
    if (wants_masks_ && local_) names.spectra.emplace_back("masked_U1");
  }

  [[nodiscard]] Needs needs() const override { return {.follows_stencil_order = true}; }
  void continue_from(double a) override { stretch_.branch_a = a; }
  void warn_of_changes(const SavedRun& saved, const KeyValues& ours) const override {
    warn_of_other_stretch(saved, ours);
  }

  void watch_averages(const Measured& now, Advice& advice) override {
    const auto narrowness = [&](double a) {
      return std::sqrt(vacuum_mass_squared()) * std::sqrt(stretch_.stretch(a, a)) * a * universe().geometry.dx;
    };
    const Expansion& expansion = universe().expansion;
    const bool can_keep_width = expansion.kind == Expansion::Kind::fixed && narrowness(universe().a0) <= narrowest_core;
    watch_width_of_cores(
        universe(), now.moment.t, narrowness(now.moment.a),
        expansion.is_prescribed() ? narrowness(expansion.prescribed_a(universe().t_max)) : 0,
        can_keep_width ? ", or keep their width with doResolutionPreserving = true and sRP = 0, without tRP0 or tRPMax."
                       : ".",
        advice);
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    averages.beside_scale_factor.push_back({"resolutionPreservingFactor", "1", stretch_(moment.a)});
    if (!local_)
      averages.rows.push_back({"norm",
                               {{"norm(phi)", "f_star", norm_.mean},
                                {"norm(phi)^2", "f_star^2", norm_.mean_square()},
                                {"var(norm(phi))", "f_star^2", norm_.variance}}});
    if (state().is_diffusing || !(wants_energies_ || wants_structure_)) return;
    Row& row = averages.rows.emplace_back(Row{"defects"});
    if (wants_energies_) row.quantities = energies_and_totals(moment.a);
    if (!wants_structure_) return;
    row.quantities.push_back(size_from(measured_.back()[0].mean, components_, universe().geometry));
    // The spellings are CosmoLattice's.
    row.quantities.back().name = std::array{"areaDW", "winfindLengthStrings", "monopoles"}.at(components_ - 1);
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    const double a = now.moment.a;
    if (!local_)
      spectra.sets.push_back(bench().set_of(
          "norm", {named(bench().spectrum_of(fields_->fields(), 0, components_, 1), "phi", "f_star^2"),
                   named(bench().spectrum_of(fields_->momenta(), 0, components_, scalar_velocity(universe())(a)), "pi",
                         energy_unit)}));
    if (!wants_masks_) return;
    std::vector<int> arrays(components_);
    std::iota(arrays.begin(), arrays.end(), 0);
    add_masked_spectra(
        bench(), *fields_, arrays, local_, a, "", [&] { write(Norm::weight, a); }, spectra);
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    if (label != "Snorm") return;
    write(Norm::norm, moment.a);
    take({"S_norm", bench().transform.sites()});
  }

 private:
  void read_keys(SectorSetup& setup) {
    Input& input = setup.input;
    if (const Expansion& expansion = universe().expansion; expansion.given)
      input.reject(expansion.given_by,
                   "cannot be combined with the models of defects, which need a power law. Use fixedBackground with a "
                   "constant omegaEoS.");
    std::vector<std::string> diffusing{"energies", "norm"};
    if (local_) diffusing = {"energies", "Re_cmplx_scalar_0", "Im_cmplx_scalar_0", "norm_cmplx_scalar_0", "norm_U1_0"};
    read_diffusion(setup, diffusing, vacuum_mass_squared());
    stretch_.stretch = read_stretch(input, setup.universe);
    wants_energies_ = input.boolean("measureDefectsEnergies");
    wants_structure_ = input.boolean("measureDefectsStructure");
    wants_masks_ = input.boolean("maskDefectCores");
    if (wants_structure_ && (components_ > 3 || universe().geometry.dimensions != 3)) {
      wants_structure_ = false;
      input.warn_if_given("measureDefectsStructure",
                          "has no effect: it needs three dimensions, and at most three fields.");
    }
  }

  [[nodiscard]] double vacuum_mass_squared() const {
    return scalars_.physics.model->largest_mass_squared(scalars_.physics.initial_masses_squared());
  }

  [[nodiscard]] Norm norm_quantities(double a) const {
    const auto potential = GlobalPotential<T>{components_, 1, static_cast<T>(bias_)}.at_time(scalars_.fields, a);
    return {{potential, 4 / potential.stretch}, ArraySet<T>::of(fields_->fields()), fields_->content};
  }

  void write(int quantity, double a) {
    write_quantities<T>(state(), norm_quantities(a), {{quantity, 1}}, bench().transform.sites());
  }

  /// In one pass, and in the order of moments_with_cores.
  SetMoments all_moments(double a) {
    const bool counts = wants_structure_ && !state().is_diffusing;
    const Norm norm = norm_quantities(a);
    const Cores cores = Cores::of(norm.core, *fields_, a);
    const auto of_known = [&]<typename Model>(std::type_identity<Model> /*content*/) {
      return moments_with_cores<T, Model>(*fields_, scalars_.fields, OfKnownModel<Model, Norm>{norm}, cores, counts);
    };
    if (local_) return of_known(std::type_identity<LocalStringModel>());
    if (universe().geometry.radius == 1 && components_ == 1) return of_known(std::type_identity<GlobalContent<1>>());
    if (universe().geometry.radius == 1 && components_ == 2) return of_known(std::type_identity<GlobalContent<2>>());
    const DefectParts<T> parts = DefectParts<T>::of(*fields_, fields_->fields());
    const auto only_for = [&]<typename Set>(const Set& set, int components) {
      return Several<Set>{set, counts && components_ == components ? 1 : 0};
    };
    return moments_together<T>(state(), all_singlets<T>(scalars_.fields), Several<Norm>{norm}, Several<Cores>{cores},
                               only_for(WallLinks<T>{{}, parts}, 1), only_for(Windings<T, false>{{}, parts}, 2),
                               only_for(Degrees<T>{{}, parts}, 3));
  }

  /// It keeps the moments of the defects, and hands on those of the fields.
  SingletMoments measure(double a) {
    fields_->observe(local_);
    SetMoments all = all_moments(a);
    const int singlets = fields_->content.singlets;
    const int of_fields = 1 + (local_ ? 2 : singlets);
    measured_.assign(all.begin() + of_fields, all.end());
    all.resize(of_fields);
    norm_ = all[singlets][Norm::norm];
    all[singlets] = {all[singlets][Norm::potential]};
    fields_->measured = all;
    return singlet_moments(all, singlets, 1);
  }

  [[nodiscard]] std::vector<Quantity> energies_and_totals(double a) const {
    constexpr std::array signs_in_lagrangian{1, -1, -1, 1, -1};
    std::vector<Quantity> energies = weighted_energies(*fields_, measured_[0], a);
    if (!local_) energies.resize(core_electric);
    Quantity total{"Etot", energies[0].unit, 0};
    Quantity lagrangian{"Elag", energies[0].unit, 0};
    for (std::size_t i = 0; i < energies.size(); ++i) {
      total.value += energies[i].value;
      lagrangian.value += signs_in_lagrangian.at(i) * energies[i].value;
    }
    energies.insert(energies.end(), {total, lagrangian});
    return energies;
  }

  ScalarSector& scalars_;
  FieldsOfDefects fields_;
  double bias_;
  bool local_;
  int components_;
  RunningStretch stretch_;
  bool wants_energies_ = false;
  bool wants_structure_ = false;
  bool wants_masks_ = false;
  // For the averages that are being taken.
  Moments norm_;
  SetMoments measured_;  ///< Of the cores, and of the structure if it was asked for.
};

void add_defect_sector(SectorSetup& setup) {
  const bool is_built_in = setup.model.part<DefectFacts>().kind != DefectFacts::Kind::none;
  read_network_start(setup, is_built_in);
  if (is_built_in)
    setup.add_in_precision<DefectSector>();
  else if (!scalars_of(setup.matter).physics.declares_defects)
    refuse_defect_keys(setup.input);
}

const RegisterKind defect_kind(
    {SectorKind::first + 20, declare_defect_keys, add_defect_sector, {{"Snorm", "snapshot_scalar_singlet_norm"}}});

}  // namespace
}  // namespace templat::detail
