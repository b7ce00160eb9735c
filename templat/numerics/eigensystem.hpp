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

}  // namespace templat::detail
