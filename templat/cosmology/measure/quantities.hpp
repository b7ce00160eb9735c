#pragma once

// Measurements of any set of quantities at a site. A set has
//   static constexpr int count, and `spread`: how many of the first ones need a variance;
//   Array<Lanes<T>, count> operator()(const Site&) const.
// It may have `averaged`, if only so many of the first ones need a mean, and `prefetch` and `numbered` as a kernel
// does.

#include <tuple>

#include "templat/cosmology/measure/results.hpp"
#include "templat/cosmology/state.hpp"
#include "templat/lattice/row_sums.hpp"

namespace templat::detail {

template <typename Quantities>
constexpr int averaged_of() {
  if constexpr (requires { Quantities::averaged; })
    return Quantities::averaged;
  else
    return Quantities::count;
}

/// Sums of differences from a typical value, which keep a small variance accurate beside a large mean.
template <typename T, typename Quantities>
struct QuantityTerms {
  static constexpr int count = averaged_of<Quantities>();
  static constexpr int spread = Quantities::spread;
  static constexpr int sums = count + spread;

  Quantities quantities;
  const double* typical;  ///< One for each sum.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION QuantityTerms numbered(int n) const {
    return {Several<Quantities>{quantities}[n], typical + n * sums};
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, sums> operator()(const Site& site) const {
    const auto values = quantities(site);
    Array<Lanes<T>, sums> terms;
    TEMPLAT_UNROLL
    for (int k = 0; k < count; ++k) terms[k] = k < spread ? values[k] - static_cast<T>(typical[k]) : values[k];
    TEMPLAT_UNROLL
    for (int k = count; k < sums; ++k) terms[k] = terms[k - count] * terms[k - count];
    return terms;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] std::int64_t offset,
                                            [[maybe_unused]] std::int64_t plane) const {
    if constexpr (Prefetches<Quantities>) quantities.prefetch(offset, plane);
  }
};

struct SetShape {
  int count;
  int spread;
};
/// sum(sites, typical, sink) adds up the QuantityTerms of sets with these shapes. Collective.
SetMoments moments_from(const State& state, const std::vector<SetShape>& shapes,
                        const std::function<void(const Box<3>&, const double*, const ExactSink&)>& sum);

/// Sets that one loop evaluates together. A GPU has registers for some forty sums.
template <typename... Quantities>
struct JoinedSets {
  std::tuple<Quantities...> sets;
};
template <typename... Quantities>
JoinedSets<Quantities...> joined(const std::tuple<Quantities...>& sets) {
  return {sets};
}

template <typename Quantities>
void add_shapes(const Several<Quantities>& sets, std::vector<SetShape>& shapes) {
  shapes.insert(shapes.end(), sets.count, {averaged_of<Quantities>(), Quantities::spread});
}
template <typename... Quantities>
void add_shapes(const JoinedSets<Quantities...>& /*sets*/, std::vector<SetShape>& shapes) {
  (shapes.push_back({averaged_of<Quantities>(), Quantities::spread}), ...);
}

/// The kernels of the sets. Moves `typical` on past their values.
template <typename T, typename Quantities>
Several<QuantityTerms<T, Quantities>> terms_of(const Several<Quantities>& sets, const double*& typical) {
  const Several<QuantityTerms<T, Quantities>> terms{{sets.kernel, typical}, sets.count};
  typical += sets.count * QuantityTerms<T, Quantities>::sums;
  return terms;
}
template <typename T, typename... Quantities>
auto terms_of(const JoinedSets<Quantities...>& group, const double*& typical) {
  using Kernel = Joined<QuantityTerms<T, Quantities>...>;
  const auto join = [&](const Quantities&... sets) {
    // The braces fix the order.
    return Kernel{Tuple<QuantityTerms<T, Quantities>...>{terms_of<T>(Several<Quantities>{sets}, typical).kernel...}};
  };
  return Several<Kernel>{std::apply(join, group.sets)};
}

/// In one pass over the lattice. Each group is a Several or a JoinedSets. Collective.
template <typename T, typename... Groups>
SetMoments moments_together(const State& state, const Groups&... groups) {
  std::vector<SetShape> shapes;
  (add_shapes(groups, shapes), ...);
  return moments_from(state, shapes, [&](const Box<3>& sites, const double* typical, const ExactSink& sink) {
    std::apply([&](const auto&... terms) { sum_rows<T>("general.moments", state.grid(), sites, sink, terms...); },
               std::tuple{terms_of<T>(groups, typical)...});
  });
}

template <typename T, typename Quantities>
std::vector<Moments> moments_of(const State& state, const Quantities& quantities) {
  return moments_together<T>(state, Several<Quantities>{quantities})[0];
}

template <typename T, typename Quantities>
struct WriteQuantities {
  static constexpr int sums = 0;

  Quantities quantities;
  Array<T, Quantities::count> weights;
  T* target;
  Index<3> target_strides;
  bool adds;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    const Array<Lanes<T>, Quantities::count> values = quantities(site);
    T* const here = target + offset_of(site.index, target_strides);
    Lanes<T> total = adds ? load_lanes(here, site.count) : Lanes<T>{};
    TEMPLAT_UNROLL
    for (int k = 0; k < Quantities::count; ++k)
      if (weights[k] != 0) total = add_scaled(weights[k], values[k], total);
    store_lanes(here, total, site.count);
    return {};
  }
};

/// The position of a quantity, and its weight.
using Weights = std::vector<std::pair<int, double>>;

enum class Writing { sets, adds };

template <typename T, typename Quantities>
void write_quantities(const State& state, const Quantities& quantities, const Weights& weights, const Block& target,
                      Writing writing = Writing::sets) {
  WriteQuantities<T, Quantities> kernel{
      quantities, {}, reinterpret_cast<T*>(target.data), to_index<3>(target.strides), writing == Writing::adds};
  for (const auto& [position, weight] : weights) kernel.weights[position] = static_cast<T>(weight);
  sweep_sites<T>("general.density", state.decomposition(), state.grid(), state.sites().whole, kernel);
}

}  // namespace templat::detail
