#pragma once

#include "templat/io/files.hpp"
#include "templat/io/growing_file.hpp"

namespace templat::detail {

/// The growing files of a run, by their names after the prefix, on rank 0. Each is opened when first used.
class FileSet {
 public:
  explicit FileSet(std::string prefix) : prefix_(std::move(prefix)) {}

  TextFile& text(const std::string& name) { return text_.try_emplace(name, prefix_ + name).first->second; }
  GrowingFile& hdf5(const std::string& name) { return hdf5_.try_emplace(name, prefix_ + name).first->second; }

  /// Flushes everything, and returns a record of how long each file is.
  std::string ledger();
  /// A file that is missing, shorter than `ledger` records, or another run's. Empty if there is none.
  [[nodiscard]] std::string misfit(const std::string& ledger) const;
  /// Shortens the files to what `ledger` records. Throws an InputError, before changing any, if one is a misfit.
  void cut_back(const std::string& ledger);

 private:
  std::string prefix_;
  std::map<std::string, TextFile> text_;
  std::map<std::string, GrowingFile> hdf5_;
};

}  // namespace templat::detail
