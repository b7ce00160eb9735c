#include "templat/simulation/file_set.hpp"

#include <filesystem>
#include <sstream>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

/// Its lines are "text NAME BYTES HASH" and "rows NAME DATASET ROWS".
struct Ledger {
  std::map<std::string, TextMark> marks;
  std::map<std::string, std::map<std::string, std::int64_t>> rows;

  explicit Ledger(const std::string& text) {
    for (const std::string& line : split_lines(text)) {
      std::istringstream words(line);
      std::string kind;
      std::string name;
      std::string dataset;
      words >> kind >> name;
      if (kind == "text")
        words >> marks[name].bytes >> marks[name].hash;
      else if (words >> dataset)
        words >> rows[name][dataset];
      if (!words || name.find('/') != std::string::npos)
        throw InputError("the checkpoint's list of outputs is damaged at ", quote(line), ". Give a new outputfile.");
    }
  }
};

[[noreturn]] void refuse_to_continue(const std::string& path) {
  throw InputError(path, " is missing, or is not as the run left it at the checkpoint. Restore it, or give a new ",
                   "outputfile to write only the rest of the run there.");
}

}  // namespace

std::string FileSet::ledger() {
  std::string lines;
  for (const auto& [name, file] : text_)
    lines += concat("text ", name, " ", file.mark().bytes, " ", file.mark().hash, "\n");
  for (auto& [name, file] : hdf5_) {
    file.flush();
    for (const auto& [dataset, rows] : file.rows()) lines += concat("rows ", name, " ", dataset, " ", rows, "\n");
  }
  return lines;
}

void FileSet::cut_back(const std::string& ledger) {
  const Ledger recorded(ledger);
  for (const auto& [name, mark] : recorded.marks)
    if (mark_of(prefix_ + name, mark.bytes) != mark) refuse_to_continue(prefix_ + name);
  for (const auto& [name, datasets] : recorded.rows) {
    if (!std::filesystem::exists(prefix_ + name)) refuse_to_continue(prefix_ + name);
    const Hdf5File file(prefix_ + name, Hdf5File::Mode::read);
    for (const auto& [dataset, rows] : datasets)
      if (!file.has(dataset) || file.extents(dataset).at(0) < rows) refuse_to_continue(prefix_ + name);
  }

  // Opening them all keeps each in the next ledger, even if nothing is added to it before then.
  for (const auto& [name, mark] : recorded.marks) {
    std::filesystem::resize_file(prefix_ + name, mark.bytes);
    text(name);
  }
  for (const auto& [name, datasets] : recorded.rows) hdf5(name).keep_rows(datasets);
}

}  // namespace templat::detail
