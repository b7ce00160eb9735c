#pragma once

// The functions and operators of formulas, for the host and for kernels alike.

#include <cmath>

#include "templat/io/formula.hpp"
#include "templat/parallel/logic.hpp"

namespace templat::detail {

enum class UnaryStep {
  negate,
  logical_not,
  abs,
  acos,
  asin,
  asinh,
  atan,
  atanh,
  cos,
  cosh,
  erf,
  exp,
  expm1,
  floor,
  log,
  log1p,
  sign,
  sin,
  sinh,
  sqrt,
  tan,
  tanh
};

enum class BinaryStep {
  add,
  subtract,
  multiply,
  divide,
  power,
  less,
  greater,
  at_most,
  at_least,
  logical_and,
  logical_or,
  min,
  max,
  atan2,
  mask  ///< The product, which is 0 if the second factor is, whatever the first.
};

/// What a formula with one operand does to it.
UnaryStep unary_step_of(const Formula& formula);
/// How a formula joins that operand to those before it.
BinaryStep binary_step_of(const Formula& formula, std::size_t operand);

KOKKOS_INLINE_FUNCTION double value_after(UnaryStep step, double x) {
  switch (step) {
    case UnaryStep::negate:
      return -x;
    case UnaryStep::logical_not:
      return logic::opposite(x);
    case UnaryStep::abs:
      return std::fabs(x);
    case UnaryStep::acos:
      return std::acos(x);
    case UnaryStep::asin:
      return std::asin(x);
    case UnaryStep::asinh:
      return std::asinh(x);
    case UnaryStep::atan:
      return std::atan(x);
    case UnaryStep::atanh:
      return std::atanh(x);
    case UnaryStep::cos:
      return std::cos(x);
    case UnaryStep::cosh:
      return std::cosh(x);
    case UnaryStep::erf:
      return std::erf(x);
    case UnaryStep::exp:
      return std::exp(x);
    case UnaryStep::expm1:
      return std::expm1(x);
    case UnaryStep::floor:
      return std::floor(x);
    case UnaryStep::log:
      return std::log(x);
    case UnaryStep::log1p:
      return std::log1p(x);
    case UnaryStep::sign:
      return logic::sign(x);
    case UnaryStep::sin:
      return std::sin(x);
    case UnaryStep::sinh:
      return std::sinh(x);
    case UnaryStep::sqrt:
      return std::sqrt(x);
    case UnaryStep::tan:
      return std::tan(x);
    default:
      return std::tanh(x);
  }
}

KOKKOS_INLINE_FUNCTION double value_after(BinaryStep step, double x, double y) {
  switch (step) {
    case BinaryStep::add:
      return x + y;
    case BinaryStep::subtract:
      return x - y;
    case BinaryStep::multiply:
      return x * y;
    case BinaryStep::divide:
      return x / y;
    case BinaryStep::power:
      return std::pow(x, y);
    case BinaryStep::less:
      return x < y ? 1 : 0;
    case BinaryStep::greater:
      return x > y ? 1 : 0;
    case BinaryStep::at_most:
      return x <= y ? 1 : 0;
    case BinaryStep::at_least:
      return x >= y ? 1 : 0;
    case BinaryStep::logical_and:
      return logic::both(x, y);
    case BinaryStep::logical_or:
      return logic::either(x, y);
    case BinaryStep::min:
      return logic::least(x, y);
    case BinaryStep::max:
      return logic::greatest(x, y);
    case BinaryStep::atan2:
      return x == 0 && y == 0 ? 0 : std::atan2(x, y);
    default:
      return y == 0 ? 0 : x * y;
  }
}

}  // namespace templat::detail
