#pragma once

#include <vector>

#include "templat/core/buffer.hpp"

namespace templat::detail {

/// A natural cubic spline for kernels, constant beyond its ends.
class Spline {
 public:
  /// `x` increases strictly and is not empty.
  Spline(const std::vector<double>& x, const std::vector<double>& y);

  KOKKOS_INLINE_FUNCTION double operator()(double x) const {
    const Knot* const knots = knots_.data<Knot>();
    if (x <= knots[0].x) return knots[0].y;
    if (x >= knots[last_].x) return knots[last_].y;
    std::int64_t low = 0;
    for (std::int64_t high = last_; high - low > 1;) {
      const std::int64_t middle = (low + high) / 2;
      (x < knots[middle].x ? high : low) = middle;
    }
    const Knot left = knots[low];
    const Knot right = knots[low + 1];
    const double width = right.x - left.x;
    const double b = (x - left.x) / width;
    const double a = 1 - b;
    return a * left.y + b * right.y -
           a * b * ((1 + a) * left.curvature + (1 + b) * right.curvature) * width * width / 6;
  }

 private:
  struct Knot {
    double x;
    double y;
    double curvature;
  };

  Buffer knots_;
  std::int64_t last_;
};

}  // namespace templat::detail
