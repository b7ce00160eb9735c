#include "templat/lattice/block.hpp"

#include <algorithm>
#include <numeric>

#include "templat/core/buffer.hpp"
#include "templat/parallel/array.hpp"

namespace templat::detail {
namespace {

template <int Bytes>
struct alignas(Bytes) Element {
  std::uint32_t words[Bytes / 4];
};

/// One work item copies a row on a CPU, and an element on a GPU.
template <int Bytes>
struct CopyBlock {
  Element<Bytes>* to;
  const Element<Bytes>* from;
  int axes;
  Index<most_axes> extents;
  Index<most_axes> to_strides;
  Index<most_axes> from_strides;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    Element<Bytes>* target = to;
    const Element<Bytes>* source = from;
    const int item_axes = on_gpu ? axes : axes - 1;
    TEMPLAT_UNROLL
    for (int d = most_axes - 1; d >= 0; --d) {
      if (d >= item_axes) continue;
      const std::int64_t index = d == 0 ? item : item % extents[d];
      if (d > 0) item /= extents[d];
      target += index * to_strides[d];
      source += index * from_strides[d];
    }
    if (on_gpu || extents[axes - 1] == 1)
      *target = *source;
    else
      memcpy(target, source, extents[axes - 1] * Bytes);
  }
};

template <int Bytes>
void copy_elements(const Block& to, const Block& from) {
  CopyBlock<Bytes> kernel{reinterpret_cast<Element<Bytes>*>(to.data), reinterpret_cast<Element<Bytes>*>(from.data),
                          static_cast<int>(to.extents.size())};
  std::copy(to.extents.begin(), to.extents.end(), kernel.extents.values);
  std::copy(to.strides.begin(), to.strides.end(), kernel.to_strides.values);
  std::copy(from.strides.begin(), from.strides.end(), kernel.from_strides.values);
  Kokkos::parallel_for("block.copy", RangePolicy(0, product(to.extents) / (on_gpu ? 1 : to.extents.back())), kernel);
}

void cut(Piece piece, std::size_t axis, std::int64_t most_elements, std::vector<Piece>& pieces) {
  const std::int64_t extent = piece.extents[axis];
  const std::int64_t layer = product(piece.extents) / extent;
  const std::int64_t step = std::max<std::int64_t>(most_elements / layer, 1);
  for (std::int64_t begin = 0; begin < extent; begin += step) {
    piece.begin[axis] = begin;
    piece.extents[axis] = std::min(step, extent - begin);
    if (layer <= most_elements)
      pieces.push_back(piece);
    else
      cut(piece, axis + 1, most_elements, pieces);
  }
}

}  // namespace

std::int64_t product(const Shape& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

Block Block::packed(std::byte* data, int element_bytes, const Shape& extents) {
  Shape strides(extents.size(), 1);
  for (std::size_t d = extents.size() - 1; d > 0; --d) strides[d - 1] = strides[d] * extents[d];
  return {data, element_bytes, extents, strides};
}

Block Block::part(const Shape& begin, const Shape& part_extents) const {
  const std::int64_t offset = std::inner_product(begin.begin(), begin.end(), strides.begin(), std::int64_t{0});
  return {data + offset * element_bytes, element_bytes, part_extents, strides};
}

Block Block::slice(int axis, std::int64_t begin, std::int64_t extent) const {
  Block result = *this;
  result.data += begin * strides[axis] * element_bytes;
  result.extents[axis] = extent;
  return result;
}

void copy_block(const Block& to, const Block& from) {
  if (product(to.extents) == 0) return;
  if (to.element_bytes == 4)
    copy_elements<4>(to, from);
  else if (to.element_bytes == 8)
    copy_elements<8>(to, from);
  else
    copy_elements<16>(to, from);
}

std::vector<Piece> transfer_pieces(const Shape& extents, int element_bytes) {
  std::vector<Piece> pieces;
  if (product(extents) > 0)
    cut({Shape(extents.size(), 0), extents}, 0, std::max<std::int64_t>(transfer_piece_bytes() / element_bytes, 1),
        pieces);
  return pieces;
}

}  // namespace templat::detail
