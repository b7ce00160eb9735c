#include "templat/simulation/input/output_settings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "templat/core/errors.hpp"
#include "templat/cosmology/keys/step_keys.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

Schedule read_schedule(Input& input, double dt) {
  const double backup_steps = input.real("tBackupFreq") / dt;
  return {.averages = read_interval(input, "tOutputFreq", dt),
          .spectra = read_interval(input, "tOutputInfreq", dt),
          .snapshots = read_interval(input, "tOutputRareFreq", dt),
          .progress = read_interval(input, "tOutputVerb", dt),
          .backups = backup_steps > 0
                         ? static_cast<std::int64_t>(std::clamp(std::floor(backup_steps * (1 + 1e-12)), 1.0, 1e18))
                         : 0};
}

void read_conditions(SectorSetup& setup, RunSettings& settings) {
  std::vector<std::string> names{"t", "a"};
  names.insert(names.end(), setup.outputs.for_conditions.begin(), setup.outputs.for_conditions.end());
  for (const auto& [key, condition] :
       {std::pair{"stopWhen", &settings.stop_when}, {"snapshotWhen", &settings.snapshot_when}})
    if (setup.input.given(key)) *condition = setup.universe.names.read(setup.input.parameters(), key, names);
  if (settings.snapshot_when && settings.output.snapshot_labels.empty())
    setup.input.reject("snapshotWhen", "has nothing to write. Give snapshots, or snapshot.NAME.");
}

/// A path is a directory, unless it ends like the start of a file name.
std::string read_prefix(Input& input, const std::string& key) {
  std::string path = input.path(key);
  if (key != "outputfile" && lower_case(path) == "none") path.clear();
  if (!path.empty() && std::string_view("/_-").find(path.back()) == std::string::npos) path += '/';
  input.parameters().resolve(key, path);
  return path;
}

void read_paths(Input& input, RunSettings& settings) {
  OutputSettings& output = settings.output;
  const std::string prefix = read_prefix(input, "outputfile");
  const std::string backup_prefix = read_prefix(input, "backup_dir");
  output.backup_file = concat(backup_prefix.empty() ? prefix : backup_prefix, settings.model, "_backup.h5");
  output.save_prefix = read_prefix(input, "save_dir");

  input.integer("fn_verbosity", 0, 1000);
  output.prefix = prefix + name_start(settings.model, input.parameters().resolved());

  const bool append = input.boolean("appendToFiles");
  const bool overwrite = input.boolean("overwriteFiles");
  if (append && overwrite) input.reject("overwriteFiles", "contradicts appendToFiles = true. Set only one of them.");
  output.if_files_exist = append ? IfFilesExist::append : overwrite ? IfFilesExist::overwrite : IfFilesExist::refuse;
}

/// Seconds, a number with s, min, h or d, or as Slurm has it: [days-]hours:minutes:seconds.
double read_wall_time(Input& input) {
  const std::string text = lower_case(input.text("maxWallTime"));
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
    input.reject("maxWallTime", "cannot be read. Write it like 3600, 90min, 12h or 1-12:00:00.");
  return seconds;
}

Selection read_snapshot_sites(Input& input, const Geometry& geometry) {
  const std::size_t count = geometry.dimensions;
  const Shape lower = input.integers("snap_lowercoord", count);
  const Shape upper = input.integers("snap_uppercoord", count);
  const Shape step = input.integers("snap_stepcoord", count);
  Selection sites{{0, 0, 0}, {1, 1, 1}, {1, 1, 1}};
  for (std::size_t d = 0; d < count && input.all_good(); ++d) {
    if (upper[d] < 1 || upper[d] > geometry.side)
      input.reject("snap_uppercoord", concat("must be from 1 to N = ", geometry.side, "."));
    else if (lower[d] < 0 || lower[d] >= upper[d])
      input.reject("snap_lowercoord", "must be at least 0, and below snap_uppercoord.");
    else if (step[d] < 1 || step[d] > upper[d] - lower[d])
      input.reject("snap_stepcoord", "must be from 1 to the size of the snapshot's box.");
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

void declare_output_keys(Keys& keys) {
  keys.add(
      "Output",
      {{"outputfile", "./",
        "The directory of the results, which is made if need be. If it ends in `_` or `-`, it is the start of each "
        "file name",
        KeyRole::free},
       {"fn_verbosity", "0", "Adds to the file names: 1 the model, 2 also N and kIR, 3 also dt and the evolver",
        KeyRole::method},
       {"overwriteFiles appendToFiles", "false",
        "With neither, existing output is an error. Overwriting deletes the earlier run's outputs and checkpoints. "
        "Appending needs the same model, units, lattice, bins and columns, and replaces a snapshot of the same time: "
        "see [jobs](jobs.md#what-may-change)",
        KeyRole::free},
       {"tOutputFreq tOutputInfreq tOutputRareFreq", "10*dt, 100*dt, 1000*dt",
        "The times between averages, between spectra and between snapshots. All three are also taken at `tMax`",
        KeyRole::schedule},
       {"snapshotWhen stopWhen", "",
        "Conditions on t, a, the means, and NAME_min and NAME_max of the extremes, which are tested with the averages",
        KeyRole::schedule},
       {"progress tOutputVerb", "auto, 100*dt",
        "Shows the progress as a `bar`, as `lines` or not at all with `off`; and the time between lines",
        KeyRole::free},
       {"print_headers", "false", "Starts each text file with a line of column names", KeyRole::method},
       {"PS_type", "computed",
        "1 counts the true modes of a bin, so the spectrum sums to the lattice variance; it is the default in three "
        "dimensions. 2 counts 4πr², so it follows the continuum; it is the only type in fewer. 0 is the raw power, for "
        "unbinned spectra only",
        KeyRole::layout},
       {"PS_version", "1", "The radius of a bin is 1 its centre, 2 its mean, or 3 each mode's own", KeyRole::layout},
       {"deltaKBin", "1", "The width of a bin, in units of kIR", KeyRole::layout},
       {"spectraVerbosity", "0",
        "The k column is 0 the centre or 1 the mean. 2 gives the centre, mean, variance, least and greatest k, and the "
        "last three for each spectrum",
        KeyRole::layout},
       {"saveUnbinnedSpectra", "false",
        "Writes one entry for each length of wavevector, to `unbinned_spectra.h5`, in place of bins", KeyRole::layout},
       {"hdf5Averages hdf5Spectra", "false", "Writes `average.h5` and `spectra.h5` in place of text", KeyRole::method},
       {"hdf5FlushFreq", "10",
        "The number of measurements between their updates. It rises if updates would take over 2% of the run",
        KeyRole::free},
       {"snapshots", "",
        "Any of `S`, `E_S_K`, `E_S_G`, `E_V`, `E`: the real scalars, and the kinetic, gradient, potential and total "
        "energy. `CS` is the norm of the complex scalars. `E_CS`, `E_SU2D`, `E_A` and `E_B`, followed by `_K` or `_G`, "
        "are the energies of complex scalars, doublets, U(1) and SU(2). `Snorm` is the norm of global defects. A "
        "variable of your own sector goes by its name. `energy_snapshot` works too",
        KeyRole::schedule},
       {.name = "snap_lowercoord snap_uppercoord snap_stepcoord",
        .fallback = "0, N, 1",
        .help = "The sub-box [lower, upper) and the stride of the snapshots, with a number for each axis. As in "
                "CosmoLattice, the number of sites along an axis is (upper − lower)/stride, rounded down: a stride of "
                "3 in [0, 8) gives "
                "the sites 0 and 3",
        .role = KeyRole::measurement,
        .shapes = "snapshots snapshot.<name>"},
       {"tBackupFreq", "-1", "The time between checkpoints. If it is not positive, there are none", KeyRole::free},
       {"backup_dir", "",
        "Where the checkpoints go, also that of a run that is stopped. Without it they go with the results",
        KeyRole::free},
       {"save_dir", "", "Where to save the final state", KeyRole::free},
       {"maxWallTime", "none",
        "Stops with a checkpoint in time for this limit, such as `3600`, `90min`, `12h` or `1-12:00:00`",
        KeyRole::free}});
}

void read_spectrum_keys(Input& input, Universe& universe) {
  SpectrumSettings& spectra = universe.spectra;
  const int dimensions = universe.geometry.dimensions;
  spectra.unbinned = input.boolean("saveUnbinnedSpectra");
  spectra.type = static_cast<int>(input.parameters().integer("PS_type", dimensions == 3 ? 1 : 2, 0, 2));
  spectra.version = static_cast<int>(input.integer("PS_version", 1, 3));
  spectra.bin_width = input.positive("deltaKBin");
  if (spectra.unbinned && spectra.version != 1) input.warn_if_given("PS_version", "has no effect on unbinned spectra.");
  if (spectra.unbinned && spectra.bin_width != 1)
    input.warn_if_given("deltaKBin", "has no effect on unbinned spectra.");
  if (spectra.type == 0 && !spectra.unbinned)
    input.reject("PS_type", "is for unbinned spectra only. Use 1 or 2, or set saveUnbinnedSpectra = true.");
  if (spectra.type == 1 && dimensions != 3) input.reject("PS_type", "needs three dimensions. Use 2.");
  if (spectra.bin_width < 1 && static_cast<double>(universe.geometry.side) / spectra.bin_width > 1e7)
    input.reject("deltaKBin", "is below the limit of N / 10^7. Make the bins wider.");
}

void read_output_keys(SectorSetup& setup, RunSettings& settings) {
  Input& input = setup.input;
  Universe& universe = setup.universe;
  OutputSettings& output = settings.output;
  settings.schedule = read_schedule(input, universe.dt);
  read_paths(input, settings);
  settings.most_seconds = read_wall_time(input);
  output.progress = static_cast<ProgressStyle>(input.choice("progress", {"auto", "bar", "lines", "off"}));
  output.headers = input.boolean("print_headers");
  output.hdf5_averages = input.boolean("hdf5Averages");
  output.hdf5_spectra = input.boolean("hdf5Spectra");
  output.hdf5_flush_every = input.integer("hdf5FlushFreq", 1, std::numeric_limits<int>::max());
  if (!output.hdf5_averages && !output.hdf5_spectra)
    input.warn_if_given("hdf5FlushFreq", "has no effect without hdf5Averages or hdf5Spectra.");
  output.spectra_verbosity = static_cast<int>(input.integer("spectraVerbosity", 0, 2));
  universe.spectra.with_spread = output.spectra_verbosity == 2;
  if (output.spectra_verbosity == 2 && (output.hdf5_spectra || universe.spectra.unbinned))
    input.reject("spectraVerbosity",
                 "needs binned spectra in text. Use 0 or 1, or turn off hdf5Spectra and saveUnbinnedSpectra.");

  input.parameters().alias("energy_snapshot", "snapshots");
  output.snapshot_labels = setup.read_snapshot_labels("snapshots");
  for (const std::string& label : setup.outputs.own_snapshots) output.snapshot_labels.push_back(label);
  output.snapshot_sites = read_snapshot_sites(input, universe.geometry);
  const std::optional<Diffusion>& diffusion = setup.matter.diffusion;
  if (output.snapshot_labels.empty() && (!diffusion || diffusion->snapshot_labels.empty()))
    for (const char* key : {"snap_lowercoord", "snap_uppercoord", "snap_stepcoord"})
      input.warn_if_given(key, "has no effect without snapshots.");
  read_conditions(setup, settings);
}

}  // namespace templat::detail
