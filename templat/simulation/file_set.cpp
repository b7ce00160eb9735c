#include "templat/simulation/file_set.hpp"

#include <filesystem>
#include <sstream>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

/// Its lines are "text NAME BYTES HASH", "hdf5 NAME" and "rows NAME DATASET ROWS HASH".
struct Ledger {
  std::map<std::string, TextMark> marks;
  std::map<std::string, RowMarks> rows;

  explicit Ledger(const std::string& text) {
    for (const std::string& line : split_lines(text)) {
      std::istringstream words(line);
      std::string kind;
      std::string name;
      std::string dataset;
      words >> kind >> name;
      if (kind == "text")
        words >> marks[name].bytes >> marks[name].hash;
      else if (kind == "hdf5")
        rows.try_emplace(name);
      else if (words >> dataset)
        words >> rows[name][dataset].rows >> rows[name][dataset].hash;
      if (!words || name.find('/') != std::string::npos)
        throw InputError("the checkpoint's list of outputs is damaged at ", quote(line), ". Give a new outputfile.");
    }
  }
};

}  // namespace

std::string FileSet::ledger() {
  std::string lines;
  for (const auto& [name, file] : text_)
    lines += concat("text ", name, " ", file.mark().bytes, " ", file.mark().hash, "\n");
  for (auto& [name, file] : hdf5_) {
    lines += concat("hdf5 ", name, "\n");
    for (const auto& [dataset, mark] : file.marks())
      lines += concat("rows ", name, " ", dataset, " ", mark.rows, " ", mark.hash, "\n");
  }
  return lines;
}

std::string FileSet::misfit(const std::string& ledger) const {
  const Ledger recorded(ledger);
  for (const auto& [name, mark] : recorded.marks)
    if (!std::filesystem::exists(prefix_ + name) || mark_of(prefix_ + name, mark.bytes) != mark) return prefix_ + name;
  for (const auto& [name, datasets] : recorded.rows) {
    if (!std::filesystem::exists(prefix_ + name)) return prefix_ + name;
    const Hdf5File file(prefix_ + name, Hdf5File::Mode::read);
    for (const auto& [dataset, mark] : datasets)
      if (mark_of(file, dataset, mark.rows) != mark) return prefix_ + name;
  }
  return "";
}

void FileSet::cut_back(const std::string& ledger) {
  if (const std::string path = misfit(ledger); !path.empty())
    throw InputError(path, " is missing, or is not as the run left it at the checkpoint. Restore it, or give a new ",
                     "outputfile to write only the rest of the run there.");
  const Ledger recorded(ledger);
  for (const auto& [name, mark] : recorded.marks) std::filesystem::resize_file(prefix_ + name, mark.bytes);
  for (const auto& [name, datasets] : recorded.rows) hdf5(name).keep_rows(datasets);
}

}  // namespace templat::detail
