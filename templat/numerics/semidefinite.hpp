#pragma once

#include <vector>

namespace templat::detail {

/// Solves matrix x = right for a symmetric matrix that has no negative eigenvalue. An unknown that it does not
/// determine to that `resolution`, such as the turn by an unbroken generator, stays 0.
inline std::vector<long double> solve_semidefinite(std::vector<std::vector<long double>> matrix,
                                                   std::vector<long double> right, double resolution) {
  const std::size_t count = right.size();
  std::vector<long double> diagonal(count);
  for (std::size_t i = 0; i < count; ++i) diagonal[i] = matrix[i][i];
  const auto is_pivot = [&](std::size_t i) { return matrix[i][i] > resolution * diagonal[i]; };
  for (std::size_t i = 0; i < count; ++i)
    for (std::size_t row = 0; row < count && is_pivot(i); ++row) {
      if (row == i) continue;
      const long double factor = matrix[row][i] / matrix[i][i];
      for (std::size_t column = 0; column < count; ++column) matrix[row][column] -= factor * matrix[i][column];
      right[row] -= factor * right[i];
    }
  for (std::size_t i = 0; i < count; ++i) right[i] = is_pivot(i) ? right[i] / matrix[i][i] : 0;
  return right;
}

}  // namespace templat::detail
