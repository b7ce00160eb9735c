#pragma once

#include <array>
#include <functional>
#include <optional>

#include "templat/parallel/exact_sum.hpp"

namespace templat::detail {

/// Gathers the sums of several kernels, and joins them over the ranks in one all-reduce. The ranks' answers to a few
/// questions ride on it.
class Tally {
 public:
  using Take = std::function<void(const std::vector<double>& sums)>;
  enum class Question { wants_to_stop, is_writing };

  /// Waits for the kernels, and empties `sums`. Their totals go to `take` in the next `settle`.
  void add(ExactSums& sums, const Communicator& ranks, Take take);
  /// Calls `work` there too, once all that was added before it has been taken.
  void then(const std::function<void()>& work);
  /// Makes no all-reduce unless sums were added. Collective.
  void settle(const Communicator& ranks);

  /// This rank's answer from now on.
  void answer(Question question, bool yes);
  /// Whether any rank says yes. Nothing until an all-reduce has carried the last answers.
  [[nodiscard]] std::optional<bool> anyone(Question question) const { return heard_[static_cast<int>(question)]; }

 private:
  struct Entry {
    Take take;
    std::size_t words = 0;       ///< Of this rank's totals.
    std::vector<double> sums{};  ///< On one rank, which rounds them at once.
  };
  static constexpr int questions = 2;

  std::vector<Entry> entries_;
  std::vector<std::int64_t> words_;
  std::array<std::int64_t, questions> answers_{};
  std::array<std::optional<bool>, questions> heard_;
};

}  // namespace templat::detail
