// Takes the Runge-Kutta stages of the real scalars in a run with linear gravity, or with the clock of e-folds.

#include <cmath>

#include "templat/physics/inflation/inflation_kernels.hpp"
#include "templat/physics/inflation/inflation_keys.hpp"
#include "templat/physics/inflation/substeps.hpp"
#include "templat/physics/inflation/two_copy_stage.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

constexpr const char* mass_number = "inflation.mass_squared";

class GravitySector final : public UndemandingSector, public SummedFirst {
 public:
  explicit GravitySector(SectorSetup& setup)
      : UndemandingSector(setup),
        scalars_(scalars_of(setup.matter).fields),
        phase_per_step_(setup.model.part<InflationFacts>().phase_per_step) {
    Universe& run = setup.universe;
    run.expansion.driven = run.expansion.is_solved_first = true;
    run.character.has_constraint = false;
    scalars_.group.wants_spare = false;
    if (!run.expansion.counts_efolds) return;
    state().numbers[mass_number] = 0;
    if (phase_per_step_ >= run.scheme.stability_bound)
      setup.input.reject("phasePerStep", concat("is unstable: ", run.scheme.name, " needs less than ",
                                                run.scheme.stability_bound, ". Lower it."));
  }

  [[nodiscard]] Needs needs() const override {
    return {.runge_kutta = universe().expansion.counts_efolds ? "with clock = efolds the equations hold the Hubble rate"
                                                              : "gravity makes the forces depend on the momenta",
            .three_dimensions = false,
            .follows_stencil_order = true};
  }
  [[nodiscard]] std::string against_regridding() const override {
    return universe().expansion.counts_efolds ? "the run has clock = efolds" : "";
  }
  void require_fitting(const SavedRun& saved) const override {
    if (universe().expansion.counts_efolds && saved.parameter("clock") != "efolds")
      throw InputError(saved.path,
                       " is of a run in time, and clock = efolds counts from the start. Keep clock = time, which works "
                       "with gravity too.");
  }
  [[nodiscard]] std::vector<std::string> moving_kernels() const override { return {"gravity.stage"}; }

  void add_outlook(Outlook& outlook) const override {
    constexpr double clearly_inflating = 0.5;
    const ScalarPhysics& physics = scalars_.physics;
    if (physics.fluctuates(0) && !physics.external[0] &&
        physics.homogeneous_matter(universe().a0).epsilon() < clearly_inflating)
      outlook.faults.emplace_back(
          "the run starts within inflation, and this vacuum is that of flat space and of the continuum. The spectra "
          "will be off by up to tens of percent "
          "in the highest bins, and in those near the horizon. Set ICtype_S = BunchDavies, and kIROverH to 5 or more.");
  }

  void prepare() override {
    kernels_ = scalars_.physics.model->inflation_kernels();
    layout_ = kernels_->layout();
    batches_ = scalars_.physics.content.singlets / layout_.batch;
    totals_.emplace(first_momentum_sum() + batches_ * layout_.count_of_momenta());
  }

  SummedFirst* summed_first() override { return this; }

  Sums sums_for_stage(bool opens_step) override {
    ExactSums& totals = totals_.value();
    if (const std::optional<std::uint64_t> summed = std::exchange(summed_momenta_, std::nullopt);
        summed != changes_of_momenta()) {
      if (summed) totals.take_own_totals();
      kernels_->add_momentum_sums(scalars_, totals.sink().from(first_momentum_sum()));
    }
    const bool with_masses = opens_step && universe().expansion.counts_efolds;
    state().refresh_during(scalars_.fields(), Ghosts::rows_between_ranks, [&](const Box<3>& sites) {
      kernels_->add_field_sums(scalars_, sites, with_masses, totals.sink());
    });
    const Communicator& ranks = state().decomposition().ranks;
    state().tally.add(totals, ranks, [this](const std::vector<double>& sums) { means_ = sums; });
    state().tally.settle(ranks);
    for (double& mean : means_) mean /= universe().geometry.sites();

    sums_ = Sums(state().sums);
    for (int batch = 0; batch < batches_; ++batch) {
      sums_.values[kinetic_sum] += of_momenta(batch)[SumsOfBatch::momenta_squared] / 2;
      sums_.values[gradient_sum] +=
          of_fields(batch)[SumsOfBatch::gradients_squared] / (2 * std::pow(universe().geometry.dx, 2));
      sums_.values[potential_sum] += of_fields(batch)[SumsOfBatch::potential];
    }
    return sums_;
  }

  std::int64_t substeps(const Instant& now, double dt) override {
    double& mass_squared = state().numbers[mass_number];
    mass_squared = next_mass_squared(mass_squared, means_[first_momentum_sum() - 1], dt);
    const double count = substeps_for(universe(), now, mass_squared, dt, phase_per_step_);
    if (!(count <= most_substeps))
      throw RunError("the step from t = ", now.t, " would need ", count, " substeps, and the limit is ", most_substeps,
                     ", since the fields oscillate far faster than the universe expands. Lower tMax or dt, or go on "
                     "with clock = time. What was written is kept.");
    return static_cast<std::int64_t>(count);
  }

  [[nodiscard]] bool fuses(const Pass& pass) const override { return pass.is_solved_stage(); }

  void kick(const Pass& pass) override {
    if (!pass.is_solved_stage()) return;
    const Stage& stage = *pass.stage;
    const std::vector<GravitatingField> fields = gravity_at(stage);
    TuningContext tuning = state().begin_tuning("gravity.stage", concat(" ", kernels_->problem(), stage.kind()));
    const bool has_summed =
        kernels_->take_stage(tuning, {scalars_, stage, fields, totals_.value().sink().from(first_momentum_sum())});
    TwoCopyStage::finish(scalars_.group);
    if (has_summed) summed_momenta_ = changes_of_momenta();
  }

 private:
  /// The sums of the fields, and one of the masses, come before it.
  [[nodiscard]] int first_momentum_sum() const { return batches_ * layout_.count_of_fields() + 1; }
  [[nodiscard]] const double* of_fields(int batch) const { return &means_[batch * layout_.count_of_fields()]; }
  [[nodiscard]] const double* of_momenta(int batch) const {
    return &means_[first_momentum_sum() + batch * layout_.count_of_momenta()];
  }

  [[nodiscard]] std::uint64_t changes_of_momenta() const {
    std::uint64_t changes = 0;
    for (const SharedStorage& momentum : scalars_.momenta()) changes += momentum->changes();
    return changes;
  }

  [[nodiscard]] std::vector<GravitatingField> gravity_at(const Stage& stage) const {
    std::vector<GravitatingField> fields(scalars_.physics.content.singlets);
    if (!universe().has_gravity_at(stage.step_time)) return fields;
    const double epsilon = matter().engine().mean_matter(sums_, stage.a).epsilon();
    const double to_velocity = std::pow(stage.a, -universe().momentum_power());
    for (int f = 0; f < std::ssize(fields); ++f) {
      const int batch = f / layout_.batch;
      const int c = f % layout_.batch;
      fields[f] = {of_fields(batch)[layout_.values() + c],
                   gravity_term(universe().units.gravity(), stage.hubble, epsilon,
                                to_velocity * of_momenta(batch)[SumsOfBatch::first_momentum + c],
                                of_fields(batch)[layout_.slopes() + c])};
    }
    return fields;
  }

  ScalarFields& scalars_;
  double phase_per_step_;
  std::shared_ptr<const InflationKernels> kernels_;
  SumsOfBatch layout_{1};
  int batches_ = 0;
  std::optional<ExactSums> totals_;
  /// If the last stage has left the sums of the momenta in the totals, their count of changes then.
  std::optional<std::uint64_t> summed_momenta_;
  std::vector<double> means_;
  Sums sums_;
};

void add_gravity(SectorSetup& setup) {
  Universe& universe = setup.universe;
  universe.gravity_off = real_or(setup.input, "tGravityOff", HUGE_VAL, Sign::any);
  if (!universe.character.has_gravity && setup.input.is_kept("tGravityOff"))
    setup.input.warn_if_given("tGravityOff", "has no effect without gravity = linear.");
  if (universe.character.has_gravity || universe.expansion.counts_efolds) setup.add<GravitySector>();
}

const RegisterKind gravity_kind({SectorKind::observers + 2, [](Keys& /*keys*/) {}, add_gravity});

}  // namespace
}  // namespace templat::detail
