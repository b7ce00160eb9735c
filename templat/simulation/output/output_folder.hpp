#pragma once

#include <memory>

#include "templat/io/file_lock.hpp"
#include "templat/simulation/input/request.hpp"
#include "templat/simulation/input/settings.hpp"
#include "templat/simulation/output/ledger.hpp"
#include "templat/simulation/output/run_record.hpp"

namespace templat::detail {

/// A job's hold on the files of one prefix and on its checkpoint, on rank 0. It knows which files belong to the run
/// that is there, and touches no others. What it refuses, it refuses with an InputError.
class OutputFolder {
 public:
  /// Makes the directories, and keeps other jobs out while it lives. `names` are those of this run's files.
  OutputFolder(const Request& request, const RunSettings& settings, std::set<std::string> names);

  /// Of the run that was here before this job.
  [[nodiscard]] const std::optional<RunRecord>& earlier() const { return earlier_; }

  /// For new outputs, which may replace or add to earlier ones only as the settings say.
  void require_room() const;
  /// For outputs that go on from a checkpoint, which must be the last run here.
  void require_own(const Ledger& ledger) const;
  /// Whether these are the outputs of the run that is resumed, which have been moved or copied here.
  [[nodiscard]] bool holds_same_run(const Ledger& ledger) const;
  /// Keeps other jobs from this run's checkpoint too. One that is there must be its own, unless it may be replaced.
  void claim_checkpoint();
  /// Where a run that is stopped saves its state: in the checkpoint that it has claimed, or else under a free name.
  std::string file_for_stop();

  /// Deletes the earlier run's outputs and checkpoints, but for the files that this run reads.
  void clear() const;
  /// Deletes the files that were added after a checkpoint. `growing` are this run's own that a ledger would list.
  void clear_since(const Ledger& ledger, const std::set<std::string>& growing) const;

 private:
  void remove(const std::string& name) const;
  /// The prefix of the outputs of the run that saved a checkpoint. Nothing if that cannot be read.
  [[nodiscard]] static std::optional<std::string> outputs_of(const std::string& checkpoint);
  [[nodiscard]] bool was_saved_from_here(const std::string& checkpoint) const;
  /// Whether an existing checkpoint is one of the run that is resumed.
  [[nodiscard]] bool is_continued(const std::string& checkpoint) const;
  [[nodiscard]] bool is_read(const std::string& path) const;
  /// How the run that is here differs from this one in more than a resume may change. Empty if it does not.
  [[nodiscard]] std::string difference() const;

  const Request& request_;
  const RunSettings& settings_;
  const OutputSettings& output_;
  std::set<std::string> names_;
  std::unique_ptr<FileLock> lock_;
  std::unique_ptr<FileLock> checkpoint_lock_;
  std::optional<RunRecord> earlier_;
};

}  // namespace templat::detail
