#pragma once

#include "templat/linalg/product.hpp"
#include "templat/parallel/lanes.hpp"

namespace templat::detail {

/// The CPU's RegisterBlock, two vectors wide. Compilers do not keep a plain array of sums in vector registers.
template <typename T, int Rows>
class VectorBlock {
 public:
  static constexpr int lanes = vector_bytes / sizeof(T);
  static constexpr int columns = 2 * lanes;

  /// Adds the products of `length` columns of A, from a(row, l), and rows of B, which are `b_stride` apart.
  template <typename ElementOfA>
  [[gnu::always_inline]] void add(const ElementOfA& a, const T* b, std::int64_t b_stride, std::int64_t length) {
    Vector sums[Rows][2];
    copy(sums_, sums);
    for (std::int64_t l = 0; l < length; ++l, b += b_stride) {
      const Vector left = *reinterpret_cast<const Unaligned*>(b);
      const Vector right = *reinterpret_cast<const Unaligned*>(b + lanes);
      TEMPLAT_UNROLL
      for (int r = 0; r < Rows; ++r) {
        sums[r][0] = fused(a(r, l), left, sums[r][0], std::make_integer_sequence<int, lanes>());
        sums[r][1] = fused(a(r, l), right, sums[r][1], std::make_integer_sequence<int, lanes>());
      }
    }
    copy(sums, sums_);
  }

  /// To the block of C at (i, j), as far as C goes.
  [[gnu::always_inline]] void store(const Product<T>& p, std::int64_t batch, std::int64_t i, std::int64_t j) const {
    if (p.c.column_stride != 1 || i + Rows > p.m() || j + columns > p.n() || p.beta != 0)
      return store_each(*this, p, batch, i, j);
    const T alpha = p.alpha;
    const std::int64_t stride = p.c.row_stride;
    T* const corner = &p.at(p.c, batch, i, j);
    TEMPLAT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      *reinterpret_cast<Unaligned*>(corner + r * stride) = alpha * sums_[r][0];
      *reinterpret_cast<Unaligned*>(corner + r * stride + lanes) = alpha * sums_[r][1];
    }
  }

 private:
  // The attributes need the typedef form.
  typedef T Vector __attribute__((vector_size(vector_bytes)));                         // NOLINT(modernize-use-using)
  typedef T Unaligned __attribute__((vector_size(vector_bytes), aligned(sizeof(T))));  // NOLINT(modernize-use-using)

  template <int... Lanes>
  [[gnu::always_inline]] static Vector fused(T a, Vector b, Vector c, std::integer_sequence<int, Lanes...> /*all*/) {
    return Vector{multiply_add(a, b[Lanes], c[Lanes])...};
  }

  [[gnu::always_inline]] static void copy(const Vector (&from)[Rows][2], Vector (&to)[Rows][2]) {
    TEMPLAT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      to[r][0] = from[r][0];
      to[r][1] = from[r][1];
    }
  }

  [[gnu::noinline]] static void store_each(const VectorBlock block, const Product<T>& p, std::int64_t batch,
                                           std::int64_t i, std::int64_t j) {
    for (int r = 0; r < Rows && i + r < p.m(); ++r)
      for (int c = 0; c < columns && j + c < p.n(); ++c)
        p.store(block.sums_[r][c / lanes][c % lanes], p.at(p.c, batch, i + r, j + c));
  }

  Vector sums_[Rows][2] = {};
};

}  // namespace templat::detail
