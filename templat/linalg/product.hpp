#pragma once

#include "templat/core/kokkos.hpp"
#include "templat/linalg/gemm.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::detail {

/// One call of gemm, as its variants get it. None of m, n and batches is 0.
template <typename T>
struct Product {
  Matrix<const T> a;
  Matrix<const T> b;
  Matrix<T> c;
  T alpha;
  T beta;
  std::int64_t batches;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t m() const { return c.rows; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t n() const { return c.columns; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t k() const { return a.columns; }

  template <typename Element>
  KOKKOS_FORCEINLINE_FUNCTION static Element& at(const Matrix<Element>& matrix, std::int64_t batch, std::int64_t row,
                                                 std::int64_t column) {
    return matrix.data[batch * matrix.batch_stride + row * matrix.row_stride + column * matrix.column_stride];
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(T sum, T& element) const {
    element = beta == 0 ? alpha * sum : multiply_add(beta, element, alpha * sum);
  }
};

/// One thread for each element of C.
template <typename T>
void gemm_mdrange(const Product<T>& product, TuningContext& context);
/// Teams stage blocks of A and B in scratch memory, and each thread keeps a block of C in registers.
template <typename T>
void gemm_tiled(const Product<T>& product, TuningContext& context);
/// For a small A: register blocks straight from memory, in one pass along the rows of B.
template <typename T>
void gemm_thin(const Product<T>& product, TuningContext& context);

/// Empty without one.
std::string vendor_name();
/// It needs one unit stride in each matrix, and sizes below 2^31.
template <typename T>
bool vendor_takes(const Product<T>& product);
template <typename T>
void gemm_vendor(const Product<T>& product);

}  // namespace templat::detail
