#pragma once

// Complex numbers, SU(2) matrices and doublets, of plain numbers or of lanes.

#include "templat/parallel/trigonometry.hpp"

namespace templat::detail {

enum class Algebra { complex, su2, doublet };

template <Algebra Which, typename V>
struct Multiplet {
  static constexpr int size = Which == Algebra::complex ? 2 : 4;

  V parts[size];

  KOKKOS_FORCEINLINE_FUNCTION V& operator[](int c) { return parts[c]; }
  KOKKOS_FORCEINLINE_FUNCTION const V& operator[](int c) const { return parts[c]; }

  KOKKOS_FORCEINLINE_FUNCTION friend Multiplet operator+(const Multiplet& x, const Multiplet& y) {
    Multiplet sum;
    TEMPLAT_UNROLL
    for (int c = 0; c < size; ++c) sum[c] = x[c] + y[c];
    return sum;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Multiplet operator*(V factor, const Multiplet& x) {
    Multiplet product;
    TEMPLAT_UNROLL
    for (int c = 0; c < size; ++c) product[c] = factor * x[c];
    return product;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Multiplet operator-(const Multiplet& x) {
    Multiplet negative;
    TEMPLAT_UNROLL
    for (int c = 0; c < size; ++c) negative[c] = -x[c];
    return negative;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Multiplet operator-(const Multiplet& x, const Multiplet& y) {
    Multiplet difference;
    TEMPLAT_UNROLL
    for (int c = 0; c < size; ++c) difference[c] = x[c] - y[c];
    return difference;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Multiplet operator*(const Multiplet& x, V factor) { return factor * x; }
  KOKKOS_FORCEINLINE_FUNCTION friend Multiplet operator/(const Multiplet& x, V divisor) { return (1 / divisor) * x; }
};

/// z[0] + i z[1]
template <typename V>
using Complex = Multiplet<Algebra::complex, V>;

/// u[0] + i (u[1] sigma_1 + u[2] sigma_2 + u[3] sigma_3). It is in the group if its norm is 1, and in the algebra if
/// u[0] is 0.
template <typename V>
using Su2 = Multiplet<Algebra::su2, V>;

/// (d[0] + i d[1], d[2] + i d[3])
template <typename V>
using Doublet = Multiplet<Algebra::doublet, V>;

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V magnitude(V x) {
  if constexpr (std::is_floating_point_v<V>)
    return std::abs(x);
  else
    return x < 0 ? -x : x;
}

template <int Sign, typename V>
KOKKOS_FORCEINLINE_FUNCTION V add_signed(V a, V b, V sum) {
  return Sign > 0 ? multiply_add(a, b, sum) : subtract_product(a, b, sum);
}

/// a b + c d, and the same with two more products. The products after the first have these signs.
template <int Second = 1, typename V>
KOKKOS_FORCEINLINE_FUNCTION V sum_of_products(V a, V b, V c, V d) {
  return add_signed<Second>(c, d, a * b);
}
template <int Second = 1, int Third = 1, int Fourth = 1, typename V>
KOKKOS_FORCEINLINE_FUNCTION V sum_of_products(V a, V b, V c, V d, V e, V f, V g, V h) {
  return add_signed<Fourth>(g, h, add_signed<Third>(e, f, sum_of_products<Second>(a, b, c, d)));
}

/// The sum of the products of the parts: the real part of x^+ y, or for matrices half its trace.
template <Algebra Which, typename V>
KOKKOS_FORCEINLINE_FUNCTION V dot(const Multiplet<Which, V>& x, const Multiplet<Which, V>& y) {
  if constexpr (Which == Algebra::complex)
    return sum_of_products(x[0], y[0], x[1], y[1]);
  else
    return sum_of_products(x[0], y[0], x[1], y[1], x[2], y[2], x[3], y[3]);
}

template <Algebra Which, typename V>
KOKKOS_FORCEINLINE_FUNCTION V norm_squared(const Multiplet<Which, V>& x) {
  return dot(x, x);
}

/// The imaginary part of x^+ y. Not fused, so that it is exactly 0 where all parts of x, and of y, are equal.
template <Algebra Which, typename V>
KOKKOS_FORCEINLINE_FUNCTION V cross(const Multiplet<Which, V>& x, const Multiplet<Which, V>& y) {
  static_assert(Which != Algebra::su2);
  if constexpr (Which == Algebra::complex)
    return x[0] * y[1] - x[1] * y[0];
  else
    return (x[0] * y[1] - x[1] * y[0]) + (x[2] * y[3] - x[3] * y[2]);
}

/// The element of the algebra whose part b is the imaginary part of x^+ sigma_b y.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> colour_current(const Doublet<V>& x, const Doublet<V>& y) {
  return {V{}, sum_of_products<-1, 1, -1>(x[0], y[3], x[1], y[2], x[2], y[1], x[3], y[0]),
          sum_of_products<1, -1, -1>(x[2], y[0], x[3], y[1], x[0], y[2], x[1], y[3]),
          sum_of_products<-1, -1, 1>(x[0], y[1], x[1], y[0], x[2], y[3], x[3], y[2])};
}

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Complex<V> dagger(const Complex<V>& z) {
  return {z[0], -z[1]};
}

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> dagger(const Su2<V>& u) {
  return {u[0], -u[1], -u[2], -u[3]};
}

// Products in which a factor whose sign is `daggered` is conjugated first, at no cost.
inline constexpr int as_is = 1;
inline constexpr int daggered = -1;

template <int S, typename V>
KOKKOS_FORCEINLINE_FUNCTION Complex<V> times(const Complex<V>& z, const Complex<V>& w) {
  return {sum_of_products<-S>(z[0], w[0], z[1], w[1]), sum_of_products<S>(z[0], w[1], z[1], w[0])};
}

template <int S, typename V>
KOKKOS_FORCEINLINE_FUNCTION Doublet<V> times(const Complex<V>& z, const Doublet<V>& d) {
  const Complex<V> upper = times<S>(z, Complex<V>{d[0], d[1]});
  const Complex<V> lower = times<S>(z, Complex<V>{d[2], d[3]});
  return {upper[0], upper[1], lower[0], lower[1]};
}

template <int S, typename V>
KOKKOS_FORCEINLINE_FUNCTION Doublet<V> times(const Su2<V>& u, const Doublet<V>& d) {
  return {sum_of_products<-S, S, -S>(u[0], d[0], u[3], d[1], u[2], d[2], u[1], d[3]),
          sum_of_products<S, S, S>(u[0], d[1], u[3], d[0], u[2], d[3], u[1], d[2]),
          sum_of_products<S, -S, -S>(u[0], d[2], u[3], d[3], u[2], d[0], u[1], d[1]),
          sum_of_products<-S, -S, S>(u[0], d[3], u[3], d[2], u[2], d[1], u[1], d[0])};
}

/// Part `i` of the product, with (i, j, k) cyclic.
template <int Left, int Right, typename V>
KOKKOS_FORCEINLINE_FUNCTION V vector_part(const Su2<V>& u, const Su2<V>& w, int i, int j, int k) {
  const int first = Left * Right > 0 ? k : j;
  const int second = j + k - first;
  return sum_of_products<-1, Right, Left>(u[first], w[second], u[second], w[first], u[0], w[i], u[i], w[0]);
}

template <int Left, int Right = as_is, typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> times(const Su2<V>& u, const Su2<V>& w) {
  constexpr int s = -Left * Right;
  return {sum_of_products<s, s, s>(u[0], w[0], u[1], w[1], u[2], w[2], u[3], w[3]),
          vector_part<Left, Right>(u, w, 1, 2, 3), vector_part<Left, Right>(u, w, 2, 3, 1),
          vector_part<Left, Right>(u, w, 3, 1, 2)};
}

template <Algebra Left, Algebra Right, typename V>
KOKKOS_FORCEINLINE_FUNCTION Multiplet<Right, V> operator*(const Multiplet<Left, V>& x, const Multiplet<Right, V>& y) {
  return times<as_is>(x, y);
}

/// exp(i angle)
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Complex<V> unit_phase(V angle) {
  const SineAndCosine<V> both = sine_and_cosine(angle);
  return {both.cosine, both.sine};
}

/// The exponential of the part of `x` that lies in the algebra.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> exponential(const Su2<V>& x) {
  const V angle_squared = multiply_add(x[1], x[1], sum_of_products(x[2], x[2], x[3], x[3]));
  // A step turns a link by a small angle, whose series need only its square.
  constexpr auto series = trigonometric_series<ElementOf<V>>();
  V ratio = in_all_lanes<V>(series[0][0]);
  V cosine = in_all_lanes<V>(series[1][0]);
  TEMPLAT_UNROLL
  for (int term = 1; term <= series_terms<ElementOf<V>>; ++term) {
    const bool is_last = term == series_terms<ElementOf<V>>;
    ratio = multiply_add(ratio, angle_squared, in_all_lanes<V>(is_last ? 1 : series[0][is_last ? 0 : term]));
    cosine = multiply_add(cosine, angle_squared, in_all_lanes<V>(is_last ? 1 : series[1][is_last ? 0 : term]));
  }
  if (const auto is_large = angle_squared > 2; __builtin_expect(any_lane(is_large), 0)) {
    const V angle = square_root(angle_squared);
    const SineAndCosine<V> both = sine_and_cosine(angle);
    ratio = is_large ? both.sine / angle : ratio;
    cosine = is_large ? both.cosine : cosine;
  }
  return {cosine, ratio * x[1], ratio * x[2], ratio * x[3]};
}

/// Puts a matrix that rounding has moved off the group back on it.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> renormalised(const Su2<V>& u) {
  const V correction = add_scaled(-0.5F, norm_squared(u), in_all_lanes<V>(0.5F));
  return {multiply_add(correction, u[0], u[0]), multiply_add(correction, u[1], u[1]),
          multiply_add(correction, u[2], u[2]), multiply_add(correction, u[3], u[3])};
}

/// 2 - tr u for a member of the group, as |u - 1|^2, which does not cancel near the identity.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V trace_deficit(const Su2<V>& u) {
  return norm_squared(Su2<V>{u[0] - 1, u[1], u[2], u[3]});
}

}  // namespace templat::detail
