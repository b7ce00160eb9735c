#pragma once

#include "templat/simulation/output/ledger.hpp"

namespace templat::detail {

/// A growing file that is missing, shorter than `ledger` records, or another run's. Empty if there is none.
std::string misfit(const std::string& prefix, const Ledger& ledger);

/// The growing files of a run, by their names after the prefix, on rank 0. Each is opened when first used.
class FileSet {
 public:
  explicit FileSet(std::string prefix) : prefix_(std::move(prefix)) {}

  TextFile& text(const std::string& name);
  GrowingFile& hdf5(const std::string& name) { return hdf5_.try_emplace(name, prefix_ + name).first->second; }

  /// Flushes everything. Throws a RunError if something else has removed or changed a file.
  void flush();
  /// The same, and then waits until the files are on disk, and records how long each is.
  void enter_into(Ledger& ledger);
  /// Shortens the files to what `ledger` records, which must have no misfit.
  void cut_back(const Ledger& ledger);

 private:
  std::string prefix_;
  std::map<std::string, TextFile> text_;
  std::map<std::string, GrowingFile> hdf5_;
};

}  // namespace templat::detail
