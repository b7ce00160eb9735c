#pragma once

#include "templat/parallel/array.hpp"

namespace templat {
namespace detail {

template <typename T, int NDim>
struct Pointers {
  using type = typename Pointers<T, NDim - 1>::type*;
};

template <typename T>
struct Pointers<T, 0> {
  using type = T;
};

template <typename View, typename Source, int NDim, int... Axes>
View view_with_extents(const Source& source, const Index<NDim>& extents, std::integer_sequence<int, Axes...> /*axes*/) {
  return View(source, extents[Axes]...);
}

template <typename View, int NDim, int... Axes>
KOKKOS_FORCEINLINE_FUNCTION typename View::reference_type element(const View& view, const Index<NDim>& index,
                                                                  std::integer_sequence<int, Axes...> /*axes*/) {
  return view(index[Axes]...);
}

}  // namespace detail

/// Kokkos::View<T*>, <T**>, ... with the last axis contiguous on every back end.
template <typename T, int NDim, typename Space = MemorySpace>
using NDView = Kokkos::View<typename detail::Pointers<T, NDim>::type, Kokkos::LayoutRight, Space>;

/// A new view, filled with zeros.
template <typename T, int NDim>
NDView<T, NDim> make_view(const std::string& label, const Index<NDim>& extents) {
  return detail::view_with_extents<NDView<T, NDim>>(label, extents, std::make_integer_sequence<int, NDim>());
}

/// view(index[0], index[1], ...)
template <typename View, int NDim>
KOKKOS_FORCEINLINE_FUNCTION typename View::reference_type at(const View& view, const Index<NDim>& index) {
  return detail::element(view, index, std::make_integer_sequence<int, NDim>());
}

}  // namespace templat
