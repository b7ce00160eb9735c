#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "templat/lattice/block.hpp"

namespace templat::detail {

/// Every `step`th element from `begin`, `count` along each axis.
struct Selection {
  Shape begin;
  Shape step;
  Shape count;
};

/// An HDF5 file open on one rank. Names are paths, and missing groups are made. Failures are InputErrors when
/// the file is only read, and RunErrors otherwise.
class Hdf5File {
 public:
  /// A file made with `create_checked` has a checksum on all of HDF5's own structures, so that the library reports a
  /// damaged one and does not follow it. Its text attributes have a fixed length, which puts them under that checksum.
  enum class Mode { read, update, create, create_checked };

  Hdf5File(const std::string& path, Mode mode);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();
  /// Unlike the destructor, reports data that did not reach the file.
  void close();

  static bool is_parallel();
  static std::string library_version();

  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> members(const std::string& group) const;
  /// The datasets that `append_rows` has made in `group`, or below it.
  [[nodiscard]] std::vector<std::string> growing_datasets(const std::string& group = "/") const;
  [[nodiscard]] Shape extents(const std::string& dataset) const;
  [[nodiscard]] int element_bytes(const std::string& dataset) const;
  /// Where in the file the values of a dataset from `make_array` begin, and where they end.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> place_of(const std::string& dataset) const;
  [[nodiscard]] std::vector<double> numbers(const std::string& dataset) const;
  /// Of a dataset of fixed-length strings.
  [[nodiscard]] std::vector<std::string> strings(const std::string& dataset) const;
  [[nodiscard]] std::vector<std::string> attribute_names(const std::string& object) const;
  [[nodiscard]] std::optional<std::string> text_attribute(const std::string& object, const std::string& name) const;
  [[nodiscard]] std::optional<double> number_attribute(const std::string& object, const std::string& name) const;
  /// Reads `in_file` into a packed host array.
  void read(const std::string& dataset, const Selection& in_file, const Block& array) const;

  void remove(const std::string& name);
  /// Replaces anything of the new name.
  void rename(const std::string& name, const std::string& new_name);
  void make_group(const std::string& name);
  /// A dataset of float or double whose values lie in index order at `place_of`, and are not written yet.
  /// Replaces one of that name.
  void make_array(const std::string& dataset, const Shape& extents, int element_bytes);
  void write_numbers(const std::string& dataset, const Shape& extents, std::span<const double> values);
  /// Fixed-length strings, of 256 bytes or as many as the longest needs.
  void write_strings(const std::string& dataset, const std::vector<std::string>& strings);
  /// Adds rows of extents `row`, empty for single numbers, to a dataset that this makes if need be.
  void append_rows(const std::string& dataset, const Shape& row, std::span<const double> values);
  void keep_rows(const std::string& dataset, std::int64_t rows);
  void set_attribute(const std::string& object, const std::string& name, const std::string& value);
  void set_attribute(const std::string& object, const std::string& name, double value);

 private:
  class Handle;

  std::int64_t check(std::int64_t status, const std::string& subject) const;
  [[nodiscard]] Handle own(std::int64_t id, const std::string& subject) const;
  [[nodiscard]] Handle open(const std::string& name) const;
  [[nodiscard]] Handle space(const Shape& extents, const Shape& most = {}) const;
  [[nodiscard]] Handle selected(Handle whole, const Selection& selection) const;
  [[nodiscard]] Handle string_type(std::size_t bytes) const;
  [[nodiscard]] Handle links_with_groups() const;
  [[nodiscard]] Handle dataset_options() const;
  Handle make_dataset(const std::string& name, std::int64_t type, const Handle& shape, const Handle& options);
  void write_attribute(const std::string& object, const std::string& name, std::int64_t type, const void* value);

  std::string path_;
  Mode mode_;
  std::int64_t file_ = -1;
};

}  // namespace templat::detail
