#include "templat/lattice/row_schedule.hpp"

#include <algorithm>

namespace templat::detail {
namespace {

/// The disjoint boxes that make up `outer` without `inner`, which lies within it or is empty.
std::vector<Box<3>> rows_around(Box<3> outer, const Box<3>& inner) {
  if (inner.extent(0) <= 0 || inner.extent(1) <= 0) return {outer};
  std::vector<Box<3>> pieces;
  for (int d = 0; d < 2; ++d) {
    Box<3> low = outer;
    Box<3> high = outer;
    outer.begin[d] = low.end[d] = inner.begin[d];
    outer.end[d] = high.begin[d] = inner.end[d];
    for (const Box<3>& piece : {low, high})
      if (piece.extent(d) > 0) pieces.push_back(piece);
  }
  return pieces;
}

/// The tiles along each of the first two axes: as near to square as their number allows, and no thinner than `least`.
Index<2> count_tiles(const Box<3>& box, std::int64_t workers, std::int64_t least) {
  const auto tiles = [&](std::int64_t slabs) {
    return Index<2>{std::clamp<std::int64_t>(box.extent(0) / least, 1, slabs),
                    std::clamp<std::int64_t>(box.extent(1) / least, 1, workers / slabs)};
  };
  const auto cost = [&](std::int64_t slabs) {
    return (divide_up(box.extent(0), tiles(slabs)[0]) + 1) * (divide_up(box.extent(1), tiles(slabs)[1]) + 1);
  };
  std::int64_t slabs = workers;
  for (std::int64_t fewer = workers - 1; fewer >= 1; --fewer)
    if (workers % fewer == 0 && cost(fewer) < cost(slabs)) slabs = fewer;
  return tiles(slabs);
}

class RowPlanner {
 public:
  RowPlanner(const SweepGrid& grid, const Box<3>& box, const std::vector<RowStage>& stages, bool exchanges, int workers)
      : grid_(grid),
        box_(box),
        stages_(stages),
        exchanges_(exchanges),
        workers_(workers),
        lags_(stages.size()),
        reaches_(stages.size() + 1) {
    for (std::size_t s = 0; s < stages.size(); ++s)
      for (std::size_t t = 0; t < s; ++t)
        lags_[s] = std::max(lags_[s], lags_[t] + std::max(stages[s].radius, stages[t].radius));
    for (std::size_t s = stages.size(); s > 0; --s) reaches_[s - 1] = reaches_[s] + stages[s - 1].radius;
    tiles_ = count_tiles(box, workers, std::max(2 * lags_.back(), 1));
  }

  [[nodiscard]] RowSchedule schedule() const {
    RowSchedule all{.layers = reaches_[0], .during_exchange = std::vector<RowRound>(3)};
    // Even places along an axis are tiles, and odd ones the seams between them.
    for (std::int64_t slab = 0; slab < 2 * tiles_[0] - 1; ++slab)
      for (std::int64_t strip = 0; strip < 2 * tiles_[1] - 1; ++strip)
        if (RowPiece jobs = piece({slab, strip}); !jobs.empty())
          all.during_exchange[slab % 2 + strip % 2].push_back(std::move(jobs));
    for (std::size_t s = 0; s < stages_.size(); ++s)
      (leads(s) ? all.before_exchange : all.after_exchange).push_back(rim(s));
    // If only the last stage lags, its seams, corners and rim do not wait for each other.
    if (stages_.size() < 2 || lags_[stages_.size() - 2] == 0)
      for (; !all.after_exchange.empty() && all.during_exchange.size() > 1; all.during_exchange.pop_back())
        mix_in(all.after_exchange.back(), all.during_exchange.back());
    return all;
  }

 private:
  /// Spreads the new pieces out, since each thread takes neighbouring ones.
  static void mix_in(RowRound& round, RowRound& more) {
    const std::size_t before = round.size();
    for (std::size_t n = 0; n < more.size(); ++n)
      round.insert(round.begin() + static_cast<std::ptrdiff_t>(n + n * before / more.size()), std::move(more[n]));
  }

  /// Whether the stage comes before the exchange.
  [[nodiscard]] bool leads(std::size_t s) const { return reaches_[s + 1] == reaches_[0]; }

  /// The rows that wait for no other rank, and not for the far side of the box.
  [[nodiscard]] Box<3> inner(std::size_t s) const {
    const int from_ranks = leads(s) ? reaches_[0] : lags_[s] + stages_[0].radius;
    Box<3> rows = box_;
    for (int d = 0; d < 2 && grid_.step(d) != 0; ++d) {
      const int margin = exchanges_ && grid_.split[d] ? from_ranks : lags_[s];
      rows.begin[d] += margin;
      rows.end[d] -= margin;
    }
    return rows;
  }

  [[nodiscard]] RowPiece piece(const Index<2>& place) const {
    RowPiece jobs;
    for (std::size_t s = 0; s < stages_.size(); ++s) {
      Box<3> rows = inner(s);
      for (int d = 0; d < 2; ++d) {
        const auto start_of = [&](std::int64_t at) {
          return box_.begin[d] + share_begin(box_.extent(d), tiles_[d], (at + 1) / 2) +
                 (at % 2 == 0 ? 1 : -1) * lags_[s];
        };
        if (place[d] > 0) rows.begin[d] = std::max(rows.begin[d], start_of(place[d]));
        if (place[d] + 2 < 2 * tiles_[d]) rows.end[d] = std::min(rows.end[d], start_of(place[d] + 1));
      }
      if (rows.size() > 0) jobs.push_back({&stages_[s], rows, lags_[s]});
    }
    return jobs;
  }

  /// The rest of the box, with the ghosts that later stages read.
  [[nodiscard]] RowRound rim(std::size_t s) const {
    Box<3> all = box_;
    for (int d = 0; d < 2; ++d) {
      if (!exchanges_ || !grid_.split[d] || leads(s)) continue;
      all.begin[d] -= reaches_[s + 1];
      all.end[d] += reaches_[s + 1];
    }
    const std::vector<Box<3>> sides = rows_around(all, inner(s));
    RowRound round;
    for (int worker = 0; worker < workers_; ++worker)
      for (const Box<3>& side : sides) {
        const int d = side.extent(0) < side.extent(1) ? 1 : 0;
        Box<3> rows = side;
        rows.begin[d] = side.begin[d] + share_begin(side.extent(d), workers_, worker);
        rows.end[d] = side.begin[d] + share_begin(side.extent(d), workers_, worker + 1);
        if (rows.size() > 0) round.push_back({{&stages_[s], rows}});
      }
    return round;
  }

  const SweepGrid& grid_;
  const Box<3>& box_;
  const std::vector<RowStage>& stages_;
  bool exchanges_;
  int workers_;
  std::vector<int> lags_;
  std::vector<int> reaches_;  ///< The sum of the radii from each stage on.
  Index<2> tiles_{};
};

}  // namespace

RowSchedule schedule_rows(const SweepGrid& grid, const Box<3>& box, const std::vector<RowStage>& stages, bool exchanges,
                          int workers) {
  return RowPlanner(grid, box, stages, exchanges, workers).schedule();
}

}  // namespace templat::detail
