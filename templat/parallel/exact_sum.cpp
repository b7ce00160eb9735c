#include "templat/parallel/exact_sum.hpp"

#include <map>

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

/// So many sums take longer to bring from a GPU and round on the host than another launch does.
constexpr std::int64_t many_sums = 128;

/// Leaves the digits from `low` to before `top` in [0, 2^32).
KOKKOS_INLINE_FUNCTION void carry(std::int64_t* sum, int low = 0, int top = digits - 1) {
  for (int i = low; i < top; ++i) {
    sum[i + 1] += sum[i] >> 32;
    sum[i] &= 0xffffffff;
  }
}

KOKKOS_INLINE_FUNCTION double round_to_double(std::int64_t* sum) {
  if (sum[digits] != 0) return NAN;
  // Few digits are in use.
  int low = digits;
  int high = 0;
  for (int i = 0; i < digits; ++i) {
    low = sum[i] != 0 && i < low ? i : low;
    high = sum[i] != 0 ? i : high;
  }
  const int top = smaller(larger(high + 1, 2), digits - 1);
  carry(sum, low, top);
  const bool negative = sum[top] < 0;
  if (negative) {
    for (int i = low; i <= top; ++i) sum[i] = -sum[i];
    carry(sum, low, top);
  }
  int lowest = top - 2;
  while (lowest > 0 && sum[lowest + 2] == 0) --lowest;
  // The three leading digits hold at least 65 bits. Of those, 64 are kept, and the last stands for all below it, which
  // only break ties.
  const auto first = static_cast<std::uint64_t>(sum[lowest + 2]);
  const auto rest = static_cast<std::uint64_t>(sum[lowest + 1]) << 32 | static_cast<std::uint64_t>(sum[lowest]);
  int dropped = 0;
  while (first >> dropped != 0) ++dropped;
  std::uint64_t leading = dropped == 0 ? rest : first << (64 - dropped) | rest >> dropped;
  if (dropped > 0 && rest << (64 - dropped) != 0) leading |= 1;
  for (int i = low; i < lowest; ++i) leading |= sum[i] != 0 ? 1 : 0;
  const double magnitude = std::ldexp(static_cast<double>(leading), 32 * lowest + dropped - 1074);
  return negative ? -magnitude : magnitude;
}

struct RoundTotals {
  std::int64_t* totals;
  double* rounded;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const { rounded[k] = round_to_double(totals + k * words); }
};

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
      totals_("exact_sum.totals", count * words * word_bytes, Memory::pinned),
      on_device_("exact_sum.totals", on_gpu && count >= many_sums ? count * words * word_bytes : 0) {
  if (!additions_are_exact())
    throw RunError(
        "this templat was built with flags that let the compiler reorder additions, so its sums would be ",
        "wrong. Build it without -fassociative-math and the like; with Intel's compiler, add -fp-model=precise.");
}

double ExactSums::bytes_needed(std::int64_t count) {
  return static_cast<double>((copies_for(count) + (on_gpu ? 2 : 1)) * count * words * word_bytes);
}

ExactSink ExactSums::sink() const { return {words_.data<ExactSink::Word>(), count_ * words, copies_ - 1}; }

void ExactSums::move_totals_to(std::int64_t* totals) {
  Kokkos::parallel_for("exact_sum.collect", RangePolicy(0, count_ * words),
                       TakeTotals{words_.data<std::int64_t>(), totals, copies_, count_ * words});
}

std::span<std::int64_t> ExactSums::take_own_totals() {
  const std::span totals(totals_.data<std::int64_t>(), count_ * words);
  move_totals_to(totals.data());
  fence();
  for (std::int64_t k = 0; k < count_; ++k) carry(&totals[k * words]);
  return totals;
}

std::vector<double> ExactSums::rounded(std::span<std::int64_t> totals) {
  std::vector<double> sums(totals.size() / words);
  for (std::size_t k = 0; k < sums.size(); ++k) sums[k] = round_to_double(&totals[k * words]);
  return sums;
}

std::vector<double> ExactSums::collect(const Communicator& ranks) {
  if (on_gpu && count_ >= many_sums && ranks.size() == 1) {
    move_totals_to(on_device_.data<std::int64_t>());
    Kokkos::parallel_for("exact_sum.round", RangePolicy(0, count_),
                         RoundTotals{on_device_.data<std::int64_t>(), totals_.data<double>()});
    fence();
    return {totals_.data<double>(), totals_.data<double>() + count_};
  }
  const std::span<std::int64_t> totals = take_own_totals();
  ranks.sum(totals);
  return rounded(totals);
}

const double* ExactSums::show_to_kernels(const std::vector<double>& numbers) {
  if (shown_.bytes() == 0) shown_ = Buffer("exact_sum.shown", count_ * word_bytes);
  shown_.copy_from_host(numbers.data());
  return shown_.data<double>();
}

const double* ExactSums::zeros() {
  if (zeros_.bytes() == 0) zeros_ = Buffer("exact_sum.zeros", count_ * word_bytes);
  return zeros_.data<double>();
}

ExactSums& ExactSums::reusable(std::int64_t count) {
  static std::map<std::int64_t, ExactSums> by_count;
  if (by_count.empty()) Kokkos::push_finalize_hook([] { by_count.clear(); });
  return by_count.try_emplace(count, count).first->second;
}

}  // namespace templat::detail
