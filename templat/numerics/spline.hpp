#pragma once

#include <vector>

#include "templat/core/buffer.hpp"

namespace templat::detail {

struct Knot {
  double x;
  double y;
  double curvature;
};

/// Of the natural cubic spline. `x` increases strictly and is not empty.
std::vector<Knot> spline_knots(const std::vector<double>& x, const std::vector<double>& y);

/// The knot at which the piece that holds `x` starts. That piece lies between the knots `low` and `high`.
KOKKOS_FORCEINLINE_FUNCTION const Knot* piece_at(const Knot* knots, std::int64_t low, std::int64_t high, double x) {
  while (high - low > 1) {
    const std::int64_t middle = (low + high) / 2;
    (x < knots[middle].x ? high : low) = middle;
  }
  return knots + low;
}

/// The spline's derivative of that order, on the piece that starts at that knot.
template <int Order>
KOKKOS_FORCEINLINE_FUNCTION double on_piece(const Knot* piece, double x) {
  const Knot left = piece[0];
  const Knot right = piece[1];
  const double width = right.x - left.x;
  const double b = (x - left.x) / width;
  const double a = 1 - b;
  if constexpr (Order == 0)
    return a * left.y + b * right.y -
           a * b * ((1 + a) * left.curvature + (1 + b) * right.curvature) * width * width / 6;
  else if constexpr (Order == 1)
    return (right.y - left.y) / width +
           ((3 * b * b - 1) * right.curvature - (3 * a * a - 1) * left.curvature) * width / 6;
  else
    return a * left.curvature + b * right.curvature;
}

/// The same at an `x` between its first knot and knots[last], with last > 0.
template <int Order = 0>
KOKKOS_INLINE_FUNCTION double spline_at(const Knot* knots, std::int64_t last, double x) {
  return on_piece<Order>(piece_at(knots, 0, last, x), x);
}

/// A natural cubic spline for kernels, constant beyond its ends.
class Spline {
 public:
  Spline(const std::vector<double>& x, const std::vector<double>& y)
      : knots_(Buffer::from_host("spline", spline_knots(x, y))), last_(std::ssize(x) - 1) {}

  KOKKOS_INLINE_FUNCTION double operator()(double x) const {
    const Knot* const knots = knots_.data<Knot>();
    return x <= knots[0].x ? knots[0].y : x >= knots[last_].x ? knots[last_].y : spline_at(knots, last_, x);
  }

 private:
  Buffer knots_;
  std::int64_t last_;
};

}  // namespace templat::detail
