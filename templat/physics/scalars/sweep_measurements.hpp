#pragma once

// The kernels that read the state for output.

#include "templat/physics/scalars/sweep_site.hpp"

namespace templat::detail {

template <typename Model, typename T>
struct Observer {
  static constexpr int fields = Model::scalars;

  struct Site {
    Array<T, fields> phi;
    Array<T, fields> pi;  ///< At the time of phi.
    Array<T, fields> gradient_squared;
    PotentialAt<Model, T> potential;
  };

  Model model;
  LevelMomentum<T> level;
  Index<3> strides;
  Index<3> steps;
  Array<T*, fields> phi;
  Array<T*, fields> pi;

  Observer(const Model& its_model, const Observation& state)
      : model(its_model),
        level(state),
        strides(state.grid.strides),
        steps{state.grid.step(0), state.grid.step(1), state.grid.step(2)},
        phi(typed<T, fields>(state.phi)),
        pi(typed<T, fields>(state.pi)) {}

  KOKKOS_FORCEINLINE_FUNCTION Site operator()(const Index<3>& index) const {
    const std::int64_t offset = offset_of(index, strides);
    Site site;
    Array<T, fields> laplacians;
    // All loads come before the branches of the potential's functions, so that a GPU waits for them only once.
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) {
      const T* const p = phi[f] + offset;
      const Array<T, 6> around{p[-steps[0]], p[steps[0]], p[-steps[1]], p[steps[1]], p[-steps[2]], p[steps[2]]};
      site.phi[f] = *p;
      site.pi[f] = pi[f][offset];
      site.gradient_squared[f] = forward_gradient_squared(*p, around);
      laplacians[f] = laplacian_of(*p, around);
    }
    site.potential = potential_at(model, site.phi);
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) site.pi[f] = level(site.pi[f], laplacians[f], site.potential.gradient[f]);
    return site;
  }
};

template <typename Model, typename T>
struct MomentTerms {
  static constexpr int count = moment_sums * Model::scalars + term_count<Model>;

  Observer<Model, T> observe;
  Array<double, 2 * Model::scalars> typical;

  KOKKOS_FORCEINLINE_FUNCTION Array<double, count> operator()(const Index<3>& index) const {
    const auto site = observe(index);
    Array<double, count> terms;
    TEMPLAT_UNROLL
    for (int f = 0; f < Model::scalars; ++f) {
      const auto own =
          moment_terms(site.phi[f] - typical[2 * f], site.pi[f] - typical[2 * f + 1], site.gradient_squared[f]);
      TEMPLAT_UNROLL
      for (int k = 0; k < moment_sums; ++k) terms[moment_sums * f + k] = own[k];
    }
    TEMPLAT_UNROLL
    for (int j = 0; j < term_count<Model>; ++j) terms[moment_sums * Model::scalars + j] = site.potential.terms[j];
    return terms;
  }
};

template <typename Model, typename T>
struct WriteDensity {
  Observer<Model, T> observe;
  Array<Density::OfField, Model::scalars> weights;
  double potential_weight;
  T* target;
  Index<3> target_strides;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& index) const {
    const auto site = observe(index);
    double density = potential_weight * site.potential.value;
    TEMPLAT_UNROLL
    for (int f = 0; f < Model::scalars; ++f)
      density += weights[f].of(site.phi[f], site.pi[f], site.gradient_squared[f]);
    target[offset_of(index, target_strides)] = static_cast<T>(density);
  }
};

}  // namespace templat::detail
