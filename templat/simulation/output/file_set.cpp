#include "templat/simulation/output/file_set.hpp"

#include <filesystem>

namespace templat::detail {

std::string misfit(const std::string& prefix, const Ledger& ledger) {
  for (const auto& [name, mark] : ledger.texts)
    if (!std::filesystem::exists(prefix + name) || mark_of(prefix + name, mark.bytes) != mark) return prefix + name;
  for (const auto& [name, datasets] : ledger.tables) {
    if (!std::filesystem::exists(prefix + name)) return prefix + name;
    const Hdf5File file(prefix + name, Hdf5File::Mode::read);
    for (const auto& [dataset, mark] : datasets)
      if (mark_of(file, dataset, mark.rows) != mark) return prefix + name;
  }
  return "";
}

TextFile& FileSet::text(const std::string& name) {
  // A model with many fields has more files than a process may hold open.
  constexpr std::size_t most_open = 24;
  const auto between = text_.size() < most_open ? TextFile::Between::open : TextFile::Between::closed;
  return text_.try_emplace(name, prefix_ + name, between).first->second;
}

void FileSet::flush() {
  for (auto& [name, file] : hdf5_) {
    file.flush();
    if (!std::filesystem::exists(prefix_ + name)) fail_for_changed(prefix_ + name);
  }
  for (const auto& [name, file] : text_) file.require_unchanged();
}

void FileSet::enter_into(Ledger& ledger) {
  flush();
  for (auto& [name, file] : text_) {
    file.sync();
    ledger.texts[name] = file.mark();
  }
  for (auto& [name, file] : hdf5_) ledger.tables[name] = file.marks();
  sync_name(prefix_ + "any");
}

void FileSet::cut_back(const Ledger& ledger) {
  for (const auto& [name, mark] : ledger.texts) std::filesystem::resize_file(prefix_ + name, mark.bytes);
  for (const auto& [name, datasets] : ledger.tables) hdf5(name).keep_rows(datasets);
}

}  // namespace templat::detail
