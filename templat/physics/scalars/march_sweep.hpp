#pragma once

// The GPU's fused sweep: phi += dt a^(alpha - 3) pi, then pi += dt times the force of force.hpp, then the sums.
// A team owns a tile of the two fast axes and marches along the slow one, with the planes below
// and above in registers. A lane takes `Width` neighbouring sites, for 16-byte loads. It drifts its neighbours'
// values for itself, from the old arrays, and writes to the new ones.

#include "templat/parallel/site_sums.hpp"
#include "templat/physics/scalars/sweep_site.hpp"
#include "templat/tuning/launch_plans.hpp"

namespace templat::detail {

inline constexpr int most_march_lanes = 256;

/// It depends on the length of a row alone, because it fixes how the terms of a sum are grouped.
inline int march_width(std::int64_t row_length, int real_bytes) {
  const int width = 16 / real_bytes;
  return row_length % width == 0 ? width : 1;
}

template <typename Model, typename T, int Width, bool Drifts, bool Damps = false>
class MarchSweep {
 public:
  static BoxLaunch launcher(const Model& model, const SweepPass& pass) {
    return [prepared = MarchSweep(model, pass)](TuningContext& tuning, const Box<3>& box) {
      MarchSweep kernel = prepared;
      kernel.cover(tuning, box);
      if (box.size() == 0) return;
      // Two fields fit in 128 registers, which keeps 512 threads on a multiprocessor.
      launch_summing_teams<count, Kokkos::LaunchBounds<most_march_lanes, fields <= 2 ? 2 : 1>>(
          "scalars.sweep", kernel.teams_[0] * std::int64_t{kernel.teams_[1]} * kernel.teams_[2],
          kernel.tile_[1] * kernel.tile_[2], kernel);
    };
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int league_rank = team.league_rank();
    const ExactSink sink = sink_.for_worker(league_rank);
    const std::int64_t first = box_.begin[0] + std::int64_t{league_rank / teams_[2] / teams_[1]} * tile_[0];
    RunningSums<count> sums;
    for (int lane = team.team_rank(); lane < tile_[1] * tile_[2]; lane += team.team_size()) {
      const std::int64_t j = box_.begin[1] + league_rank / teams_[2] % teams_[1] * tile_[1] + lane / tile_[2];
      const int x = (league_rank % teams_[2] * tile_[2] + lane % tile_[2]) * Width;
      if (j < box_.end[1] && x < box_.end[2]) march(first, smaller(first + tile_[0], box_.end[0]), j, x, sums, sink);
    }
    sums.flush(team, sink);
  }

 private:
  static constexpr int fields = Model::scalars;
  static constexpr int count = SiteKick<Model, T, Damps>::sums;

  template <int Count>
  struct alignas(Count * sizeof(T)) Pack {
    T at[Count];
  };
  using Sites = Pack<Width>;

  MarchSweep(const Model& model, const SweepPass& pass)
      : kick_(model, pass),
        drift_(pass.drift_weights),
        grid_(pass.grid),
        origin_(pass.origin),
        phi_(typed<T, fields>(pass.phi)),
        pi_(typed<T, fields>(pass.pi)),
        new_phi_(typed<T, fields>(pass.new_phi)),
        new_pi_(typed<T, fields>(pass.new_pi)),
        sink_(pass.sink) {}

  void cover(TuningContext& tuning, const Box<3>& box) {
    box_ = box;
    const Index<3>& shape = grid_.largest;
    const Tile& tile = tuning.request_tile(march_tiles({shape[0], shape[1], shape[2] / Width}, most_march_lanes));
    for (int d = 0; d < 3; ++d) {
      tile_[d] = static_cast<int>(tile[d]);
      teams_[d] = static_cast<int>(divide_up(box_.extent(d), tile[d] * (d == 2 ? Width : 1)));
    }
  }

  template <int Count = Width>
  KOKKOS_FORCEINLINE_FUNCTION static Pack<Count> load(const T* address) {
    return *reinterpret_cast<const Pack<Count>*>(address);
  }

  /// Old values as they come from memory. Without drifts, pi is not read here.
  template <int Count>
  struct Loaded {
    Pack<Count> phi;
    Pack<Count> pi;
  };

  /// A lane's own sites, and their neighbours in the same plane.
  struct Cross {
    Loaded<Width> own;
    Loaded<Width> before;
    Loaded<Width> after;
    Loaded<1> left;
    Loaded<1> right;
  };

  template <int Count = Width>
  KOKKOS_FORCEINLINE_FUNCTION Loaded<Count> load_both(int f, std::int64_t offset) const {
    return {load<Count>(phi_[f] + offset), Drifts ? load<Count>(pi_[f] + offset) : Pack<Count>{}};
  }

  KOKKOS_FORCEINLINE_FUNCTION Cross load_cross(int f, std::int64_t offset, const Array<std::int64_t, 4>& to) const {
    return {load_both(f, offset), load_both(f, offset + to[0]), load_both(f, offset + to[1]),
            load_both<1>(f, offset + to[2]), load_both<1>(f, offset + to[3])};
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION Pack<Count> drifted(const Loaded<Count>& old) const {
    Pack<Count> phi = old.phi;
    TEMPLAT_UNROLL
    for (int v = 0; v < (Drifts ? Count : 0); ++v) phi.at[v] = drift_(phi.at[v], old.pi.at[v]);
    return phi;
  }

  /// Minus the part of the Laplacian that lies in the plane.
  KOKKOS_FORCEINLINE_FUNCTION Sites excess_in_plane(const Sites& centre, const Cross& cross) const {
    const Sites before = drifted(cross.before);
    const Sites after = drifted(cross.after);
    Sites result;
    TEMPLAT_UNROLL
    for (int v = 0; v < Width; ++v) {
      const T left = v == 0 ? drifted(cross.left).at[0] : centre.at[larger(v - 1, 0)];
      const T right = v == Width - 1 ? drifted(cross.right).at[0] : centre.at[smaller(v + 1, Width - 1)];
      result.at[v] = excess(centre.at[v], before.at[v], after.at[v]) + excess(centre.at[v], left, right);
    }
    return result;
  }

  static constexpr int noise_count = Damps ? 2 * fields : 0;
  using Noise = Array<double, noise_count>;
  static_assert(!Damps || Width == 1);

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Noise draw_noise([[maybe_unused]] const Index<3>& site) const {
    Noise noise{};
    TEMPLAT_UNROLL
    for (int n = 0; n != noise_count; ++n) noise[n] = kick_.dampings[n / 2][n % 2].noise_at(site);
    return noise;
  }

  /// All loads of a step are from the plane above, so neighbouring lanes ask for a cache line at the same time.
  KOKKOS_FORCEINLINE_FUNCTION void march(std::int64_t first, std::int64_t last, std::int64_t j, int x,
                                         RunningSums<count>& sums, const ExactSink& sink) const {
    const Array<std::int64_t, 4> in_plane{grid_.below(1, j), grid_.above(1, j), grid_.below(2, x),
                                          Width - 1 + grid_.above(2, x + Width - 1)};
    std::int64_t here = offset_of<3>({first, j, x}, grid_.strides);

    Array<Sites, fields> below;
    Array<Sites, fields> centre;
    Array<Sites, fields> plane_part;
    Array<Sites, fields> pi;
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) {
      const Cross cross = load_cross(f, here, in_plane);
      below[f] = drifted(load_both(f, here + grid_.below(0, first)));
      centre[f] = drifted(cross.own);
      plane_part[f] = excess_in_plane(centre[f], cross);
      pi[f] = cross.own.pi;
    }

    for (std::int64_t i = first; i < last; ++i, here += grid_.strides[0]) {
      Array<Cross, fields> next;
      TEMPLAT_UNROLL
      for (int f = 0; f < fields; ++f) {
        next[f] = load_cross(f, here + grid_.above(0, i), in_plane);
        if constexpr (!Drifts) pi[f] = load(pi_[f] + here);
      }
      const Noise noise = draw_noise({origin_[0] + i, origin_[1] + j, x});  // While the loads travel.
      Array<Sites, fields> above;
      Array<Sites, fields> laplacian;
      TEMPLAT_UNROLL
      for (int f = 0; f < fields; ++f) {
        above[f] = drifted(next[f].own);
        TEMPLAT_UNROLL
        for (int v = 0; v < Width; ++v)
          laplacian[f].at[v] = -(excess(centre[f].at[v], below[f].at[v], above[f].at[v]) + plane_part[f].at[v]);
        plane_part[f] = excess_in_plane(above[f], next[f]);
      }
      const Array<double, count> terms = kick_all(noise, centre, laplacian, pi);
      TEMPLAT_UNROLL
      for (int f = 0; f < fields; ++f) {
        if constexpr (Drifts) *reinterpret_cast<Sites*>(new_phi_[f] + here) = centre[f];
        *reinterpret_cast<Sites*>(new_pi_[f] + here) = pi[f];
        pi[f] = next[f].own.pi;
      }
      sums.add(terms, sink);
      below = centre;
      centre = above;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<double, count> kick_all(const Noise& noise, const Array<Sites, fields>& phi,
                                                            const Array<Sites, fields>& laplacian,
                                                            Array<Sites, fields>& pi) const {
    Array<double, count> total{};
    TEMPLAT_UNROLL
    for (int v = 0; v < Width; ++v) {
      Array<T, fields> momentum = site_of(pi, v);
      const Array<double, count> terms =
          kick_(site_of(phi, v), site_of(laplacian, v), momentum, [&](int f, int half) { return noise[2 * f + half]; });
      TEMPLAT_UNROLL
      for (int f = 0; f < fields; ++f) pi[f].at[v] = momentum[f];
      TEMPLAT_UNROLL
      for (int k = 0; k < count; ++k) total[k] = v == 0 ? terms[k] : total[k] + terms[k];
    }
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Array<T, fields> site_of(const Array<Sites, fields>& packs, int v) {
    Array<T, fields> values;
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) values[f] = packs[f].at[v];
    return values;
  }

  SiteKick<Model, T, Damps> kick_;
  SiteDrift<T> drift_;
  SweepGrid grid_;
  Index<3> origin_;
  Box<3> box_{};
  Array<T*, fields> phi_;
  Array<T*, fields> pi_;
  Array<T*, fields> new_phi_;
  Array<T*, fields> new_pi_;
  ExactSink sink_;
  Array<int, 3> tile_{};
  Array<int, 3> teams_{};
};

template <typename Model, typename T, int Width, bool Damps = false>
BoxLaunch march_launcher(const Model& model, const SweepPass& pass) {
  return pass.drifts_itself ? MarchSweep<Model, T, Width, true, Damps>::launcher(model, pass)
                            : MarchSweep<Model, T, Width, false, Damps>::launcher(model, pass);
}

}  // namespace templat::detail
