#include "templat/cosmology/state.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"
#include "templat/lattice/flux_law.hpp"

namespace templat::detail {

void mark_changed(const Storages& arrays, Ghosts kept) {
  for (const SharedStorage& array : arrays) array->begin_writing(kept);
}

std::uint64_t count_changes(const Storages& arrays) {
  std::uint64_t changes = 1;
  for (const SharedStorage& array : arrays) changes += array->changes();
  return changes;
}

void swap_contents(const Storages& first, const Storages& second) {
  for (std::size_t i = 0; i < first.size(); ++i) std::swap(*first[i], *second[i]);
}

void State::require_free_name(const std::string& name) const {
  if (!is_name(name))
    throw InputError("a sector declares the variable ", quote(name), ". Name it with letters, digits and _ only.");
  const FormulaNames& names = universe_.names;
  const bool is_variable = names.variables.contains(name) && !names.variables.at(name).gives_way;
  if (find(name) != nullptr || is_variable || names.constants.contains(name) ||
      std::count(names.special.begin(), names.special.end(), name) > 0)
    throw InputError("a sector declares the variable ", name, ", but the run has that name already. Choose another.");
}

void State::add_users_group(ArrayGroup group, const std::vector<std::string>& fields,
                            const std::vector<std::string>& momenta, bool has_outputs) {
  for (const auto* names : {&fields, &momenta})
    for (const std::string& name : *names) require_free_name(name);
  const std::size_t first = places.size();
  std::function<double(double)> velocity;
  if (!momenta.empty()) velocity = [alpha = universe_.units.alpha](double a) { return std::pow(a, alpha - 3); };
  add_fields(groups.emplace_back(std::move(group)), fields, momenta, velocity);
  places[first].has_outputs = has_outputs;
  for (Place& place : std::span(places).subspan(first)) place.is_users = true;
}

void State::add_first_order(const std::string& name, bool has_outputs) {
  add_users_group({.has_rates = true}, {}, {name}, has_outputs);
}

void State::add_conserved(const std::string& name) {
  add_users_group({.has_rates = true, .alternates = true}, {}, {name}, false);
}

int State::reach() const {
  const bool has_fluxes = std::any_of(groups.begin(), groups.end(), std::mem_fn(&ArrayGroup::alternates));
  return std::max(universe_.geometry.radius, has_fluxes ? flux_reach : 1);
}

void State::add_second_order(const std::string& name, bool has_outputs) {
  add_users_group({.has_rates = true}, {name}, {"pi_" + name}, has_outputs);
}

void State::add_fixed(const std::string& name) { add_users_group({.takes_stages = false}, {name}, {}, false); }

void State::add_scratch(const std::string& name) {
  require_free_name(name);
  places.push_back(
      {name, &groups.emplace_back(ArrayGroup{.scratch_count = 1}), &ArrayGroup::scratch, 0, declaring_sector});
}

void State::spoil_scratch() {
  for (const Place& place : places) {
    if (!place.is_scratch()) continue;
    place.array()->begin_writing();
    set_sites(place.array()->owned(), NAN);
  }
}

void State::add_energy(const std::string& name, double dilution, SumTerm::Of of) {
  add_users_sum({name, dilution, of});
}

void State::add_mean(const std::string& name) { add_users_sum({name}); }

void State::add_users_sum(const SumTerm& term) {
  const std::string& name = term.name;
  if (!is_name(name) || name == "t" || name == "E_tot" ||
      std::any_of(sums.begin(), sums.end(), [&](const SumTerm& each) { return each.name == name; }))
    throw InputError("a sector declares the energy ", quote(name), ". Give it a new name, of letters, digits and _.");
  owners_of_energies[add_sum(term)] = declaring_sector;
}

void State::add_number(const std::string& name) {
  if (!is_name(name) || numbers.contains(name))
    throw InputError("a sector declares the number ", quote(name), ". Give it a new name, of letters, digits and _.");
  numbers[name] = 0;
}

double State::number(const std::string& name) const {
  if (!numbers.contains(name))
    throw InputError("a sector uses the number ", quote(name), ". Declare it first, with State::add_number.");
  return numbers.at(name);
}

void State::set_number(const std::string& name, double value) {
  if (!is_changing || !numbers.contains(name))
    throw InputError("a sector sets the number ", quote(name),
                     ". Declare it with State::add_number, and set it only in start, in an event or in a stage.");
  numbers[name] = value;
}

void State::add_list(const std::string& name) {
  if (!is_name(name) || !lists.try_emplace(name).second)
    throw InputError("a sector declares the list ", quote(name), ". Give it a new name, of letters, digits and _.");
}

const std::vector<double>& State::list(const std::string& name) const {
  if (!lists.contains(name))
    throw InputError("a sector uses the list ", quote(name), ". Declare it first, with State::add_list.");
  return lists.at(name);
}

std::vector<double>& State::list_to_change(const std::string& name) {
  if (!is_changing || !lists.contains(name))
    throw InputError("a sector changes the list ", quote(name),
                     ". Declare it with State::add_list, and change it only in start, in an event or in a stage.");
  return lists.at(name);
}

void State::act_on(const std::string& name) {
  Place& place = places[&place_of(name) - places.data()];
  if (!place.is_momentum() || place.group->follows)
    throw InputError("a sector acts on ", name,
                     ", which has no rate to add to. For a field, name its momentum pi_NAME.");
  place.is_acted_on = true;
}

int State::add_sum(const SumTerm& term) {
  sums.push_back(term);
  owners_of_energies.push_back(-1);
  return static_cast<int>(sums.size()) - 1;
}

std::size_t State::position_of_term(const std::string& name) const {
  for (std::size_t i = 0; i < sums.size(); ++i)
    if (sums[i].name == name && owners_of_energies[i] >= 0) return i;
  throw InputError("a sector gives the energy ", quote(name), ". Declare it first, with State::add_energy.");
}

void State::add_fields(ArrayGroup& group, const std::vector<std::string>& fields,
                       const std::vector<std::string>& momenta, const std::function<double(double)>& velocity) {
  const auto first = static_cast<int>(group.field_names.size());
  if (velocity && !fields.empty()) group.drifting.push_back({first, first + static_cast<int>(fields.size()), velocity});
  const auto add = [&](const std::string& name, std::vector<std::string>& names, Storages ArrayGroup::*list) {
    places.push_back({name, &group, list, static_cast<int>(names.size()), declaring_sector});
    names.push_back(name);
  };
  for (std::size_t i = 0; i < std::max(fields.size(), momenta.size()); ++i) {
    if (i < fields.size()) add(fields[i], group.field_names, &ArrayGroup::fields);
    if (i < momenta.size()) add(momenta[i], group.momentum_names, &ArrayGroup::momenta);
  }
}

const State::Place* State::find(const std::string& name) const {
  const std::string& first_name = aliases_.contains(name) ? aliases_.at(name) : name;
  const auto found =
      std::find_if(places.begin(), places.end(), [&](const Place& each) { return each.name == first_name; });
  return found == places.end() ? nullptr : &*found;
}

bool State::saves(const std::string& name) const {
  return find(name) != nullptr ||
         std::any_of(memos.begin(), memos.end(), [&](const Memo& memo) { return memo.name == name; });
}

const State::Place& State::place_of(const std::string& name) const {
  if (const Place* const place = find(name)) return *place;
  std::vector<std::string> names;
  for (const auto& [alias, first_name] : aliases_) names.push_back(alias);
  for (const Place& place : places) names.push_back(place.name);
  constexpr std::size_t most_listed = 80;
  throw InputError("this run has no field ", quote(name), ". The nearest is ", nearest_word(name, names),
                   names.size() <= most_listed ? concat("; the names are ", join(names, ", "), ".") : ".");
}

const SharedStorage& State::work_space(const std::string& name) {
  const Place& place = place_of(name);
  if (!place.is_scratch())
    throw InputError("a sector uses ", name, " as work space. Name an array of State::add_scratch instead.");
  place.array()->begin_writing();
  return place.array();
}

std::vector<std::string> State::names_for_users() const {
  std::map<std::string, std::string> second_names;
  for (const auto& [alias, first_name] : aliases_) second_names[first_name] = alias;
  std::vector<std::string> names;
  for (const Place& place : places)
    if (!place.is_scratch()) names.push_back(second_names.try_emplace(place.name, place.name).first->second);
  return names;
}

std::optional<double> State::velocity_of(const Place& field, double a) const {
  for (const ArrayGroup::Drifting& part : field.group->drifting)
    if (field.list == &ArrayGroup::fields && part.begin <= field.index && field.index < part.end)
      return part.velocity(a);
  return std::nullopt;
}

State::AnyField& State::field_in(int element_bytes, const std::string& name) {
  const Place& place = place_of(name);
  if (!lattice_)
    throw InputError("the field ", name, " does not exist before the run starts. Use it in start or later.");
  if (element_bytes != bytes_of(universe_.precision))
    throw InputError("the field ", name, " holds ", element_bytes == sizeof(float) ? "double" : "float",
                     " in this run. Ask for that type, or change the key precision.");
  if (hides_momenta && place.is_momentum())
    throw InputError("a sector's rates depend on ", name, ", which needs Runge-Kutta. Use evolver = RK4_5.");
  finish_sending({place.array()});
  return fields_.at(place.name);
}

/// Leapfrog and Verlet keep the rates of a kick in the arrays that Runge-Kutta has as its registers.
bool State::has_rate_arrays(const ArrayGroup& group) const {
  if (universe_.uses_runge_kutta()) return group.takes_stages;
  return std::any_of(places.begin(), places.end(),
                     [&](const Place& place) { return place.group == &group && place.takes_rates(); });
}

State::Counts State::counts() const {
  Counts counts;
  for (const ArrayGroup& group : groups) {
    const auto fields = static_cast<int>(group.field_names.size());
    const auto momenta = static_cast<int>(group.momentum_names.size());
    const bool is_staged = universe_.uses_runge_kutta() && group.takes_stages;
    counts.state += fields + momenta;
    counts.staged += is_staged ? fields + momenta : 0;
    counts.registers += (has_rate_arrays(group) ? momenta : 0) + (is_staged ? std::min(fields, momenta) : 0);
    counts.scratch += group.scratch_count;
    counts.spare += group.wants_spare ? fields + (is_staged && !group.reads_momenta ? 0 : momenta) : 0;
  }
  for (const Memo& memo : memos) counts.memos += memo.element_bytes / bytes_of(universe_.precision);
  return counts;
}

void State::allocate(const Lattice<3>& lattice, bool with_spares, int ghost_width) {
  const auto make = [&](std::size_t count) {
    return count == 0 ? Storages()
                      : FieldStorage::make_set(lattice.decomposition(), bytes_of(universe_.precision), ghost_width,
                                               static_cast<int>(count));
  };
  for (ArrayGroup& group : groups) {
    const std::size_t fields = group.field_names.size();
    const std::size_t momenta = group.momentum_names.size();
    const bool is_staged = universe_.uses_runge_kutta() && group.takes_stages;
    const bool has_spare = with_spares && group.wants_spare;
    group.fields = make(fields);
    group.momenta = make(momenta);
    group.scratch = make(group.scratch_count);
    group.field_changes = make(is_staged ? std::min(fields, momenta) : 0);
    group.momentum_changes = make(has_rate_arrays(group) ? momenta : 0);
    group.spare_fields = make(has_spare ? fields : 0);
    group.spare_momenta = make(has_spare && (!is_staged || group.reads_momenta) ? momenta : 0);
    for (const Storages* list :
         {&group.fields, &group.momenta, &group.field_changes, &group.spare_fields, &group.spare_momenta})
      for (const SharedStorage& array : *list) array->promise_changes_together();
    if (group.alternates && !group.momentum_changes.empty()) group.momentum_changes[0]->promise_changes_together();
  }
  for (Memo& memo : memos) memo.array = std::make_shared<FieldStorage>(lattice.decomposition(), memo.element_bytes, 0);
  settle_on(lattice);
}

bool State::is_laid_out_as(const State& other) const {
  const auto have_same_names = [](const auto& one, const auto& another) {
    return std::equal(one.begin(), one.end(), another.begin(), another.end(),
                      [](const auto& first, const auto& second) { return first.name == second.name; });
  };
  return have_same_names(places, other.places) && have_same_names(sums, other.sums) &&
         have_same_names(memos, other.memos) && groups.size() == other.groups.size() && counts() == other.counts() &&
         universe_.geometry.radius == other.universe_.geometry.radius;
}

void State::take_over(State& other) {
  other.finish_sending();
  for (std::size_t i = 0; i < groups.size(); ++i)
    for (const auto list : {&ArrayGroup::fields, &ArrayGroup::momenta, &ArrayGroup::scratch, &ArrayGroup::field_changes,
                            &ArrayGroup::momentum_changes, &ArrayGroup::spare_fields, &ArrayGroup::spare_momenta})
      groups[i].*list = other.groups[i].*list;
  for (std::size_t i = 0; i < memos.size(); ++i) memos[i].array = other.memos[i].array;
  take_numbers(other.numbers, other.lists);
  settle_on(other.lattice());
}

void State::take_numbers(const std::map<std::string, double>& others,
                         const std::map<std::string, std::vector<double>>& other_lists) {
  for (auto& [name, value] : numbers) value = others.contains(name) ? others.at(name) : 0;
  for (auto& [name, list] : lists) list = other_lists.contains(name) ? other_lists.at(name) : std::vector<double>();
}

void State::settle_on(const Lattice<3>& lattice) {
  const int radius = universe_.geometry.radius;
  for (const Place& place : places)
    in_precision(universe_.precision,
                 [&]<typename T>(T /*type*/) { fields_.emplace(place.name, Field<T, 3>(lattice, place.array())); });

  lattice_ = lattice;
  grid_ = grid_of(*places.at(0).array());
  sites_ = peel_ranks(grid_, radius);
  problem_ = concat(tile_label(decomposition().largest_local()),
                    universe_.precision == Precision::single ? " float" : " double", " radius ", radius);
  is_worth_tuning_ = decomposition().is_worth_tuning();
  unread_sums_.emplace(std::ssize(sums));
  positivity.allocate();
  positivity.set_time(universe_.t0);
}

int State::most_steps_in_a_pass() const {
  return sites_.shell.empty() ? std::numeric_limits<int>::max()
                              : places[0].array()->ghost_width() / universe_.geometry.radius;
}

std::vector<NamedBlock> State::saved_arrays(std::optional<int> owner) {
  finish_sending();
  std::vector<NamedBlock> arrays;
  for (const Place& place : places) {
    if (place.is_scratch() || place.owner != owner.value_or(place.owner)) continue;
    place.array()->begin_writing();
    arrays.push_back({place.name + "(x)", place.array()->owned()});
  }
  if (!owner)
    for (const Memo& memo : memos) arrays.push_back({memo.name + "(x)", memo.array->owned()});
  return arrays;
}

void State::finish_sending(const Storages& arrays) {
  if (std::any_of(arrays.begin(), arrays.end(), [](const SharedStorage& array) { return array->is_in_exchange(); }))
    finish_sending();
}

void State::refresh(const Storages& arrays, Ghosts wanted) {
  finish_sending(arrays);
  // A view that a user holds on one rank keeps only the last ghosts from counting as current there.
  if (wanted == Ghosts::all)
    halo_.start(with_stale_ghosts(arrays));
  else
    halo_.start_missing(arrays, wanted, universe_.geometry.radius);
  halo_.finish();
}

void State::refresh_during(const Storages& arrays, Ghosts wanted, const std::function<void(const Box<3>&)>& sweep) {
  finish_sending(arrays);
  halo_.start_missing(arrays, wanted, universe_.geometry.radius);
  sweep(sites_.interior);
  halo_.finish();
  for (const Box<3>& box : sites_.shell) sweep(box);
}

}  // namespace templat::detail
