// Launches the fused sweep. Its measurements take the momenta back to the time of the fields on the fly, so its kicks
// need not pause.

#include <algorithm>

#include "templat/physics/scalars/sweep_site.hpp"

namespace templat::detail {
namespace {

Arrays arrays_of(const std::vector<SharedStorage>& fields) {
  Arrays arrays(fields.size());
  std::transform(fields.begin(), fields.end(), arrays.begin(), [](const auto& field) { return field->owned().data; });
  return arrays;
}

class SweepMethod final : public ScalarMethod {
 public:
  SweepMethod(ScalarFields& fields, bool may_pause)
      : fields_(fields),
        may_pause_(may_pause),
        universe_(fields.universe()),
        state_(fields.state),
        group_(fields.group),
        model_(*fields.physics.model),
        kernels_(model_.sweep_kernels(universe_.precision)),
        measurements_(model_.sweep_measurements(universe_.precision)),
        problem_(concat(kernels_->problem(state_.decomposition().largest_local()),
                        universe_.precision == Precision::single ? " float" : " double")),
        sweep_(state_, group_,
               {.name = "scalars.sweep",
                .problem = kernels_->problem({}),
                .marches = model_.marches(),
                .ghosts = Ghosts::faces_between_ranks}) {
    const std::uint64_t calls_before = maths::calls_for_one_number();
    static_cast<void>(fields.physics.initial_potential());
    calls_functions_ = maths::calls_for_one_number() != calls_before;
    state_.sums[kinetic_sum].factor = 0.5;
    state_.sums[gradient_sum].factor = 0.5 / std::pow(universe_.geometry.dx, 2);
  }

  [[nodiscard]] bool fuses(const Pass& pass) const override {
    return model_.sweep_style() == SweepStyle::fused && sweep_.fuses(pass);
  }
  [[nodiscard]] bool can_damp() const override { return kernels_->can_damp(); }

  void kick(const Pass& pass) override {
    WaitingStep step{pass, kernels_->model_at(fields_, pass.kick.a)};
    // Only a pause needs the kick rounded at the time of the fields.
    if (!may_pause_ && !pass.pauses) step.pass.kick.past_level = 0;
    if (pass.may_wait && kernels_->depths().size() > 1)
      waiting_.push_back(std::move(step));
    else
      take(step);
  }

  void catch_up() override {
    sweep_.catch_up();
    const std::vector<WaitingStep> steps = std::exchange(waiting_, {});
    if (steps.empty()) return;
    take_in_passes(state_, kernels_->problem({}), static_cast<int>(steps.size()), kernels_->depths(),
                   [&](TuningContext& tuning, int first, int depth) {
                     depth == 1 ? take(steps[first]) : take_together(tuning, std::span(steps).subspan(first, depth));
                   });
  }

  void add_stress(Stress& stress) override {
    state_.refresh(group_.fields, Ghosts::faces_between_ranks);
    stress.gradients_of = group_.fields;
  }

  SingletMoments moments(const Moment& moment) override {
    const Observation state = observe(moment);
    const Communicator& ranks = state_.decomposition().ranks;
    const std::size_t fields = group_.fields.size();
    ExactSums& sums = ExactSums::reusable(moment_sums * std::ssize(group_.fields) + model_.terms());
    std::vector<double> typical(2 * fields, 0);
    TuningContext tuning = begin_tuning("scalars.moments");

    measurements_->add_moments(tuning, state, ranks.rank() == 0 ? Box<3>{{}, {1, 1, 1}} : Box<3>{}, typical,
                               sums.sink());
    const std::vector<double> at_origin = sums.collect(ranks);
    for (std::size_t f = 0; f < fields; ++f) {
      typical[2 * f] = at_origin[moment_sums * f + sum_phi];
      typical[2 * f + 1] = at_origin[moment_sums * f + sum_pi];
    }
    measurements_->add_moments(tuning, state, state_.sites().whole, typical, sums.sink());
    std::vector<double> means = sums.collect(ranks);
    for (double& mean : means) mean /= static_cast<double>(state_.lattice().sites());

    SingletMoments all{{}, {&means[moment_sums * fields], means.data() + means.size()}};
    for (std::size_t f = 0; f < fields; ++f) {
      const double* const own = &means[moment_sums * f];
      all.fields.push_back({Moments::about(typical[2 * f], own[sum_phi], own[sum_phi_squared]),
                            Moments::about(typical[2 * f + 1], own[sum_pi], own[sum_pi_squared]),
                            own[sum_gradient_squared]});
    }
    return all;
  }

  void write(const Moment& moment, const Density& density, const Block& target) override {
    const Observation state = observe(moment);
    TuningContext tuning = begin_tuning("scalars.density");
    measurements_->write(tuning, state, density, target);
  }

 private:
  struct WaitingStep {
    Pass pass;
    std::any model;
  };

  [[nodiscard]] SweepPass sweep_of(const KernelPass& pass, const std::any& model) const {
    return {pass,
            state_.grid(),
            to_index<3>(state_.decomposition().origin),
            arrays_of(pass.source),
            arrays_of(group_.momenta),
            arrays_of(pass.copies ? group_.spare_fields : group_.fields),
            arrays_of(pass.copies ? group_.spare_momenta : group_.momenta),
            pass.drifts_itself,
            drift_weights(pass.drifts, scalar_velocity(universe_)),
            &universe_,
            model,
            fields_.dampings,
            calls_functions_};
  }

  void take(const WaitingStep& step) {
    sweep_.take(step.pass, [&](const KernelPass& pass) { return kernels_->sweep(sweep_of(pass, step.model)); });
  }

  /// On a GPU. Each rank repeats its neighbours' work on its ghosts.
  void take_together(TuningContext& tuning, std::span<const WaitingStep> steps) {
    std::vector<SweepPass> passes;
    for (const WaitingStep& step : steps)
      passes.push_back(sweep_of({step.pass, state_, group_, group_.fields, true, true}, step.model));
    const auto depth = static_cast<int>(steps.size());
    Storages arrays = group_.fields;
    arrays.insert(arrays.end(), group_.momenta.begin(), group_.momenta.end());
    const Peeled<3> sites = peel_ranks(state_.grid(), depth);
    state_.halo().start(arrays, Ghosts::rows_between_ranks, depth);
    kernels_->sweep_steps(passes, tuning, sites.interior);
    state_.halo().finish();
    for (const Box<3>& box : sites.shell) kernels_->sweep_steps(passes, tuning, box);
    mark_changed(group_.spare_fields);
    sweep_.take_copies();
  }

  [[nodiscard]] TuningContext begin_tuning(const std::string& kernel) const {
    return {kernel, problem_, state_.decomposition().ranks, state_.decomposition().is_worth_tuning()};
  }

  /// Valid until the fields change.
  Observation observe(const Moment& moment) {
    state_.refresh(group_.fields, Ghosts::all);
    return {state_.grid(), arrays_of(group_.fields), arrays_of(group_.momenta), &universe_, moment};
  }

  const ScalarFields& fields_;
  bool may_pause_;
  const Universe& universe_;
  State& state_;
  ArrayGroup& group_;
  const ScalarModel& model_;
  std::shared_ptr<const SweepKernels> kernels_;
  std::shared_ptr<const SweepMeasurements> measurements_;
  std::string problem_;  ///< Of the measurements.
  bool calls_functions_;
  GroupSweep sweep_;
  std::vector<WaitingStep> waiting_;
};

}  // namespace

std::unique_ptr<ScalarMethod> make_sweep_method(ScalarFields& fields, bool may_pause) {
  return std::make_unique<SweepMethod>(fields, may_pause);
}

}  // namespace templat::detail
