#pragma once

// Strided pieces of arrays whose dimension is known only at run time, so that halos, transposes and files are
// compiled once for all dimensions and types.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace templat::detail {

inline constexpr int most_axes = 6;

/// Extents, strides or an index.
using Shape = std::vector<std::int64_t>;

std::int64_t product(const Shape& extents);

/// Elements in memory that kernels can reach. The last axis is contiguous.
struct Block {
  std::byte* data = nullptr;
  int element_bytes = 0;  ///< 4, 8 or 16
  Shape extents;
  Shape strides;  ///< In elements.

  static Block packed(std::byte* data, int element_bytes, const Shape& extents);

  /// `begin` may be negative where there are ghosts.
  [[nodiscard]] Block part(const Shape& begin, const Shape& part_extents) const;
  [[nodiscard]] Block slice(int axis, std::int64_t begin, std::int64_t extent) const;
  [[nodiscard]] std::int64_t bytes() const { return product(extents) * element_bytes; }
};

/// Starts a kernel that copies between blocks of equal extents, which must not overlap.
void copy_block(const Block& to, const Block& from);

struct Piece {
  Shape begin;
  Shape extents;
};

/// Cuts a block into boxes of at most transfer_piece_bytes().
std::vector<Piece> transfer_pieces(const Shape& extents, int element_bytes);

}  // namespace templat::detail
