#pragma once

// How a CPU takes a pass of a conservation law. A thread marches along axis 0 with a tile of rows, and keeps the
// primitive values of five planes in its cache. It hands each face and each flux on to the next row and the next plane.
// So each is worked out once, but for those at the edge of the tile.

#include <numeric>

#include "templat/lattice/flux_law.hpp"
#include "templat/lattice/row_pipeline.hpp"
#include "templat/lattice/row_totals.hpp"

namespace templat::detail {

/// Longer rows are cut into pieces of this length. It fixes the order of the sums, and so is not tuned.
inline constexpr std::int64_t widest_flux_tile = 128;

#if TEMPLAT_HOST_VECTORS

template <typename T, typename Law>
class FluxRows {
 public:
  /// Each thread takes a run of the planes of one tile after another.
  static void launch(const std::string& label, const SweepGrid& grid, const Box<3>& box, std::int64_t rows,
                     const FluxPass<T, Law>& pass) {
    if (box.size() == 0) return;
    if (grid.step(2) == 0) return launch_on_line(label, grid, box, pass);
    const std::int64_t pieces = divide_up(box.extent(2), widest_flux_tile);
    const std::int64_t planes = box.extent(0);
    const std::int64_t work = planes * divide_up(box.extent(1), rows) * pieces;
    const std::int64_t workers = host_concurrency();
    Kokkos::parallel_for(label, HostRangePolicy(0, workers), [&](std::int64_t worker) {
      const std::int64_t last = share_begin(work, workers, worker + 1);
      for (std::int64_t done = share_begin(work, workers, worker); done < last;) {
        Box<3> tile;
        tile.begin = {box.begin[0] + done % planes, box.begin[1] + done / planes / pieces * rows,
                      done / planes % pieces * widest_flux_tile};
        tile.end = {smaller(tile.begin[0] + smaller(last - done, deepest_march), box.end[0]),
                    smaller(tile.begin[1] + rows, box.end[1]), smaller(tile.begin[2] + widest_flux_tile, box.end[2])};
        FluxRows(grid, tile, pass, worker).march();
        done += tile.extent(0);
      }
    });
  }

 private:
  using V = Lanes<T>;
  using Values = Array<V, Law::primitives>;
  using Fluxes = Array<V, Law::conserved>;
  using Counts = Array<V, Law::counts>;
  static constexpr int lanes = lane_count<T>;
  /// The rim before a row, in whole vectors.
  static constexpr int lead = divide_up(flux_reach, lanes) * lanes;
  /// Keeps the counts of a tile exact in float.
  static constexpr std::int64_t deepest_march = 1024;

  /// What a row or a plane leaves for the next one along that axis.
  struct Handed {
    Values upper_face;
    Fluxes flux;
  };

  /// In one dimension the sites along axis 0 are contiguous, so pieces of it serve as rows.
  static void launch_on_line(const std::string& label, const SweepGrid& grid, const Box<3>& box,
                             const FluxPass<T, Law>& pass) {
    constexpr std::int64_t length = 4 * widest_flux_tile;
    Kokkos::parallel_for(label, HostRangePolicy(0, divide_up(box.extent(0), length)), [&](std::int64_t piece) {
      const std::int64_t first = box.begin[0] + piece * length;
      FluxRows(grid, {{0, 0, first}, {1, 1, smaller(first + length, box.end[0])}}, pass, piece).take_line();
    });
  }

  FluxRows(const SweepGrid& grid, const Box<3>& tile, const FluxPass<T, Law>& pass, std::int64_t worker)
      : pass_(pass),
        grid_(grid),
        tile_(tile),
        sink_(pass.sink.for_worker(worker)),
        totals_(Law::sums, sink_.from(Law::counts)),
        rows_(static_cast<int>(tile.extent(1))),
        width_(static_cast<int>(tile.extent(2))),
        vectors_(static_cast<int>(divide_up(width_, lanes))),
        row_rim_(grid.step(1) == 0 ? 0 : flux_reach),
        pitch_(vectors_ * lanes + 2 * lead + lanes) {
    const std::size_t planes = std::size_t{5} * (rows_ + 2 * row_rim_) * Law::primitives * pitch_;
    const std::size_t line = std::size_t{2 * Law::primitives + Law::conserved} * pitch_;
    const std::size_t handed = static_cast<std::size_t>(rows_ + 1) * vectors_;
    from_planes_ = reinterpret_cast<Handed*>(
        row_memory(handed * sizeof(Handed) + vectors_ * sizeof(Fluxes) + (planes + line) * sizeof(T)));
    from_row_ = from_planes_ + rows_ * vectors_;
    outflow_ = reinterpret_cast<Fluxes*>(from_row_ + vectors_);
    line_ = reinterpret_cast<T*>(outflow_ + vectors_);
    planes_ = line_ + line;
  }

  void march() {
    for (std::int64_t newest = tile_.begin[0] - flux_reach; newest < tile_.end[0] + flux_reach; ++newest) {
      const int rim = holds(newest) ? row_rim_ : 0;
      for (int row = -rim; row < rows_ + rim; ++row) recover_row(newest, row);
      const std::int64_t plane = newest - flux_reach;
      if (plane < tile_.begin[0] - 2) continue;
      if (holds(plane) && row_rim_ > 0)
        for (const int row : {-2, -1}) cross<1>(plane, row);
      for (int row = 0; row < rows_; ++row) {
        cross<0>(plane, row);
        if (!holds(plane)) continue;
        if (row_rim_ > 0) cross<1>(plane, row);
        cross_along_row<2>(plane, row);
        finish_row(plane, row);
      }
    }
    flush();
  }

  void take_line() {
    // Each of these sites comes with the vector after it, which the next one overwrites.
    const auto recover_rim = [&](int first) {
      Counts uncounted{};
      for (int x = first; x < first + flux_reach; ++x)
        write(row_of(0, 0) + x, pitch_,
              pass_.template recover<V>(grid_.wrapped(0, static_cast<int>(tile_.begin[2]) + x), uncounted));
    };
    recover_rim(-flux_reach);
    recover_row(0, 0);
    recover_rim(width_);
    std::fill_n(outflow_, vectors_, Fluxes{});
    cross_along_row<0>(0, 0);
    finish_row(0, 0);
    flush();
  }

  [[nodiscard]] bool is_line() const { return grid_.step(2) == 0; }

  void flush() {
    for (int k = 0; k < Law::counts; ++k)
      for (int lane = 0; lane < lanes; ++lane) sink_.add(k, counts_[k][lane]);
    totals_.flush();
  }

  [[nodiscard]] bool holds(std::int64_t plane) const { return tile_.begin[0] <= plane && plane < tile_.end[0]; }

  /// The first primitive value of a row's first site. The others follow at distances of the pitch.
  [[nodiscard]] T* row_of(std::int64_t plane, int row) const {
    const std::int64_t place = (plane - tile_.begin[0] + 5) % 5 * (rows_ + 2 * row_rim_) + row + row_rim_;
    return planes_ + place * Law::primitives * pitch_ + lead;
  }

  [[nodiscard]] std::int64_t offset_of(std::int64_t plane, int row) const {
    return grid_.wrapped(0, static_cast<int>(plane)) * grid_.strides[0] +
           grid_.wrapped(1, static_cast<int>(tile_.begin[1]) + row) * grid_.strides[1] + tile_.begin[2];
  }

  template <int Count>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static Array<V, Count> read(const T* first, int pitch) {
    Array<V, Count> values;
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) values[c] = load_lanes(first + c * pitch);
    return values;
  }
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void write(T* first, int pitch, const Array<V, Count>& values) {
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) store_lanes(first + c * pitch, values[c]);
  }

  /// 0 in the lanes that lie outside the tile, if the first lane is at `x`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V within_tile(V values, int x) const {
    V position;
    for (int lane = 0; lane < lanes; ++lane) position[lane] = static_cast<T>(lane);
    position += static_cast<T>(x);
    return position >= 0 && position < static_cast<T>(width_) ? values : V{};
  }

  KOKKOS_FORCEINLINE_FUNCTION void count(const Counts& counts, int x) {
    TEMPLAT_UNROLL
    for (int k = 0; k < Law::counts; ++k)
      if (any_lane(counts[k] != 0)) counts_[k] += within_tile(counts[k], x);
  }

  [[gnu::noinline]] TEMPLAT_FLATTEN void recover_row(std::int64_t plane, int row) {
    FluxPass<T, Law> pass = pass_;  // No store can alias this copy.
    const bool is_inside = row >= 0 && row < rows_;
    const bool is_own = is_inside && holds(plane);
    const std::int64_t offset = offset_of(plane, row);
    T* const target = row_of(plane, row);
    const int pitch = pitch_;
    const bool has_rim = is_own && !is_line();
    for (int x = has_rim ? -lead : 0, end = width_ + (has_rim ? flux_reach : 0); x < end; x += lanes) {
      Counts counts{};
      write(target + x, pitch, pass.template recover<V>(offset + x, counts));
      if (is_own) count(counts, x);
    }
  }

  /// Reconstructs the row after this one along the axis, and adds the flux between them less the one that was handed
  /// on. Of the two rows before a tile, the first only leaves its face.
  template <int Axis>
  [[gnu::noinline]] TEMPLAT_FLATTEN void cross(std::int64_t plane, int row) {
    Law law = pass_.law;
    Array<const T*, 5> rows;
    for (int k = 0; k < 5; ++k) rows[k] = Axis == 0 ? row_of(plane + k - 1, row) : row_of(plane, row + k - 1);
    const std::int64_t position = Axis == 0 ? plane - tile_.begin[0] : row;
    const bool is_counted = position >= -1 && position + 1 < tile_.extent(Axis);
    Handed* const handed = Axis == 0 ? from_planes_ + row * vectors_ : from_row_;
    Fluxes* const outflow = outflow_;
    const std::int64_t ahead = offset_of(plane + (Axis == 0 ? flux_reach + 1 : 0), row);
    const int pitch = pitch_;
    T* const lower = line_;
    T* const upper = lower + Law::primitives * pitch;
    for (int v = 0, vectors = vectors_; v < vectors; ++v) {
      Axis == 0 ? pass_.prefetch_inputs(ahead + v * lanes) : pass_.prefetch_next(ahead + v * lanes);
      Array<Values, 5> line;
      TEMPLAT_UNROLL
      for (int k = 0; k < 5; ++k) line[k] = read<Law::primitives>(rows[k] + v * lanes, pitch);
      Counts counts{};
      const Faces<V, Law::primitives> faces = law.reconstruct(line, counts);
      if (is_counted) count(counts, v * lanes);
      write(lower + v * lanes, pitch, faces.lower);
      write(upper + v * lanes, pitch, faces.upper);
    }
    // In one loop, the chain of dependent operations would be too long for a processor to overlap two rounds.
    for (int v = 0, vectors = vectors_; v < vectors; ++v) {
      if (position >= -1) {
        const Fluxes flux = law.flux(Axis, handed[v].upper_face, read<Law::primitives>(lower + v * lanes, pitch));
        TEMPLAT_UNROLL
        for (int c = 0; c < Law::conserved; ++c) {
          const V difference = flux[c] - std::exchange(handed[v].flux[c], flux[c]);
          outflow[v][c] = Axis == 0 ? difference : outflow[v][c] + difference;
        }
      }
      TEMPLAT_UNROLL
      for (int c = 0; c < Law::primitives; ++c) handed[v].upper_face[c] = load_lanes(upper + c * pitch + v * lanes);
    }
  }

  /// The lists of faces start at the site before the row, and that of the fluxes at the face after that site.
  template <int Axis>
  [[gnu::noinline]] TEMPLAT_FLATTEN void cross_along_row(std::int64_t plane, int row) {
    Law law = pass_.law;
    const T* const sites = row_of(plane, row);
    const int pitch = pitch_;
    const int width = width_;
    T* const lower = line_;
    T* const upper = lower + Law::primitives * pitch;
    T* const fluxes = upper + Law::primitives * pitch;
    for (int at = 0; at < width + 2; at += lanes) {
      Array<Values, 5> line;
      TEMPLAT_UNROLL
      for (int k = 0; k < 5; ++k) line[k] = read<Law::primitives>(sites + at + k - 3, pitch);
      Counts counts{};
      const Faces<V, Law::primitives> faces = law.reconstruct(line, counts);
      count(counts, at - 1);
      write(lower + at, pitch, faces.lower);
      write(upper + at, pitch, faces.upper);
    }
    for (int at = 0; at <= width; at += lanes)
      write(fluxes + at, pitch,
            law.flux(Axis, read<Law::primitives>(upper + at, pitch), read<Law::primitives>(lower + at + 1, pitch)));
    for (int v = 0; v < vectors_; ++v) {
      const Fluxes below = read<Law::conserved>(fluxes + v * lanes, pitch);
      const Fluxes above = read<Law::conserved>(fluxes + v * lanes + 1, pitch);
      TEMPLAT_UNROLL
      for (int c = 0; c < Law::conserved; ++c) outflow_[v][c] += above[c] - below[c];
    }
  }

  /// Ranks may cut a line anywhere, so its sums have no fixed order.
  void add_site_by_site(const Array<V, Law::sums>& terms, int sites) {
    for (int lane = 0; lane < sites && Law::sums > 0; ++lane) {
      double* const totals = totals_.next_row();
      for (int k = 0; k < Law::sums; ++k) totals[k] = terms[k][lane];
    }
  }

  [[gnu::noinline]] TEMPLAT_FLATTEN void finish_row(std::int64_t plane, int row) {
    FluxPass<T, Law> pass = pass_;
    const std::int64_t offset = offset_of(plane, row);
    const T* const sites = row_of(plane, row);
    double sums[Law::sums + 1][lanes] = {};
    for (int x = 0; x < width_; x += lanes) {
      const Values primitives = read<Law::primitives>(sites + x, pitch_);
      const Fluxes u = pass.template variables<V>(offset + x);
      const Fluxes next = pass.advanced(offset + x, u, primitives, outflow_[x / lanes]);
      TEMPLAT_UNROLL
      for (int c = 0; c < Law::conserved; ++c) store_lanes(pass.next[c] + offset + x, next[c], width_ - x);
      if (!pass.wants_sums) continue;
      const Array<V, Law::sums> terms = pass.law.terms(u, primitives);
      if (is_line()) add_site_by_site(terms, smaller(width_ - x, int{lanes}));
      TEMPLAT_UNROLL
      for (int k = 0; k < Law::sums; ++k) {
        const V own = within_tile(terms[k], x);
        for (int lane = 0; lane < lanes; ++lane) sums[k][lane] += own[lane];
      }
    }
    if (Law::sums == 0 || !pass.wants_sums || is_line()) return;
    double* const totals = totals_.next_row();
    for (int k = 0; k < Law::sums; ++k) totals[k] = std::accumulate(sums[k], sums[k] + lanes, 0.0);
  }

  const FluxPass<T, Law>& pass_;
  const SweepGrid& grid_;
  Box<3> tile_;
  ExactSink sink_;
  RowTotals totals_;
  Counts counts_{};
  int rows_;
  int width_;
  int vectors_;  ///< In a row.
  int row_rim_;  ///< 0 if a plane has one row.
  int pitch_;

  // These lie in the thread's memory.
  Handed* from_planes_;
  Handed* from_row_;
  Fluxes* outflow_;  ///< Of the row in hand.
  T* line_;
  T* planes_;
};

#endif

}  // namespace templat::detail
