#include "templat/spectral/transposition.hpp"

#include "templat/parallel/layout.hpp"

namespace templat::detail {
namespace {

constexpr int first_transpose_tag = 1 << 14;  // Above those of halos.

Block share_of(const Block& block, int axis, std::int64_t parts, std::int64_t part) {
  const std::int64_t begin = share_begin(block.extents[axis], parts, part);
  return block.slice(axis, begin, share_begin(block.extents[axis], parts, part + 1) - begin);
}

}  // namespace

Transposition::Transposition(const Decomposition& cut, Trade trade, Chunks chunks, int element_bytes,
                             ChunkedArray before, ChunkedArray after, Transport transport)
    : cut_(cut),
      trade_(std::move(trade)),
      chunks_(chunks),
      element_bytes_(element_bytes),
      before_(before),
      after_(after) {
  const std::int64_t room = room_for(routes(cut, trade_, chunks, element_bytes));
  for (int slot = 0; slot < depth; ++slot)
    mailboxes_.emplace_back(cut.ranks, transport, room, first_transpose_tag + trade_.axis * depth + slot);
}

std::vector<Route> Transposition::routes(const Decomposition& cut, const Trade& trade, Chunks chunks,
                                         int element_bytes) {
  const std::int64_t parts = cut.grid[trade.axis];
  Shape largest = trade.before;
  largest[trade.axis] = divide_up(trade.after[trade.axis], parts);
  largest[trade.traded] = divide_up(trade.before[trade.traded], parts);
  largest[0] = chunks.planes;
  const std::int64_t room = product(largest) * element_bytes;
  const auto rank_at = [&](std::int64_t distance) {
    Shape steps(cut.axes(), 0);
    steps[trade.axis] = distance;
    return cut.neighbour(steps);
  };
  std::vector<Route> all;
  for (std::int64_t distance = 0; distance < parts; ++distance)
    all.push_back({rank_at(distance), rank_at(-distance), room, room, room});
  return all;
}

Block Transposition::part_before(std::int64_t chunk, std::int64_t place) const {
  const Block planes = Block::packed(before_.data, element_bytes_, trade_.before)
                           .slice(0, 0, chunks_.planes_in(chunk, trade_.before[0]));
  return share_of(planes, trade_.traded, cut_.grid[trade_.axis], place);
}

Block Transposition::part_after(std::int64_t chunk, std::int64_t place) const {
  const Block share =
      share_of(Block::packed(after_.data, element_bytes_, trade_.after), trade_.axis, cut_.grid[trade_.axis], place);
  return share.slice(0, 0, chunks_.planes_in(chunk, share.extents[0]));
}

Exchange& Transposition::exchange_for(std::int64_t item, Direction direction) {
  const std::int64_t chunk = item % chunks_.count;
  const std::tuple key{item % depth, direction, chunk + 1 == chunks_.count};
  if (const auto found = exchanges_.find(key); found != exchanges_.end()) return found->second;

  const bool forward = direction == Direction::forward;
  std::vector<Route> all = routes(cut_, trade_, chunks_, element_bytes_);
  const std::int64_t parts = std::ssize(all);
  std::vector<Block> sent;
  std::vector<Block> received;
  for (std::int64_t distance = 0; distance < parts; ++distance) {
    const std::int64_t to = (cut_.place[trade_.axis] + distance) % parts;
    const std::int64_t from = (cut_.place[trade_.axis] + parts - distance) % parts;
    all[distance].sent_bytes = sent.emplace_back(forward ? part_before(chunk, to) : part_after(chunk, to)).bytes();
    all[distance].received_bytes =
        received.emplace_back(forward ? part_after(chunk, from) : part_before(chunk, from)).bytes();
  }
  const auto list_copies = [&](const std::vector<std::byte*>& outgoing, const std::vector<std::byte*>& incoming) {
    Exchange::Copies copies;
    for (std::int64_t i = 0; i < parts; ++i) {
      copies.pack.push_back({Block::packed(outgoing[i], element_bytes_, sent[i].extents), sent[i]});
      copies.unpack.push_back({received[i], Block::packed(incoming[i], element_bytes_, received[i].extents)});
    }
    return copies;
  };
  return exchanges_.try_emplace(key, mailboxes_[item % depth], all, list_copies).first->second;
}

void Transposition::start(std::int64_t item, Direction direction) {
  exchange_for(item, direction).start(item % chunks_.count * (direction == Direction::forward ? before_ : after_).step);
}

void Transposition::pass_on_before(std::int64_t item, std::int64_t items, Direction direction) {
  if (0 <= item - 1 && item - 1 < items) exchange_for(item - 1, direction).send();
  if (depth > 2 && 0 <= item - 2 && item - 2 < items) exchange_for(item - 2, direction).receive();
}

void Transposition::finish(std::int64_t item, Direction direction) {
  exchange_for(item, direction)
      .finish(item % chunks_.count * (direction == Direction::forward ? after_ : before_).step);
}

}  // namespace templat::detail
