#pragma once

#include "templat/cosmology/matter.hpp"
#include "templat/io/array_writer.hpp"
#include "templat/io/journal.hpp"
#include "templat/simulation/input/settings.hpp"
#include "templat/simulation/output/ledger.hpp"

namespace templat::detail {

/// The file of a label, after the prefix.
std::string snapshot_file(const std::string& label, const std::string& suffix = "");

/// Those of a run of the first release with these resolved keys. It did not list its files.
std::vector<std::string> snapshot_files_of(const KeyValues& keys);

/// The snapshot files of a run. Each has a group for each field, and in it a dataset named after each time. A dataset
/// gets that name only once it is whole.
class SnapshotFiles {
 public:
  /// They are `durable` if a checkpoint may rely on them.
  SnapshotFiles(const RunSettings& settings, bool durable, ArrayWriter& writer, Communicator ranks)
      : settings_(settings), durable_(durable), writer_(writer), ranks_(std::move(ranks)) {}

  /// Leaves a job with the writer for each label. `dt` is the least time between two calls. Collective.
  void write(const std::vector<std::string>& labels, const std::string& suffix, Matter& matter, const Moment& moment,
             double t, double dt);
  /// Waits until every rank's part is on disk, and records the last snapshots. The writer must have finished.
  /// Collective.
  void enter_into(Ledger& ledger);

  // The rest are for rank 0.

  /// Throws an InputError if a file that the run still writes has lost snapshots from before the checkpoint.
  void require_intact(const Ledger& ledger) const;
  /// For a run that is appended: warns if a file has snapshots after `t`, among which its own would fall.
  void warn_of_overlap(double t) const;
  /// Removes the snapshots from time `t` on.
  void cut_back(const Ledger& ledger, double t);
  /// Removes the journals of the changes that are whole, or only of those that have been open for long enough.
  void settle();
  void settle_if_cheap();

 private:
  [[nodiscard]] std::string path_of(const std::string& name) const { return settings_.output.prefix + name; }
  Journal& journal(const std::string& name);
  void forget_if_missing(const std::string& name);
  /// Gives the whole arrays of a file the name of their time.
  void commit(const std::string& name, const std::vector<std::string>& groups, const std::string& time);

  const RunSettings& settings_;
  bool durable_;
  ArrayWriter& writer_;
  Communicator ranks_;
  std::set<std::string> unsynced_;
  // On rank 0.
  std::map<std::string, Journal> journals_;
  std::map<std::string, std::string> last_datasets_;
  std::set<std::string> half_written_;
};

}  // namespace templat::detail
