#pragma once

// Reductions of an expression over the whole lattice. All are collective, work in double, give the same bits on
// any number of ranks and threads, and return NaN if a site is NaN; `sum` and `mean` also if one is infinite.

#include <limits>

#include "templat/lattice/operators.hpp"
#include "templat/parallel/site_sums.hpp"

namespace templat {
namespace detail {

template <typename Bound>
struct AsTerm {
  Bound value_at;

  template <int NDim>
  KOKKOS_FORCEINLINE_FUNCTION Array<double, 1> operator()(const Index<NDim>& site) const {
    return {static_cast<double>(value_at(site))};
  }
};

/// Integers in the order of the doubles they stand for, with NaN above all.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t to_ordered(double value) {
  const auto bits = same_bits<std::int64_t>(value);
  if (value != value) return INT64_MAX;
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

inline double from_ordered(std::int64_t key) { return same_bits<double>(key < 0 ? key ^ INT64_MAX : key); }

template <typename Bound>
struct KeepLargest {
  Bound value_at;

  template <int NDim>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<NDim>& site, std::int64_t& largest) const {
    largest = larger(largest, to_ordered(static_cast<double>(value_at(site))));
  }
};

/// Fills the ghosts that `node` reads, and returns its lattice.
template <typename Node>
std::shared_ptr<const Decomposition> prepare(const Node& node) {
  const auto needs = needs_of(node);
  refresh_ghosts(needs.shifted_fields);
  return needs.lattice;
}

template <Expression Operand>
double sum(const Operand& f) {
  const auto node = as_node(f);
  constexpr int NDim = NodeOf<Operand>::dimension;
  const auto lattice = prepare(node);
  return sum_over_sites<1>("field.sum", Box<NDim>{{}, to_index<NDim>(lattice->local)},
                           AsTerm<decltype(node.bind())>{node.bind()}, lattice->ranks)[0];
}

template <Expression Operand>
double mean(const Operand& f) {
  return sum(f) / static_cast<double>(product(needs_of(as_node(f)).lattice->extents));
}

template <Expression Operand>
double max(const Operand& f) {
  const auto node = as_node(f);
  constexpr int NDim = NodeOf<Operand>::dimension;
  const auto lattice = prepare(node);
  std::int64_t largest = 0;
  reduce_over_indices("field.max", Box<NDim>{{}, to_index<NDim>(lattice->local)},
                      KeepLargest<decltype(node.bind())>{node.bind()}, Kokkos::Max<std::int64_t>(largest));
  lattice->ranks.max(std::span(&largest, 1));
  return from_ordered(largest);
}

template <Expression Operand>
double min(const Operand& f) {
  return 0 - max(-f);
}

template <Expression Operand>
double max_abs(const Operand& f) {
  return max(abs(f)) + 0.0;
}

}  // namespace detail

using detail::max;
using detail::max_abs;
using detail::mean;
using detail::min;
using detail::sum;

}  // namespace templat
