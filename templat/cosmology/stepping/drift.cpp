#include "templat/cosmology/stepping/drift.hpp"

#include "templat/lattice/site.hpp"
#include "templat/parallel/lambdas.hpp"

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

/// For a CPU. It also fills the ghosts at the ends of the row.
template <typename T>
struct DriftRow {
  ArraySet<T> fields;
  ArraySet<T> momenta;
  int begin;
  int end;
  std::int64_t length;
  SiteDrift<T> drift;

  DriftRow(const State& state, const ArrayGroup& group, int first, int last, const SiteDrift<T>& its_drift)
      : fields(ArraySet<T>::of(group.fields)),
        momenta(ArraySet<T>::of(group.momenta)),
        begin(first),
        end(last),
        length(state.grid().extents[2]),
        drift(its_drift) {}

  void operator()(const SweptRow& row, double* /*sums*/ = nullptr) const {
    const SiteDrift<T> own = drift;
    const std::int64_t sites = length;
    for (int array = begin; array < end; ++array) {
      T* __restrict const field = fields.first + array * fields.between + row.offset;
      const T* __restrict const momentum = momenta.first + array * momenta.between + row.offset;
      for (std::int64_t x = 0; x < sites; ++x) field[x] = own(field[x], momentum[x]);
    }
    fields.wrap_row(begin, end, row.offset, length);
  }
};

/// The index counts arrays, planes, rows and sites.
template <typename T>
struct DriftIntoCopy {
  ArraySet<T> fields;
  ArraySet<T> momenta;
  ArraySet<T> copies;
  Index<3> strides;
  SiteDrift<T> drift;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<4>& index) const {
    const std::int64_t offset = offset_of<3>({index[1], index[2], index[3]}, strides);
    copies.first[index[0] * copies.between + offset] =
        drift(fields.first[index[0] * fields.between + offset], momenta.first[index[0] * momenta.between + offset]);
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
    for (int array = begin; array < end; ++array)
      sweep_rows("general.drift", grid, state.sites().whole, grid.extents[1],
                 {{DriftRow<T>(state, group, array, array + 1, drift)}});
  }
}

}  // namespace

std::vector<ArrayGroup::Drifting> whole_drifts_of(const ArrayGroup& group) {
  std::vector<ArrayGroup::Drifting> parts = group.drifting;
  std::erase_if(parts, std::mem_fn(&ArrayGroup::Drifting::is_split));
  return parts;
}

void drift_group(const State& state, const ArrayGroup& group, const Drifts& drifts) {
  for (const ArrayGroup::Drifting& part : whole_drifts_of(group))
    in_precision(state.universe().precision, [&]<typename T>(T /*type*/) {
      drift_arrays(state, group, part.begin, part.end, SiteDrift<T>(drift_weights(drifts, part.velocity)));
    });
}

RowStage drift_stage(const State& state, const ArrayGroup& group, const Drifts& drifts) {
  RowStage stage;
  in_precision(state.universe().precision, [&]<typename T>(T /*type*/) {
    std::vector<DriftRow<T>> parts;
    for (const ArrayGroup::Drifting& part : whole_drifts_of(group))
      parts.emplace_back(state, group, part.begin, part.end, SiteDrift<T>(drift_weights(drifts, part.velocity)));
    stage.work = [parts](const SweptRow& row, double* /*sums*/) {
      for (const DriftRow<T>& part : parts) part(row);
    };
  });
  return stage;
}

void drift_into_copy(const State& state, const ArrayGroup& group, const Drifts& drifts, const Box<3>& sites) {
  for (const ArrayGroup::Drifting& part : whole_drifts_of(group))
    in_precision(state.universe().precision, [&]<typename T>(T /*type*/) {
      for_each_index(
          "general.drift",
          Box<4>{{part.begin, sites.begin[0], sites.begin[1], 0}, {part.end, sites.end[0], sites.end[1], sites.end[2]}},
          DriftIntoCopy<T>{ArraySet<T>::of(group.fields), ArraySet<T>::of(group.momenta),
                           ArraySet<T>::of(group.spare_fields), state.grid().strides,
                           SiteDrift<T>(drift_weights(drifts, part.velocity))});
    });
}

}  // namespace templat::detail
