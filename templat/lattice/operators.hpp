#pragma once

// Arithmetic, comparisons and maths functions on field expressions. The nodes live in `detail`, so each
// function is declared there too, for argument-dependent lookup.

#include "templat/lattice/expression.hpp"

namespace templat {
namespace detail {

template <typename Left, typename Right>
concept Operands = ExpressionOrNumber<Left> && ExpressionOrNumber<Right> &&(Expression<Left> || Expression<Right>);

struct Choose {
  template <typename Yes, typename No>
  KOKKOS_FORCEINLINE_FUNCTION std::common_type_t<Yes, No> operator()(bool condition, Yes yes, No no) const {
    return condition ? yes : no;
  }
};

template <typename T, int NDim>
struct Coordinate {
  int axis;
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const Index<NDim>& site) const { return static_cast<T>(site[axis]); }
};

/// `yes` where `condition` holds, and `no` elsewhere.
template <Expression Condition, ExpressionOrNumber Yes, ExpressionOrNumber No>
auto where(const Condition& condition, const Yes& yes, const No& no) {
  using Partner = NodeOf<std::conditional_t<Expression<Yes>, Yes, std::conditional_t<Expression<No>, No, Condition>>>;
  return apply_to<Choose>(as_node(condition), as_node_beside<Partner>(yes), as_node_beside<Partner>(no));
}

inline void require_axis(int axis, int dimension) {
  if (axis < 0 || axis >= dimension)
    throw InputError("There is no axis ", axis, ": this lattice has axes 0 to ", dimension - 1, ".");
}

}  // namespace detail

using detail::where;

/// The global index of each site along `axis`.
template <typename T = double, int NDim>
auto coordinate(const Lattice<NDim>& lattice, int axis) {
  detail::require_axis(axis, NDim);
  return site_function<T>(lattice, detail::Coordinate<T, NDim>{axis});
}

#define TEMPLAT_UNARY(function, Name, formula)               \
  namespace detail {                                         \
  struct Name {                                              \
    template <typename X>                                    \
    KOKKOS_FORCEINLINE_FUNCTION auto operator()(X x) const { \
      return formula;                                        \
    }                                                        \
  };                                                         \
  template <Expression Operand>                              \
  auto function(const Operand& operand) {                    \
    return apply_to<Name>(as_node(operand));                 \
  }                                                          \
  }                                                          \
  using detail::function;

#define TEMPLAT_BINARY(function, Name, formula)                                              \
  namespace detail {                                                                         \
  struct Name {                                                                              \
    template <typename X, typename Y>                                                        \
    KOKKOS_FORCEINLINE_FUNCTION auto operator()(X x, Y y) const {                            \
      return formula;                                                                        \
    }                                                                                        \
  };                                                                                         \
  template <typename Left, typename Right>                                                   \
  requires Operands<Left, Right>                                                             \
  auto function(const Left& left, const Right& right) { return combine<Name>(left, right); } \
  }                                                                                          \
  using detail::function;

TEMPLAT_UNARY(operator-, Negate, -x)
TEMPLAT_UNARY(operator!, Not, !x)
TEMPLAT_UNARY(square, Square, (x * x))
TEMPLAT_UNARY(abs, Abs, x < 0 ? -x : x)
TEMPLAT_UNARY(sqrt, Sqrt, std::sqrt(x))
TEMPLAT_UNARY(exp, Exp, std::exp(x))
TEMPLAT_UNARY(log, Log, std::log(x))
TEMPLAT_UNARY(sin, Sin, std::sin(x))
TEMPLAT_UNARY(cos, Cos, std::cos(x))
TEMPLAT_UNARY(tan, Tan, std::tan(x))
TEMPLAT_UNARY(atan, Atan, std::atan(x))
TEMPLAT_UNARY(sinh, Sinh, std::sinh(x))
TEMPLAT_UNARY(cosh, Cosh, std::cosh(x))
TEMPLAT_UNARY(tanh, Tanh, std::tanh(x))

TEMPLAT_BINARY(operator+, Plus, x + y)
TEMPLAT_BINARY(operator-, Minus, x - y)
TEMPLAT_BINARY(operator*, Times, (x * y))
TEMPLAT_BINARY(operator/, Over, x / y)
TEMPLAT_BINARY(operator<, Less, x < y)
TEMPLAT_BINARY(operator>, Greater, x > y)
TEMPLAT_BINARY(operator<=, AtMost, x <= y)
TEMPLAT_BINARY(operator>=, AtLeast, x >= y)
TEMPLAT_BINARY(operator&&, And, (x && y))
TEMPLAT_BINARY(operator||, Or, (x || y))
TEMPLAT_BINARY(pow, Power, std::pow(x, y))
TEMPLAT_BINARY(atan2, Atan2, std::atan2(x, y))
TEMPLAT_BINARY(fmin, Lesser, std::fmin(x, y))
TEMPLAT_BINARY(fmax, Greatest, std::fmax(x, y))

#undef TEMPLAT_UNARY
#undef TEMPLAT_BINARY

}  // namespace templat
