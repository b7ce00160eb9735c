#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/cosmology/matter.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/settings.hpp"

namespace templat::detail {
namespace {

std::int64_t to_steps(double steps) { return static_cast<std::int64_t>(std::clamp(steps, 1.0, 1e18)); }

Schedule read_schedule(Parameters& parameters, double dt) {
  const auto interval = [&](const char* key, double default_steps) {
    return read_interval(parameters, key, default_steps, dt);
  };
  const double backup_steps = parameters.real("tBackupFreq", -1) / dt;
  return {.averages = interval("tOutputFreq", 10),
          .spectra = interval("tOutputInfreq", 100),
          .snapshots = interval("tOutputRareFreq", 1000),
          .progress = interval("tOutputVerb", 100),
          .backups = backup_steps > 0 ? to_steps(std::floor(backup_steps * (1 + 1e-12))) : 0};
}

/// A path is a directory, unless it ends like the start of a file name.
std::string read_prefix(Parameters& parameters, const std::string& key, const std::string& fallback) {
  std::string path = parameters.path(key, fallback);
  if (fallback.empty() && lower_case(path) == "none") path.clear();
  if (!path.empty() && std::string_view("/_-").find(path.back()) == std::string::npos) path += '/';
  parameters.resolve(key, path);
  return path;
}

void read_paths(Parameters& parameters, RunSettings& settings) {
  OutputSettings& output = settings.output;
  const std::string prefix = read_prefix(parameters, "outputfile", "./");
  const std::string backup_prefix = read_prefix(parameters, "backup_dir", "");
  output.backup_file = concat(backup_prefix.empty() ? prefix : backup_prefix, settings.model, "_backup.h5");
  output.save_prefix = read_prefix(parameters, "save_dir", "");

  parameters.integer("fn_verbosity", 0, 0, 1000);
  output.prefix = prefix + name_start(settings.model, parameters.resolved());

  const bool append = parameters.boolean("appendToFiles", false);
  const bool overwrite = parameters.boolean("overwriteFiles", false);
  if (append && overwrite)
    parameters.reject("overwriteFiles", "contradicts appendToFiles = true. Set only one of them.");
  output.if_files_exist = append ? IfFilesExist::append : overwrite ? IfFilesExist::overwrite : IfFilesExist::refuse;
}

/// Seconds, a number with s, min, h or d, or as Slurm has it: [days-]hours:minutes:seconds.
double read_wall_time(Parameters& parameters) {
  const std::string text = lower_case(parameters.text("maxWallTime", "none"));
  if (text == "none") return HUGE_VAL;
  double seconds = 0;
  if (const std::vector<std::string> parts = split(text, "-:");
      std::count(text.begin(), text.end(), ':') == 2 && parts.size() >= 3 && parts.size() <= 4) {
    constexpr std::array<double, 4> units{1, 60, 3600, 86400};
    for (std::size_t i = 0; i < parts.size(); ++i)
      seconds += units[i] * parse_number(parts[parts.size() - 1 - i]).value_or(-HUGE_VAL);
  } else {
    const std::size_t end = text.find_last_not_of("smindh") + 1;
    const std::map<std::string, double> units{{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
    if (const auto unit = units.find(text.substr(end)); unit != units.end())
      seconds = unit->second * parse_number(text.substr(0, end)).value_or(0);
  }
  if (!(seconds > 0) || text[0] == '-')
    parameters.reject("maxWallTime", "cannot be read. Write it like 3600, 90min, 12h or 1-12:00:00.");
  return seconds;
}

Selection read_snapshot_sites(Parameters& parameters, const Geometry& geometry) {
  const std::size_t count = geometry.dimensions;
  const Shape lower = parameters.integers("snap_lowercoord", count, 0);
  const Shape upper = parameters.integers("snap_uppercoord", count, geometry.side);
  const Shape step = parameters.integers("snap_stepcoord", count, 1);
  Selection sites{{0, 0, 0}, {1, 1, 1}, {1, 1, 1}};
  for (std::size_t d = 0; d < count && parameters.all_good(); ++d) {
    if (upper[d] < 1 || upper[d] > geometry.side)
      parameters.reject("snap_uppercoord", concat("must be from 1 to N = ", geometry.side, "."));
    else if (lower[d] < 0 || lower[d] >= upper[d])
      parameters.reject("snap_lowercoord", "must be at least 0, and below snap_uppercoord.");
    else if (step[d] < 1 || step[d] > upper[d] - lower[d])
      parameters.reject("snap_stepcoord", "must be from 1 to the size of the snapshot's box.");
    const int axis = geometry.axis_of(static_cast<int>(d));
    sites.begin[axis] = lower[d];
    sites.step[axis] = std::max<std::int64_t>(step[d], 1);
    sites.count[axis] = (upper[d] - lower[d]) / sites.step[axis];
  }
  return sites;
}

}  // namespace

std::string name_start(const std::string& model, const KeyValues& keys) {
  const auto number = [&](const char* key) { return parse_number(value_of(keys, key)).value_or(0); };
  const double side = number("lSide") > 0 ? number("lSide") : number("dx") * number("N");
  const double k_ir = number("kIR") > 0 ? number("kIR") : 2 * std::numbers::pi / side;
  std::string start;
  if (number("fn_verbosity") >= 1) start += model + "_";
  if (number("fn_verbosity") >= 2) start += concat("N_", std::llround(number("N")), "_kIR_", k_ir, "_");
  if (number("fn_verbosity") >= 3) start += concat("dt_", number("dt"), "_evolver_", value_of(keys, "evolver"), "_");
  return start;
}

std::int64_t read_interval(Parameters& parameters, const std::string& key, double default_steps, double dt) {
  const double steps = parameters.real(key, default_steps * dt, Sign::positive) / dt;
  // An example's or a save file's intervals should not stand in the way of a larger step.
  if (steps < 1 - 1e-9 && parameters.all_good() && parameters.source_of(key) <= Source::file)
    parameters.reject(key, concat("is shorter than dt = ", dt, ". Make it at least that."));
  return to_steps(std::round(steps));
}

std::vector<std::string> read_snapshot_labels(Parameters& parameters, const std::string& key, const Content& content) {
  std::vector<std::string> of_other_fields;
  for (const SnapshotKind& kind : snapshot_kinds()) of_other_fields.push_back(kind.label);
  std::vector<std::string> known;
  for (const SnapshotKind& kind : snapshot_kinds(content)) known.push_back(kind.label);
  const auto among = [](const std::vector<std::string>& labels, const std::string& label) {
    return std::count(labels.begin(), labels.end(), label) > 0;
  };
  std::vector<std::string> labels;
  for (const std::string& label : parameters.words(key)) {
    if (among(labels, label) || lower_case(label) == "none") continue;
    if (among(known, label))
      labels.push_back(label);
    else if (among(of_other_fields, label))
      parameters.warn_if_given(key, concat("lists ", label, ", but this model has no such field."));
    else if (parameters.tolerates_unknown())
      parameters.warn_if_given(key, concat("lists the unknown ", quote(label), ", which is ignored."));
    else if (parameters.source_of(key) != Source::saved)  // CosmoLattice pads its saved list.
      parameters.reject(key, concat("lists the unknown ", quote(label), ". The nearest is ", nearest_word(label, known),
                                    "; the labels are ", join(known, ", "), "."));
  }
  parameters.resolve(key, join(labels, " "));
  return labels;
}

void read_output_settings(Parameters& parameters, RunSettings& settings) {
  OutputSettings& output = settings.output;
  settings.schedule = read_schedule(parameters, settings.dt);
  read_paths(parameters, settings);
  settings.most_seconds = read_wall_time(parameters);
  output.headers = parameters.boolean("print_headers", false);
  output.hdf5_averages = parameters.boolean("hdf5Averages", false);
  output.hdf5_spectra = parameters.boolean("hdf5Spectra", false);
  output.hdf5_flush_every = parameters.integer("hdf5FlushFreq", 10, 1, std::numeric_limits<int>::max());
  if (!output.hdf5_averages && !output.hdf5_spectra)
    parameters.warn_if_given("hdf5FlushFreq", "has no effect without hdf5Averages or hdf5Spectra.");
  output.spectra_verbosity = static_cast<int>(parameters.integer("spectraVerbosity", 0, 0, 2));
  settings.physics.spectra.with_spread = output.spectra_verbosity == 2;
  if (output.spectra_verbosity == 2 && (output.hdf5_spectra || settings.physics.spectra.unbinned))
    parameters.reject("spectraVerbosity",
                      "needs binned spectra in text. Use 0 or 1, or turn off hdf5Spectra and saveUnbinnedSpectra.");
  output.snapshot_labels = read_snapshot_labels(parameters, "snapshots", settings.physics.facts.content);
  output.snapshot_sites = read_snapshot_sites(parameters, settings.physics.geometry);
  output.progress = static_cast<ProgressStyle>(parameters.choice("progress", {"auto", "bar", "lines", "off"}));
}

}  // namespace templat::detail
