// Launches the site kernels. Their kicks pause for a measurement, so no measuring kernel needs a force.

#include "templat/cosmology/measure/quantities.hpp"
#include "templat/numerics/stencil.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct SingletQuantities {
  enum { phi, pi, pi_squared, gradient_squared };
  static constexpr int count = 4;
  static constexpr int spread = 2;

  ArraySet<T> fields;
  ArraySet<T> momenta;
  Stencil<T> stencil;
  int field;
  ArraySet<T> metric;  ///< Null if it is 1.
  Array<T, CentredWeights::most_radius> forward;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, count> operator()(const Site& site) const {
    const Lanes<T> momentum = momenta(field, site.offset);
    if (metric.first != nullptr) {
      Lanes<T> squares{};
      for (int side = 0; side < 6; ++side)
        squares += T(0.5) * difference(site, field, side / 2, side % 2 == 0 ? 1 : -1) *
                   difference(site, field, side / 2, side % 2 == 0 ? 1 : -1);
      const Lanes<T> factor = metric(field, site.offset);
      return {fields(field, site.offset), momentum, factor * momentum * momentum, factor * squares};
    }
    return {fields(field, site.offset), momentum, momentum * momentum, forward_gradient_squared(site)};
  }

  /// It has the mean of the gradient energy that the evolution conserves, and unlike that one is nowhere negative.
  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> forward_gradient_squared(const Site& site) const {
    Array<Lanes<T>, 3> ahead{};
    TEMPLAT_UNROLL
    for (int r = 1; r <= CentredWeights::most_radius; ++r) {
      if (r > 1 && r > stencil.weights.radius) break;
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        ahead[axis] = add_scaled(forward[r - 1], difference(site, field, axis, r), ahead[axis]);
    }
    return multiply_add(ahead[2], ahead[2], multiply_add(ahead[1], ahead[1], ahead[0] * ahead[0]));
  }

  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> difference(const Site& site, int f, int axis, int steps) const {
    return fields(f, stencil.at(site, axis, steps)) - fields(f, site.offset);
  }
  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> slope(const Site& site, int f, int axis) const {
    return metric.first == nullptr ? stencil.slope(site, fields, f, axis)
                                   : square_root(metric(f, site.offset)) * difference(site, f, axis, 1);
  }

  /// Of all fields up to this one: by centred differences, or with a metric by forward ones.
  KOKKOS_FORCEINLINE_FUNCTION void add_stress(const Site& site, const Array<T, 2>& weights,
                                              Array<Lanes<T>, tensor_parts>& stress) const {
    for (int f = 0; f <= field; ++f)
      add_outer_product(stress, weights[0],
                        Array<Lanes<T>, 3>{slope(site, f, 0), slope(site, f, 1), slope(site, f, 2)});
  }
};

template <typename T>
class SiteMethod final : public ScalarMethod {
  using Quantities = SingletQuantities<T>;

 public:
  explicit SiteMethod(ScalarFields& fields)
      : fields_(fields),
        state_(fields.state),
        group_(fields.group),
        count_(fields.physics.content.singlets),
        kernels_(fields.kernels) {}

  [[nodiscard]] bool fuses(const Pass& pass) const override {
    return pass.stage != nullptr ? !group_.spare_fields.empty()
                                 : !group_.spare_momenta.empty() && has_duration(pass.drifts);
  }

  void kick(const Pass& pass) override {
    if (pass.only_sums && !fields_.physics.xis.empty()) {
      // Only a kick can tell the kinetic sum at another time.
      const bool needs_kick = pass.kick.first != 0;
      observe();
      kernels_->add_coupled_sums(fields_, needs_kick ? 0 : 1, pass.sink);
      if (!needs_kick) return;
    }
    const bool drifts = pass.fused && pass.stage == nullptr;
    TuningContext tuning = state_.begin_tuning(
        "general.kick",
        concat(kernels_->problem(), pass.stage == nullptr ? "" : pass.stage->kind(), pass.fused ? " fused" : ""));
    state_.refresh_during(stencil_arrays(drifts), Ghosts::rows_between_ranks, [&](const Box<3>& box) {
      kernels_->kick({pass, fields_, box, tuning});
    });
    if (!pass.fused) return;
    swap_contents(group_.fields, group_.spare_fields);
    mark_changed(group_.fields);
    if (drifts) swap_contents(group_.momenta, group_.spare_momenta);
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
    SingletMoments all{{}, kernels_->mean_terms(fields_, moment.a)};
    for (int f = 0; f < count_; ++f) {
      const std::vector<Moments> own = moments_of<T>(fields_.state, quantities(f));
      all.fields.push_back({own[Quantities::phi], own[Quantities::pi], own[Quantities::gradient_squared].mean,
                            own[Quantities::pi_squared].mean});
    }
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
  /// The arrays whose neighbours a kernel reads. The metric among them is made to fit the fields.
  Storages stencil_arrays(bool with_momenta) {
    Storages arrays = group_.fields;
    if (with_momenta) arrays.insert(arrays.end(), group_.momenta.begin(), group_.momenta.end());
    if (fields_.metric().empty()) return arrays;
    std::uint64_t changes = 1;
    for (const SharedStorage& field : group_.fields) changes += field->changes();
    if (std::exchange(changes_in_metric_, changes) != changes) {
      kernels_->write_metric(fields_);
      mark_changed(fields_.metric());
    }
    arrays.insert(arrays.end(), fields_.metric().begin(), fields_.metric().end());
    return arrays;
  }

  void observe() { state_.refresh(stencil_arrays(false), Ghosts::rows_between_ranks); }

  [[nodiscard]] Quantities quantities(int field) const {
    const Stencil<T> stencil(fields_.state.grid(), fields_.universe().geometry.radius);
    const auto forward = stencil.weights.forward();
    return {ArraySet<T>::of(fields_.fields()), ArraySet<T>::of(fields_.momenta()),           stencil, field,
            ArraySet<T>::of(fields_.metric()), {T(forward[0]), T(forward[1]), T(forward[2])}};
  }

  ScalarFields& fields_;
  State& state_;
  ArrayGroup& group_;
  int count_;
  std::shared_ptr<const SiteKernels> kernels_;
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
