#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <vector>

namespace templat {

/// A matrix in memory that kernels can reach, or a batch of them.
template <typename T>
struct Matrix {
  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  /// In elements. The defaults are row-major and packed.
  std::int64_t row_stride = columns;
  std::int64_t column_stride = 1;
  /// From one matrix of a batch to the next; 0 to use this one for all.
  std::int64_t batch_stride = 0;

  [[nodiscard]] Matrix transposed() const { return {data, columns, rows, column_stride, row_stride, batch_stride}; }
  template <std::same_as<const T> Element>
  operator Matrix<Element>() const {
    return {data, rows, columns, row_stride, column_stride, batch_stride};
  }
};

struct GemmOptions {
  std::int64_t batches = 1;
  /// Our variants all add each element's products in the order of k, so they give the same bits. CBLAS and cuBLAS
  /// do not; leave them out where a result must not depend on the tuner.
  bool allow_vendor = true;
  /// One of gemm_variants(), to use and tune only that one.
  std::string variant;
};

/// C = alpha A B + beta C, by the fastest variant. For op(A), pass a.transposed(). With beta = 0, C is not read,
/// and with alpha = 0, A and B are not. C must not overlap them. It may return before the kernel has finished.
void gemm(double alpha, const Matrix<const double>& a, const Matrix<const double>& b, double beta,
          const Matrix<double>& c, const GemmOptions& options = {});
void gemm(float alpha, const Matrix<const float>& a, const Matrix<const float>& b, float beta, const Matrix<float>& c,
          const GemmOptions& options = {});

/// The variants of this build.
std::vector<std::string> gemm_variants();

}  // namespace templat
