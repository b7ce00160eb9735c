#include "templat/linalg/gemm.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/linalg/product.hpp"

namespace templat {
namespace {

using namespace detail;

template <typename T>
std::string problem_of(const Product<T>& product, bool with_vendor) {
  const auto layout = [](const auto& matrix) {
    return matrix.column_stride == 1 ? 'N' : matrix.row_stride == 1 ? 'T' : 'S';
  };
  return tile_label({product.batches, product.m(), product.n(), product.k()}) +
         std::string{' ', layout(product.a), layout(product.b), layout(product.c)} +
         (sizeof(T) == sizeof(float) ? " float" : " double") + (with_vendor ? "" : " same-bits");
}

template <typename T>
void dispatch(Product<T> product, const GemmOptions& options) {
  const auto& [a, b, c, alpha, beta, batches] = product;
  if (a.rows != c.rows || b.columns != c.columns || a.columns != b.rows ||
      std::min({a.rows, a.columns, b.columns, batches}) < 0)
    throw InputError("gemm cannot multiply ", a.rows, " x ", a.columns, " by ", b.rows, " x ", b.columns, " into ",
                     c.rows, " x ", c.columns, ". Check the sizes, and which matrices are transposed.");
  if (product.m() == 0 || product.n() == 0 || batches == 0) return;
  if (alpha == 0) product.a.columns = product.b.rows = 0;

  const auto own = [&](const char* name, void (*variant)(const Product<T>&, TuningContext&)) {
    return Implementation{name, [&product, variant](TuningContext& context) { variant(product, context); }};
  };
  // The first is the default.
  const bool tiny = product.m() * product.n() <= (on_gpu ? 256 : 16);
  const bool thin = product.m() <= 16 && product.k() <= 32;
  std::vector<Implementation> variants{own("tiled", gemm_tiled<T>), own("thin", gemm_thin<T>),
                                       own("mdrange", gemm_mdrange<T>)};
  std::rotate(variants.begin(), variants.begin() + (tiny ? 2 : thin ? 1 : 0), variants.end());
  const bool with_vendor = options.allow_vendor && vendor_takes(product);
  if (with_vendor)
    variants.insert(tiny || thin ? variants.end() : variants.begin(),
                    {"vendor", [&](TuningContext&) { gemm_vendor(product); }});
  // On a large product one trial of a variant without blocking would cost a hundred calls.
  const std::int64_t elements_of_a = tiny ? 0 : product.m() * product.k();
  std::erase_if(variants, [&](const Implementation& each) {
    if (!options.variant.empty()) return each.name != options.variant;
    return (each.name == "mdrange" && elements_of_a > 1024) || (each.name == "thin" && elements_of_a > 16384);
  });
  if (variants.empty())
    throw InputError("gemm has no variant '", options.variant,
                     "' for these matrices. Use mdrange, thin, tiled or, if the build has one, vendor.");
  fastest_of("gemm", problem_of(product, with_vendor) + (options.variant.empty() ? "" : " only " + options.variant),
             variants);
}

}  // namespace

void gemm(double alpha, const Matrix<const double>& a, const Matrix<const double>& b, double beta,
          const Matrix<double>& c, const GemmOptions& options) {
  dispatch<double>({a, b, c, alpha, beta, options.batches}, options);
}

void gemm(float alpha, const Matrix<const float>& a, const Matrix<const float>& b, float beta, const Matrix<float>& c,
          const GemmOptions& options) {
  dispatch<float>({a, b, c, alpha, beta, options.batches}, options);
}

std::vector<std::string> gemm_variants() {
  std::vector<std::string> names{"mdrange", "thin", "tiled"};
  if (!vendor_name().empty()) names.emplace_back("vendor");
  return names;
}

}  // namespace templat
