#include "templat/io/journal.hpp"

#include <hdf5.h>

#include <filesystem>
#include <map>

#include "templat/core/errors.hpp"
#include "templat/io/files.hpp"
#include "templat/io/hdf5.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

/// Then the length of the file, and for each piece a line with its offset and length, and its bytes.
constexpr const char* heading = "templat journal, format version 1";

/// Where each array begins, and where it ends.
std::map<std::uintmax_t, std::uintmax_t> arrays_in(const std::string& path) {
  std::vector<std::string> names;
  const Hdf5File listed(path, Hdf5File::Mode::read);
  for (const std::string& group : listed.members("/"))
    for (const std::string& name : listed.members(group)) names.push_back(concat(group, "/", name));
  std::map<std::uintmax_t, std::uintmax_t> arrays;
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  if (file < 0) throw RunError("cannot read ", path, ". Close it in other programs.");
  for (const std::string& name : names) {
    const hid_t dataset = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
    if (const haddr_t offset = H5Dget_offset(dataset); offset != HADDR_UNDEF)
      arrays[offset] = offset + H5Dget_storage_size(dataset);
    H5Dclose(dataset);
  }
  H5Fclose(file);
  return arrays;
}

}  // namespace

void begin_change(const std::string& path) {
  undo_broken_change(path);
  const std::uintmax_t length = fs::exists(path) ? fs::file_size(path) : 0;
  std::map<std::uintmax_t, std::uintmax_t> arrays;
  if (length > 0) arrays = arrays_in(path);
  arrays[length] = length;
  std::string journal = concat(heading, "\n", length, "\n");
  std::ifstream file(path, std::ios::binary);
  std::uintmax_t offset = 0;
  for (const auto& [begin, end] : arrays) {
    std::string piece(begin - std::min(offset, begin), '\0');
    file.seekg(static_cast<std::streamoff>(offset)).read(piece.data(), std::ssize(piece));
    journal += concat(offset, " ", piece.size(), "\n", piece);
    offset = end;
  }
  fs::remove(draft_of(journal_of(path)));
  TextFile(draft_of(journal_of(path))).write(journal);
  fs::rename(draft_of(journal_of(path)), journal_of(path));
}

void end_change(const std::string& path) { fs::remove(journal_of(path)); }

void undo_broken_change(const std::string& path) {
  std::ifstream journal(journal_of(path), std::ios::binary);
  if (!journal) return;
  std::string first_line;
  std::uintmax_t length = 0;
  if (!std::getline(journal, first_line) || first_line != heading || !(journal >> length))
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
  }
  end_change(path);
}

}  // namespace templat::detail
