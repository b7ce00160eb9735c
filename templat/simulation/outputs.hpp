#pragma once

#include <set>

#include "templat/cosmology/matter.hpp"
#include "templat/simulation/file_set.hpp"
#include "templat/simulation/settings.hpp"

namespace templat::detail {

/// Sends results to the files that the settings ask for. Rank 0 writes; every call is collective, so that all
/// ranks learn of a failure.
class Outputs {
 public:
  /// Touches no file.
  Outputs(const RunSettings& settings, const std::vector<std::string>& series, const std::vector<SpectrumName>& spectra,
          Communicator ranks);

  /// Makes the directories. Throws an InputError if one cannot be written, or if new outputs or a new backup
  /// would replace or spoil files that they may not.
  void check(bool outputs_are_new, bool backup_is_new) const;
  /// Whether the files here are those that `ledger` records.
  [[nodiscard]] bool match(const std::string& ledger) const;
  /// Whether run.h5 says that its run reached the end.
  [[nodiscard]] bool are_finished() const;
  void begin_new();
  void continue_from(const std::string& ledger, double t);

  void record(double t, const std::vector<Row>& rows);
  void record(double t, const std::vector<SpectrumSet>& sets);

  /// Puts everything on disk and returns the ledger, on rank 0.
  std::string ledger();
  /// `status` is one word, for run.h5.
  void end(const std::string& status, const std::string& summary);

 private:
  [[nodiscard]] std::string file_of(const std::string& series) const;
  [[nodiscard]] std::string file_of(const SpectrumName& spectrum) const;
  [[nodiscard]] std::string infos_path() const;
  void require_same_bins() const;
  void describe_run(const std::string& verb);
  void write_text(const std::string& name, const std::string& header, const std::string& text);
  GrowingFile& table_file(const std::string& name);
  void flush_when_due(const std::set<std::string>& tables);

  const RunSettings& settings_;
  const OutputSettings& output_;
  Communicator ranks_;
  std::set<std::string> growing_names_;  ///< Of the files in the ledger.
  std::set<std::string> names_;
  FileSet files_;
  std::set<std::string> described_;
  std::map<std::string, std::int64_t> measurements_;  ///< Of each HDF5 table.
};

}  // namespace templat::detail
