#pragma once

// Kokkos calls a functor with one argument an axis, in the policy's order. These wrappers hand the body a
// single Index in logical order instead, so that one body serves every dimension and access order.

#include "templat/parallel/policies.hpp"
#include "templat/parallel/tuple.hpp"

namespace templat {

/// For `box_policy` and `site_policy`: calls body(index).
template <int NDim, typename Body, AccessOrder Order = default_order>
struct NDLambda {
  Body body;

  template <typename... Indices>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Indices... indices) const {
    body(detail::in_order<Order>(Index<NDim>{static_cast<std::int64_t>(indices)...}));
  }
};

/// For `outer_policy`: calls body(index) along the last axis of `box` in a vectorised loop.
/// The sites of a row must not depend on each other.
template <int NDim, typename Body, AccessOrder Order = default_order>
struct InnerLoopLambda {
  Body body;
  Box<NDim> box;

  template <typename... Indices>
  TEMPLAT_FLATTEN KOKKOS_INLINE_FUNCTION void operator()(Indices... indices) const {
    const Index<int{sizeof...(Indices)}> outer{static_cast<std::int64_t>(indices)...};
    Index<NDim> row{};
    std::int64_t begin = box.begin[NDim - 1];
    std::int64_t end = box.end[NDim - 1];
    if constexpr (NDim == 1) {
      begin += outer[0] * detail::run_length;
      end = detail::smaller(end, begin + detail::run_length);
    } else {
      for (int d = 0; d < NDim - 1; ++d) row[d] = detail::in_order<Order>(outer)[d];
    }
    TEMPLAT_SIMD
    for (std::int64_t i = begin; i < end; ++i) call(row, i);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void call(Index<NDim> site, std::int64_t i) const {
    site[NDim - 1] = i;
    body(site);
  }
};

/// For a `parallel_reduce` over `box_policy` or `site_policy`: calls body(index, partial).
template <int NDim, typename Body, typename Value, AccessOrder Order = default_order,
          typename Axes = std::make_integer_sequence<int, NDim>>
struct ReduceLambda;

template <int NDim, typename Body, typename Value, AccessOrder Order, int... Axes>
struct ReduceLambda<NDim, Body, Value, Order, std::integer_sequence<int, Axes...>> {
  // Kokkos finds the type to reduce from the signature, so that cannot be a template.
  template <int>
  using Coordinate = std::int64_t;

  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Coordinate<Axes>... indices, Value& partial) const {
    body(detail::in_order<Order>(Index<NDim>{indices...}), partial);
  }
};

/// Calls body(index) for every index of `box`, in the way that suits the back end.
template <AccessOrder Order = default_order, int NDim, typename Body>
void for_each_index(const std::string& label, const Box<NDim>& box, const Body& body) {
  if (box.size() == 0) return;
  if constexpr (on_gpu)
    Kokkos::parallel_for(label, box_policy<Order>(box), NDLambda<NDim, Body, Order>{body});
  else
    Kokkos::parallel_for(label, outer_policy<Order>(box), InnerLoopLambda<NDim, Body, Order>{body, box});
}

/// Calls body(index, partial) for every index of `box`, and combines with a Kokkos reducer, on this rank only.
template <AccessOrder Order = default_order, int NDim, typename Body, typename Reducer>
void reduce_over_indices(const std::string& label, const Box<NDim>& box, const Body& body, const Reducer& reducer) {
  using Wrapper = ReduceLambda<NDim, Body, typename Reducer::value_type, Order>;
  if (box.size() == 0)
    Kokkos::parallel_reduce(label, detail::RangePolicy(0, 0),
                            KOKKOS_LAMBDA(std::int64_t, typename Reducer::value_type&){}, reducer);
  else
    Kokkos::parallel_reduce(label, box_policy<Order>(box), Wrapper{body}, reducer);
}

}  // namespace templat
