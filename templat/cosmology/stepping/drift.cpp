#include "templat/cosmology/stepping/drift.hpp"

#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {
namespace {

/// For a GPU: one array, with 16 bytes for each thread, which is how it copies fastest.
template <typename T>
struct DriftPackets {
  static constexpr int width = 16 / sizeof(T);
  struct alignas(16) Packet {
    T values[width];
  };

  T* field;
  const T* momentum;
  Index<3> extents;
  Index<3> strides;
  std::int64_t packets_in_row;
  SiteDrift<T> drift;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t row = item / packets_in_row;
    const std::int64_t plane = row / extents[1];
    const std::int64_t x = (item - row * packets_in_row) * width;
    const std::int64_t offset = offset_of<3>({plane, row - plane * extents[1], x}, strides);
    if (x + width > extents[2]) {
      for (std::int64_t at = offset; at < offset + extents[2] - x; ++at) field[at] = drift(field[at], momentum[at]);
      return;
    }
    Packet moved = *reinterpret_cast<const Packet*>(field + offset);
    const Packet rate = *reinterpret_cast<const Packet*>(momentum + offset);
    TEMPLAT_UNROLL
    for (int i = 0; i < width; ++i) moved.values[i] = drift(moved.values[i], rate.values[i]);
    *reinterpret_cast<Packet*>(field + offset) = moved;
  }
};

template <typename T>
void drift_arrays(const State& state, const ArrayGroup& group, int begin, int end, const SiteDrift<T>& drift) {
  const SweepGrid& grid = state.grid();
  if constexpr (on_gpu) {
    const std::int64_t packets = divide_up(grid.extents[2], DriftPackets<T>::width);
    for (int array = begin; array < end; ++array)
      Kokkos::parallel_for("general.drift", lightweight(RangePolicy(0, grid.extents[0] * grid.extents[1] * packets)),
                           DriftPackets<T>{reinterpret_cast<T*>(group.fields[array]->owned().data),
                                           reinterpret_cast<const T*>(group.momenta[array]->owned().data), grid.extents,
                                           grid.strides, packets, drift});
  } else {
    // One array after the other, which keeps only two streams of memory going.
    const std::vector<Peeled<3>> tiles = thread_tiles(grid);
    Kokkos::parallel_for("general.drift", HostRangePolicy(0, std::ssize(tiles)), [&](std::int64_t worker) {
      for (int array = begin; array < end; ++array)
        drift_rows(drift, *group.fields[array], *group.momenta[array], tiles[worker].whole);
    });
  }
}

}  // namespace

void drift_group(const State& state, const ArrayGroup& group, const Drifts& drifts) {
  for (const ArrayGroup::Drifting& part : group.drifting)
    in_precision(state.universe().precision, [&]<typename T>(T /*type*/) {
      drift_arrays(state, group, part.begin, part.end, SiteDrift<T>(drift_weights(drifts, part.velocity)));
    });
}

}  // namespace templat::detail
