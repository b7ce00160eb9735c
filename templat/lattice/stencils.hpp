#pragma once

// Shifts and differences in lattice units: divide by dx, or by dx^2 for the Laplacian.

#include "templat/lattice/operators.hpp"

namespace templat {
namespace detail {

template <typename Bound, int NDim>
struct Shifted {
  Bound value_at;
  Index<NDim> steps;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index<NDim> site) const {
    TEMPLAT_UNROLL
    for (int d = 0; d < NDim; ++d) site[d] += steps[d];
    return value_at(site);
  }
};

template <typename Node>
struct ShiftNode {
  using value_type = typename Node::value_type;
  static constexpr int dimension = Node::dimension;
  Node operand;
  Index<dimension> steps;

  void visit(Reads<dimension>& needs, Reach<dimension> reach) const {
    for (int d = 0; d < dimension; ++d) {
      reach.low[d] += steps[d];
      reach.high[d] += steps[d];
    }
    operand.visit(needs, reach);
  }
  [[nodiscard]] auto bind() const { return Shifted<decltype(operand.bind()), dimension>{operand.bind(), steps}; }
};

template <typename Bound, int NDim>
struct SecondDifferences {
  Bound value_at;
  Index<NDim> steps;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Index<NDim>& site) const {
    const auto centre = value_at(site);
    decltype(centre + centre) sum{};
    TEMPLAT_UNROLL
    for (int d = 0; d < NDim; ++d) {
      Index<NDim> above = site;
      Index<NDim> below = site;
      above[d] += steps[d];
      below[d] -= steps[d];
      // Subtracting first keeps small fluctuations accurate on top of a large mean.
      sum = sum + ((value_at(above) - centre) + (value_at(below) - centre));
    }
    return sum;
  }
};

template <typename Node>
struct LaplacianNode {
  using value_type = decltype(typename Node::value_type() + typename Node::value_type());
  static constexpr int dimension = Node::dimension;
  Node operand;
  Index<dimension> steps;

  void visit(Reads<dimension>& needs, Reach<dimension> reach) const {
    for (int d = 0; d < dimension; ++d) {
      reach.low[d] -= steps[d];
      reach.high[d] += steps[d];
    }
    operand.visit(needs, reach);
  }
  [[nodiscard]] auto bind() const {
    return SecondDifferences<decltype(operand.bind()), dimension>{operand.bind(), steps};
  }
};

/// A step along an axis of one site leads back to that site.
template <typename Node>
Index<Node::dimension> without_idle_steps(const Node& node, Index<Node::dimension> steps) {
  const auto lattice = needs_of(node).lattice;
  for (int d = 0; d < Node::dimension; ++d)
    if (lattice->extents[d] == 1) steps[d] = 0;
  return steps;
}

/// f(site + steps along `axis`). Its fields need as many ghost layers as all shifts reach together.
template <Expression Operand>
ShiftNode<NodeOf<Operand>> shift(const Operand& f, int axis, int steps = 1) {
  require_axis(axis, NodeOf<Operand>::dimension);
  Index<NodeOf<Operand>::dimension> along{};
  along[axis] = steps;
  return {as_node(f), without_idle_steps(as_node(f), along)};
}

template <Expression Operand>
auto forward_difference(const Operand& f, int axis) {
  return shift(f, axis, 1) - f;
}

template <Expression Operand>
auto backward_difference(const Operand& f, int axis) {
  return f - shift(f, axis, -1);
}

template <Expression Operand>
auto centred_difference(const Operand& f, int axis) {
  return (shift(f, axis, 1) - shift(f, axis, -1)) * 0.5;
}

/// Second order: a plane wave has eigenvalue -4 sum_d sin^2(k_d / 2).
template <Expression Operand>
LaplacianNode<NodeOf<Operand>> laplacian(const Operand& f) {
  Index<NodeOf<Operand>::dimension> steps{};
  for (std::int64_t& step : steps.values) step = 1;
  return {as_node(f), without_idle_steps(as_node(f), steps)};
}

}  // namespace detail

using detail::backward_difference;
using detail::centred_difference;
using detail::forward_difference;
using detail::laplacian;
using detail::shift;

}  // namespace templat
