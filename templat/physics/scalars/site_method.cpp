// Launches the site kernels. Their kicks pause for a measurement, so no measuring kernel needs a force.

#include "templat/physics/scalars/singlet_quantities.hpp"

namespace templat::detail {
namespace {

template <typename T>
class SiteMethod final : public ScalarMethod {
  using Quantities = SingletQuantities<T>;

 public:
  explicit SiteMethod(ScalarFields& fields)
      : fields_(fields),
        state_(fields.state),
        group_(fields.group),
        count_(fields.physics.content.singlets),
        kernels_(fields.kernels),
        sweep_(state_, group_,
               {.name = "general.kick",
                .problem = kernels_->problem(),
                .marches = fields.physics.model->marches(),
                .ghosts = Ghosts::rows_between_ranks}) {}

  [[nodiscard]] bool fuses(const Pass& pass) const override {
    return sweep_.fuses(pass) && (pass.stage != nullptr || kernels_->can_drift(fields_));
  }
  void catch_up() override { sweep_.catch_up(); }

  void kick(const Pass& pass) override {
    if (pass.only_sums && !fields_.physics.xis.empty()) {
      // Only a kick can tell the kinetic sum at another time.
      const bool needs_kick = pass.kick.first != 0;
      observe();
      kernels_->add_coupled_sums(fields_, needs_kick ? 0 : 1, pass.sink);
      if (!needs_kick) return;
    }
    if (!fields_.physics.stages_metric()) update_metric();
    sweep_.take(pass, [&](const KernelPass& part) { return kernels_->kick(fields_, part); });
  }

  void add_stress(Stress& stress) override {
    observe();
    if (fields_.universe().geometry.radius == 1 && fields_.metric().empty()) {
      stress.gradients_of.assign(fields_.fields().begin(), fields_.fields().begin() + count_);
      return;
    }
    TuningContext tuning = fields_.state.begin_tuning(stress_kernel, concat(" ", count_, " scalars"));
    add_stress_of<T>(tuning, quantities(count_ - 1), stress, std::pow(fields_.universe().geometry.dx, -2));
  }

  SingletMoments moments(const Moment& moment) override {
    observe();
    SingletMoments all = fields_.measure ? fields_.measure(moment.a) : kernels_->moments(fields_, moment.a);
    if (fields_.physics.xis.empty()) return all;
    ExactSums& sums = ExactSums::reusable(int{scalar_sums} + int{coupled_sums});
    kernels_->add_coupled_sums(fields_, 0, sums.sink());
    const std::vector<double> totals = sums.collect(state_.decomposition().ranks);
    for (int k = 0; k < coupled_sums; ++k)
      all.coupled.push_back(totals[scalar_sums + k] / fields_.universe().geometry.sites());
    return all;
  }

  void write(const Moment& moment, const Density& density, const Block& target) override {
    observe();
    Writing writing = Writing::sets;
    if (density.potential != 0) {
      kernels_->write_potential(fields_, moment.a, density.potential, target);
      writing = Writing::adds;
    }
    for (int f = 0; f < count_; ++f) {
      const Density::OfField& own = density.fields[f];
      if (own == Density::OfField()) continue;
      write_quantities<T>(fields_.state, quantities(f),
                          {{Quantities::phi, own.phi},
                           {Quantities::pi, own.pi},
                           {Quantities::pi_squared, own.pi_squared},
                           {Quantities::gradient_squared, own.gradient_squared}},
                          target, std::exchange(writing, Writing::adds));
    }
  }

 private:
  /// Makes the metric fit the fields.
  void update_metric() {
    if (fields_.physics.content.has_metric == 0) return;
    // The metric counts too, since a trial of other keys writes its own values there.
    const auto changes = [&] { return count_changes(group_.fields) + count_changes(fields_.metric()); };
    if (changes_in_metric_ == changes()) return;
    kernels_->write_metric(fields_);
    mark_changed(fields_.metric());
    changes_in_metric_ = changes();
  }

  void observe() {
    update_metric();
    Storages arrays = fields_.metric();
    arrays.insert(arrays.begin(), group_.fields.begin(), group_.fields.end());
    state_.refresh(arrays, Ghosts::rows_between_ranks);
  }

  [[nodiscard]] Quantities quantities(int field) const { return Quantities::of(fields_, field); }

  ScalarFields& fields_;
  State& state_;
  ArrayGroup& group_;
  int count_;
  std::shared_ptr<const SiteKernels> kernels_;
  GroupSweep sweep_;
  std::uint64_t changes_in_metric_ = 0;  ///< Those of the fields when the metric was last computed.
};

}  // namespace

Buffer numbers_for_kernels(const std::string& label, std::vector<double> values, Precision precision) {
  values.push_back(0);  // Never empty.
  return precision == Precision::single ? Buffer::from_host(label, std::vector<float>(values.begin(), values.end()))
                                        : Buffer::from_host(label, values);
}

std::unique_ptr<ScalarMethod> make_site_method(ScalarFields& fields) {
  if (fields.universe().precision == Precision::single) return std::make_unique<SiteMethod<float>>(fields);
  return std::make_unique<SiteMethod<double>>(fields);
}

}  // namespace templat::detail
