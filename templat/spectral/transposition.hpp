#pragma once

// The exchange by which a distributed FFT makes one axis whole, in chunks of planes along axis 0.

#include <deque>
#include <map>

#include "templat/lattice/decomposition.hpp"
#include "templat/lattice/exchange.hpp"
#include "templat/spectral/local_fft.hpp"

namespace templat::detail {

/// Makes `axis` whole, at the price of splitting `traded`.
struct Trade {
  int axis;
  int traded;
  Shape before;  ///< Extents of this rank's complex array.
  Shape after;
};

/// The same on all ranks. Only the last chunk may have fewer planes, and on some ranks none.
struct Chunks {
  std::int64_t count = 1;
  std::int64_t planes = 0;

  [[nodiscard]] std::int64_t planes_in(std::int64_t chunk, std::int64_t all_planes) const {
    return smaller(planes, all_planes - chunk * planes);
  }
};

/// Where the chunks of an array lie: each in its place, or if `step` is 0 one after the other in the same memory.
struct ChunkedArray {
  std::byte* data;
  std::int64_t step;
};

class Transposition {
 public:
  /// How many chunks travel at once. A GPU that stages them has one on each leg of the way.
  static constexpr int depth = on_gpu ? 3 : 2;

  /// Collective.
  Transposition(const Decomposition& cut, Trade trade, Chunks chunks, int element_bytes, ChunkedArray before,
                ChunkedArray after, Transport transport);

  /// To and from each rank along the axis, with room for any chunk, and filled to that.
  static std::vector<Route> routes(const Decomposition& cut, const Trade& trade, Chunks chunks, int element_bytes);

  // Items number the chunks of one field after another. An item is finished before the one `depth` later starts.
  void start(std::int64_t item, Direction direction);
  /// Brings the two items before this one a leg further, if they travel.
  void pass_on_before(std::int64_t item, std::int64_t items, Direction direction);
  void finish(std::int64_t item, Direction direction);

 private:
  Exchange& exchange_for(std::int64_t item, Direction direction);
  /// Of the array before the trade, what belongs to the rank at `place` after it, and the other way round.
  [[nodiscard]] Block part_before(std::int64_t chunk, std::int64_t place) const;
  [[nodiscard]] Block part_after(std::int64_t chunk, std::int64_t place) const;

  const Decomposition& cut_;
  Trade trade_;
  Chunks chunks_;
  int element_bytes_;
  ChunkedArray before_;
  ChunkedArray after_;
  std::deque<Mailbox> mailboxes_;
  /// By mailbox, direction, and whether it is for the last chunk.
  std::map<std::tuple<std::int64_t, Direction, bool>, Exchange> exchanges_;
};

}  // namespace templat::detail
