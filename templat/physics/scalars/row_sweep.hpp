#pragma once

// The kick of the CPU's fused sweep: pi += dt times the force of force.hpp, and then the sums, for one row. It is a
// stage of the pipeline, behind the drift.

#include "templat/parallel/site_sums.hpp"
#include "templat/physics/scalars/sweep_site.hpp"

namespace templat::detail {

enum class RowStyle {
  plain,    ///< For a kick with no part past the time of the fields. That spares an operation and a register.
  general,  ///< For any kick without friction.
  damped,
  /// It finds the potential of the whole row first. A function such as tanh is one long chain of dependent operations,
  /// and a short loop lets the processor work on more of those at once.
  two_loops
};

template <typename Model, typename T, RowStyle Style>
class RowSweep {
 public:
  /// The first of two loops takes this many sites at once, so a row must then have no fewer.
  static constexpr int batch = 32;

  static RowStage stage(const Model& model, const SweepPass& pass) {
    return {.work = [sweep = RowSweep(model, pass)](const SweptRow& row, double* sums) { sweep.kick_row(row, sums); },
            .sums = count,
            .sink = pass.sink};
  }

 private:
  using AtSite = SiteKick<Model, T, Style == RowStyle::damped, Style != RowStyle::plain>;
  static constexpr int count = AtSite::sums;
  static constexpr int fields = Model::scalars;
  static constexpr int cache_line = 64 / sizeof(T);

  RowSweep(const Model& model, const SweepPass& pass)
      : kick_(model, pass),
        grid_(pass.grid),
        origin_(pass.origin),
        phi_(typed<T, fields>(pass.phi)),
        pi_(typed<T, fields>(pass.pi)) {}

  struct KickAlongRow {
    AtSite kick;
    Array<const T*, fields> phi;
    Array<T*, fields> pi;
    Array<std::int64_t, 6> around;
    const T* potentials;  ///< A row for the slope by each field, and one for the value.
    const double* noise;  ///< A row for each field and half.
    std::int64_t length;

    KOKKOS_FORCEINLINE_FUNCTION Array<double, count> operator()(std::int64_t x) const {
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
      PotentialAt<Model, T> potential;
      if constexpr (Style == RowStyle::two_loops) {
        potential.value = potentials[fields * length + x];
        TEMPLAT_UNROLL
        for (int f = 0; f < fields; ++f) potential.gradient[f] = potentials[f * length + x];
      } else {
        potential = potential_at(kick.model, centre);
      }
      const Array<double, count> terms = kick.with_potential(
          potential, centre, laplacian, momentum, [&](int f, int half) { return noise[(2 * f + half) * length + x]; });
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
        prefetch_line(row.phi[f] + ahead + x);
        prefetch_line(row.pi[f] + ahead + x);
      }
    }
  };

  [[nodiscard]] const double* draw_noise(const SweptRow& row) const {
    const std::int64_t length = grid_.extents[2];
    auto* const noise = reinterpret_cast<double*>(row_memory(2 * fields * length * sizeof(double)));
    for (int n = 0; n < 2 * fields; ++n)
      kick_.dampings[n / 2][n % 2].draw_row({origin_[0] + row.i, origin_[1] + row.j, 0}, length, &noise[n * length]);
    return noise;
  }

  [[gnu::noinline]] TEMPLAT_FLATTEN const T* find_potentials(const SweptRow& row) const {
    const std::int64_t length = grid_.extents[2];
    auto* const found = reinterpret_cast<T*>(row_memory((fields + 1) * length * sizeof(T)));
    const Model model = kick_.model;
    const Array<T*, fields> phi = phi_;
    const std::int64_t offset = row.offset;
    for (std::int64_t done = 0; done < length; done += batch) {
      const std::int64_t first = smaller(done, length - batch);
      // GCC takes as many sites at once as fill a vector of the smallest type in the loop, which this is here for.
      std::uint16_t pace[batch];
      TEMPLAT_SIMD_AS_A_LOOP
      for (int site = 0; site < batch; ++site) {
        Array<T, fields> centre;
        TEMPLAT_UNROLL
        for (int f = 0; f < fields; ++f) centre[f] = phi[f][offset + first + site];
        const auto potential = potential_at(model, centre);
        TEMPLAT_UNROLL
        for (int f = 0; f < fields; ++f) found[f * length + first + site] = potential.gradient[f];
        found[fields * length + first + site] = potential.value;
        pace[site] = static_cast<std::uint16_t>(site);
      }
      asm("" : : "m"(pace));
    }
    return found;
  }

  [[gnu::noinline]] TEMPLAT_FLATTEN void kick_row(const SweptRow& at, double* sums) const {
    const std::int64_t length = grid_.extents[2];
    KickAlongRow row{
        .kick = kick_,
        .around = {grid_.below(0, at.i), grid_.above(0, at.i), grid_.below(1, at.j), grid_.above(1, at.j), -1, 1},
        .length = length};
    if constexpr (Style == RowStyle::two_loops) row.potentials = find_potentials(at);
    if constexpr (Style == RowStyle::damped) row.noise = draw_noise(at);
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) {
      row.phi[f] = phi_[f] + at.offset;
      row.pi[f] = pi_[f] + at.offset;
    }
    Array<double, count> totals;
    if (length > 1) {
      totals = sum_row<count, cache_line>(0, length, row, Prefetch{row, at.ahead + at.plane});
    } else {
      row.around[4] = row.around[5] = 0;
      totals = row(0);
    }
    std::copy(totals.begin(), totals.end(), sums);
  }

  AtSite kick_;
  SweepGrid grid_;
  Index<3> origin_;
  Array<T*, fields> phi_;
  Array<T*, fields> pi_;
};

}  // namespace templat::detail
