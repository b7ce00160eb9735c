#include "templat/simulation/input/continuation.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/input/identity.hpp"

namespace templat::detail {
namespace {

void require_same_units(const Checkpoint& saved, const Universe& universe) {
  ProgramUnits units = universe.units;
  // The clock of e-folds has no alpha.
  if (saved.units && (saved.counts_efolds() || universe.expansion.counts_efolds)) units.alpha = saved.units->alpha;
  if (saved.units && !same_units(*saved.units, units))
    throw InputError(saved.path, " is in the units alpha = ", saved.units->alpha, ", f_star = ", saved.units->f_star,
                     " and omega_star = ", saved.units->omega_star, " GeV, and this run has ", units.alpha, ", ",
                     units.f_star, " and ", units.omega_star, ". Keep the parameters that set them.");
}

/// The rows of a table can change while the keys stay the same.
void require_same_expansion(const Checkpoint& saved, const Expansion& expansion) {
  if (!expansion.is_prescribed()) return;
  const EvolverState& evolver = saved.state.evolver;
  const double t = evolver.clock.time();
  const double a = expansion.prescribed_a(t);
  if (!(std::abs(a / evolver.a - 1) < 1e-4))
    throw InputError(saved.path, " has a = ", evolver.a, " at t = ", t, ", where this run's expansion has a = ", a,
                     ". Keep the expansion, ", expansion.given ? "and any table of it," : "H0, omegaEoS and t0",
                     " of the saved run.");
}

/// What goes wrong if a saved state goes on with another value of the key. Empty if nothing does.
std::string harm_of_changing(const std::string& key, const Keys& keys) {
  const Key* const declared = keys.find(key);
  return declared == nullptr ? "" : declared->if_changed;
}

/// Whether a new run from the saved state would take that change as it is meant.
bool can_load_with(const Change& change, const Checkpoint& saved, const RunSettings& settings) {
  if (change.role == KeyRole::lattice || is_of_start(change.role) ||
      !harm_of_changing(change.key, settings.keys).empty())
    return false;
  try {
    require_fitting_state(saved, settings);
  } catch (const InputError&) {
    return false;
  }
  return true;
}

void warn_of_unread_arrays(const Checkpoint& saved, const RunSettings& settings) {
  std::vector<std::string> unread;
  for (const std::string& array : saved.arrays)
    if (const std::string name = array.substr(0, array.find('('));
        array.ends_with("(x)") && !settings.matter->state.saves(name))
      unread.push_back(name);
  // A file of CosmoLattice may hold parts that we work out from the others.
  if (!unread.empty() && !saved.model.empty())
    warn(concat(saved.path, " has fields that this run lacks, and that are left out: ", join(unread, ", "), "."));
}

/// The command that starts new outputs from the checkpoint, with the arguments that `resume` was given.
std::string load_command(const Request& request, const RunSettings& settings) {
  const std::string file = value_of(settings.resolved, "modelFile");
  std::string command = concat("templat run ", shell_word(file.empty() ? request.model : file), " ",
                               shell_word("load_file=" + request.saved->path));
  for (const std::string& argument : request.arguments)
    if (!request.continues_outputs || !lower_case(argument).starts_with("outputfile="))
      command += " " + shell_word(argument);
  if (!request.continues_outputs) return command;
  return concat(command, " ",
                shell_word(concat("outputfile=", value_of(settings.resolved, "outputfile"), "continued")));
}

}  // namespace

void require_fitting_state(const Checkpoint& saved, const RunSettings& settings) {
  require_same_units(saved, settings.universe());
  require_same_expansion(saved, settings.universe().expansion);
  const SavedRun for_sectors = saved.for_sectors();
  for (const auto& sector : settings.matter->sectors) sector->require_fitting(for_sectors);
  for (const State::Place& place : settings.matter->state.places)
    if (place.is_users && !for_sectors.has(place.name + "(x)"))
      throw InputError(saved.path, " has no field ", place.name,
                       ", and a sector cannot join a saved state. Have the sector in the first run too; load_file may "
                       "then change its couplings.");
}

void require_same_run(Request& request, const RunSettings& settings) {
  const Checkpoint& saved = *request.saved;
  std::vector<std::string> refused;
  bool can_load = true;
  bool of_content = true;
  for (const Change& change : changes_since(saved.parameters, settings)) {
    if (change.role == KeyRole::schedule || adds_measurement(change, saved.parameters, settings.keys)) continue;
    refused.push_back(change.describe(settings));
    can_load = can_load && can_load_with(change, saved, settings);
    of_content = of_content && change.is_of_content();
  }
  if (refused.empty()) return;
  refused.resize(std::min<std::size_t>(refused.size(), 5));
  throw InputError("cannot resume, because the run has changed since ", saved.path, " was saved: ", join(refused, "; "),
                   of_content ? ". Restore the file" : ". Resume without that change",
                   can_load ? ", or start new outputs from this state: " + load_command(request, settings)
                            : ", or make it in a new run from the beginning, since a saved state cannot take it.");
}

void warn_of_changes(Request& request, const RunSettings& settings) {
  const Checkpoint& saved = *request.saved;
  const auto ours = [&](const std::string& key) { return value_of(settings.resolved, key); };
  if (!saved.model.empty() && saved.model != settings.model)
    warn(concat(saved.path, " was saved by the model ", saved.model, ". Its fields are taken in the units of ",
                settings.model, "."));
  warn_of_unread_arrays(saved, settings);
  for (const Change& change : changes_since(saved.parameters, settings))
    if (change.is_of_content() && !is_of_start(change.role) && saved.model == settings.model)
      warn(concat(change.describe(settings), " since ", saved.path,
                  " was saved. The run goes on with it as it is now."));
  for (const auto& sector : settings.matter->sectors) sector->warn_of_changes(saved.for_sectors(), settings.resolved);
  for (const std::string& key : settings.known_keys) {
    if (const std::string harm = harm_of_changing(key, settings.keys);
        !harm.empty() && differs_from_saved(ours(key), saved.parameter(key)))
      warn(concat(key, " differs from that of ", saved.path, ", so ", harm, "."));
    // A file that repeats what the saved run was given is no surprise.
    if (role_of(key, settings.keys) == KeyRole::start && !(key == "kCutOff" && settings.regrids_add_vacuum) &&
        request.parameters.source_of(key).value_or(Source::saved) <= Source::file && ours(key) != saved.parameter(key))
      warn(concat(request.parameters.origin_of(key), ": ", key, " has no effect on a saved state."));
  }
}

}  // namespace templat::detail
