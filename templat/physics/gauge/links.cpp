#include "templat/physics/gauge/links.hpp"

#include "templat/cosmology/stepping/stage_update.hpp"
#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {
namespace {

/// The links along one axis.
template <typename T>
struct DriftLinks {
  using V = Lanes<T>;
  static constexpr int sums = 0;
  static constexpr int resident_teams = 4;

  GaugeState<T> state;
  GaugeContent content;
  int axis;
  LinkDrift<T> drift;
  ArraySet<T> target;

  DriftLinks(const GaugeFields& fields, int its_axis, const Drifts& drifts, const Storages& moved)
      : state(fields), content(fields.content), axis(its_axis), drift(fields, drifts), target(ArraySet<T>::of(moved)) {}

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    target.store(content.link_array(axis), site,
                 drift(state.link(content, axis, site.offset), state.link_momentum(content, axis, site.offset)));
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    state.fields.prefetch(content.link_array(axis), content.link_array(axis) + 4, offset);
    state.momenta.prefetch(content.link_momentum_array(axis), content.link_momentum_array(axis) + 3, offset);
  }
  void after_row(std::int64_t offset, std::int64_t length) const {
    target.wrap_row(content.link_array(axis), content.link_array(axis + 1), offset, length);
  }
};

/// The registers of the links along one axis hold elements of the algebra.
template <typename T>
struct UpdateLinks {
  using V = Lanes<T>;
  static constexpr int sums = 0;

  StageUpdate<T> update;
  GaugeState<T> state;
  GaugeContent content;
  int axis;
  int first_link;
  int first_momentum;

  UpdateLinks(const GaugeFields& fields, int its_axis, const Stage& stage)
      : update(fields.group, stage, link_rate(fields, stage.a)),
        state(fields),
        content(fields.content),
        axis(its_axis),
        first_link(fields.content.link_array(axis)),
        first_momentum(fields.content.link_momentum_array(axis)) {}

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    const Su2<V> link = update.fields.template multiplet<Algebra::su2>(first_link, site.offset);
    const Su2<V> velocity = state.over_function(
        content, content.su2(), state.kinetic_momentum(content, axis, site.offset), 0, with_first_axis(axis, site));
    Su2<V> turn{};
    TEMPLAT_UNROLL
    for (int b = 0; b < 3; ++b) {
      const V momentum = update.momenta(first_momentum + b, site.offset);
      const V change = update.field_change(first_momentum + b, site, velocity[b + 1]);
      update.store(first_momentum + b, site, momentum, change,
                   update.momentum_changes(first_momentum + b, site.offset));
      turn[b + 1] = change;
    }
    update.fields.store(first_link, site, turned(link, update.advance, turn));
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    update.fields.prefetch(first_link, first_link + 4, offset);
    update.prefetch(first_momentum, first_momentum + 3, offset);
  }
  void after_row(std::int64_t offset, std::int64_t length) const {
    update.fields.wrap_row(first_link, first_link + 4, offset, length);
    update.momenta.wrap_row(first_momentum, first_momentum + 3, offset, length);
  }
};

/// Calls use(kernel, T()) with the kernel of each axis.
template <template <typename> typename Kernel, typename Use, typename... Arguments>
void for_each_axis(const GaugeFields& fields, const Use& use, const Arguments&... arguments) {
  for (int axis = 0; axis < 3; ++axis)
    in_precision(fields.universe().precision,
                 [&]<typename T>(T type) { use(Kernel<T>(fields, axis, arguments...), type); });
}

auto launcher(const GaugeFields& fields, TuningContext& tuning, const char* label, const Box<3>& sites) {
  return [&fields, &tuning, label, sites]<typename T>(const auto& kernel, T /*type*/) {
    sweep_sites<T>(tuning, label, fields.state.grid(), sites, kernel);
  };
}

}  // namespace

void drift_links(const GaugeFields& fields, const Drifts& drifts) {
  if (fields.content.is_split(fields.content.link_array())) return;
  TuningContext tuning = fields.state.begin_tuning("links.drift");
  for_each_axis<DriftLinks>(fields, launcher(fields, tuning, "links.drift", fields.state.sites().whole), drifts,
                            fields.fields());
}

void drift_links_into_copy(const GaugeFields& fields, const Drifts& drifts, const Box<3>& sites) {
  TuningContext tuning = fields.state.begin_tuning("links.drift");
  for_each_axis<DriftLinks>(fields, launcher(fields, tuning, "links.drift", sites), drifts, fields.group.spare_fields);
}

void update_links(const GaugeFields& fields, const Stage& stage) {
  TuningContext tuning = fields.state.begin_tuning("links.update", stage.kind());
  for_each_axis<UpdateLinks>(fields, launcher(fields, tuning, "links.update", fields.state.sites().whole), stage);
}

std::vector<RowStage> link_stages(const GaugeFields& fields, const Pass& pass) {
  std::vector<RowStage> stages;
  const auto add = [&]<typename T>(const auto& kernel, T /*type*/) {
    stages.push_back(row_stage<T>(fields.state.grid(), kernel));
  };
  if (pass.stage != nullptr)
    for_each_axis<UpdateLinks>(fields, add, *pass.stage);
  else if (!fields.content.is_split(fields.content.link_array()))
    for_each_axis<DriftLinks>(fields, add, pass.drifts, fields.fields());
  return stages;
}

}  // namespace templat::detail
