#pragma once

#include <vector>

namespace templat::detail {

/// Of a small symmetric matrix, which is the sum over a of values[a] times the outer product of vector a with itself.
struct Eigensystem {
  std::vector<double> values;
  std::vector<double> vectors;  ///< Component i of vector a is at a * side + i.
};

/// By Jacobi's rotations. The matrix is given row by row. A diagonal one keeps its order.
Eigensystem eigensystem_of(std::vector<double> matrix, int side);

/// The solutions of matrix e = value metric e with e metric e = 1, for a symmetric metric. Everything is NaN unless
/// that is positive.
Eigensystem eigensystem_of(const std::vector<double>& matrix, const std::vector<double>& metric, int side);

}  // namespace templat::detail
