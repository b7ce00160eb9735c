#pragma once

// The CPU's fused sweep: phi += dt a^(alpha - 3) pi, then pi += dt times the force of force.hpp, then the sums.
// It works in place. Each thread owns a tile of rows whose rim has been drifted already. It drifts the row
// one plane and one row ahead, then kicks the present one, in blocks of rows whose three planes stay in cache.

#include "templat/parallel/site_sums.hpp"
#include "templat/physics/scalars/sweep_site.hpp"
#include "templat/tuning/launch_plans.hpp"

namespace templat::detail {

template <typename Model, typename T>
class RowSweep {
 public:
  static void launch(const Model& model, const SweepPass& pass) {
    const std::vector<Peeled<3>> tiles = thread_tiles(pass.grid);
    // Three planes of each field and two of its momentum are in use at once.
    const std::int64_t bytes_per_row = 5 * fields * pass.grid.largest[2] * sizeof(T);
    const std::int64_t block = pass.tuning->request_size(row_blocks(pass.grid.largest[1], bytes_per_row));
    Kokkos::parallel_for("scalars.sweep", HostRangePolicy(0, std::ssize(tiles)), [&](std::int64_t worker) {
      RowSweep(model, pass).sweep(tiles[worker], block, pass.sink.for_worker(worker));
    });
  }

 private:
  static constexpr int fields = Model::scalars;
  static constexpr int cache_line = 64 / sizeof(T);

  RowSweep(const Model& model, const SweepPass& pass)
      : kick_(model, pass), pass_(pass), phi_(typed<T, fields>(pass.phi)), pi_(typed<T, fields>(pass.pi)) {}

  struct KickAlongRow {
    SiteKick<Model, T> kick;
    Array<const T*, fields> phi;
    Array<T*, fields> pi;
    Array<std::int64_t, 6> around;

    KOKKOS_FORCEINLINE_FUNCTION Array<double, sweep_sums> operator()(std::int64_t x) const {
      Array<T, fields> centre;
      Array<T, fields> laplacian;
      Array<T, fields> momentum;
      TEMPLAT_UNROLL
      for (int f = 0; f < fields; ++f) {
        const T* const p = phi[f] + x;
        centre[f] = *p;
        laplacian[f] =
            laplacian_of<T>(*p, {p[around[0]], p[around[1]], p[around[2]], p[around[3]], p[around[4]], p[around[5]]});
        momentum[f] = pi[f][x];
      }
      const Array<double, sweep_sums> terms = kick(centre, laplacian, momentum);
      TEMPLAT_UNROLL
      for (int f = 0; f < fields; ++f) pi[f][x] = momentum[f];
      return terms;
    }
  };

  /// Asks for the row that is to be drifted next, so that memory works while the kick computes.
  struct Prefetch {
    const KickAlongRow& row;
    std::int64_t ahead;

    KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t x) const {
      TEMPLAT_UNROLL
      for (int f = 0; f < fields; ++f) {
        __builtin_prefetch(row.phi[f] + ahead + x, 0, 2);
        __builtin_prefetch(row.pi[f] + ahead + x, 0, 2);
      }
    }
  };

  // One copy of the code for every row, wherever it is called from.
  [[gnu::noinline]] TEMPLAT_FLATTEN Array<double, sweep_sums> kick_row(std::int64_t i, std::int64_t j,
                                                                       std::int64_t ahead) const {
    const SweepGrid& grid = pass_.grid;
    KickAlongRow row{kick_, {}, {}, {grid.below(0, i), grid.above(0, i), grid.below(1, j), grid.above(1, j), -1, 1}};
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) {
      row.phi[f] = phi_[f] + offset_of<3>({i, j, 0}, grid.strides);
      row.pi[f] = pi_[f] + offset_of<3>({i, j, 0}, grid.strides);
    }
    if (grid.extents[2] > 1) return sum_row<sweep_sums, cache_line>(0, grid.extents[2], row, Prefetch{row, ahead});
    row.around[4] = row.around[5] = 0;
    return row(0);
  }

  void sweep(const Peeled<3>& tile, std::int64_t block, const ExactSink& sink) const {
    const SweepGrid& grid = pass_.grid;
    const SiteDrift<T> drift(pass_.drift_weights);
    const std::int64_t row_lead = grid.step(1) == 0 ? 0 : 1;
    const std::int64_t lead = grid.strides[0] + row_lead * grid.strides[1];
    Box<3> rows = tile.whole;
    for (int d = 0; d < 2 && !pass_.drifts; ++d) {
      rows.begin[d] = larger(rows.begin[d], pass_.kicked.begin[d]);
      rows.end[d] = smaller(rows.end[d], pass_.kicked.end[d]);
    }
    RunningSums<sweep_sums> sums;
    for (std::int64_t first = rows.begin[1]; first < rows.end[1]; first += block) {
      const std::int64_t last = smaller(first + block, rows.end[1]);
      for (std::int64_t i = rows.begin[0]; i < rows.end[0]; ++i)
        for (std::int64_t j = first; j < last; ++j) {
          if (pass_.drifts && holds_row(tile.interior, i + 1, j + row_lead)) {
            const std::int64_t offset = offset_of<3>({i, j, 0}, grid.strides) + lead;
            for (int f = 0; f < fields; ++f)
              drift_row(drift, phi_[f] + offset, pi_[f] + offset, grid.extents[2], grid.extents[2] > 1 ? 1 : 0);
          }
          const std::int64_t to_next = j + 1 < last ? grid.strides[1] : grid.strides[0] - (j - first) * grid.strides[1];
          if (holds_row(pass_.kicked, i, j)) sums.add(kick_row(i, j, to_next + lead), sink);
        }
    }
    sums.flush(sink);
  }

  SiteKick<Model, T> kick_;
  const SweepPass& pass_;
  Array<T*, fields> phi_;
  Array<T*, fields> pi_;
};

}  // namespace templat::detail
