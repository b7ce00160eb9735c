#include "templat/numerics/spline.hpp"

namespace templat::detail {

std::vector<Knot> spline_knots(const std::vector<double>& x, const std::vector<double>& y) {
  const std::int64_t last = std::ssize(x) - 1;
  std::vector<Knot> knots;
  for (std::int64_t i = 0; i <= last; ++i) knots.push_back({x[i], y[i], 0});
  // The tridiagonal system for the curvatures, which vanish at both ends.
  std::vector<double> upper(x.size(), 0);
  for (std::int64_t i = 1; i < last; ++i) {
    const double left = x[i] - x[i - 1];
    const double right = x[i + 1] - x[i];
    const double bend = 6 * ((y[i + 1] - y[i]) / right - (y[i] - y[i - 1]) / left);
    const double pivot = 2 * (left + right) - left * upper[i - 1];
    upper[i] = right / pivot;
    knots[i].curvature = (bend - left * knots[i - 1].curvature) / pivot;
  }
  for (std::int64_t i = last - 1; i > 0; --i) knots[i].curvature -= upper[i] * knots[i + 1].curvature;
  return knots;
}

}  // namespace templat::detail
