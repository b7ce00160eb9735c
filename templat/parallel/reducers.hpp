#pragma once

// A reducer is a type with a `value_type` that can be copied as bytes, and two static functions that kernels can
// call: identity(), and join(into, value), which must be associative and commutative. Write your own likewise.
// If `is_exact` is true, the order of joins changes no bit, and the launch may be tuned.

#include <limits>

#include "templat/parallel/tuple.hpp"

namespace templat {
namespace detail {

template <typename T>
struct Ends {
  using Limits = std::numeric_limits<T>;
  static constexpr T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T bottom = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
};

/// A total order, so that no result depends on the order of joins: NaN comes first either way, and -0 is below 0.
template <bool Largest, typename T>
KOKKOS_FORCEINLINE_FUNCTION bool outranks(T first, T second) {
  if constexpr (std::is_floating_point_v<T>) {
    if (first != first || second != second) return second == second;
    if (first == second) return std::signbit(first) != std::signbit(second) && std::signbit(first) != Largest;
  }
  return Largest ? first > second : first < second;
}

template <typename Reducer>
concept ExactReducer = Reducer::is_exact;

}  // namespace detail

namespace reducers {

// `Builtin` is Kokkos's own reducer, for back ends that take no other.
#define TEMPLAT_REDUCER(Name, start, joined, exact)                                                \
  template <typename T>                                                                            \
  struct Name {                                                                                    \
    using value_type = T;                                                                          \
    template <typename Space>                                                                      \
    using Builtin = Kokkos::Name<T, Space>;                                                        \
    static constexpr bool is_exact = exact;                                                        \
    KOKKOS_FORCEINLINE_FUNCTION static T identity() { return start; }                              \
    KOKKOS_FORCEINLINE_FUNCTION static void join(T& a, const T& b) { a = static_cast<T>(joined); } \
  };

TEMPLAT_REDUCER(Sum, 0, a + b, std::is_integral_v<T>)
TEMPLAT_REDUCER(Prod, 1, (a * b), std::is_integral_v<T>)
TEMPLAT_REDUCER(Min, detail::Ends<T>::top, detail::outranks<false>(b, a) ? b : a, true)
TEMPLAT_REDUCER(Max, detail::Ends<T>::bottom, detail::outranks<true>(b, a) ? b : a, true)
TEMPLAT_REDUCER(LAnd, 1, (a && b), true)
TEMPLAT_REDUCER(LOr, 0, (a || b), true)
TEMPLAT_REDUCER(BAnd, static_cast<T>(~T{0}), (a & b), true)
TEMPLAT_REDUCER(BOr, 0, (a | b), true)

#undef TEMPLAT_REDUCER

template <typename T>
struct Located {
  T value;
  std::int64_t place;
};

/// Of equal values, the one at the lowest place.
template <typename T, bool Largest>
struct ExtremeLoc {
  using value_type = Located<T>;
  static constexpr bool is_exact = true;

  KOKKOS_FORCEINLINE_FUNCTION static value_type identity() {
    return {Largest ? Max<T>::identity() : Min<T>::identity(), INT64_MAX};
  }
  KOKKOS_FORCEINLINE_FUNCTION static void join(value_type& a, const value_type& b) {
    if (Largest ? b.value < a.value : b.value > a.value) return;  // By far the most frequent case.
    if (detail::outranks<Largest>(b.value, a.value) ||
        (b.place < a.place && !detail::outranks<Largest>(a.value, b.value)))
      a = b;
  }
};

template <typename T>
using MinLoc = ExtremeLoc<T, false>;
template <typename T>
using MaxLoc = ExtremeLoc<T, true>;

/// Several reductions in one pass. The value is a Tuple.
template <typename... Reducers>
struct Combined {
  using value_type = Tuple<typename Reducers::value_type...>;
  static constexpr bool is_exact = (detail::ExactReducer<Reducers> && ...);

  KOKKOS_FORCEINLINE_FUNCTION static value_type identity() { return value_type(Reducers::identity()...); }
  KOKKOS_FORCEINLINE_FUNCTION static void join(value_type& a, const value_type& b) {
    join_each(a, b, std::index_sequence_for<Reducers...>());
  }

 private:
  template <std::size_t... Positions>
  KOKKOS_FORCEINLINE_FUNCTION static void join_each(value_type& a, const value_type& b,
                                                    std::index_sequence<Positions...> /*all*/) {
    (Reducers::join(get<Positions>(a), get<Positions>(b)), ...);
  }
};

}  // namespace reducers
}  // namespace templat
