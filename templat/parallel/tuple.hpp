#pragma once

#include <cstddef>
#include <utility>

#include "templat/core/kokkos.hpp"

namespace templat {
namespace detail {

template <std::size_t Position, typename T>
struct TupleElement {
  T value;
};

template <typename Positions, typename... Ts>
struct TupleElements;

template <std::size_t... Positions, typename... Ts>
struct TupleElements<std::index_sequence<Positions...>, Ts...> : TupleElement<Positions, Ts>... {
  TupleElements() = default;
  KOKKOS_FORCEINLINE_FUNCTION constexpr explicit TupleElements(const Ts&... values) requires(sizeof...(Ts) > 0)
      : TupleElement<Positions, Ts>{values}... {}
};

}  // namespace detail

/// A tuple that kernels can use, which std::tuple is not.
template <typename... Ts>
struct Tuple : detail::TupleElements<std::index_sequence_for<Ts...>, Ts...> {
  Tuple() = default;
  KOKKOS_FORCEINLINE_FUNCTION constexpr explicit Tuple(const Ts&... values) requires(sizeof...(Ts) > 0)
      : detail::TupleElements<std::index_sequence_for<Ts...>, Ts...>(values...) {}
};

template <std::size_t Position, typename T>
KOKKOS_FORCEINLINE_FUNCTION constexpr const T& get(const detail::TupleElement<Position, T>& element) {
  return element.value;
}

template <std::size_t Position, typename T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T& get(detail::TupleElement<Position, T>& element) {
  return element.value;
}

namespace detail {

template <typename... Ts>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tuple<Ts...> tuple_of(const Ts&... values) {
  return Tuple<Ts...>(values...);
}

/// The elements at Start, Start + Step, ...
template <int Start, int Step, typename Source, int... Is>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto pick([[maybe_unused]] const Source& tuple,
                                                std::integer_sequence<int, Is...> /*count*/) {
  return tuple_of(get<Start + Step * Is>(tuple)...);
}

}  // namespace detail

/// The first `Count` elements, as a tuple.
template <int Count, typename... Ts>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto tuple_first(const Tuple<Ts...>& tuple) {
  static_assert(0 <= Count && Count <= int{sizeof...(Ts)}, "tuple_first: the tuple has fewer elements than that");
  return detail::pick<0, 1>(tuple, std::make_integer_sequence<int, Count>());
}

/// The last `Count` elements, as a tuple.
template <int Count, typename... Ts>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto tuple_last(const Tuple<Ts...>& tuple) {
  static_assert(0 <= Count && Count <= int{sizeof...(Ts)}, "tuple_last: the tuple has fewer elements than that");
  return detail::pick<int{sizeof...(Ts)} - Count, 1>(tuple, std::make_integer_sequence<int, Count>());
}

template <typename... Ts>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto reverse_tuple(const Tuple<Ts...>& tuple) {
  return detail::pick<int{sizeof...(Ts)} - 1, -1>(tuple, std::make_integer_sequence<int, int{sizeof...(Ts)}>());
}

}  // namespace templat
