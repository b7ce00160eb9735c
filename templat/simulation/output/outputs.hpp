#pragma once

#include <set>

#include "templat/cosmology/matter.hpp"
#include "templat/simulation/output/file_set.hpp"
#include "templat/simulation/output/output_folder.hpp"
#include "templat/simulation/output/snapshots.hpp"

namespace templat::detail {

/// Sends results and warnings to the files that the settings ask for. Rank 0 writes; every call is collective, so that
/// all ranks learn of a failure.
class Outputs {
 public:
  /// Makes the directories and takes hold of them, but changes no file. Throws an InputError if another job has them.
  /// If they hold the outputs of the run that is resumed, `request` learns that it continues those.
  Outputs(Request& request, const RunSettings& settings, const std::vector<std::string>& warnings, ArrayWriter& writer,
          Communicator ranks);

  /// Whether they are continued, and their run had reached its end.
  [[nodiscard]] bool are_finished() const;
  /// Throws an InputError if writing would replace, spoil or mix with files that it may not.
  void check();
  /// Starts new files, or cuts the old ones back to the checkpoint. Only the first call counts.
  void begin();

  void record(double t, const std::vector<Row>& rows);
  void record(double t, const std::vector<SpectrumSet>& sets);
  void record(double t, const ResultTable& table);
  /// `own_ranks` are those of the lattice, whose messages meet none of a caller's.
  void record(double t, const Listing& listing, const Communicator& own_ranks);
  SnapshotFiles& snapshots() { return snapshots_; }
  /// Stores the warnings that have been given since the last call.
  void keep_warnings();

  /// Puts everything on disk and returns the ledger, on rank 0.
  std::string ledger();
  /// Where a run that is stopped saves its state.
  std::string file_for_stop();
  /// `status` is one word, for run.h5.
  void end(const std::string& status, const std::string& summary);
  /// The same, but not collective, and with no error. It is for a run that is given up between steps.
  void abandon() noexcept;
  /// For a run that goes on after `end`.
  void go_on();
  /// Records the keys of the settings, which have changed at that time. `status` is as for `end`, or "running".
  void describe_change(double t, const std::string& status);

 private:
  [[nodiscard]] std::string file_of(const std::string& series) const;
  [[nodiscard]] std::string file_of(const SpectrumName& spectrum) const;
  [[nodiscard]] std::string infos_name() const { return settings_.model + ".infos"; }
  void name_files();

  // The rest are for rank 0.
  [[nodiscard]] Ledger saved_ledger() const;
  void write_end(const std::string& status, const std::string& summary);
  void begin_new();
  void continue_earlier();
  void describe_run(const std::string& verb, const std::string& status = "running");
  void store_warnings();
  void write_text(const std::string& name, const std::string& header, const std::string& text);
  GrowingFile& table_file(const std::string& name);
  /// As HDF5 files hold it: on the bins of the run's finest lattice.
  SpectrumSet on_all_bins(const SpectrumSet& set);
  void flush_when_due(const std::set<std::string>& tables);

  const Request& request_;
  const RunSettings& settings_;
  const OutputSettings& output_;
  const std::vector<std::string>& warnings_;  ///< All that the run has given.
  std::size_t stored_warnings_ = 0;
  Communicator ranks_;
  std::set<std::string> growing_names_;  ///< Of the files whose lengths are in the ledger.
  std::set<std::string> names_;
  bool has_begun_ = false;
  std::unique_ptr<OutputFolder> folder_;  ///< It outlives the files.
  RunRecord record_;
  FileSet files_;
  SnapshotFiles snapshots_;
  std::set<std::string> described_;
  std::map<std::pair<bool, double>, Bins> finest_bins_;  ///< By whether they are unbinned, and by their width.
  std::map<std::string, std::int64_t> measurements_;     ///< Of each HDF5 table.
};

}  // namespace templat::detail
