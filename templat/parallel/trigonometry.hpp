#pragma once

// Sine and cosine without a branch or a call, so that they work on lanes and give the same bits on every device.

#include "templat/parallel/lanes.hpp"

namespace templat::detail {

/// The coefficients of (sin(x) / x - 1) / x^2 and of (cos(x) - 1) / x^2 in x^2, the highest first: Chebyshev fits for
/// |x| up to pi / 2, whose errors are below a fifth of a rounding.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto trigonometric_series() {
  if constexpr (sizeof(T) == sizeof(float))
    return Array<Array<T, 5>, 2>{{{{-2.40791862e-08F, 2.75364202e-06F, -0.00019841086F, 0.00833333277F, -0.166666667F}},
                                  {{-2.62962196e-07F, 2.47745236e-05F, -0.00138886509F, 0.0416666593F, -0.5F}}}};
  else
    return Array<Array<T, 8>, 2>{
        {{{2.7313616626558458e-15, -7.643963628352696e-13, 1.6058977103490652e-10, -2.505210761377135e-08,
           2.75573192191379e-06, -0.0001984126984125488, 0.008333333333333316, -0.16666666666666666}},
         {{4.6275185512868245e-14, -1.1464677252793512e-11, 2.0876630471531206e-09, -2.7557317761211107e-07,
           2.4801587292398214e-05, -0.001388888888886053, 0.04166666666666633, -0.5}}}};
}

template <typename T>
inline constexpr int series_terms = sizeof(T) == sizeof(float) ? 5 : 8;

/// -x where the last bit of `parity` is set.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V negated_if_odd(V x, V parity) {
  using Word = std::conditional_t<sizeof(ElementOf<V>) == sizeof(float), std::uint32_t, std::uint64_t>;
  using Bits = std::conditional_t<sizeof(V) == sizeof(Word), Word, Lanes<Word>>;
  return same_bits<V>(same_bits<Bits>(x) ^ (same_bits<Bits>(parity) << (8 * sizeof(Word) - 1)));
}

template <typename V>
struct SineAndCosine {
  V sine;
  V cosine;
};

/// Each is right to a few roundings of 1 or of the angle, and the sine of a small angle to a rounding of itself.
/// Several are taken together, because one is a long chain of dependent operations.
template <typename V, int Count>
KOKKOS_FORCEINLINE_FUNCTION Array<SineAndCosine<V>, Count> sines_and_cosines(const Array<V, Count>& angles) {
  using T = ElementOf<V>;
  constexpr bool single = sizeof(T) == sizeof(float);
  // The first piece of pi is short, so that its multiples are exact even without a fused multiply-add.
  constexpr T pi_high = single ? 3.140625 : 0x1.921fb544p+1;
  constexpr T pi_low = single ? 9.676535897932385e-4 : 0x1.0b4611a626331p-33;
  constexpr T shift = single ? 0x1.8p23 : 0x1.8p52;  // Adding it rounds to a whole number, held in the last bits.
  constexpr auto series = trigonometric_series<T>();
  constexpr int terms = series_terms<T>;

  Array<V, Count> shifted;
  Array<V, Count> x;
  Array<V, Count> x_squared;
  Array<SineAndCosine<V>, Count> both;
  TEMPLAT_UNROLL
  for (int i = 0; i < Count; ++i) {
    shifted[i] = add_scaled(T(0.3183098861837907), angles[i], in_all_lanes<V>(shift));
    const V half_turns = shifted[i] - shift;
    x[i] = add_scaled(-pi_low, half_turns, add_scaled(-pi_high, half_turns, angles[i]));
    x_squared[i] = x[i] * x[i];
    both[i] = {in_all_lanes<V>(series[0][0]), in_all_lanes<V>(series[1][0])};
  }
  TEMPLAT_UNROLL
  for (int term = 1; term < terms; ++term) {
    TEMPLAT_UNROLL
    for (int i = 0; i < Count; ++i)
      both[i] = {multiply_add(both[i].sine, x_squared[i], in_all_lanes<V>(series[0][term])),
                 multiply_add(both[i].cosine, x_squared[i], in_all_lanes<V>(series[1][term]))};
  }
  TEMPLAT_UNROLL
  for (int i = 0; i < Count; ++i)
    both[i] = {negated_if_odd(multiply_add(x[i] * x_squared[i], both[i].sine, x[i]), shifted[i]),
               negated_if_odd(multiply_add(x_squared[i], both[i].cosine, in_all_lanes<V>(1)), shifted[i])};
  return both;
}

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION SineAndCosine<V> sine_and_cosine(V angle) {
  return sines_and_cosines(Array<V, 1>{angle})[0];
}

}  // namespace templat::detail
