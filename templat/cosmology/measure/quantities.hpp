#pragma once

// Measurements of any set of quantities at a site. A set has
//   static constexpr int count, and `spread`: how many of the first ones need a variance;
//   Array<Lanes<T>, count> operator()(const Site&) const.

#include "templat/cosmology/measure/results.hpp"
#include "templat/cosmology/state.hpp"
#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {

template <typename T, typename Quantities>
struct QuantityTerms {
  static constexpr int count = Quantities::count;
  static constexpr int sums = count + Quantities::spread;

  Quantities quantities;
  Array<T, count> typical;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, sums> operator()(const Site& site) const {
    const Array<Lanes<T>, count> values = quantities(site);
    Array<Lanes<T>, sums> terms;
    TEMPLAT_UNROLL
    for (int k = 0; k < count; ++k) terms[k] = values[k] - typical[k];
    TEMPLAT_UNROLL
    for (int k = count; k < sums; ++k) terms[k] = terms[k - count] * terms[k - count];
    return terms;
  }
};

/// Collective.
template <typename T, typename Quantities>
std::vector<Moments> moments_of(const State& state, const Quantities& quantities) {
  QuantityTerms<T, Quantities> terms{quantities, {}};
  ExactSums& sums = ExactSums::reusable(terms.sums);
  const Communicator& ranks = state.decomposition().ranks;
  const auto sum_over = [&](const Box<3>& sites) {
    sweep_sites<T>("general.moments", state.decomposition(), state.grid(), sites, terms, sums.sink());
    return sums.collect(ranks);
  };
  if constexpr (Quantities::spread > 0) {
    const std::vector<double> at_origin = sum_over(ranks.rank() == 0 ? Box<3>{{}, {1, 1, 1}} : Box<3>{});
    for (int k = 0; k < Quantities::spread; ++k) terms.typical[k] = static_cast<T>(at_origin[k]);
  }
  const std::vector<double> totals = sum_over(state.sites().whole);
  const double sites = static_cast<double>(state.lattice().sites());
  std::vector<Moments> moments(terms.count);
  for (int k = 0; k < terms.count; ++k)
    moments[k] = Moments::about(terms.typical[k], totals[k] / sites,
                                k < Quantities::spread ? totals[terms.count + k] / sites : 0);
  return moments;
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
