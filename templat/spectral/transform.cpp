#include "templat/spectral/transform.hpp"

#include <algorithm>

#include "templat/lattice/transport_choice.hpp"
#include "templat/parallel/layout.hpp"

namespace templat::detail {
namespace {

Shape with_last_axis(Shape extents) {
  if (extents.size() == 1) extents.push_back(1);
  return extents;
}

/// One for each axis but the last, from the fastest to the slowest. That of an axis that is not split changes nothing.
std::vector<Trade> trades_for(const Decomposition& decomposition) {
  const Shape extents = with_last_axis(decomposition.extents);
  Shape local = with_last_axis(decomposition.local);
  local.back() = local.back() / 2 + 1;
  std::vector<Trade> trades;
  int traded = static_cast<int>(extents.size()) - 1;
  for (int axis = traded - 1; axis >= 0; --axis) {
    const Shape before = local;
    const std::int64_t parts = decomposition.grid[axis];
    const std::int64_t place = decomposition.place[axis];
    local[axis] = extents[axis];
    local[traded] = share_begin(before[traded], parts, place + 1) - share_begin(before[traded], parts, place);
    trades.push_back({axis, traded, before, local});
    if (extents[axis] > 1) traded = axis;
  }
  return trades;
}

std::int64_t plane_of(const Shape& extents) { return product({extents.begin() + 1, extents.end()}); }

/// On a CPU a chunk stays in the cache on its way. On a GPU it is large, since each has to wait for the host.
Chunks chunks_for(const Decomposition& decomposition, int real_bytes) {
  Shape largest = with_last_axis(decomposition.largest_local());
  if (decomposition.ranks.size() == 1) return {1, largest[0]};
  largest.back() = largest.back() / 2 + 1;
  const std::int64_t plane_bytes = plane_of(largest) * 2 * real_bytes;
  constexpr std::int64_t least_message = 64 << 10;
  const std::int64_t least = least_message * *std::max_element(decomposition.grid.begin(), decomposition.grid.end());
  // The ranks must agree, and may have different numbers of threads.
  const auto threads = static_cast<std::int64_t>(decomposition.ranks.max(host_concurrency()));
  const std::int64_t wanted =
      on_gpu ? std::clamp<std::int64_t>(largest[0] * plane_bytes / 16, 2 << 20, 32 << 20) : threads * (256 << 10);
  const std::int64_t bytes = std::min(std::max(wanted, least), 4 * transfer_piece_bytes());
  const std::int64_t count = divide_up(largest[0], divide_up(bytes, plane_bytes));
  const std::int64_t planes = divide_up(largest[0], count);
  return {divide_up(largest[0], planes), planes};
}

/// The elements that must be held after a trade: the modes after the last that moves any, and one chunk otherwise.
std::int64_t elements_after(const Trade& trade, const Decomposition& decomposition, Chunks chunks) {
  const bool is_last = product({decomposition.grid.begin(), decomposition.grid.begin() + trade.axis}) == 1;
  return is_last ? product(trade.after) : chunks.planes * plane_of(trade.after);
}

}  // namespace

double Transform::bytes_needed(const Decomposition& decomposition, int real_bytes) {
  const std::vector<Trade> trades = trades_for(decomposition);
  const Chunks chunks = chunks_for(decomposition, real_bytes);
  double bytes = 2.0 * real_bytes * static_cast<double>(product(trades.front().before)) * (on_gpu ? 1.125 : 1);
  for (const Trade& trade : trades) {
    if (!decomposition.is_split(trade.axis)) continue;
    const auto room =
        static_cast<double>(room_for(Transposition::routes(decomposition, trade, chunks, 2 * real_bytes)));
    bytes += 2.0 * real_bytes * static_cast<double>(elements_after(trade, decomposition, chunks)) +
             Transposition::depth * Mailbox::most_bytes(room);
  }
  return bytes;
}

Transform::Transform(std::shared_ptr<const Decomposition> decomposition, int real_bytes)
    : decomposition_(std::move(decomposition)),
      real_bytes_(real_bytes),
      extents_(with_last_axis(decomposition_->extents)),
      first_mode_(extents_.size(), 0),
      trades_(trades_for(*decomposition_)),
      chunks_(chunks_for(*decomposition_, real_bytes)) {
  const Decomposition& cut = *decomposition_;
  const int mode_bytes = 2 * real_bytes;
  const auto add_station = [&](const Shape& shape, std::int64_t elements) {
    const Buffer memory("fft.work", elements * mode_bytes, local_fft_memory());
    const std::int64_t step = elements == product(shape) ? chunks_.planes * plane_of(shape) * mode_bytes : 0;
    stations_.push_back({memory, {memory.data(), step}});
  };
  add_station(trades_.front().before, product(trades_.front().before));

  const int first_axis = trades_.front().axis;
  const bool planes = !cut.is_split(first_axis) && extents_[first_axis] > 1 && extents_.back() > 1;
  const Shape lengths(extents_.end() - (planes ? 2 : 1), extents_.end());
  const std::int64_t real_count = product(cut.local) / product(lengths);
  stations_.back().batches.push_back({plan_real(real_bytes, real_count, lengths), real_count});

  for (const Trade& trade : trades_) {
    if (cut.is_split(trade.axis)) {
      if (transpositions_.empty())
        transport_ = choose_transport(cut, "transpose", Transposition::routes(cut, trade, chunks_, mode_bytes));
      const ChunkedArray before = stations_.back().array;
      add_station(trade.after, elements_after(trade, cut, chunks_));
      transpositions_.push_back(
          std::make_unique<Transposition>(cut, trade, chunks_, mode_bytes, before, stations_.back().array, transport_));
      first_mode_[trade.traded] = share_begin(trade.before[trade.traded], cut.grid[trade.axis], cut.place[trade.axis]);
    }
    const auto middle = trade.after.begin() + trade.axis;
    if (*middle == 1 || (planes && trade.axis == first_axis) || product(trade.after) == 0) continue;
    const std::int64_t outer = product({trade.after.begin(), middle});
    auto fft = plan_complex(real_bytes, outer, *middle, product({middle + 1, trade.after.end()}));
    if (trade.axis == 0)
      across_planes_ = std::move(fft);
    else
      stations_.back().batches.push_back({std::move(fft), outer});
  }
}

Block Transform::sites() const {
  Shape padded = trades_.front().before;
  padded.back() *= 2;
  return Block::packed(stations_.front().array.data, real_bytes_, padded)
      .slice(static_cast<int>(padded.size()) - 1, 0, extents_.back());
}

Block Transform::modes() const {
  return Block::packed(stations_.back().array.data, 2 * real_bytes_, trades_.back().after);
}

void Transform::transform_chunk(const Station& station, std::int64_t chunk, Direction direction) const {
  const std::int64_t all_planes = decomposition_->local[0];
  const std::int64_t planes = chunks_.planes_in(chunk, all_planes);
  const std::size_t batches = planes == 0 ? 0 : station.batches.size();
  for (std::size_t i = 0; i < batches; ++i) {
    const auto& [fft, count] = station.batches[direction == Direction::forward ? i : batches - 1 - i];
    fft->run(station.array.data + chunk * station.array.step,
             planes == all_planes ? count : count / all_planes * planes, direction);
  }
}

void Transform::run_pipeline(int fields, Direction direction, const std::function<void(int)>& before,
                             const std::function<void(int)>& after) {
  const bool forward = direction == Direction::forward;
  const std::int64_t last = std::ssize(transpositions_);
  // These two count along the way of the data.
  const auto station = [&](std::int64_t i) -> Station& { return stations_[forward ? i : last - i]; };
  const auto leaving = [&](std::int64_t i) -> Transposition& { return *transpositions_[forward ? i : last - 1 - i]; };
  const std::int64_t items = fields * chunks_.count;
  for (std::int64_t newest = 0; newest < items + last * Transposition::depth; ++newest) {
    for (std::int64_t i = last; i >= 0; --i) {
      const std::int64_t item = newest - i * Transposition::depth;
      if (item < 0 || item >= items) continue;
      const auto field = static_cast<int>(item / chunks_.count);
      const std::int64_t chunk = item % chunks_.count;
      if (i > 0) leaving(i - 1).finish(item, direction);
      if (i == 0 && chunk == 0) before(field);
      transform_chunk(station(i), chunk, direction);
      if (i < last) leaving(i).start(item, direction);
      if (i == last && chunk + 1 == chunks_.count) after(field);
    }
    for (std::int64_t i = 0; i < last; ++i)
      leaving(i).pass_on_before(newest - i * Transposition::depth, items, direction);
  }
}

void Transform::forward_each(int count, const std::function<void(int)>& write_sites,
                             const std::function<void(int)>& read_modes) {
  run_pipeline(count, Direction::forward, write_sites, [&](int field) {
    if (across_planes_) across_planes_->run(modes().data, 1, Direction::forward);
    read_modes(field);
  });
}

void Transform::forward() {
  const auto nothing = [](int /*field*/) {};
  forward_each(1, nothing, nothing);
}

void Transform::backward() {
  if (across_planes_) across_planes_->run(modes().data, 1, Direction::backward);
  const auto nothing = [](int /*field*/) {};
  run_pipeline(1, Direction::backward, nothing, nothing);
}

}  // namespace templat::detail
