#include "templat/simulation/input/changed_keys.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/input/continuation.hpp"

namespace templat::detail {
namespace {

/// The request that would resume the run from its present state, with some of its keys left open.
Request request_to_go_on(const Request& first, const RunSettings& present, const EvolverState& now,
                         const std::set<std::string>& open_keys) {
  Checkpoint saved{.path = "the present state", .model = present.model, .parameters = present.resolved};
  saved.state.evolver = now;
  saved.state.regrids = present.regrids_done;

  saved.units = present.universe().units;
  for (const State::Place& place : present.matter->state.places) saved.arrays.push_back(place.name + "(x)");

  Request request{.model = first.model, .entry = first.entry, .saved = saved, .resumes = true};
  KeyValues kept = present.resolved;
  std::erase_if(kept, [&](const auto& entry) { return open_keys.contains(entry.first); });
  request.parameters.add_saved(kept, "this run");
  for (const char* key : {"input", "load_file"}) request.parameters.resolve(key, value_of(present.resolved, key));
  return request;
}

/// The keys that have the value which the model gives them. A resumed run does not know who chose a value, so this asks
/// the model again.
std::set<std::string> keys_that_follow_model(const Request& first, const RunSettings& present, const EvolverState& now,
                                             const Communicator& ranks) {
  std::set<std::string> keys = first.parameters.keys_set_by_model();
  if (keys.empty()) return keys;
  const Listening quiet(deaf_listener);
  Request trial = request_to_go_on(first, present, now, keys);
  try {
    read_settings(trial, ranks);
  } catch (const InputError&) {
    // The model's values may not fit the other keys. They have been read all the same.
  }
  std::erase_if(
      keys, [&](const std::string& key) { return trial.parameters.resolved(key) != value_of(present.resolved, key); });
  return keys;
}

void require_changeable(Request& request, const RunSettings& settings) {
  const Keys of_all_runs = keys_of_runs();
  Keys of_sectors;
  for (const SectorKind& kind : sector_kinds()) kind.declare_keys(of_sectors);
  for (const std::string& key : settings.known_keys) {
    if (request.parameters.source_of(key) != Source::command_line || key == "tMax") continue;
    const KeyRole role = role_of(key, settings.keys);
    const bool is_of_matter = settings.matter->model.constants.contains(key) || of_sectors.find(key) != nullptr ||
                              of_all_runs.find(key) == nullptr;
    if (role != KeyRole::physics || !is_of_matter)
      throw InputError(key, " cannot change between steps: only tMax and the keys of the fields' equations can. ",
                       role == KeyRole::schedule || role == KeyRole::free
                           ? "Save the state, and resume it with that key."
                           : "Give it to a new run.");
  }
}

void require_harmless(const Change& change, const RunSettings& settings) {
  if (change.is_of_content())
    throw InputError(change.describe(settings), " since the run began. Restore the file, and make the change again.");
  const Key* const declared = settings.keys.find(change.key);
  if (declared != nullptr && !declared->if_changed.empty())
    throw InputError("with this change ", change.describe(settings), ", so ", declared->if_changed,
                     ". Make it in a new run from the beginning.");
  if (change.role != KeyRole::physics && change.key != "tMax" && !is_of_start(change.role))
    throw InputError("with this change ", change.describe(settings),
                     ", which cannot change between steps. Give that key a value of its own when the run starts.");
}

}  // namespace

RunSettings settings_after_regrid(const Request& first_request, const RunSettings& present, const EvolverState& now,
                                  const Communicator& ranks) {
  const Listening quiet(deaf_listener);
  Request request = request_to_go_on(first_request, present, now, {});
  ++request.saved.value().state.regrids;
  RunSettings settings = read_settings(request, ranks);
  const Selection sites = settings.output.snapshot_sites;
  settings.output = present.output;
  settings.output.snapshot_sites = sites;
  settings.resolved = present.resolved;
  settings.given_keys = present.given_keys;
  settings.universe().t_max = present.universe().t_max;
  // The start is past, but it still says how to judge the run.
  settings.universe().character = present.universe().character;
  if (settings.regrids_add_vacuum && settings.universe().allows_fluctuations())
    settings.universe().character.has_vacuum = true;
  return settings;
}

ChangedSettings settings_with(const std::vector<std::string>& arguments, const Request& first_request,
                              const RunSettings& present, const EvolverState& now, const Communicator& ranks) {
  Request request =
      request_to_go_on(first_request, present, now, keys_that_follow_model(first_request, present, now, ranks));
  request.parameters.add_arguments(arguments);
  RunSettings settings = read_settings(request, ranks);
  settings.output = present.output;
  require_changeable(request, settings);
  std::vector<Change> changes = changes_since(present.resolved, settings);
  for (const Change& change : changes) require_harmless(change, settings);
  require_fitting_state(request.saved.value(), settings);

  const Matter& before = *present.matter;
  const Matter& after = *settings.matter;
  if (!after.state.is_laid_out_as(before.state) || after.series() != before.series() ||
      after.outputs.spectra != before.outputs.spectra ||
      after.universe.expansion.is_prescribed() != before.universe.expansion.is_prescribed())
    throw InputError("this change would give the run other fields or other measurements. Make it in a new run.");
  if (settings.universe().t_max != present.universe().t_max &&
      settings.universe().t_max <= now.clock.time() + now.clock.dt / 2)
    throw InputError("tMax = ", settings.universe().t_max, " is not after the present time, t = ", now.clock.time(),
                     ". Give a later one.");
  return {std::move(settings), std::move(changes)};
}

}  // namespace templat::detail
