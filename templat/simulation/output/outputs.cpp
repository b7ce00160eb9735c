#include "templat/simulation/output/outputs.hpp"

#include <algorithm>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/core/trade.hpp"
#include "templat/cosmology/background/background_rows.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/diffusion.hpp"
#include "templat/simulation/output/appending.hpp"
#include "templat/simulation/output/file_format.hpp"
#include "templat/simulation/output/hdf5_output.hpp"
#include "templat/simulation/output/text_output.hpp"

namespace templat::detail {
namespace {

constexpr double seconds_between_run_flushes = 2;

/// A listing goes to the first rank in pieces of about so many numbers.
constexpr std::int64_t numbers_in_piece = 1 << 18;

std::string listing_file(const std::string& name) { return name + ".txt"; }

std::string time_unit_of(const RunSettings& settings) {
  return settings.universe().expansion.counts_efolds ? "e-folds" : "1/omega_star";
}

std::string date_and_time() { return format_local_time("%Y-%m-%d %H:%M:%S"); }

/// Series that began after a checkpoint go when it is resumed, so their columns may change.
std::vector<Row> rows_in_ledger(std::vector<Row> rows, Ledger ledger) {
  std::erase_if(rows, [&](const Row& row) {
    return !ledger.tables[run_file_name].contains(concat("/averages/", row.series, "/t"));
  });
  return rows;
}

}  // namespace

Outputs::Outputs(Request& request, const RunSettings& settings, const std::vector<std::string>& warnings,
                 ArrayWriter& writer, Communicator ranks)
    : request_(request),
      settings_(settings),
      output_(settings.output),
      warnings_(warnings),
      ranks_(std::move(ranks)),
      files_(output_.prefix),
      snapshots_(settings, settings.schedule.backups > 0 || request.resumes, writer, ranks_) {
  name_files();
  ranks_.on_root([&] { folder_ = std::make_unique<OutputFolder>(request, settings, names_); });
  if (request.resumes && request.saved.value().has_outputs() && !request.continues_outputs)
    request.continues_outputs = ranks_.root_finds([&] { return folder_->holds_same_run(saved_ledger()); });
}

void Outputs::name_files() {
  const Matter& matter = *settings_.matter;
  names_ = {run_file_name};
  if (!output_.hdf5_averages) names_.insert(spectra_times_name);
  for (const std::string& name : matter.series()) names_.insert(file_of(name));
  for (const SpectrumName& name : matter.spectrum_names()) names_.insert(file_of(name));
  for (const std::string& name : matter.outputs.listings) names_.insert(listing_file(name));
  for (const auto& [name, columns] : matter.outputs.written_lists) names_.insert(listing_file(name));
  for (const std::string& name : matter.outputs.tables) names_.insert(listing_file(name));
  if (matter.diffusion)
    for (const std::string& name : matter.diffusion->series) names_.insert(file_of(name + diffusion_suffix));
  growing_names_ = names_;
  if (matter.diffusion)
    for (const std::string& label : matter.diffusion->snapshot_labels)
      names_.insert(snapshot_file(label, diffusion_suffix));
  names_.insert(infos_name());
  for (const std::string& label : output_.snapshot_labels) names_.insert(snapshot_file(label));
}

std::string Outputs::file_of(const std::string& series) const { return series_file(series, output_.hdf5_averages); }

std::string Outputs::file_of(const SpectrumName& spectrum) const {
  return spectrum_file(spectrum.name, output_.hdf5_spectra, spectrum.unbinned);
}

Ledger Outputs::saved_ledger() const {
  const Checkpoint& saved = request_.saved.value();
  Ledger ledger = Ledger::from_text(saved.state.ledger);
  if (ledger.appended || saved.state.evolver.clock.step == saved.state.first_step) return ledger;
  // The first release did not list its snapshots, but it took some at its first step.
  for (const std::string& name : snapshot_files_of(saved.parameters))
    if (!name.ends_with(concat(diffusion_suffix, ".h5"))) ledger.last_snapshots[name] = "";
  return ledger;
}

bool Outputs::are_finished() const {
  return request_.continues_outputs &&
         ranks_.root_finds([&] { return folder_->earlier() && folder_->earlier()->status == "finished"; });
}

void Outputs::check() {
  const bool continues = request_.continues_outputs;
  const bool appends = !continues && output_.if_files_exist == IfFilesExist::append;
  const std::vector<Row> rows = continues || appends ? sample_rows(*settings_.matter) : std::vector<Row>();
  ranks_.on_root([&] {
    if (continues) {
      const Ledger ledger = saved_ledger();
      folder_->require_own(ledger);
      snapshots_.require_intact(ledger);
    } else {
      folder_->require_room();
    }
    const std::optional<RunRecord>& earlier = folder_->earlier();
    if (appends && earlier) require_appendable(*earlier, settings_, request_.saved.has_value());
    require_same_columns(earlier, settings_, continues ? rows_in_ledger(rows, saved_ledger()) : rows);
    if (appends)
      snapshots_.warn_of_overlap(
          request_.saved ? request_.saved->state.evolver.clock.time() + settings_.universe().dt / 2 : -HUGE_VAL);
    if (settings_.schedule.backups > 0) folder_->claim_checkpoint();
  });
}

void Outputs::begin() {
  if (std::exchange(has_begun_, true)) return;
  ranks_.on_root([&] { request_.continues_outputs ? continue_earlier() : begin_new(); });
}

void Outputs::begin_new() {
  if (output_.if_files_exist == IfFilesExist::overwrite) {
    folder_->clear();
  } else if (const std::optional<RunRecord>& earlier = folder_->earlier()) {
    record_ = *earlier;
    ++record_.appended;
    record_.observables = observables_of(*earlier, settings_.keys);
  }
  describe_run("started");
}

void Outputs::continue_earlier() {
  const Ledger ledger = saved_ledger();
  const double t = request_.saved.value().state.evolver.clock.time();
  record_ = folder_->earlier().value();
  if (!ledger.owned.empty()) record_.files = ledger.owned;
  folder_->clear_since(ledger, growing_names_);
  files_.cut_back(ledger);
  // Later snapshots may be those of a run that this one was appended to. Its own are replaced as it gets there.
  const bool was_appended = record_.appended > 0 || request_.saved.value().parameter("appendToFiles") == "true";
  snapshots_.cut_back(
      ledger,
      was_appended ? HUGE_VAL : t + (request_.saved.value().state.is_recorded ? 1 : -1) * settings_.universe().dt / 2);
  describe_run(concat("resumed from t = ", t));
}

void Outputs::describe_run(const std::string& verb, const std::string& status) {
  const ProgramUnits& units = settings_.universe().units;
  std::string text =
      concat("templat ", version(), ", format version ", format_version, "\nmodel ", settings_.model, "\n", verb, ": ",
             date_and_time(), "\nranks: ", ranks_.size(), ", back end: ", backend_name(), ", device: ", device_name(),
             "\nalpha = ", units.alpha, ", fStar = ", format_exactly(units.f_star),
             " GeV, omegaStar = ", format_exactly(units.omega_star), " GeV\n\n");
  for (const auto& [key, value] : settings_.resolved)
    if (!value.empty()) text += concat(key, " = ", as_value(value), "\n");
  // The list of the files is on disk before any of them.
  record_.files.insert(names_.begin(), names_.end());
  record_.backup_file = std::filesystem::absolute(output_.backup_file);
  GrowingFile& run = files_.hdf5(run_file_name);
  run_file::describe(run, settings_, ranks_.size());
  run_file::set_status(run, status);
  record_.write(run);
  run.flush();
  TextFile(output_.prefix + infos_name()).write(text + "\n");
  store_warnings();
}

void Outputs::store_warnings() {
  std::string lines;
  for (; stored_warnings_ < warnings_.size(); ++stored_warnings_) {
    // A resumed run repeats some.
    const std::string line = join(split_lines(warnings_[stored_warnings_]), " ");
    if (std::count(record_.warnings.begin(), record_.warnings.end(), line) > 0) continue;
    record_.warnings.push_back(line);
    lines += concat("warning: ", line, "\n");
  }
  if (lines.empty()) return;
  record_.write(files_.hdf5(run_file_name));
  files_.hdf5(run_file_name).flush();
  TextFile(output_.prefix + infos_name()).write(lines);
}

void Outputs::keep_warnings() {
  ranks_.on_root([&] { store_warnings(); });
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
  files_.hdf5(run_file_name).flush_if_cheap(seconds_between_run_flushes);
  snapshots_.settle_if_cheap();
  store_warnings();
}

void Outputs::record(double t, const std::vector<Row>& rows) {
  const int digits = settings_.universe().precision == Precision::single ? 8 : 15;
  ranks_.on_root([&] {
    std::set<std::string> tables;
    for (const Row& row : rows) {
      const std::string name = file_of(row.series);
      if (output_.hdf5_averages)
        cosmolattice_file::append(table_file(*tables.insert(name).first), t, row);
      else
        write_text(name, header_line(row, "t"), row_line(t, row, digits));
      run_file::append(files_.hdf5(run_file_name), t, row);
      if (described_.insert("averages/" + row.series).second)
        run_file::describe(files_.hdf5(run_file_name), row, time_unit_of(settings_));
    }
    flush_when_due(tables);
  });
}

void Outputs::record(double t, const std::vector<SpectrumSet>& sets) {
  ranks_.on_root([&] {
    std::set<std::string> tables;
    for (const SpectrumSet& set : sets) {
      const int verbosity = set.has_plain_columns ? 1 : output_.spectra_verbosity;
      const std::string name = file_of(set.id);
      const bool first = described_.insert("spectra/" + set.id.name).second;
      const SpectrumSet stored = on_all_bins(set);
      if (name.ends_with(".h5")) {
        cosmolattice_file::append(table_file(*tables.insert(name).first), stored);
        if (first) cosmolattice_file::describe(table_file(name), stored, verbosity);
      } else {
        write_text(name, header_line(set, verbosity), spectrum_block(set, verbosity));
      }
      run_file::append(files_.hdf5(run_file_name), t, stored);
      if (first) run_file::describe(files_.hdf5(run_file_name), stored, time_unit_of(settings_));
    }
    if (!output_.hdf5_averages) write_text(spectra_times_name, header_line(Row(), "tSpectra"), row_line(t, Row(), 15));
    flush_when_due(tables);
  });
}

void Outputs::record(double t, const ResultTable& table) {
  ranks_.on_root([&] {
    write_text(listing_file(table.name), header_line(table), table_lines(table) + "\n");
    run_file::append(files_.hdf5(run_file_name), t, table, time_unit_of(settings_));
  });
}

SpectrumSet Outputs::on_all_bins(const SpectrumSet& set) {
  if (settings_.regrids.empty()) return set;
  const Universe& universe = settings_.universe();
  const std::vector<std::string>& of_unit_width = settings_.matter->outputs.binned_spectra;
  const bool has_unit_width = std::count(of_unit_width.begin(), of_unit_width.end(), set.id.name) > 0;
  const SpectrumSettings bins = has_unit_width ? SpectrumSettings() : universe.spectra;
  const auto [found, is_new] = finest_bins_.try_emplace({bins.unbinned, bins.bin_width});
  if (is_new) {
    Geometry finest = universe.geometry;
    finest.side = universe.given_side;
    for (const Regrid& regrid : settings_.regrids) finest.side = std::max(finest.side, regrid.side);
    found->second = SpectrumMeter::bins_of(finest, bins);
  }
  return padded(set, found->second);
}

void Outputs::record(double t, const Listing& listing, const Communicator& own_ranks) {
  const std::int64_t width = std::ssize(listing.columns);
  const std::int64_t piece = numbers_in_piece / width * width;
  const std::string header = concat(listing.has_own_times ? "#" : "#t    ", join(listing.columns, "    "), "\n");
  const std::optional<double> time = listing.has_own_times ? std::nullopt : std::optional(t);
  ranks_.on_root([&] { write_text(listing_file(listing.name), header, ""); });
  const std::vector<std::int64_t> counts = from_all_ranks(own_ranks, std::ssize(listing.values));
  for (int rank = 0; rank < own_ranks.size(); ++rank)
    for (std::int64_t done = 0; done < counts[rank]; done += piece) {
      ByRank<double> outgoing(own_ranks.size());
      if (rank == own_ranks.rank())
        outgoing[0].assign(listing.values.begin() + done,
                           listing.values.begin() + std::min(done + piece, counts[rank]));
      const std::vector<double> values = trade_and_join(own_ranks, std::move(outgoing));
      ranks_.on_root([&] { write_text(listing_file(listing.name), header, listing_lines(time, values, width)); });
    }
}

std::string Outputs::ledger() {
  Ledger ledger{.owned = record_.files, .appended = record_.appended};
  snapshots_.enter_into(ledger);
  ranks_.on_root([&] {
    // Also the files that nothing has gone into yet, so that a resumed run empties them.
    for (const std::string& name : growing_names_)
      if (name.ends_with(".txt"))
        files_.text(name);
      else if (name != run_file_name)
        table_file(name);
    files_.enter_into(ledger);
  });
  return ledger.text();
}

std::string Outputs::file_for_stop() {
  std::string path;
  ranks_.on_root([&] { path = folder_->file_for_stop(); });
  ranks_.broadcast(path);
  return path;
}

void Outputs::end(const std::string& status, const std::string& summary) {
  ranks_.on_root([&] { write_end(status, summary); });
}

void Outputs::abandon() noexcept {
  try {
    if (ranks_.rank() == 0) write_end("stopped", "The program ended the run before tMax.");
  } catch (const std::exception&) {
    return;  // The status stays "running", as after a kill.
  }
}

void Outputs::go_on() {
  ranks_.on_root([&] {
    run_file::set_status(files_.hdf5(run_file_name), "running");
    files_.hdf5(run_file_name).flush();
  });
}

void Outputs::describe_change(double t, const std::string& status) {
  if (has_begun_) ranks_.on_root([&] { describe_run(concat("changed at t = ", t), status); });
}

void Outputs::write_end(const std::string& status, const std::string& summary) {
  snapshots_.settle();
  store_warnings();
  // A run whose files are incomplete has not finished.
  if (status != "failed") files_.flush();
  run_file::set_status(files_.hdf5(run_file_name), status);
  files_.hdf5(run_file_name).flush();
  TextFile(output_.prefix + infos_name()).write(concat(status, ": ", date_and_time(), "\n", summary, "\n\n"));
}

}  // namespace templat::detail
