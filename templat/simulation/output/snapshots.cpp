#include "templat/simulation/output/snapshots.hpp"

#include <algorithm>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"

#include "templat/io/text.hpp"
#include "templat/simulation/diffusion.hpp"
#include "templat/simulation/output/file_format.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* draft_name = "/partial";

/// With CosmoLattice's ten decimals, or with more if those would not tell the steps apart.
std::string time_name(double t, double dt) {
  const std::string name = format_fixed(t, std::clamp(static_cast<int>(std::ceil(-std::log10(dt))) + 2, 10, 320));
  return name.substr(0, name.find_last_not_of('0') + 1);
}

}  // namespace

std::string snapshot_file(const std::string& label, const std::string& suffix) {
  return concat(snapshot_file_stem(label), suffix, ".h5");
}

std::vector<std::string> snapshot_files_of(const KeyValues& keys) {
  std::vector<std::string> names;
  for (const auto& [key, value] : keys) {
    if (key.starts_with("snapshot.")) names.push_back(snapshot_file("observable_" + key.substr(key.find('.') + 1)));
    if (key == "snapshots" || key == "snapshots_diffusion")
      for (const std::string& label : split(value, " "))
        names.push_back(snapshot_file(label, key == "snapshots" ? "" : diffusion_suffix));
  }
  return names;
}

Journal& SnapshotFiles::journal(const std::string& name) {
  return journals_.try_emplace(name, path_of(name), durable_).first->second;
}

void SnapshotFiles::forget_if_missing(const std::string& name) {
  if (fs::exists(path_of(name)) || last_datasets_.erase(name) == 0) return;
  warn(path_of(name) + " was moved or deleted during the run, so the snapshots until then are not with its results.");
  journal(name).end_change();
}

void SnapshotFiles::write(const std::vector<std::string>& labels, const std::string& suffix, Matter& matter,
                          const Moment& moment, double t, double dt) {
  for (const std::string& label : labels) {
    const std::string name = snapshot_file(label, suffix);
    const std::string path = path_of(name);
    if (ranks_.root_finds([&] { return half_written_.contains(name); })) writer_.finish();
    ranks_.on_root([&] {
      forget_if_missing(name);
      half_written_.insert(name);
      journal(name).begin_change();
      if (fs::exists(path)) return;
      Hdf5File file(path, Hdf5File::Mode::create);
      stamp_format(file, "templat snapshots");
      file.close();
    });
    std::vector<std::string> groups;
    matter.snapshot(label, moment, [&](const NamedBlock& array) {
      groups.push_back(array.name);
      writer_.write(path, matter.state.decomposition(), {{array.name + draft_name, array.block}},
                    settings_.output.snapshot_sites, false);
    });
    unsynced_.insert(name);
    writer_.submit({.is_durable = durable_,
                    .commit = [this, name, groups, time = time_name(t, dt)] { commit(name, groups, time); }});
  }
}

void SnapshotFiles::commit(const std::string& name, const std::vector<std::string>& groups, const std::string& time) {
  for (const std::string& group : groups) last_datasets_[name] = concat(group, "/", time);
  if (fs::exists(path_of(name))) {
    Hdf5File file(path_of(name), Hdf5File::Mode::update);
    for (const std::string& group : groups) {
      file.rename(group + draft_name, concat(group, "/", time));
      journal(name).forget(concat(group, "/", time));
    }
    file.close();
  }
  half_written_.erase(name);
  forget_if_missing(name);
  journal(name).end_change_if_cheap();
}

void SnapshotFiles::settle() {
  for (auto& [name, its_journal] : journals_) {
    if (half_written_.contains(name)) continue;
    forget_if_missing(name);
    its_journal.end_change();
  }
}

void SnapshotFiles::settle_if_cheap() {
  for (auto& [name, its_journal] : journals_)
    if (!half_written_.contains(name)) its_journal.end_change_if_cheap();
}

void SnapshotFiles::enter_into(Ledger& ledger) {
  ranks_.together([&] {
    for (const std::string& name : std::exchange(unsynced_, {}))
      if (fs::exists(path_of(name))) sync_file(path_of(name));
  });
  ranks_.on_root([&] { settle(); });
  ledger.last_snapshots = last_datasets_;
}

void SnapshotFiles::require_intact(const Ledger& ledger) const {
  for (const std::string& label : settings_.output.snapshot_labels) {
    const auto last = ledger.last_snapshots.find(snapshot_file(label));
    if (last == ledger.last_snapshots.end()) continue;
    const std::string path = path_of(last->first);
    // A file with a journal may be unreadable until it is repaired, which keeps all from before the checkpoint.
    if (fs::exists(path) && (last->second.empty() || fs::exists(journal_of(path)) ||
                             Hdf5File(path, Hdf5File::Mode::read).has(last->second)))
      continue;
    throw InputError(path, " is missing, or lacks snapshots from before the checkpoint. Restore it, or give a new ",
                     "outputfile to write only the rest of the run there.");
  }
}

void SnapshotFiles::warn_of_overlap(double t) const {
  for (const std::string& label : settings_.output.snapshot_labels) {
    const std::string path = path_of(snapshot_file(label));
    if (!fs::exists(path) || fs::exists(journal_of(path))) continue;
    const Hdf5File file(path, Hdf5File::Mode::read);
    for (const std::string& group : file.members("/"))
      for (const std::string& member : file.members(group))
        if (const std::optional<double> its_t = parse_number(member); its_t > t && its_t >= settings_.universe().t0)
          return warn(concat(path,
                             " has snapshots of the times that this run passes through. Its own go among them, and ",
                             "replace those of the same time. Choose another outputfile to keep them apart."));
  }
}

void SnapshotFiles::cut_back(const Ledger& ledger, double t) {
  std::set<std::string> names;
  for (const std::string& label : settings_.output.snapshot_labels) names.insert(snapshot_file(label));
  for (const auto& [name, dataset] : ledger.last_snapshots)
    if (!name.ends_with(concat(diffusion_suffix, ".h5"))) names.insert(name);
  for (const std::string& name : names) {
    undo_broken_change(path_of(name));
    if (!fs::exists(path_of(name))) continue;
    Journal once(path_of(name), true);
    once.begin_change();
    Hdf5File file(path_of(name), Hdf5File::Mode::update);
    double last_t = -HUGE_VAL;
    for (const std::string& group : file.members("/"))
      for (const std::string& member : file.members(group)) {
        const double its_t = parse_number(member).value_or(-HUGE_VAL);
        if (its_t >= t) file.remove(concat(group, "/", member));
        if (its_t >= t || its_t <= last_t) continue;
        last_t = its_t;
        last_datasets_[name] = concat(group, "/", member);
      }
    file.close();
    once.end_change();
    journal(name);
  }
}

}  // namespace templat::detail
