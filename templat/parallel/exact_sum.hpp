#pragma once

// Sums that are exact until one final rounding, and so the same in any order, on any number of threads or ranks.

#include <span>
#include <vector>

#include "templat/core/buffer.hpp"
#include "templat/core/communicator.hpp"
#include "templat/parallel/array.hpp"

namespace templat::detail {

/// Where kernels deposit terms. Each sum is a fixed-point number that spans the whole range of double,
/// in 32-bit digits held in 64-bit words, so that 2^31 deposits need no carry.
struct ExactSink {
  static constexpr int digits = 67;
  static constexpr int words = digits + 1;  ///< The last counts terms that are not finite.

  // Not unsigned long long, for which Kokkos falls back to a compare-and-swap loop.
  using Word = std::uint64_t;

  Word* data = nullptr;
  std::int64_t copy_stride = 0;
  std::int64_t copy_mask = 0;

  /// The sink for one thread or team. Spreading them over copies keeps atomics from queueing on one address.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ExactSink for_worker(std::int64_t worker) const {
    return {data + (worker & copy_mask) * copy_stride, 0, 0};
  }

  /// The sink whose sum 0 is this one's `first`.
  [[nodiscard]] ExactSink from(std::int64_t first) const { return {data + first * words, copy_stride, copy_mask}; }

  KOKKOS_FORCEINLINE_FUNCTION void add(std::int64_t sum, double term) const {
    if (term == 0) return;
    Word* const target = data + sum * words;
    const auto bits = same_bits<Word>(term);
    const auto exponent = static_cast<int>(bits >> 52 & 0x7ff);
    if (exponent == 0x7ff) return Kokkos::atomic_add(target + digits, Word{1});
    const Word mantissa = (bits & ((Word{1} << 52) - 1)) | (exponent > 0 ? Word{1} << 52 : 0);
    const int position = larger(exponent - 1, 0);
    const Word upper = mantissa >> (32 - position % 32);
    const Word sign = term < 0 ? ~Word{0} : 1;
    Kokkos::atomic_add(target + position / 32, sign * (mantissa << position % 32 & 0xffffffff));
    Kokkos::atomic_add(target + position / 32 + 1, sign * (upper & 0xffffffff));
    Kokkos::atomic_add(target + position / 32 + 2, sign * (upper >> 32));
  }
};

/// A thread's running sum in two doubles. What they cannot hold, which is rare, goes to the sink.
struct RunningSum {
  double high = 0;
  double low = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(double term, const ExactSink& sink, std::int64_t sum) {
    sink.add(sum, take(term));
  }
  /// Returns the part of `term` that did not fit.
  KOKKOS_FORCEINLINE_FUNCTION double take(double term) { return add_keeping_error(low, add_keeping_error(high, term)); }
  KOKKOS_FORCEINLINE_FUNCTION void flush(const ExactSink& sink, std::int64_t sum) const {
    sink.add(sum, high);
    sink.add(sum, low);
  }

 private:
  /// Knuth's two-sum: adds `term` to `total` and returns exactly what the rounding lost.
  KOKKOS_FORCEINLINE_FUNCTION static double add_keeping_error(double& total, double term) {
    const double before = total;
    total += term;
    const double taken = total - before;
    return (before - (total - taken)) + (term - taken);
  }
};

/// Whether this file's compiler flags leave additions in their order, so that a running sum keeps its error term.
inline bool additions_are_exact() {
  const volatile double large = 1;
  const volatile double small = 0x1p-60;
  RunningSum sum{large, 0};
  return sum.take(small) == 0 && sum.high == large && sum.low == small;
}

/// One running sum for each of a kernel's terms.
template <int Count>
struct RunningSums {
  Array<RunningSum, Count> sums{};

  KOKKOS_FORCEINLINE_FUNCTION void add(const Array<double, Count>& terms, const ExactSink& sink) {
    Array<double, Count> left_over;
    bool any = false;
    TEMPLAT_UNROLL
    for (int k = 0; k < Count; ++k) {
      left_over[k] = sums[k].take(terms[k]);
      any |= left_over[k] != 0;
    }
    if (!any) return;
    TEMPLAT_UNROLL
    for (int k = 0; k < Count; ++k) sink.add(k, left_over[k]);
  }
  KOKKOS_FORCEINLINE_FUNCTION void flush(const ExactSink& sink) const {
    for (int k = 0; k < Count; ++k) sums[k].flush(sink, k);
  }

  /// Sums that go through scratch memory at once. More would take the GPU's cache away.
  static constexpr int group = Count < 4 ? Count : 4;
  static std::size_t scratch_bytes(int team_size) { return (team_size * group + 1) * sizeof(RunningSum); }

  /// Adds up the team's sums and deposits them. All its threads must call this.
  template <typename AnyTeam>
  KOKKOS_FORCEINLINE_FUNCTION void flush(const AnyTeam& team, const ExactSink& sink) const {
    const int size = team.team_size();
    const int rank = team.team_rank();
    auto* const shared = team_scratch<RunningSum>(team, size * group);
    TEMPLAT_UNROLL
    for (int first = 0; first < Count; first += group) {
      const int count = smaller(int{group}, Count - first);
      TEMPLAT_UNROLL
      for (int k = 0; k < group; ++k)
        if (k < count) shared[rank * group + k] = sums[first + k];
      team.team_barrier();
      for (int live = size; live > 1; live = (live + 1) / 2) {
        for (int i = rank; i < live / 2 * group; i += size) {
          if (i % group >= count) continue;
          RunningSum mine = shared[i];
          const RunningSum other = shared[i + (live + 1) / 2 * group];
          mine.add(other.high, sink, first + i % group);
          mine.add(other.low, sink, first + i % group);
          shared[i] = mine;
        }
        team.team_barrier();
      }
      for (int k = rank; k < count; k += size) shared[k].flush(sink, first + k);
      if (first + group < Count) team.team_barrier();
    }
  }
};

/// Owns `count` exact sums.
class ExactSums {
 public:
  explicit ExactSums(std::int64_t count);

  [[nodiscard]] ExactSink sink() const;

  /// Waits for the kernels, and returns each sum over all ranks, correctly rounded; NaN if a term was not
  /// finite. The sums then start again from zero. Collective.
  std::vector<double> collect(const Communicator& ranks);

  /// The two halves of that. Between them the words may be added to those of other ranks.
  std::span<std::int64_t> take_own_totals();
  static std::vector<double> rounded(std::span<std::int64_t> totals);

  /// Copies a number for each sum to where kernels can read it.
  const double* show_to_kernels(const std::vector<double>& numbers);
  /// The same for a 0 for each.
  const double* zeros();

  /// Sums that stay allocated between uses. Collect them before asking again.
  static ExactSums& reusable(std::int64_t count);

  static double bytes_needed(std::int64_t count);

 private:
  void move_totals_to(std::int64_t* totals);

  std::int64_t count_;
  std::int64_t copies_;
  Buffer words_;
  Buffer totals_;
  Buffer shown_;
  Buffer zeros_;
  Buffer on_device_;  ///< For the totals, if there are so many that one rank rounds them there.
};

}  // namespace templat::detail
