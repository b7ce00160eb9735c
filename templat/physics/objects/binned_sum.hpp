#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "templat/core/kokkos.hpp"

namespace templat::detail {

/// A sum that is the same in any order, in far less memory than an exact one, since there is one for each object. Each
/// term is cut into digits at fixed powers of two, and only the three highest places of any term are kept (Demmel and
/// Nguyen, 2015). So a term loses only what is below 2^-56 of the largest. It can take 2^35 terms.
class BinnedSum {
 public:
  void add(double term) {
    if (term == 0) return;
    const auto bits = same_bits<std::uint64_t>(term);
    const auto exponent = static_cast<int>(bits >> 52 & 0x7ff);
    const std::uint64_t mantissa =
        (bits & ((std::uint64_t{1} << 52) - 1)) | (exponent > 0 ? std::uint64_t{1} << 52 : 0);
    const int lowest_bit = std::max(exponent, 1);
    BinnedSum own;
    own.is_finite_ = exponent != 0x7ff;
    own.top_ = (lowest_bit + 52) / digit_bits;
    for (int i = 0; i < places; ++i) {
      const int shift = (own.top_ - i) * digit_bits - lowest_bit;
      const std::uint64_t digit =
          (shift >= 0 ? mantissa >> shift : mantissa << -shift) & ((std::uint64_t{1} << digit_bits) - 1);
      own.digits_[i] = term < 0 ? -static_cast<std::int64_t>(digit) : static_cast<std::int64_t>(digit);
    }
    add(own);
  }

  void add(const BinnedSum& other) {
    const int top = std::max(top_, other.top_);
    for (int i = places - 1; i >= 0; --i) digits_[i] = digit_at(top - i) + other.digit_at(top - i);
    top_ = top;
    is_finite_ = is_finite_ && other.is_finite_;
  }

  /// NaN if a term was not finite.
  [[nodiscard]] double value() const {
    long double sum = 0;
    for (const std::int64_t digit : digits_) sum = sum * (1 << digit_bits) + static_cast<long double>(digit);
    return is_finite_ ? static_cast<double>(std::ldexp(sum, (top_ - places + 1) * digit_bits - 1075)) : NAN;
  }

 private:
  static constexpr int digit_bits = 28;
  static constexpr int places = 3;

  [[nodiscard]] std::int64_t digit_at(int place) const {
    return place > top_ || place <= top_ - places ? 0 : digits_[top_ - place];
  }

  std::array<std::int64_t, places> digits_{};  ///< From the highest place down.
  std::int32_t top_ = 0;
  bool is_finite_ = true;
};

}  // namespace templat::detail
