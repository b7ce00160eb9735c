#include "templat/io/growing_file.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "templat/core/errors.hpp"
#include "templat/io/files.hpp"

namespace templat::detail {

RowMark mark_of(const Hdf5File& file, const std::string& dataset, std::int64_t most_rows) {
  Shape extents = file.has(dataset) ? file.extents(dataset) : Shape();
  const std::int64_t rows = extents.empty() ? 0 : std::min(extents[0], most_rows);
  if (rows == 0) return {};
  Shape begin(extents.size(), 0);
  begin[0] = rows - 1;
  extents[0] = 1;
  std::string last(product(extents) * sizeof(double), '\0');
  file.read(dataset, {begin, {}, extents},
            Block::packed(reinterpret_cast<std::byte*>(last.data()), sizeof(double), extents));
  return {rows, hash_text(last)};
}

void GrowingFile::append(const std::string& dataset, const Shape& row, const std::vector<double>& values) {
  Pending& pending = pending_[dataset];
  pending.row = row;
  pending.values.insert(pending.values.end(), values.begin(), values.end());
}

void GrowingFile::flush() {
  if (pending_.empty() && changes_.empty()) return;
  const Stopwatch stopwatch;
  const bool exists = std::filesystem::exists(path_);
  if (was_flushed_ && !exists) fail_for_changed(path_);
  std::error_code error;
  if (exists)
    std::filesystem::copy_file(path_, draft_of(path_), std::filesystem::copy_options::overwrite_existing, error);
  if (error) throw RunError("cannot write ", draft_of(path_), ": ", error.message(), ". ", cure_for(error.message()));

  Hdf5File file(draft_of(path_), exists ? Hdf5File::Mode::update : Hdf5File::Mode::create);
  for (const auto& [dataset, pending] : pending_) file.append_rows(dataset, pending.row, pending.values);
  for (const Change& change : changes_) change(file);
  file.close();
  replace_atomically(path_);

  was_flushed_ = true;
  pending_.clear();
  changes_.clear();
  flush_seconds_ = stopwatch.seconds();
  since_flush_ = {};
}

void GrowingFile::keep_rows(const RowMarks& marks) {
  at_next_flush([marks](Hdf5File& file) {
    const auto group_of = [](const std::string& dataset) { return dataset.substr(0, dataset.rfind('/')); };
    std::set<std::string> unmarked;
    for (const std::string& dataset : file.growing_datasets()) {
      file.keep_rows(dataset, marks.contains(dataset) ? marks.at(dataset).rows : 0);
      unmarked.insert(group_of(dataset));
    }
    for (const auto& [dataset, mark] : marks) unmarked.erase(group_of(dataset));
    for (const std::string& group : unmarked) file.remove(group);
  });
  flush();
}

RowMarks GrowingFile::marks() {
  flush();
  const Hdf5File file(path_, Hdf5File::Mode::read);
  RowMarks found;
  for (const std::string& dataset : file.growing_datasets()) found[dataset] = mark_of(file, dataset);
  return found;
}

void GrowingFile::flush_if_cheap(double least_seconds) {
  if (!was_flushed_ || since_flush_.seconds() >= std::max(least_seconds, 50 * flush_seconds_)) flush();
}

}  // namespace templat::detail
