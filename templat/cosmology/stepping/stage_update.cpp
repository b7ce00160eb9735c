#include "templat/cosmology/stepping/stage_update.hpp"

namespace templat::detail {
namespace {

/// register = keep * register + dt * rate * momentum, then field += advance * register, and likewise the momentum.
template <typename T>
struct UpdateArrays {
  using V = Lanes<T>;
  static constexpr int sums = 0;
  static constexpr int resident_teams = 4;

  StageUpdate<T> update;
  int begin;
  int end;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    for (int array = begin; array < end; ++array) update.take(array, site, update.momenta(array, site.offset));
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    update.prefetch_all(begin, end, offset);
  }
  void after_row(std::int64_t offset, std::int64_t length) const { update.wrap_rows(begin, end, offset, length); }
};

}  // namespace

void update_arrays(TuningContext& tuning, const ArrayGroup& arrays, int begin, int end, const Stage& stage,
                   double rate) {
  const SweepGrid grid = grid_of(*arrays.fields[0]);
  const auto launch = [&]<typename T>(T /*type*/) {
    sweep_sites<T>(tuning, "stage.update", grid, {{}, grid.extents},
                   UpdateArrays<T>{{arrays, stage, rate}, begin, end});
  };
  arrays.fields[0]->owned().element_bytes == sizeof(float) ? launch(0.0F) : launch(0.0);
}

RowStage update_stage(const State& state, const ArrayGroup& group, const Stage& stage) {
  std::vector<RowStage> parts;
  for (const ArrayGroup::Drifting& part : group.drifting)
    in_precision(state.universe().precision, [&]<typename T>(T /*type*/) {
      parts.push_back(
          row_stage<T>(state.grid(), UpdateArrays<T>{{group, stage, part.velocity(stage.a)}, part.begin, part.end}));
    });
  return {[parts](const SweptRow& row, double* sums) {
    for (const RowStage& part : parts) part.work(row, sums);
  }};
}

}  // namespace templat::detail
