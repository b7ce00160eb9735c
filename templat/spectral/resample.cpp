#include "templat/spectral/resample.hpp"

#include <numbers>

#include "templat/core/trade.hpp"
#include "templat/spectral/modes.hpp"

namespace templat::detail {
namespace {

/// The largest |n| that is kept along an axis.
std::int64_t highest_kept(std::int64_t old_extent, std::int64_t new_extent) {
  return new_extent > old_extent ? old_extent / 2 : (new_extent - 1) / 2;
}

/// The modes that a rank stores.
struct Share {
  Index<3> first;
  Index<3> extents;
};

std::vector<Share> shares_of(const Transform& transform) {
  std::vector<Share> shares(transform.ranks().size());
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<std::int64_t> firsts = from_all_ranks(transform.ranks(), transform.first_mode()[axis]);
    const std::vector<std::int64_t> extents = from_all_ranks(transform.ranks(), transform.modes().extents[axis]);
    for (std::size_t rank = 0; rank < shares.size(); ++rank) {
      shares[rank].first[axis] = firsts[rank];
      shares[rank].extents[axis] = extents[rank];
    }
  }
  return shares;
}

/// A box of modes, with its place in the old share and in the new one.
struct Move {
  Shape from;
  Shape to;
  Shape extents;
};

/// The kept modes that go from one share to another. Along the first two axes the negative ones form a box of their
/// own.
std::vector<Move> moves_between(const Shape& old_extents, const Share& from, const Shape& new_extents,
                                const Share& to) {
  std::vector<Move> moves;
  for (int signs = 0; signs < 4; ++signs) {
    Move move;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_negative = (signs >> axis & 1) != 0;
      const std::int64_t highest = highest_kept(old_extents[axis], new_extents[axis]);
      // Mode n lies at n minus this in each share.
      const std::int64_t old_first = from.first[axis] - (is_negative ? old_extents[axis] : 0);
      const std::int64_t new_first = to.first[axis] - (is_negative ? new_extents[axis] : 0);
      const std::int64_t begin = std::max({is_negative ? -highest : 0, old_first, new_first});
      const std::int64_t end =
          std::min({is_negative ? 0 : highest + 1, old_first + from.extents[axis], new_first + to.extents[axis]});
      move.from.push_back(begin - old_first);
      move.to.push_back(begin - new_first);
      move.extents.push_back(std::max<std::int64_t>(end - begin, 0));
    }
    if (product(move.extents) > 0) moves.push_back(move);
  }
  return moves;
}

/// Host memory for the boxes of some moves.
struct Packet {
  Buffer memory;
  std::vector<Block> boxes;
  std::int64_t bytes = 0;

  Packet(const std::vector<Move>& moves, int element_bytes) {
    for (const Move& move : moves) bytes += product(move.extents) * element_bytes;
    if (bytes > 0) memory = Buffer("resample.packet", bytes, Memory::pinned);
    std::byte* next = memory.data();
    for (const Move& move : moves) next += boxes.emplace_back(Block::packed(next, element_bytes, move.extents)).bytes();
  }
};

/// Each rank sends to one other at a time.
void move_modes(const Transform& from, const Transform& to) {
  const Communicator& ranks = to.ranks();
  const std::vector<Share> old_shares = shares_of(from);
  const std::vector<Share> new_shares = shares_of(to);
  const auto moves = [&](int sender, int receiver) {
    return moves_between(from.extents(), old_shares[sender], to.extents(), new_shares[receiver]);
  };
  const Block old_modes = from.modes();
  const Block new_modes = to.modes();
  for (const Move& own : moves(ranks.rank(), ranks.rank()))
    copy_block(new_modes.part(own.to, own.extents), old_modes.part(own.from, own.extents));
  for (int distance = 1; distance < ranks.size(); ++distance) {
    const int receiver = (ranks.rank() + distance) % ranks.size();
    const int sender = (ranks.rank() + ranks.size() - distance) % ranks.size();
    const std::vector<Move> leaving = moves(ranks.rank(), receiver);
    const std::vector<Move> arriving = moves(sender, ranks.rank());
    const Packet sent(leaving, old_modes.element_bytes);
    const Packet received(arriving, old_modes.element_bytes);
    for (std::size_t i = 0; i < leaving.size(); ++i)
      copy_block(sent.boxes[i], old_modes.part(leaving[i].from, leaving[i].extents));
    fence();
    exchange_parcels(ranks, {{receiver, sent.memory.data(), sent.bytes}},
                     {{sender, received.memory.data(), received.bytes}});
    for (std::size_t i = 0; i < arriving.size(); ++i)
      copy_block(new_modes.part(arriving[i].to, arriving[i].extents), received.boxes[i]);
    fence();
  }
}

/// Normalises the modes that have been moved, and clears the others.
struct FinishMode {
  Index<3> old_extents;
  Index<3> highest;
  double scale;
  int link_axis;
  double link_angle;  ///< For each unit of n.

  template <typename T>
  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<T>& mode) const {
    double weight = scale;
    double angle = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t size = larger(n[axis], -n[axis]);
      weight *= size > highest[axis] ? 0 : 2 * size == old_extents[axis] ? 0.5 : 1;
      if (axis == link_axis) angle = link_angle * static_cast<double>(n[axis]);
    }
    const double cosine = link_axis < 0 ? weight : weight * std::cos(angle);
    const double sine = link_axis < 0 ? 0 : weight * std::sin(angle);
    mode = weight == 0 ? Kokkos::complex<T>()
                       : Kokkos::complex<T>(static_cast<T>(cosine * mode.real() - sine * mode.imag()),
                                            static_cast<T>(sine * mode.real() + cosine * mode.imag()));
  }
};

}  // namespace

void resample(Transform& from, Transform& to, int link_axis) {
  if (from.extents() == to.extents()) return copy_block(to.sites(), from.sites());
  from.forward();
  move_modes(from, to);
  FinishMode finish{to_index<3>(from.extents()), {}, 1 / static_cast<double>(product(from.extents())), link_axis, 0};
  for (int axis = 0; axis < 3; ++axis) finish.highest[axis] = highest_kept(from.extents()[axis], to.extents()[axis]);
  if (link_axis >= 0)
    finish.link_angle = std::numbers::pi * (1 / static_cast<double>(to.extents()[link_axis]) -
                                            1 / static_cast<double>(from.extents()[link_axis]));
  if (to.sites().element_bytes == sizeof(float))
    for_each_mode<float, 3>("resample", to, finish);
  else
    for_each_mode<double, 3>("resample", to, finish);
  to.backward();
}

}  // namespace templat::detail
