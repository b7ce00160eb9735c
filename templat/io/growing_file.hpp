#pragma once

#include <functional>
#include <map>

#include "templat/core/stopwatch.hpp"
#include "templat/io/hdf5.hpp"

namespace templat::detail {

/// Identifies the first rows of a dataset.
struct RowMark {
  std::int64_t rows = 0;
  std::uint64_t hash = 0;  ///< Of the last of them.

  bool operator==(const RowMark&) const = default;
};

using RowMarks = std::map<std::string, RowMark>;

/// Of the first `most_rows` rows of a dataset that may be missing.
RowMark mark_of(const Hdf5File& file, const std::string& dataset, std::int64_t most_rows = INT64_MAX);

/// An HDF5 file of datasets that grow by rows, on one rank. Each flush updates a copy and renames it, so the file
/// is whole whenever it is read or the program is killed.
class GrowingFile {
 public:
  using Change = std::function<void(Hdf5File&)>;

  /// Continues the file if it exists.
  explicit GrowingFile(std::string path) : path_(std::move(path)) {}

  /// `row` holds the extents of a row: none for one number. A row may come in parts, but before the next flush.
  void append(const std::string& dataset, const Shape& row, const std::vector<double>& values);
  /// Makes `change` at the next flush, after the rows.
  void at_next_flush(Change change) { changes_.push_back(std::move(change)); }

  /// Throws a RunError if something else has removed the file.
  void flush();
  /// Shortens these datasets and removes the groups of the others, at once.
  void keep_rows(const RowMarks& marks);
  /// Flushes unless that would take over 2% of the time since the last one, or that was under `least_seconds` ago.
  void flush_if_cheap(double least_seconds);

  /// Flushes, and marks every dataset that grows.
  RowMarks marks();

 private:
  struct Pending {
    Shape row;
    std::vector<double> values;
  };

  std::string path_;
  std::map<std::string, Pending> pending_;
  std::vector<Change> changes_;
  bool was_flushed_ = false;
  Stopwatch since_flush_;
  double flush_seconds_ = 0;
};

}  // namespace templat::detail
