// Launches the fused sweep. Its measurements take the momenta back to the time of the fields on the fly, so its kicks
// never pause.

#include <algorithm>

#include "templat/parallel/lambdas.hpp"
#include "templat/physics/scalars/sweep_site.hpp"

namespace templat::detail {
namespace {

Arrays arrays_of(const std::vector<SharedStorage>& fields) {
  Arrays arrays(fields.size());
  std::transform(fields.begin(), fields.end(), arrays.begin(), [](const auto& field) { return field->owned().data; });
  return arrays;
}

template <typename T>
struct DriftSites {
  SiteDrift<T> drift;
  const T* phi;
  const T* pi;
  T* new_phi;
  Index<3> strides;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& site) const {
    const std::int64_t offset = offset_of(site, strides);
    new_phi[offset] = drift(phi[offset], pi[offset]);
  }
};

class SweepMethod final : public ScalarMethod {
 public:
  explicit SweepMethod(ScalarFields& fields)
      : universe_(fields.universe()),
        state_(fields.state),
        group_(fields.group),
        model_(*fields.physics.model),
        style_(model_.sweep_style()),
        kernels_(model_.sweep_kernels(universe_.precision)),
        problem_(concat(kernels_->problem(state_.decomposition().largest_local()),
                        universe_.precision == Precision::single ? " float" : " double",
                        group_.spare_fields.empty() ? "" : " two copies")),
        is_worth_tuning_(state_.decomposition().is_worth_tuning()) {
    state_.sums[kinetic_sum].factor = 0.5;
    state_.sums[gradient_sum].factor = 0.5 / std::pow(universe_.geometry.dx, 2);
  }

  [[nodiscard]] bool fuses(const Pass& /*pass*/) const override {
    return style_ == SweepStyle::rows || !group_.spare_fields.empty();
  }

  void kick(const Pass& pass) override {
    TuningContext tuning = begin_tuning("scalars.sweep");
    const bool in_place = group_.spare_fields.empty();
    const Storages& new_phi = in_place ? group_.fields : group_.spare_fields;
    SweepPass sweep{.grid = state_.grid(),
                    .phi = arrays_of(group_.fields),
                    .pi = arrays_of(group_.momenta),
                    .new_phi = arrays_of(new_phi),
                    .new_pi = arrays_of(in_place ? group_.momenta : group_.spare_momenta),
                    .drifts = pass.fused,
                    .drift_weights = drift_weights(pass.drifts, scalar_velocity(universe_)),
                    .universe = &universe_,
                    .kick = pass.kick,
                    .tuning = &tuning,
                    .sink = pass.sink};
    const auto sweep_box = [&](const Box<3>& box) {
      sweep.kicked = box;
      if (box.size() > 0) kernels_->sweep(sweep);
    };
    if (!pass.fused) return state_.refresh_during(group_.fields, Ghosts::faces_between_ranks, sweep_box);

    // What other ranks and threads need is drifted first, and travels while the interior is swept.
    drift_rims(sweep.drift_weights, new_phi);
    state_.halo().start(new_phi, Ghosts::faces_between_ranks);
    sweep_box(state_.sites().interior);
    state_.halo().finish();
    sweep.phi = sweep.new_phi;
    sweep.drifts = false;
    for (const Box<3>& box : state_.sites().shell) sweep_box(box);
    if (in_place) return;
    swap_contents(group_.fields, group_.spare_fields);
    swap_contents(group_.momenta, group_.spare_momenta);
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

    kernels_->add_moments(tuning, state, ranks.rank() == 0 ? Box<3>{{}, {1, 1, 1}} : Box<3>{}, typical, sums.sink());
    const std::vector<double> at_origin = sums.collect(ranks);
    for (std::size_t f = 0; f < fields; ++f) {
      typical[2 * f] = at_origin[moment_sums * f + sum_phi];
      typical[2 * f + 1] = at_origin[moment_sums * f + sum_pi];
    }
    kernels_->add_moments(tuning, state, state_.sites().whole, typical, sums.sink());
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
    kernels_->write(tuning, state, density, target);
  }

 private:
  [[nodiscard]] TuningContext begin_tuning(const std::string& kernel) const {
    return {kernel, problem_, state_.decomposition().ranks, is_worth_tuning_};
  }

  /// Valid until the fields change.
  Observation observe(const Moment& moment) {
    state_.refresh(group_.fields, Ghosts::all);
    return {state_.grid(), arrays_of(group_.fields), arrays_of(group_.momenta), &universe_, moment};
  }

  void drift_rims(const std::array<double, 2>& weights, const Storages& target) const {
    mark_changed(target);
    in_precision(universe_.precision, [&]<typename T>(T /*type*/) {
      style_ == SweepStyle::rows ? drift_rims_of_threads(SiteDrift<T>(weights))
                                 : drift_shell(SiteDrift<T>(weights), target);
    });
  }

  template <typename T>
  void drift_rims_of_threads(const SiteDrift<T>& drift) const {
    const std::vector<Peeled<3>> tiles = thread_tiles(state_.grid());
    Kokkos::parallel_for("scalars.drift", HostRangePolicy(0, std::ssize(tiles)), [&](std::int64_t worker) {
      for (std::size_t f = 0; f < group_.fields.size(); ++f)
        for (const Box<3>& rim : tiles[worker].shell) drift_rows(drift, *group_.fields[f], *group_.momenta[f], rim);
    });
  }

  template <typename T>
  void drift_shell(const SiteDrift<T>& drift, const Storages& target) const {
    for (std::size_t f = 0; f < target.size(); ++f) {
      const auto data = [f](const Storages& arrays) { return reinterpret_cast<T*>(arrays[f]->owned().data); };
      for (const Box<3>& box : state_.sites().shell)
        for_each_index(
            "scalars.drift", box,
            DriftSites<T>{drift, data(group_.fields), data(group_.momenta), data(target), state_.grid().strides});
    }
  }

  const Universe& universe_;
  State& state_;
  ArrayGroup& group_;
  const ScalarModel& model_;
  SweepStyle style_;
  std::shared_ptr<const SweepKernels> kernels_;
  std::string problem_;
  bool is_worth_tuning_;
};

}  // namespace

std::unique_ptr<ScalarMethod> make_sweep_method(ScalarFields& fields) { return std::make_unique<SweepMethod>(fields); }

}  // namespace templat::detail
