#include "templat/parallel/exact_sum.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <span>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

constexpr int digits = ExactSink::digits;
constexpr int words = ExactSink::words;
constexpr std::int64_t word_bytes = sizeof(std::int64_t);

std::int64_t copies_for(std::int64_t count) {
  const std::int64_t wanted = on_gpu ? 16 : concurrency();
  std::int64_t copies = 1;
  while (copies < wanted && 2 * copies * count <= 16384) copies *= 2;
  return copies;
}

/// Leaves every digit but the top one in [0, 2^32).
void carry(std::span<std::int64_t> sum) {
  for (int i = 0; i + 1 < digits; ++i) {
    sum[i + 1] += sum[i] >> 32;
    sum[i] &= 0xffffffff;
  }
}

double round_to_double(std::span<std::int64_t> sum) {
  if (sum[digits] != 0) return std::numeric_limits<double>::quiet_NaN();
  carry(sum);
  const bool negative = sum[digits - 1] < 0;
  if (negative) {
    for (int i = 0; i < digits; ++i) sum[i] = -sum[i];
    carry(sum);
  }
  int lowest = digits - 3;
  while (lowest > 0 && sum[lowest + 2] == 0) --lowest;
  __uint128_t leading = 0;
  for (int i = lowest + 2; i >= lowest; --i) leading = (leading << 32) + static_cast<std::uint64_t>(sum[i]);
  // Three digits hold at least 65 bits, so the last can stand for all below, which only break ties.
  if (std::any_of(sum.begin(), sum.begin() + lowest, [](std::int64_t digit) { return digit != 0; })) leading |= 1;
  const double magnitude = std::ldexp(static_cast<double>(leading), 32 * lowest - 1074);
  return negative ? -magnitude : magnitude;
}

struct TakeTotals {
  std::int64_t* words;
  std::int64_t* totals;
  std::int64_t copies;
  std::int64_t stride;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t word) const {
    std::int64_t total = 0;
    for (std::int64_t copy = 0; copy < copies; ++copy) total += words[copy * stride + word];
    for (std::int64_t copy = 0; copy < copies; ++copy) words[copy * stride + word] = 0;
    totals[word] = total;
  }
};

}  // namespace

ExactSums::ExactSums(std::int64_t count)
    : count_(count),
      copies_(copies_for(count)),
      words_("exact_sum.words", copies_ * count * words * word_bytes),
      totals_("exact_sum.totals", count * words * word_bytes, Memory::pinned) {
  if (!additions_are_exact())
    throw RunError(
        "this templat was built with flags that let the compiler reorder additions, so its sums would be ",
        "wrong. Build it without -fassociative-math and the like; with Intel's compiler, add -fp-model=precise.");
}

double ExactSums::bytes_needed(std::int64_t count) {
  return static_cast<double>((copies_for(count) + 1) * count * words * word_bytes);
}

ExactSink ExactSums::sink() const { return {words_.data<ExactSink::Word>(), count_ * words, copies_ - 1}; }

std::vector<double> ExactSums::collect(const Communicator& ranks) {
  const std::span totals(totals_.data<std::int64_t>(), count_ * words);
  Kokkos::parallel_for("exact_sum.collect", RangePolicy(0, count_ * words),
                       TakeTotals{words_.data<std::int64_t>(), totals.data(), copies_, count_ * words});
  fence();
  if (ranks.size() > 1) {
    for (std::int64_t k = 0; k < count_; ++k) carry(totals.subspan(k * words, words));
    ranks.sum(totals);
  }
  std::vector<double> sums(count_);
  for (std::int64_t k = 0; k < count_; ++k) sums[k] = round_to_double(totals.subspan(k * words, words));
  return sums;
}

ExactSums& ExactSums::reusable(std::int64_t count) {
  static std::map<std::int64_t, ExactSums> by_count;
  if (by_count.empty()) Kokkos::push_finalize_hook([] { by_count.clear(); });
  return by_count.try_emplace(count, count).first->second;
}

}  // namespace templat::detail
