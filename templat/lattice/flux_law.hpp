#pragma once

// What the two launchers of a conservation law share. The law is u' = source - factor * (the sum over the axes of the
// flux through a site's upper face, less that through its lower one). A struct states it with
//   static constexpr int conserved, the number of variables u; given, that of further fields which it reads;
//     primitives, that of the values from which it works out fluxes; counts; and sums;
//   a member `factor`;
// and these functions, where V is Lanes<T> or T, and Values is Array<V, primitives>:
//   Values recover(const Array<V, conserved + given>&, Array<V, counts>&) const;
//   Faces<V, primitives> reconstruct(const Array<Values, 5>& line, Array<V, counts>&) const;
//   Array<V, conserved> flux(int axis, const Values& below, const Values& above) const;
//   Array<V, conserved> source(const Values&) const;
//   Array<V, sums> terms(const Array<V, conserved>&, const Values&) const;
// The first two may add small whole numbers to the counts. Several workers recover a site, but only one counts it.

#include "templat/lattice/site.hpp"
#include "templat/parallel/exact_sum.hpp"
#include "templat/parallel/lane_functions.hpp"

namespace templat::detail {

/// How far from a site the fluxes through its faces read.
inline constexpr int flux_reach = 3;

/// The values on a site's own side of its two faces along one axis.
template <typename V, int Count>
struct Faces {
  Array<V, Count> lower;
  Array<V, Count> upper;
};

/// One pass sets next = u + carry * (u - next) + weight * u'. It does not read `next` if `carry` is 0.
template <typename T, typename Law>
struct FluxPass {
  Law law;
  /// The first owned sites of the variables, and then of the given fields.
  Array<const T*, Law::conserved + Law::given> inputs;
  Array<T*, Law::conserved> next;
  T carry;
  T weight;
  bool wants_sums;
  ExactSink sink;  ///< Takes the counts, and after them the sums.

  template <typename V>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static V load(const T* first) {
    if constexpr (std::is_same_v<V, T>)
      return *first;
    else
      return load_lanes(first);
  }

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, Law::primitives> recover(std::int64_t offset,
                                                                Array<V, Law::counts>& counts) const {
    Array<V, Law::conserved + Law::given> values;
    TEMPLAT_UNROLL
    for (int c = 0; c < Law::conserved + Law::given; ++c) values[c] = load<V>(inputs[c] + offset);
    return law.recover(values, counts);
  }

  template <typename V>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, Law::conserved> variables(std::int64_t offset) const {
    Array<V, Law::conserved> values;
    TEMPLAT_UNROLL
    for (int c = 0; c < Law::conserved; ++c) values[c] = load<V>(inputs[c] + offset);
    return values;
  }

  /// The new values of `next`, given the flux that leaves the site.
  template <typename V>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, Law::conserved> advanced(
      std::int64_t offset, const Array<V, Law::conserved>& u, const Array<V, Law::primitives>& primitives,
      const Array<V, Law::conserved>& outflow) const {
    Array<V, Law::conserved> result{};
    if (carry != 0) {
      TEMPLAT_UNROLL
      for (int c = 0; c < Law::conserved; ++c) result[c] = carry * (u[c] - load<V>(next[c] + offset));
    }
    const Array<V, Law::conserved> source = law.source(primitives);
    TEMPLAT_UNROLL
    for (int c = 0; c < Law::conserved; ++c)
      result[c] = u[c] + add_scaled(weight, add_scaled(-law.factor, outflow[c], source[c]), result[c]);
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_inputs(std::int64_t offset) const {
    TEMPLAT_UNROLL
    for (int c = 0; c < Law::conserved + Law::given; ++c) prefetch_line(inputs[c] + offset);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_next(std::int64_t offset) const {
    TEMPLAT_UNROLL
    for (int c = 0; c < Law::conserved; ++c) prefetch_line(next[c] + offset);
  }
};

}  // namespace templat::detail
