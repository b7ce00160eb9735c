#include "templat/simulation/outputs.hpp"

#include <unistd.h>

#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/io/journal.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/diffusion.hpp"
#include "templat/simulation/file_format.hpp"
#include "templat/simulation/hdf5_output.hpp"
#include "templat/simulation/snapshots.hpp"
#include "templat/simulation/text_output.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* run_name = "run.h5";
constexpr const char* times_name = "average_spectra_times.txt";
constexpr double seconds_between_run_flushes = 2;

std::string date_and_time() { return format_local_time("%Y-%m-%d %H:%M:%S"); }

}  // namespace

Outputs::Outputs(const RunSettings& settings, const std::vector<std::string>& series,
                 const std::vector<SpectrumName>& spectra, Communicator ranks)
    : settings_(settings), output_(settings.output), ranks_(std::move(ranks)), files_(output_.prefix) {
  names_ = {run_name};
  if (!output_.hdf5_averages) names_.insert(times_name);
  for (const std::string& name : series) names_.insert(file_of(name));
  for (const SpectrumName& name : spectra) names_.insert(file_of(name));
  if (settings.diffusion)
    for (const std::string& name : diffusion_series(settings.physics.facts.content)) names_.insert(file_of(name));
  growing_names_ = names_;
  if (settings.diffusion)
    for (const std::string& label : settings.diffusion->snapshot_labels)
      names_.insert(snapshot_file(label, diffusion_suffix));
  names_.insert(settings.model + ".infos");
  for (const std::string& label : output_.snapshot_labels) names_.insert(snapshot_file(label));
}

std::string Outputs::file_of(const std::string& series) const {
  return output_.hdf5_averages ? "average.h5" : concat("average_", series, ".txt");
}

std::string Outputs::file_of(const SpectrumName& spectrum) const {
  if (spectrum.unbinned) return "unbinned_spectra.h5";
  return output_.hdf5_spectra ? "spectra.h5" : concat("spectra_", spectrum.name, ".txt");
}

std::string Outputs::infos_path() const { return concat(output_.prefix, settings_.model, ".infos"); }

void Outputs::check(bool outputs_are_new, bool backup_is_new) const {
  const auto check_file = [&](const std::string& path, bool is_new, const char* key) {
    if (!fs::exists(path)) return;
    if (is_new && output_.if_files_exist == IfFilesExist::refuse)
      throw InputError(path, " exists already. Choose another ", key,
                       ", or set overwriteFiles = true or appendToFiles = true.");
    if (fs::is_directory(path) || access(path.c_str(), W_OK) != 0)
      throw InputError(path, " exists and cannot be written. Remove it, or choose another ", key, ".");
  };
  ranks_.on_root([&] {
    prepare_directory_for(output_.prefix + run_name);
    for (const std::string& name : names_) check_file(output_.prefix + name, outputs_are_new, "outputfile");
    if (outputs_are_new && output_.if_files_exist == IfFilesExist::append) require_same_bins();
    if (!output_.save_prefix.empty()) prepare_directory_for(output_.save_prefix + settings_.model);
    prepare_directory_for(output_.backup_file);
    if (settings_.schedule.backups > 0) check_file(output_.backup_file, backup_is_new, "backup_dir");
  });
}

/// The rows of an HDF5 dataset share one list of bins.
void Outputs::require_same_bins() const {
  const std::string path = output_.prefix + run_name;
  if (!fs::exists(path)) return;
  const Hdf5File file(path, Hdf5File::Mode::read);
  for (const char* key : {"N", "dimensions", "kIR", "lSide", "dx", "deltaKBin", "saveUnbinnedSpectra", "nFields"})
    if (file.text_attribute("parameters", key).value_or("") != value_of(settings_.resolved, key))
      throw InputError("cannot append to ", path, ": its run had another ", key, ". Choose another outputfile.");
}

bool Outputs::match(const std::string& ledger) const {
  return ranks_.root_finds([&] { return files_.misfit(ledger).empty(); });
}

bool Outputs::are_finished() const {
  const std::string path = output_.prefix + run_name;
  return ranks_.root_finds([&] {
    return fs::exists(path) && Hdf5File(path, Hdf5File::Mode::read).text_attribute("/", "status") == "finished";
  });
}

void Outputs::begin_new() {
  ranks_.on_root([&] {
    if (output_.if_files_exist == IfFilesExist::overwrite)
      for (const std::string& name : names_)
        for (const std::string& path : {journal_of(output_.prefix + name), output_.prefix + name}) fs::remove(path);
    describe_run("started");
  });
}

void Outputs::continue_from(const std::string& ledger, double t) {
  ranks_.on_root([&] {
    files_.cut_back(ledger);
    cut_back_snapshots(output_, t - settings_.dt / 2);
    describe_run(concat("resumed from t = ", t));
  });
}

void Outputs::describe_run(const std::string& verb) {
  const ProgramUnits& units = settings_.physics.facts.units;
  std::string text =
      concat("templat ", version(), ", format version ", format_version, "\nmodel ", settings_.model, "\n", verb, ": ",
             date_and_time(), "\nranks: ", ranks_.size(), ", back end: ", backend_name(), ", device: ", device_name(),
             "\nalpha = ", units.alpha, ", fStar = ", format_exactly(units.f_star),
             " GeV, omegaStar = ", format_exactly(units.omega_star), " GeV\n\n");
  for (const auto& [key, value] : settings_.resolved)
    if (!value.empty()) text += concat(key, " = ", value, "\n");
  TextFile(infos_path()).write(text + "\n");
  run_file::describe(files_.hdf5(run_name), settings_, ranks_.size());
  run_file::set_status(files_.hdf5(run_name), "running");
}

void Outputs::write_text(const std::string& name, const std::string& header, const std::string& text) {
  TextFile& file = files_.text(name);
  const bool needs_header = output_.headers && output_.if_files_exist != IfFilesExist::append && file.mark().bytes == 0;
  file.write(needs_header ? header + text : text);
}

GrowingFile& Outputs::table_file(const std::string& name) {
  if (described_.insert(name).second) cosmolattice_file::describe(files_.hdf5(name), settings_);
  return files_.hdf5(name);
}

void Outputs::flush_when_due(const std::set<std::string>& tables) {
  for (const std::string& name : tables)
    if (++measurements_[name] % output_.hdf5_flush_every == 0) files_.hdf5(name).flush_if_cheap(0);
  files_.hdf5(run_name).flush_if_cheap(seconds_between_run_flushes);
}

void Outputs::record(double t, const std::vector<Row>& rows) {
  const int digits = settings_.physics.precision == Precision::single ? 8 : 15;
  ranks_.on_root([&] {
    std::set<std::string> tables;
    for (const Row& row : rows) {
      const std::string name = file_of(row.series);
      if (output_.hdf5_averages)
        cosmolattice_file::append(table_file(*tables.insert(name).first), t, row);
      else
        write_text(name, header_line(row, "t"), row_line(t, row, digits));
      run_file::append(files_.hdf5(run_name), t, row);
      if (described_.insert("averages/" + row.series).second) run_file::describe(files_.hdf5(run_name), row);
    }
    flush_when_due(tables);
  });
}

void Outputs::record(double t, const std::vector<SpectrumSet>& sets) {
  const int verbosity = output_.spectra_verbosity;
  ranks_.on_root([&] {
    std::set<std::string> tables;
    for (const SpectrumSet& set : sets) {
      const std::string name = file_of(set.id);
      const bool first = described_.insert("spectra/" + set.id.name).second;
      if (name.ends_with(".h5")) {
        cosmolattice_file::append(table_file(*tables.insert(name).first), set);
        if (first) cosmolattice_file::describe(table_file(name), set, verbosity);
      } else {
        write_text(name, header_line(set, verbosity), spectrum_block(set, verbosity));
      }
      run_file::append(files_.hdf5(run_name), t, set);
      if (first) run_file::describe(files_.hdf5(run_name), set);
    }
    if (!output_.hdf5_averages) write_text(times_name, header_line(Row(), "tSpectra"), row_line(t, Row(), 15));
    flush_when_due(tables);
  });
}

std::string Outputs::ledger() {
  std::string ledger;
  ranks_.on_root([&] {
    // Also the files that nothing has gone into yet, so that a resumed run empties them.
    for (const std::string& name : growing_names_)
      if (name.ends_with(".txt"))
        files_.text(name);
      else if (name != run_name)
        table_file(name);
    ledger = files_.ledger();
  });
  return ledger;
}

void Outputs::end(const std::string& status, const std::string& summary) {
  ranks_.on_root([&] {
    run_file::set_status(files_.hdf5(run_name), status);
    files_.ledger();
    TextFile(infos_path()).write(concat(status, ": ", date_and_time(), "\n", summary, "\n\n"));
  });
}

}  // namespace templat::detail
