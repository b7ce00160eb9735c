#include "templat/cosmology/stepping/engine.hpp"

#include <algorithm>

#include "templat/cosmology/measure/energy.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/cosmology/stepping/drift.hpp"
#include "templat/cosmology/stepping/rates.hpp"
#include "templat/cosmology/stepping/stage_update.hpp"

namespace templat::detail {
namespace {

/// Moves a momentum at its rate, and leaves the old momentum in the rate's array.
template <typename T>
struct TryKick {
  T* momentum;
  T* rate;
  Index<3> strides;
  T duration;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& site) const {
    const std::int64_t offset = offset_of(site, strides);
    const T before = momentum[offset];
    momentum[offset] = before + duration * rate[offset];
    rate[offset] = before;
  }
};

const Block& changes_of(const State::Place& place) { return place.group->momentum_changes[place.index]->owned(); }

void add_changes(const State::Place& place, double weight) {
  place.array()->begin_writing();
  set_sites(place.array()->owned(), 0, {{1, place.array()->owned()}, {weight, changes_of(place)}});
}

}  // namespace

Engine::Engine(State& state, const Sectors& sectors, bool pauses)
    : state_(state),
      sectors_(sectors),
      pauses_(pauses),
      has_energies_(std::any_of(state.owners_of_energies.begin(), state.owners_of_energies.end(),
                                [](int owner) { return owner >= 0; })),
      has_only_kernels_(std::all_of(sectors.begin(), sectors.end(), std::mem_fn(&Sector::has_only_kernels))),
      leaves_stress_(has_only_kernels_ &&
                     std::any_of(sectors.begin(), sectors.end(), std::mem_fn(&Sector::leaves_stress))),
      totals_(std::ssize(state.sums)) {
  for (ArrayGroup& group : state.groups)
    if (!group.follows && !group.momenta.empty()) moved_.push_back(&group);
  for (const State::Place& place : state.places)
    if (place.takes_rates()) pushed_.push_back(&place);
}

bool Engine::can_fuse(const Pass& pass) const {
  return moved_.size() == 1 && pushed_.empty() &&
         std::any_of(sectors_.begin(), sectors_.end(), [&](const auto& sector) { return sector->fuses(pass); });
}

void Engine::launch_kicks(const Pass& pass) {
  for (const auto& sector : sectors_) sector->kick(pass);
  if (pass.fused) return;
  for (const ArrayGroup* group : moved_) mark_changed(group->momenta);
}

void Engine::catch_up() {
  if (std::exchange(put_off_, 0) == 0) return;
  for (const auto& sector : sectors_) sector->catch_up();
}

Engine::LaterSums Engine::kick(Pass pass, bool wants_sums) {
  pass.sink = wants_sums ? totals_.sink() : state_.unread_sums();
  launch_kicks(pass);
  if (!wants_sums) return nullptr;

  auto sums = std::make_shared<Sums>(state_.sums);
  state_.tally.add(totals_, state_.decomposition().ranks, [this, sums](const std::vector<double>& totals) {
    const auto sites = static_cast<double>(state_.lattice().sites());
    for (std::size_t i = 0; i < totals.size(); ++i) sums->values[i] = totals[i] / sites * state_.sums[i].factor;
  });
  return sums;
}

void Engine::add_energies(const LaterSums& sums, const GivenMeans& given) {
  if (!has_energies_ || !sums) return;
  std::set<int> givers;
  for (const auto& [position, value] : given) givers.insert(state_.owners_of_energies[position]);
  state_.tally.then([sums, given] {
    for (const auto& [position, value] : given) sums->values[position] += value;
  });
  Energy energy(state_, sums);
  for (int owner = 0; owner < std::ssize(sectors_); ++owner)
    if (!givers.contains(owner)) sectors_[owner]->add_energy(energy);
}

void Engine::add_energies(Sums& sums) {
  const auto later = std::make_shared<Sums>(sums);
  add_energies(later);
  sums = settled(later);
}

Sums Engine::settled(const LaterSums& sums) {
  if (!sums) return {};
  settle();
  return *sums;
}

Engine::GivenMeans Engine::find_rates(double a, const Stage* stage) {
  Rates rates(state_, {now_.t, a, now_.hubble}, stage);
  state_.hides_momenta = stage == nullptr && !state_.universe().uses_runge_kutta();
  state_.is_changing = stage != nullptr;
  for (const auto& sector : sectors_) sector->rates(rates);
  state_.hides_momenta = state_.is_changing = false;
  return rates.finish();
}

void Engine::push(double a, double duration) {
  if (pushed_.empty() || duration == 0) return;
  find_rates(a);
  for (const State::Place* place : pushed_) add_changes(*place, duration);
}

void Engine::move(const Drifts& drifts) {
  if (const Moment rest = std::exchange(paused_, {}); rest.momentum_lead != 0) {
    push(rest.a, rest.momentum_lead);
    launch_kicks({.kick = {.a = rest.a, .second = rest.momentum_lead}, .sink = state_.unread_sums()});
  }
  if (!has_duration(drifts)) return;
  for (const ArrayGroup* group : moved_) {
    drift_group(state_, *group, drifts);
    mark_changed(group->fields, Ghosts::row_ends);
  }
  for (const auto& sector : sectors_) sector->move_fields(drifts);
}

void Engine::drift(const Drift& drift) {
  catch_up();
  move({drift});
}

bool Engine::put_off(const Drifts& drifts, const Kick& kick) {
  if (!has_only_kernels_ || state_.universe().character.has_moving_table) return false;
  if (put_off_ == most_put_off) catch_up();
  Pass pass{.kick = kick, .drifts = drifts, .sink = state_.unread_sums()};
  pass.may_wait = pass.fused = can_fuse(pass);
  if (!pass.may_wait)
    for (const auto& sector : sectors_) sector->catch_up();
  move(pass.fused ? Drifts() : drifts);
  launch_kicks(pass);
  ++put_off_;
  return true;
}

Sums Engine::sweep(const Drifts& drifts, const Kick& kick) {
  const auto sums = std::make_shared<Sums>();
  begin_sweep(drifts, kick, [sums](const Sums& taken) { *sums = taken; });
  return settled(sums);
}

void Engine::begin_sweep(const Drifts& drifts, const Kick& whole, const TakeSums& take) {
  catch_up();
  // Rates and kernels add to the same momenta in turn. Pausing always keeps that order, and so the bits, the same.
  const bool pauses = has_expressions() || (pauses_ && whole.observed);
  Pass pass{.kick = whole, .pauses = pauses, .drifts = drifts};
  if (whole.leaves_stress) pass.stress_at = whole.a;
  pass.fused = can_fuse(pass);
  move(pass.fused ? Drifts() : drifts);
  push(whole.a, whole.to_level());
  // Field expressions can be summed only over momenta that are stored.
  const bool looks_ahead = take && has_expressions() && whole.past_level != 0;
  LaterSums sums = kick(pass, take && !looks_ahead);
  if (pauses) paused_ = {whole.a, whole.lead()};
  add_energies(sums);
  if (looks_ahead) sums = sums_ahead(whole.a, whole.past_level);
  if (take) state_.tally.then([take, sums] { take(*sums); });
}

Engine::LaterSums Engine::sums_ahead(double a, double duration) {
  const bool tries_rates = duration != 0 && !pushed_.empty();
  const auto tried = std::span(pushed_).first(tries_rates ? pushed_.size() : 0);
  if (tries_rates) find_rates(a);
  for (const State::Place* place : tried) {
    place->array()->begin_writing();
    in_precision(state_.universe().precision, [&]<typename T>(T /*type*/) {
      for_each_index(
          "rates.try", state_.sites().whole,
          TryKick<T>{reinterpret_cast<T*>(place->array()->owned().data), reinterpret_cast<T*>(changes_of(*place).data),
                     state_.grid().strides, static_cast<T>(duration)});
    });
  }
  LaterSums sums =
      kick({.kick = {.a = a, .first = duration, .past_level = duration}, .pauses = true, .only_sums = true}, true);
  add_energies(sums);
  for (const State::Place* place : tried) {
    place->array()->begin_writing();
    copy_block(place->array()->owned(), changes_of(*place));
  }
  return sums;
}

Sums Engine::sums(const Moment& moment) {
  catch_up();
  if (pauses_) return settled(sums_ahead(moment.a, paused_.momentum_lead - moment.momentum_lead));
  Averages averages{.sums = Sums(state_.sums)};
  for (const auto& sector : sectors_) sector->add_averages(moment, averages);
  return averages.sums;
}

Sums Engine::stage(const Stage& stage) {
  Pass pass{.kick = {.a = stage.a}, .stage = &stage, .stress_at = stage.stress_at};
  pass.fused = can_fuse(pass) && !has_energies_;
  const LaterSums sums = kick(pass, stage.needs_sums);
  if (pass.fused) return settled(sums);
  add_energies(sums, pushed_.empty() ? GivenMeans() : find_rates(stage.a, &stage));

  for (const ArrayGroup* group : moved_) {
    for (const ArrayGroup::Drifting& part : group->drifting) {
      TuningContext tuning =
          state_.begin_tuning("stage.update", concat(" ", part.end - part.begin, " arrays", stage.kind()));
      update_arrays(tuning, *group, part.begin, part.end, stage, part.velocity(stage.a));
    }
    mark_changed(group->fields, Ghosts::row_ends);
    mark_changed(group->momenta, Ghosts::row_ends);
  }
  for (const State::Place* place : pushed_) {
    const ArrayGroup& group = *place->group;
    if (group.alternates) {
      swap_contents(group.momenta, group.momentum_changes);
      mark_changed(group.momenta);
    } else if (group.fields.empty()) {
      add_changes(*place, stage.advance);
    }
  }
  for (const auto& sector : sectors_) sector->update_fields(stage);
  return settled(sums);
}

void Engine::diffuse(const Stage& stage) {
  kick({.stage = &stage}, false);
  move({Drift{stage.advance}});
}

MeanMatter Engine::mean_matter(const Sums& sums, double a) const {
  MeanMatter matter;
  for (std::size_t i = 0; i < sums.values.size(); ++i)
    if (const std::optional<double>& dilution = state_.sums[i].dilution)
      matter.add(sums.values[i] / std::pow(a, state_.sums[i].is_diluted ? 0 : *dilution), *dilution / 3 - 1);
  for (const auto& sector : sectors_) sector->add_mean_matter(sums, a, matter);
  return matter;
}

bool Engine::drift_changes_sums() const {
  return std::any_of(moved_.begin(), moved_.end(), std::mem_fn(&ArrayGroup::has_split_drift));
}

SummedFirst* Engine::summed_first() {
  for (const auto& sector : sectors_)
    if (SummedFirst* const found = sector->summed_first()) return found;
  return nullptr;
}

void Engine::continue_from(double a) {
  move({});  // A paused kick ends with the equations that it began with.
  for (const auto& sector : sectors_) sector->continue_from(a);
}

void Engine::set_time(const Instant& now) {
  const bool depends_on_time = state_.universe().character.depends_on_time;
  if (depends_on_time || !pushed_.empty()) move({});  // Likewise.
  now_ = now;
  state_.positivity.set_time(now.t);
  if (!depends_on_time) return;
  for (const auto& sector : sectors_) sector->set_time(now);
}

void Engine::take_up(const Moment& paused, const Moment& now) {
  paused_ = paused;
  if (has_expressions()) return;
  if (!pauses_) return move({});
  if (paused.momentum_lead == now.momentum_lead) return;
  launch_kicks({.kick = {.a = now.a, .second = -now.momentum_lead}, .sink = state_.unread_sums()});
  paused_ = now;
}

void Engine::require_readable(const Moment& moment) const {
  if (has_put_off() || (pauses_ && moment.momentum_lead != paused_.momentum_lead))
    throw std::logic_error("the momenta are not at the time of the fields, so the state cannot be measured");
}

}  // namespace templat::detail
