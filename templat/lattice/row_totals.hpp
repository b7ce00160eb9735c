#pragma once

#include <vector>

#include "templat/parallel/exact_sum.hpp"

namespace templat::detail {

/// Adds up the sums of a thread's rows exactly. It waits for several rows and then adds them side by side, since adding
/// one row alone is a long chain of operations that holds up the next row.
class RowTotals {
 public:
  RowTotals(int sums, const ExactSink& sink)
      : sums_(sums), sink_(sink), terms_(rows_at_once * sums_), running_(terms_.size()) {}

  /// Where a row is to write all its sums.
  double* next_row() {
    if (filled_ == terms_.size()) add_terms();
    filled_ += sums_;
    return terms_.data() + (filled_ - sums_);
  }

  /// Gives the totals to the sink, after the last row.
  void flush() {
    add_terms();
    for (std::size_t i = sums_; i < running_.size(); ++i)
      for (const double part : {running_[i].high, running_[i].low}) running_[i % sums_].add(part, sink_, sum_at(i));
    for (std::size_t i = 0; i < sums_; ++i) running_[i].flush(sink_, sum_at(i));
  }

 private:
  static constexpr std::size_t rows_at_once = 16;

  [[nodiscard]] std::int64_t sum_at(std::size_t place) const { return static_cast<std::int64_t>(place % sums_); }

  void add_terms() {
    std::size_t left_over = 0;
    for (std::size_t i = 0; i < filled_; ++i) {
      terms_[i] = running_[i].take(terms_[i]);
      left_over += terms_[i] != 0 ? 1 : 0;
    }
    for (std::size_t i = 0; left_over > 0 && i < filled_; ++i) sink_.add(sum_at(i), terms_[i]);
    filled_ = 0;
  }

  std::size_t sums_;
  ExactSink sink_;
  std::vector<double> terms_;
  std::vector<RunningSum> running_;
  std::size_t filled_ = 0;
};

}  // namespace templat::detail
