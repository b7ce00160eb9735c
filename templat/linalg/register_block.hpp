#pragma once

#include "templat/linalg/product.hpp"

namespace templat::detail {

/// The sums of a GPU thread's block of C. Each takes its products in the order of k, in every variant.
template <typename T, int Rows, int Columns>
struct RegisterBlock {
  T sums[Rows][Columns] = {};

  /// Adds the outer product of a column of A and a row of B.
  KOKKOS_FORCEINLINE_FUNCTION void add(const T* a, const T* b) {
    TEMPLAT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      TEMPLAT_UNROLL
      for (int c = 0; c < Columns; ++c) sums[r][c] = multiply_add(a[r], b[c], sums[r][c]);
    }
  }

  /// To the rows from `i`, and the columns from `j` that are `spacing` apart, as far as C goes.
  KOKKOS_FORCEINLINE_FUNCTION void store(const Product<T>& p, std::int64_t batch, std::int64_t i, std::int64_t j,
                                         std::int64_t spacing) const {
    TEMPLAT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      TEMPLAT_UNROLL
      for (int c = 0; c < Columns; ++c)
        if (i + r < p.m() && j + c * spacing < p.n()) p.store(sums[r][c], p.at(p.c, batch, i + r, j + c * spacing));
    }
  }
};

}  // namespace templat::detail
