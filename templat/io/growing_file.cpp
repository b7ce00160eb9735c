#include "templat/io/growing_file.hpp"

#include <algorithm>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/io/files.hpp"

namespace templat::detail {

void GrowingFile::append(const std::string& dataset, const Shape& row, const std::vector<double>& values) {
  Pending& pending = pending_[dataset];
  pending.row = row;
  pending.values.insert(pending.values.end(), values.begin(), values.end());
}

void GrowingFile::flush() {
  if (pending_.empty() && changes_.empty()) return;
  const Stopwatch stopwatch;
  const bool exists = std::filesystem::exists(path_);
  std::error_code error;
  if (exists)
    std::filesystem::copy_file(path_, draft_of(path_), std::filesystem::copy_options::overwrite_existing, error);
  if (error) throw RunError("cannot write ", draft_of(path_), ": ", error.message(), ". Check the free space.");

  Hdf5File file(draft_of(path_), exists ? Hdf5File::Mode::update : Hdf5File::Mode::create);
  for (const auto& [dataset, pending] : pending_) {
    file.append_rows(dataset, pending.row, pending.values);
    rows_[dataset] = file.extents(dataset)[0];
  }
  for (const Change& change : changes_) change(file);
  file.close();
  replace_atomically(path_);

  pending_.clear();
  changes_.clear();
  flush_seconds_ = stopwatch.seconds();
  since_flush_ = {};
}

void GrowingFile::keep_rows(const std::map<std::string, std::int64_t>& rows) {
  at_next_flush([rows](Hdf5File& file) {
    for (const auto& [dataset, count] : rows) file.keep_rows(dataset, count);
  });
  flush();
  rows_ = rows;
}

void GrowingFile::flush_if_cheap(double least_seconds) {
  if (rows_.empty() || since_flush_.seconds() >= std::max(least_seconds, 50 * flush_seconds_)) flush();
}

}  // namespace templat::detail
