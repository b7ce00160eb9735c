#include "templat/numerics/eigensystem.hpp"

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

}  // namespace templat::detail
