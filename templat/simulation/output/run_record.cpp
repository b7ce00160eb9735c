#include "templat/simulation/output/run_record.hpp"

#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/output/file_format.hpp"
#include "templat/simulation/output/snapshots.hpp"

namespace templat::detail {
namespace {

std::vector<std::string> members_if_any(const Hdf5File& file, const std::string& group) {
  return file.has(group) ? file.members(group) : std::vector<std::string>();
}

/// The first release did not list its files, but they follow from its results and its keys.
std::set<std::string> infer_files(const Hdf5File& file, const RunRecord& record) {
  const auto is_on = [&](const char* key) { return value_of(record.parameters, key) == "true"; };
  std::set<std::string> names{run_file_name, record.model + ".infos"};
  if (!is_on("hdf5Averages")) names.insert(spectra_times_name);
  for (const auto& [series, columns] : record.columns) names.insert(series_file(series, is_on("hdf5Averages")));
  for (const std::string& spectrum : members_if_any(file, "spectra"))
    names.insert(
        spectrum_file(spectrum, is_on("hdf5Spectra"), is_on("saveUnbinnedSpectra") && !spectrum.starts_with("ON_")));
  for (const std::string& name : snapshot_files_of(record.parameters)) names.insert(name);
  return names;
}

}  // namespace

std::string series_file(const std::string& series, bool in_hdf5) {
  return in_hdf5 ? "average.h5" : concat("average_", series, ".txt");
}

std::string spectrum_file(const std::string& spectrum, bool in_hdf5, bool unbinned) {
  if (unbinned) return "unbinned_spectra.h5";
  return in_hdf5 ? "spectra.h5" : concat("spectra_", spectrum, ".txt");
}

std::optional<RunRecord> RunRecord::read(const std::string& prefix) {
  const std::string path = prefix + run_file_name;
  if (!std::filesystem::exists(path)) return std::nullopt;
  const Hdf5File file(path, Hdf5File::Mode::read);
  const auto text = [&](const char* name) { return file.text_attribute("/", name).value_or(""); };
  if (text("format") != "templat run" || file.number_attribute("/", "format_version") > format_version)
    throw InputError(path, " was not written by this templat or an earlier one. Choose another outputfile.");
  RunRecord record{.backup_file = text("backup_file"),
                   .warnings = split_lines(text("warnings")),
                   .appended = static_cast<std::int64_t>(file.number_attribute("/", "appended").value_or(0)),
                   .model = text("model"),
                   .status = text("status")};
  for (const std::string& key : file.attribute_names("parameters"))
    record.parameters.emplace_back(key, file.text_attribute("parameters", key).value_or(""));
  for (const std::string& line : split_lines(text("observables")))
    record.observables.emplace_back(line.substr(0, line.find('=')), line.substr(line.find('=') + 1));
  if (const char* times = "averages/energies/t"; file.has(times) && file.extents(times).at(0) > 0)
    record.last_time = file.numbers(times).back();
  const auto unit = [&](const char* name) { return file.number_attribute("units", name).value_or(0); };
  record.units = {.alpha = unit("alpha"), .f_star = unit("f_star_GeV"), .omega_star = unit("omega_star_GeV")};
  for (const std::string& series : members_if_any(file, "averages"))
    record.columns[series] = file.members("averages/" + series);
  const std::vector<std::string> listed = split_lines(text("files"));
  record.files = listed.empty() ? infer_files(file, record) : std::set<std::string>(listed.begin(), listed.end());
  // These files may be deleted, so a name must not lead out of the folder.
  std::erase_if(record.files,
                [](const std::string& name) { return name.empty() || name.find('/') != std::string::npos; });
  return record;
}

void RunRecord::write(GrowingFile& file) const {
  std::string definitions;
  for (const auto& [key, value] : observables) definitions += concat(key, "=", value, "\n");
  file.at_next_flush([names = join({files.begin(), files.end()}, "\n"), lines = join(warnings, "\n"),
                      backup = backup_file, count = appended, definitions](Hdf5File& h5) {
    h5.set_attribute("/", "files", names);
    h5.set_attribute("/", "backup_file", backup);
    h5.set_attribute("/", "warnings", lines);
    h5.set_attribute("/", "appended", static_cast<double>(count));
    if (!definitions.empty()) h5.set_attribute("/", "observables", definitions);
  });
}

}  // namespace templat::detail
