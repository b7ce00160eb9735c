#include <algorithm>
#include <optional>

#include "templat/core/errors.hpp"
#include "templat/linalg/product.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#include <cublas_v2.h>
#elif defined(TEMPLAT_CBLAS)
#include <cblas.h>
#endif

namespace templat::detail {
namespace {

/// A matrix as a row-major BLAS takes it.
struct Operand {
  bool transposed;
  int leading;
};

template <typename T>
std::optional<Operand> as_operand(const Matrix<T>& matrix) {
  if (std::max({matrix.rows, matrix.columns, matrix.row_stride, matrix.column_stride}) > INT32_MAX) return std::nullopt;
  if (matrix.column_stride == 1 && matrix.row_stride >= matrix.columns)
    return Operand{false, static_cast<int>(matrix.row_stride)};
  if (matrix.row_stride == 1 && matrix.column_stride >= matrix.rows)
    return Operand{true, static_cast<int>(matrix.column_stride)};
  return std::nullopt;
}

template <typename T, typename ForFloat, typename ForDouble>
[[maybe_unused]] auto routine(ForFloat* for_float, ForDouble* for_double) {
  if constexpr (std::is_same_v<T, float>)
    return for_float;
  else
    return for_double;
}

#if defined(KOKKOS_ENABLE_CUDA)

constexpr const char* name = "cuBLAS";

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(concat("cuBLAS failed with code ", status, "."));
}

cublasHandle_t handle() {
  static cublasHandle_t made = [] {
    cublasHandle_t fresh = nullptr;
    check(cublasCreate(&fresh));
    check(cublasSetStream(fresh, ExecutionSpace().cuda_stream()));
    Kokkos::push_finalize_hook([fresh] { cublasDestroy(fresh); });
    return fresh;
  }();
  return made;
}

/// cuBLAS is column-major, so it computes the transpose: B' A'. Its default maths keeps full float precision.
template <typename T>
void multiply(const Product<T>& p, Operand a, Operand b, Operand c) {
  const auto operation = [](Operand operand) { return operand.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  check(routine<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched)(
      handle(), operation(b), operation(a), p.n(), p.m(), p.k(), &p.alpha, p.b.data, b.leading, p.b.batch_stride,
      p.a.data, a.leading, p.a.batch_stride, &p.beta, p.c.data, c.leading, p.c.batch_stride, p.batches));
}

#elif defined(TEMPLAT_CBLAS)

constexpr const char* name = "CBLAS";

template <typename T>
void multiply(const Product<T>& p, Operand a, Operand b, Operand c) {
#ifdef OPENBLAS_VERSION
  // Otherwise every rank would start a thread on every core.
  openblas_set_num_threads(host_concurrency());
#endif
  const auto operation = [](Operand operand) { return operand.transposed ? CblasTrans : CblasNoTrans; };
  for (std::int64_t batch = 0; batch < p.batches; ++batch)
    routine<T>(cblas_sgemm, cblas_dgemm)(CblasRowMajor, operation(a), operation(b), p.m(), p.n(), p.k(), p.alpha,
                                         &p.at(p.a, batch, 0, 0), a.leading, &p.at(p.b, batch, 0, 0), b.leading, p.beta,
                                         &p.at(p.c, batch, 0, 0), c.leading);
}

#else

constexpr const char* name = "";

template <typename T>
void multiply(const Product<T>& /*p*/, Operand /*a*/, Operand /*b*/, Operand /*c*/) {
  throw std::logic_error("this build has no vendor GEMM");
}

#endif

}  // namespace

std::string vendor_name() { return name; }

template <typename T>
bool vendor_takes(const Product<T>& product) {
  return *name != '\0' && product.k() > 0 && product.batches <= INT32_MAX && as_operand(product.a) &&
         as_operand(product.b) && as_operand(product.c);
}

template <typename T>
void gemm_vendor(const Product<T>& product) {
  Product<T> p = product;
  if (as_operand(p.c)->transposed)
    p = {p.b.transposed(), p.a.transposed(), p.c.transposed(), p.alpha, p.beta, p.batches};
  multiply(p, *as_operand(p.a), *as_operand(p.b), *as_operand(p.c));
}

template bool vendor_takes(const Product<float>&);
template bool vendor_takes(const Product<double>&);
template void gemm_vendor(const Product<float>&);
template void gemm_vendor(const Product<double>&);

}  // namespace templat::detail
