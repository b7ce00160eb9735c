#pragma once

// The selected sites of a rank, as runs along its rows. Kernels find them and sum over them, so the host sees only
// these runs. No row is split between ranks, so they are the same on any number of ranks.

#include <span>

#include "templat/core/buffer.hpp"
#include "templat/lattice/block.hpp"

namespace templat::detail {

/// Neighbouring sites of a row that are selected, and have the same mark.
struct Segment {
  std::int64_t row;  ///< Among this rank's, with axis 1 the faster.
  std::int32_t begin;
  std::int32_t length;
  double mark;

  [[nodiscard]] std::int32_t end() const { return begin + length; }
};

class Segments {
 public:
  /// The sites where `condition` is positive. Without `merges`, each is a segment of its own.
  Segments(const Block& condition, const Block& marks, bool merges);
  explicit Segments(std::vector<Segment> listed);

  /// In the order of their sites.
  [[nodiscard]] const std::vector<Segment>& all() const { return all_; }
  /// The positions of a row's segments begin here, and end where those of the next row begin.
  [[nodiscard]] std::int64_t first_of_row(std::int64_t row) const { return firsts_[row]; }
  [[nodiscard]] std::span<const Segment> of_row(std::int64_t row) const {
    return std::span(all_).subspan(firsts_[row], firsts_[row + 1] - firsts_[row]);
  }

  /// The sum of the values over each segment.
  [[nodiscard]] std::vector<double> sums_of(const Block& values) const;
  /// For each segment, the sums of w, w s and w s^2, where s counts its sites from 0 and w is the weight if that is
  /// not negative.
  [[nodiscard]] std::vector<double> moments_of(const Block& weights) const;
  /// Sets an array of doubles to a value for each segment, and to 0 elsewhere.
  void paint(const std::vector<double>& values, const Block& target) const;

 private:
  template <typename Condition, typename Mark>
  void find(const Block& condition, const Block& marks, bool merges);

  std::vector<Segment> all_;
  std::vector<std::int64_t> firsts_;
  Buffer for_kernels_;
};

}  // namespace templat::detail
