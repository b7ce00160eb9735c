#include "templat/cosmology/stepping/group_sweep.hpp"

#include <algorithm>

#include "templat/cosmology/stepping/drift.hpp"
#include "templat/cosmology/stepping/stage_update.hpp"

namespace templat::detail {
namespace {

template <typename Item>
void append(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace

bool GroupSweep::fuses(const Pass& pass) const {
  return (pass.stage != nullptr || has_duration(pass.drifts)) && (!setting_.marches || !group_.spare_fields.empty());
}

Storages GroupSweep::arrays_read(bool with_momenta) const {
  Storages arrays = group_.fields;
  append(arrays, group_.scratch);
  if (with_momenta || group_.reads_momenta) append(arrays, group_.momenta);
  return arrays;
}

TuningContext GroupSweep::begin_tuning(const Pass& pass) const {
  return state_.begin_tuning(setting_.name,
                             concat(" ", setting_.problem, pass.stage == nullptr ? "" : pass.stage->kind(),
                                    pass.fused ? " fused" : "", pass.stress_at ? " with stress" : ""));
}

void GroupSweep::take(const Pass& pass, const std::function<KickKernel(const KernelPass&)>& kernel_for) {
  const bool copies = pass.fused && setting_.marches;
  const bool drifts = copies && pass.stage == nullptr;
  KickKernel kernel = kernel_for({pass, state_, group_, group_.fields, copies, drifts});
  if (RowStage* const stage = std::get_if<RowStage>(&kernel)) return take_rows(pass, std::move(*stage));

  TuningContext tuning = begin_tuning(pass);
  const auto launch = [&](const Box<3>& box) { std::get<BoxLaunch>(kernel)(tuning, box); };
  if (drifts) {
    // What other ranks need is drifted first, and travels while the interior is swept.
    const Peeled<3>& sites = state_.sites();
    mark_changed(group_.spare_fields, Ghosts::row_ends);
    for (const Box<3>& box : sites.shell) {
      drift_into_copy(state_, group_, pass.drifts, box);
      if (setting_.own_drift) setting_.own_drift(pass.drifts, box);
    }
    state_.halo().start(group_.spare_fields, setting_.ghosts, state_.universe().geometry.radius);
    launch(sites.interior);
    state_.halo().finish();
    if (!sites.shell.empty()) kernel = kernel_for({pass, state_, group_, group_.spare_fields, true, false});
    for (const Box<3>& box : sites.shell) launch(box);
  } else {
    state_.refresh_during(arrays_read(false), setting_.ghosts, launch);
    if (copies) mark_changed(group_.spare_fields);
  }
  if (copies) take_copies();
}

void GroupSweep::take_copies() {
  swap_contents(group_.fields, group_.spare_fields);
  if (!group_.spare_momenta.empty()) swap_contents(group_.momenta, group_.spare_momenta);
  mark_changed(group_.momenta);
  // These kernels leave out the ends of the rows, which only a CPU reads.
  if (!on_gpu) mark_changed(group_.fields);
}

void GroupSweep::take_rows(const Pass& pass, RowStage kick) {
  kick.radius = state_.universe().geometry.radius;
  std::vector<RowStage> stages;
  if (pass.stage != nullptr || !pass.fused) stages.push_back(kick);
  if (pass.fused) {
    stages.push_back(pass.stage != nullptr ? update_stage(state_, group_, *pass.stage)
                                           : drift_stage(state_, group_, pass.drifts));
    if (setting_.own_stages) append(stages, setting_.own_stages(pass));
    if (pass.stage == nullptr) stages.push_back(kick);
  }
  if (pass.fused && pass.may_wait) return waiting_.push_back(std::move(stages));

  TuningContext tuning = begin_tuning(pass);
  run_stages(tuning, stages, pass.fused && pass.stage == nullptr ? 1 : 0);
  if (!pass.fused || pass.stage == nullptr) return;
  mark_changed(group_.fields, Ghosts::row_ends);
  mark_changed(group_.momenta, Ghosts::row_ends);
}

void GroupSweep::run_stages(TuningContext& tuning, const std::vector<RowStage>& stages, int drifts) {
  // Several steps repeat their neighbours' work on the ghosts, for which they need the momenta and the edges there.
  const bool is_deep = drifts > 1;
  if (drifts > 0) mark_changed(group_.fields, Ghosts::row_ends);
  if (is_deep) mark_changed(group_.momenta, Ghosts::row_ends);
  const RowExchange exchange{[&](int layers) {
                               state_.halo().start_missing(arrays_read(is_deep),
                                                           is_deep ? Ghosts::rows_between_ranks : setting_.ghosts,
                                                           layers);
                             },
                             [&] { state_.halo().finish(); }};
  const std::int64_t planes = 2 * state_.universe().geometry.radius * std::max(drifts, 1) + 3;
  const std::int64_t arrays = std::ssize(arrays_read(true)) + 2 * std::ssize(group_.momentum_changes);
  const std::int64_t bytes_per_site = planes * arrays * bytes_of(state_.universe().precision);
  sweep_rows(setting_.name, state_.grid(), state_.sites().whole, rows_in_block(tuning, state_.grid(), bytes_per_site),
             stages, &exchange);
  if (drifts > 0) mark_changed(group_.momenta);
}

void GroupSweep::catch_up() {
  const std::vector<std::vector<RowStage>> steps = std::exchange(waiting_, {});
  take_in_passes(state_, setting_.problem, static_cast<int>(steps.size()), pipeline_depths(),
                 [&](TuningContext& tuning, int first, int depth) {
                   std::vector<RowStage> stages;
                   for (int step = first; step < first + depth; ++step) append(stages, steps[step]);
                   run_stages(tuning, stages, depth);
                 });
}

void take_in_passes(const State& state, const std::string& problem, int count, std::vector<int> depths,
                    const std::function<void(TuningContext&, int first, int depth)>& take) {
  if (count == 0) return;
  std::erase_if(depths, [&](int depth) { return depth > state.most_steps_in_a_pass(); });
  std::vector<std::string> names(depths.size());
  std::transform(depths.begin(), depths.end(), names.begin(), [](int depth) { return std::to_string(depth); });
  TuningContext tuning = state.begin_tuning(steps_kernel, concat(" ", problem, " ", count, " steps"));
  const int chosen = depths[tuning.request(Choices::of_names("depth", names))];
  for (int first = 0; first < count;) {
    int depth = std::min(chosen, count - first);
    while (std::count(depths.begin(), depths.end(), depth) == 0) --depth;
    TuningContext of_pass(concat("by", depth), "");
    take(of_pass, first, depth);
    first += depth;
  }
}

}  // namespace templat::detail
