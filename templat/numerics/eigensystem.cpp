#include "templat/numerics/eigensystem.hpp"

#include <algorithm>
#include <cmath>

namespace templat::detail {

Eigensystem eigensystem_of(std::vector<double> matrix, int side) {
  constexpr int most_sweeps = 50;
  Eigensystem found{{}, std::vector<double>(matrix.size())};
  for (int i = 0; i < side; ++i) found.vectors[i * (side + 1)] = 1;
  bool has_turned = true;
  for (int sweep = 0; sweep < most_sweeps && has_turned; ++sweep) {
    has_turned = false;
    for (int p = 0; p < side; ++p)
      for (int q = p + 1; q < side; ++q) {
        const double first = matrix[p * (side + 1)];
        const double second = matrix[q * (side + 1)];
        const double mixing = matrix[p * side + q];
        if (!(std::abs(mixing) > 1e-16 * (std::abs(first) + std::abs(second)))) continue;
        has_turned = true;
        const double angle = std::atan(2 * mixing / (second - first)) / 2;
        const auto turn = [cosine = std::cos(angle), sine = std::sin(angle)](double& x, double& y) {
          const double before = x;
          x = cosine * before - sine * y;
          y = sine * before + cosine * y;
        };
        for (int i = 0; i < side; ++i) turn(matrix[i * side + p], matrix[i * side + q]);
        for (int i = 0; i < side; ++i) turn(matrix[p * side + i], matrix[q * side + i]);
        for (int i = 0; i < side; ++i) turn(found.vectors[p * side + i], found.vectors[q * side + i]);
        matrix[p * side + q] = matrix[q * side + p] = 0;
      }
  }
  for (int i = 0; i < side; ++i) found.values.push_back(matrix[i * (side + 1)]);
  return found;
}

Eigensystem eigensystem_of(const std::vector<double>& matrix, const std::vector<double>& metric, int side) {
  // Gram and Schmidt's basis, in which the metric is 1. Its vectors are rows, as those of an Eigensystem are.
  const auto product = [side](const std::vector<double>& form, const double* u, const double* v) {
    double sum = 0;
    for (int at = 0; at < side * side; ++at) sum += u[at / side] * form[at] * v[at % side];
    return sum;
  };
  std::vector<double> basis(matrix.size());
  const auto vector = [&](int a) { return &basis[static_cast<std::size_t>(a) * side]; };
  for (int a = 0; a < side; ++a) {
    vector(a)[a] = 1;
    for (int b = 0; b < a; ++b) {
      const double overlap = product(metric, vector(a), vector(b));
      for (int i = 0; i < side; ++i) vector(a)[i] -= overlap * vector(b)[i];
    }
    const double length = std::sqrt(product(metric, vector(a), vector(a)));
    if (!(length > 0)) return {std::vector<double>(side, NAN), std::vector<double>(matrix.size(), NAN)};
    for (int i = 0; i < side; ++i) vector(a)[i] /= length;
  }

  std::vector<double> in_basis(matrix.size());
  for (int at = 0; at < side * side; ++at)
    in_basis[at] = product(matrix, vector(std::min(at / side, at % side)), vector(std::max(at / side, at % side)));
  const Eigensystem plain = eigensystem_of(in_basis, side);
  Eigensystem found{plain.values, std::vector<double>(matrix.size())};
  for (int at = 0; at < side * side; ++at)
    for (int b = 0; b < side; ++b) found.vectors[at] += plain.vectors[at - at % side + b] * vector(b)[at % side];
  return found;
}

}  // namespace templat::detail
