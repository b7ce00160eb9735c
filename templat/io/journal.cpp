#include "templat/io/journal.hpp"

#include <filesystem>
#include <fstream>
#include <utility>

#include "templat/core/errors.hpp"
#include "templat/io/files.hpp"
#include "templat/io/hdf5.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

/// Then the length of the file, and for each piece a line with its offset and length, and its bytes. Beside a journal
/// of version 1, a snapshot that is not whole already has its name.
constexpr const char* heading = "templat journal, format version 2";
constexpr const char* first_heading = "templat journal, format version 1";

}  // namespace

std::map<std::uint64_t, std::uint64_t> Journal::find_arrays() {
  std::map<std::uint64_t, std::uint64_t> arrays;
  const Hdf5File file(path_, Hdf5File::Mode::read);
  for (const std::string& group : file.members("/"))
    for (const std::string& name : file.members(group)) {
      const auto [place, is_new] = places_.try_emplace(std::string(group).append("/").append(name));
      if (is_new) place->second = file.place_of(place->first);
      arrays.insert(place->second);
    }
  return arrays;
}

void Journal::begin_change() {
  if (is_open_) return;
  since_begin_ = {};
  undo_broken_change(path_);
  const std::uint64_t length = fs::exists(path_) ? fs::file_size(path_) : 0;
  std::map<std::uint64_t, std::uint64_t> arrays;
  if (length > 0)
    arrays = find_arrays();
  else
    places_.clear();
  arrays[length] = length;
  std::string journal = concat(heading, "\n", length, "\n");
  std::ifstream file(path_, std::ios::binary);
  std::uint64_t offset = 0;
  for (const auto& [begin, end] : arrays) {
    std::string piece(begin - std::min(offset, begin), '\0');
    file.seekg(static_cast<std::streamoff>(offset)).read(piece.data(), std::ssize(piece));
    journal.append(std::to_string(offset)).append(" ").append(std::to_string(piece.size())).append("\n").append(piece);
    offset = end;
  }
  const std::string own = journal_of(path_);
  fs::remove(draft_of(own));
  TextFile(draft_of(own)).write(journal);
  if (durable_) sync_file(draft_of(own));
  fs::rename(draft_of(own), own);
  if (durable_) sync_name(own);
  is_open_ = true;
  begin_seconds_ = since_begin_.seconds();
}

void Journal::end_change() {
  if (!std::exchange(is_open_, false)) return;
  if (durable_ && fs::exists(path_)) sync_file(path_);
  fs::remove(journal_of(path_));
}

void Journal::end_change_if_cheap() {
  if (since_begin_.seconds() > 10 * begin_seconds_) end_change();
}

void undo_broken_change(const std::string& path) {
  std::ifstream journal(journal_of(path), std::ios::binary);
  if (!journal) return;
  std::string first_line;
  std::uintmax_t length = 0;
  if (!std::getline(journal, first_line) || (first_line != heading && first_line != first_heading) ||
      !(journal >> length))
    throw InputError(journal_of(path), " is damaged. Remove it, and check that ", path, " opens.");
  if (length == 0) fs::remove(path);
  if (fs::exists(path)) {
    fs::resize_file(path, length);
    std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
    for (std::uintmax_t offset = 0, bytes = 0; journal >> offset >> bytes && bytes <= length;) {
      std::string piece(bytes, '\0');
      if (journal.ignore().read(piece.data(), std::ssize(piece)))
        file.seekp(static_cast<std::streamoff>(offset)) << piece;
    }
    if (!file.flush()) throw RunError("cannot repair ", path, ". Check the free space and the permissions.");
    sync_file(path);
  }
  fs::remove(journal_of(path));
}

}  // namespace templat::detail
