// Moves the scalars and U(1) fields at the rate of their momenta.

#include "templat/cosmology/general/fields.hpp"
#include "templat/cosmology/scalars/site.hpp"
#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {
namespace {

/// For a CPU.
template <typename T>
struct DriftArrays {
  static constexpr int sums = 0;

  ArraySet<T> fields;
  ArraySet<T> momenta;
  int begin;
  int end;
  SiteDrift<T> drift;

  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> drifted(int array, const Site& site) const {
    return drift(fields(array, site.offset), momenta(array, site.offset));
  }

  /// In pairs, which doubles the loads in flight.
  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    for (int array = begin; array < end; array += 2) {
      const int partner = smaller(array + 1, end - 1);
      const Lanes<T> first = drifted(array, site);
      const Lanes<T> second = drifted(partner, site);
      fields.store(array, site, first);
      if (partner != array) fields.store(partner, site, second);
    }
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    fields.prefetch(begin, end, offset);
    momenta.prefetch(begin, end, offset);
  }
  void after_row(std::int64_t offset, std::int64_t length) const { fields.wrap_row(begin, end, offset, length); }
};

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

/// Neighbouring arrays whose rate of change is the same multiple of their momenta.
struct Group {
  int begin;
  int end;
  double rate;
};

std::array<Group, 2> groups_at(const GeneralFields& fields, double a) {
  const Content& content = fields.physics().facts.content;
  const double alpha = fields.physics().facts.units.alpha;
  return {Group{0, content.u1_array(0), std::pow(a, alpha - 3)},
          Group{content.u1_array(0), content.link_array(), fields.stretch(a) * std::pow(a, alpha - 1)}};
}

template <typename T>
void drift_group(const GeneralFields& fields, const Group& group, const SiteDrift<T>& drift) {
  const SweepGrid& grid = fields.grid();
  if constexpr (on_gpu) {
    const std::int64_t packets = divide_up(grid.extents[2], DriftPackets<T>::width);
    for (int array = group.begin; array < group.end; ++array)
      Kokkos::parallel_for("general.drift", lightweight(RangePolicy(0, grid.extents[0] * grid.extents[1] * packets)),
                           DriftPackets<T>{reinterpret_cast<T*>(fields.fields()[array]->owned().data),
                                           reinterpret_cast<const T*>(fields.momenta()[array]->owned().data),
                                           grid.extents, grid.strides, packets, drift});
  } else {
    TuningContext tuning = fields.begin_tuning("general.drift", concat(" ", group.end - group.begin, " arrays"));
    sweep_sites<T>(tuning, "general.drift", grid, fields.sites(),
                   DriftArrays<T>{ArraySet<T>::of(fields.fields()), ArraySet<T>::of(fields.momenta()), group.begin,
                                  group.end, drift});
  }
}

}  // namespace

void GeneralKernels::drift(const GeneralFields& fields, const Drifts& drifts) const {
  for (int which = 0; which < 2; ++which) {
    const Group group = groups_at(fields, drifts[0].a)[which];
    if (group.begin == group.end) continue;
    const std::array weights{drifts[0].duration * group.rate,
                             drifts[1].duration * groups_at(fields, drifts[1].a)[which].rate};
    if (fields.physics().precision == Precision::single)
      drift_group(fields, group, SiteDrift<float>(weights));
    else
      drift_group(fields, group, SiteDrift<double>(weights));
  }
}

void GeneralKernels::update(const GeneralFields& fields, const Stage& stage) const {
  for (const Group& group : groups_at(fields, stage.a)) {
    if (group.begin == group.end) continue;
    TuningContext tuning =
        fields.begin_tuning("stage.update", concat(" ", group.end - group.begin, " arrays", stage.kind()));
    update_arrays(tuning, fields.stage_arrays(), group.begin, group.end, stage, group.rate);
  }
}

}  // namespace templat::detail
