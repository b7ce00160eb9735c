#pragma once

// The nodes of field expressions. On the host a tree holds its fields alive. `bind` turns it into a tree of
// plain pointers that a kernel calls with a site, counted from this rank's first owned one. `visit` reports the
// fields that the tree reads, and how far from the site.

#include <type_traits>

#include "templat/core/errors.hpp"
#include "templat/lattice/halo.hpp"
#include "templat/lattice/lattice.hpp"
#include "templat/tuning/launchers.hpp"

namespace templat {

template <typename T, int NDim>
class Field;

namespace detail {

/// The least and greatest offset from the site along each axis.
template <int NDim>
struct Reach {
  Index<NDim> low{};
  Index<NDim> high{};
};

/// What evaluating an expression needs.
template <int NDim>
struct Reads {
  std::shared_ptr<const Decomposition> lattice;
  std::vector<SharedStorage> shifted_fields;
  std::vector<const FieldStorage*> fields;
  Index<NDim> ghosts{};

  void add(const std::shared_ptr<const Decomposition>& other) {
    if (lattice) require_same_lattice(*lattice, *other);
    lattice = other;
  }

  void add(const SharedStorage& field, const Reach<NDim>& reach) {
    bool shifted = false;
    for (int d = 0; d < NDim; ++d) {
      const std::int64_t depth = larger(-reach.low[d], reach.high[d]);
      if (depth > field->ghosts()[d])
        throw InputError("This expression reaches ", depth, " sites along axis ", d, ", but its field has ",
                         field->ghosts()[d], " ghost layers. Make the field with more.");
      ghosts[d] = larger(ghosts[d], depth);
      shifted = shifted || depth > 0;
    }
    if (shifted) shifted_fields.push_back(field);
    fields.push_back(field.get());
  }
};

template <typename T, int NDim>
struct ArrayReader {
  const T* first_owned;
  Index<NDim> strides;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(const Index<NDim>& site) const {
    return first_owned[offset_of(site, strides)];
  }
};

template <typename T, int NDim>
struct FieldNode {
  using value_type = T;
  static constexpr int dimension = NDim;
  std::shared_ptr<const Decomposition> lattice;
  SharedStorage storage;

  void visit(Reads<NDim>& needs, const Reach<NDim>& reach) const {
    needs.add(lattice);
    needs.add(storage, reach);
  }
  [[nodiscard]] ArrayReader<T, NDim> bind() const {
    return {reinterpret_cast<const T*>(storage->owned().data), to_index<NDim>(storage->owned().strides)};
  }
};

template <typename T, int NDim>
struct ConstantNode {
  using value_type = T;
  static constexpr int dimension = NDim;
  T value;

  void visit(Reads<NDim>& /*needs*/, const Reach<NDim>& /*reach*/) const {}
  [[nodiscard]] ConstantNode bind() const { return *this; }
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const Index<NDim>& /*site*/) const { return value; }
};

template <typename Function, int NDim>
struct AtGlobalSite {
  Function function;
  Index<NDim> origin;
  Index<NDim> extents;
  bool may_wrap;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index<NDim> site) const {
    for (int d = 0; d < NDim; ++d) site[d] += origin[d];
    if (may_wrap)
      for (int d = 0; d < NDim; ++d) site[d] = (site[d] % extents[d] + extents[d]) % extents[d];
    return function(site);
  }
};

/// function(global site), where the function returns a T.
template <typename T, int NDim, typename Function>
struct SiteNode {
  using value_type = T;
  static constexpr int dimension = NDim;
  std::shared_ptr<const Decomposition> lattice;
  Function function;
  mutable bool shifted = false;

  void visit(Reads<NDim>& needs, const Reach<NDim>& reach) const {
    needs.add(lattice);
    shifted = !(reach.low == Index<NDim>{} && reach.high == Index<NDim>{});
  }
  [[nodiscard]] AtGlobalSite<Function, NDim> bind() const {
    return {function, to_index<NDim>(lattice->origin), to_index<NDim>(lattice->extents), shifted};
  }
};

template <typename Operation, typename Positions, typename... Operands>
struct Applied;

template <typename Operation, std::size_t... Positions, typename... Operands>
struct Applied<Operation, std::index_sequence<Positions...>, Operands...> {
  Tuple<Operands...> operands;

  template <int NDim>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Index<NDim>& site) const {
    return Operation()(get<Positions>(operands)(site)...);
  }
};

/// Operation()(operands...), site by site.
template <typename Operation, typename First, typename... Others>
struct OperationNode {
  using value_type = std::invoke_result_t<Operation, typename First::value_type, typename Others::value_type...>;
  static constexpr int dimension = First::dimension;
  static_assert(((Others::dimension == dimension) && ...), "these fields have different dimensions");
  std::tuple<First, Others...> operands;

  void visit(Reads<dimension>& needs, const Reach<dimension>& reach) const {
    std::apply([&](const auto&... each) { (each.visit(needs, reach), ...); }, operands);
  }
  [[nodiscard]] auto bind() const {
    return std::apply(
        [](const auto&... each) {
          return Applied<Operation, std::index_sequence_for<First, Others...>, decltype(each.bind())...>{
              tuple_of(each.bind()...)};
        },
        operands);
  }
};

template <typename Node>
concept ExpressionNode = requires(const Node& node) {
  typename Node::value_type;
  Node::dimension;
  node.bind();
};

template <typename T, int NDim>
auto as_node(const Field<T, NDim>& field) {
  if constexpr (std::is_arithmetic_v<T>)
    return FieldNode<T, NDim>{field.lattice().decomposition(), field.storage()};
  else
    return field.node();
}

template <ExpressionNode Node>
Node as_node(const Node& node) {
  return node;
}

template <typename Operand>
using NodeOf = decltype(as_node(std::declval<const Operand&>()));

}  // namespace detail

/// A field, or a formula of fields that has not been evaluated yet.
template <typename Operand>
concept Expression = requires(const Operand& operand) {
  detail::as_node(operand);
};

namespace detail {

template <typename Operand>
concept ExpressionOrNumber = Expression<Operand> || std::is_arithmetic_v<Operand>;

/// A number beside a floating-point expression takes its type, so that 0.5 * f stays in float.
template <typename Partner, typename Operand>
auto as_node_beside(const Operand& operand) {
  if constexpr (Expression<Operand>) {
    return as_node(operand);
  } else {
    using PartnerValue = typename Partner::value_type;
    using T = std::conditional_t<std::is_floating_point_v<PartnerValue>, PartnerValue, Operand>;
    return ConstantNode<T, Partner::dimension>{static_cast<T>(operand)};
  }
}

template <typename Operation, typename... Nodes>
OperationNode<Operation, Nodes...> apply_to(const Nodes&... nodes) {
  return {{nodes...}};
}

template <typename Operation, typename Left, typename Right>
auto combine(const Left& left, const Right& right) {
  using Partner = NodeOf<std::conditional_t<Expression<Left>, Left, Right>>;
  return apply_to<Operation>(as_node_beside<Partner>(left), as_node_beside<Partner>(right));
}

template <typename Node>
Reads<Node::dimension> needs_of(const Node& node) {
  Reads<Node::dimension> needs;
  node.visit(needs, {});
  return needs;
}

template <typename T, int NDim, typename Bound>
struct Store {
  T* first_owned;
  Index<NDim> strides;
  Bound value_at;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<NDim>& site) const {
    first_owned[offset_of(site, strides)] = static_cast<T>(value_at(site));
  }
};

/// The interior overlaps the halo exchange.
template <int NDim, typename Kernel>
void store_at_all_sites(const Kernel& store, const Reads<NDim>& needs) {
  Halo halo;
  const std::vector<SharedStorage> stale = with_stale_ghosts(needs.shifted_fields);
  const bool overlap = !stale.empty() && needs.lattice->ranks.size() > 1;
  const auto boxes = peel(Box<NDim>{{}, to_index<NDim>(needs.lattice->local)}, overlap ? needs.ghosts : Index<NDim>{});
  const Decomposition& lattice = *needs.lattice;
  const Shape shape = lattice.largest_local();
  halo.start(stale);
  if (!overlap) halo.finish();
  TuningContext context("field.assign", problem_of<Kernel>(shape), lattice.ranks, lattice.is_worth_tuning());
  launch_usual<NDim>(context, "field.assign", shape, {boxes.interior}, store);
  halo.finish();
  launch_usual<NDim>(context, "field.assign", shape, boxes.shell, store);
}

/// Writes `node` to `target`, which it must not read at other sites.
template <typename T, typename Node>
void evaluate(const Block& target, const Node& node, const Reads<Node::dimension>& needs) {
  constexpr int NDim = Node::dimension;
  store_at_all_sites(Store<T, NDim, decltype(node.bind())>{reinterpret_cast<T*>(target.data),
                                                           to_index<NDim>(target.strides), node.bind()},
                     needs);
}

}  // namespace detail

/// The expression function(site), where `site` is the global Index and `function` can run in a kernel.
template <typename T, int NDim, typename Function>
detail::SiteNode<T, NDim, Function> site_function(const Lattice<NDim>& lattice, const Function& function) {
  return {lattice.decomposition(), function};
}

}  // namespace templat
