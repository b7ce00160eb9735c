#include "templat/simulation/input/output_settings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "templat/core/errors.hpp"
#include "templat/cosmology/keys/step_keys.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

Schedule read_schedule(Input& input, const Universe& universe) {
  const double backup_steps = input.real("tBackupFreq") / universe.given_dt;
  return {.averages = read_interval(input, "tOutputFreq", universe),
          .spectra = read_interval(input, "tOutputInfreq", universe),
          .snapshots = read_interval(input, "tOutputRareFreq", universe),
          .progress = read_interval(input, "tOutputVerb", universe),
          .backups = backup_steps > 0 ? in_present_steps(static_cast<std::int64_t>(std::clamp(
                                                             std::floor(backup_steps * (1 + 1e-12)), 1.0, 1e18)),
                                                         universe)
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

/// The keys count the sites of the first lattice. After regridding, the same part of the box is taken at the same
/// stride.
Selection read_snapshot_sites(Input& input, const Universe& universe) {
  const Geometry& geometry = universe.geometry;
  const std::int64_t side = universe.given_side;
  const std::size_t count = geometry.dimensions;
  const Shape lower = input.integers("snap_lowercoord", count);
  const Shape upper = input.integers("snap_uppercoord", count);
  const Shape step = input.integers("snap_stepcoord", count);
  Selection sites{{0, 0, 0}, {1, 1, 1}, {1, 1, 1}};
  for (std::size_t d = 0; d < count && input.all_good(); ++d) {
    if (upper[d] < 1 || upper[d] > side)
      input.reject("snap_uppercoord", concat("must be from 1 to N = ", side, "."));
    else if (lower[d] < 0 || lower[d] >= upper[d])
      input.reject("snap_lowercoord", "must be at least 0, and below snap_uppercoord.");
    else if (step[d] < 1 || step[d] > upper[d] - lower[d])
      input.reject("snap_stepcoord", "must be from 1 to the size of the snapshot's box.");
    const int axis = geometry.axis_of(static_cast<int>(d));
    if (!input.all_good()) break;
    sites.begin[axis] = lower[d] * geometry.side / side;
    const std::int64_t extent = divide_up(upper[d] * geometry.side, side) - sites.begin[axis];
    sites.step[axis] = std::min(step[d], extent);
    sites.count[axis] = extent / sites.step[axis];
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
  const std::string all_snapshots = "snapshots snapshot.<name>";
  keys.add(
      "Output",
      {{"outputfile", "./",
        "The results go into this directory, which is made if it does not exist. If the value ends in `_` or `-`, its "
        "last part is instead the start of each file name.",
        KeyRole::free},
       {"fn_verbosity", "0",
        "This number chooses what is put in front of each file name. 0 adds nothing, 1 adds the model's name, 2 also "
        "adds `N` and `kIR`, and 3 also adds `dt` and the evolver.",
        KeyRole::method},
       {"overwriteFiles", "false",
        "If true, the run first deletes the outputs and checkpoints of an earlier run in the same place. If neither "
        "this key nor `appendToFiles` is true, a run that finds its outputs there already is refused.",
        KeyRole::free},
       {"appendToFiles", "false",
        "If true, the run adds its rows to the outputs of an earlier run, and replaces any snapshot of the same time. "
        "Both runs must have the same model, units, lattice, bins and columns: see [jobs](jobs.md#what-may-change).",
        KeyRole::free},
       {"tOutputFreq", "10*dt",
        "The averages over the lattice are measured at this interval of program time, and also at `tMax`.",
        KeyRole::schedule},
       {"tOutputInfreq", "100*dt", "The spectra are measured at this interval of program time, and also at `tMax`.",
        KeyRole::schedule},
       {"tOutputRareFreq", "1000*dt",
        "The snapshots, if you have asked for any, are written at this interval of program time, and also at `tMax`.",
        KeyRole::schedule},
       {"snapshotWhen", "",
        "This condition is tested whenever the averages are measured, and the snapshots are written each time that it "
        "holds. It is a [formula](formulas.md) in program units. It may use t, a, H, the name of any `mean.<name>`, "
        "and "
        "`<name>_min` and `<name>_max` of any `extremes.<name>`.",
        KeyRole::schedule},
       {"stopWhen", "",
        "This condition is written and tested like `snapshotWhen`. Once it holds, the run takes one more step and then "
        "ends as it would at `tMax`.",
        KeyRole::schedule},
       {"progress", "auto",
        "The progress is shown as a `bar`, as plain `lines`, or not at all with `off`. With `auto`, a run on one rank "
        "shows a bar if it writes to a terminal, and any other run prints lines.",
        KeyRole::free},
       {"tOutputVerb", "100*dt", "Lines of progress are printed at this interval of program time.", KeyRole::free},
       {"print_headers", "false",
        "If true, each text file starts with a line that names its columns. A run with `appendToFiles` writes no such "
        "lines.",
        KeyRole::method},
       {"PS_type", "computed",
        "This number chooses how a spectrum counts the modes of a bin. Type 1 counts those that the lattice really "
        "has, so the spectrum sums to the variance on the lattice; it is the default in three dimensions. Type 2 "
        "counts the modes of a continuous shell, 4π(k/`kIR`)² in three dimensions, so the spectrum follows that of the "
        "continuum; it is the default in one and two dimensions, where type 1 is not available. Type 0 gives the raw "
        "power of the modes, and needs `saveUnbinnedSpectra`.",
        KeyRole::layout},
       {"PS_version", "1",
        "A spectrum is the power of the modes times a power of k, and this number chooses that k. 1 takes the centre "
        "of the bin, 2 takes the mean over the bin's modes, and 3 takes each mode's own k.",
        KeyRole::layout},
       {"deltaKBin", "1", "The bins of the spectra have this width, in units of `kIR`.", KeyRole::layout},
       {"spectraVerbosity", "0",
        "This number chooses the columns of the spectra. With 0 the k column is the centre of the bin, and with 1 it "
        "is the mean k of its modes. With 2 there are five k columns (the centre, mean, variance, least and greatest "
        "k), and each spectrum is followed by its variance, least and greatest value in the bin. The value 2 needs "
        "binned spectra in text files.",
        KeyRole::layout},
       {"saveUnbinnedSpectra", "false",
        "If true, the spectra have one entry for each distinct length of wavevector instead of bins, and go to "
        "`unbinned_spectra.h5`.",
        KeyRole::layout},
       {"hdf5Averages", "false", "If true, the averages go to `average.h5` instead of text files.", KeyRole::method},
       {"hdf5Spectra", "false", "If true, the spectra go to `spectra.h5` instead of text files.", KeyRole::method},
       {"hdf5FlushFreq", "10",
        "Those HDF5 files are brought up to date on disk after this many measurements. They are updated less often if "
        "that would take over 2% of the run's time.",
        KeyRole::free},
       {"snapshots", "",
        "This list of labels chooses the quantities that are saved at every site. `S` stands for the real scalars, and "
        "`E_S_K` and `E_S_G` for their kinetic and gradient energy. `E_V` is the potential energy, and `E` the total. "
        "[Files](files.md#snapshots) lists the labels of the other fields. A variable of your own sector goes by its "
        "name. The key `energy_snapshot` means the same.",
        KeyRole::schedule},
       {.name = "snap_lowercoord",
        .fallback = "0",
        .help = "A snapshot starts at this site. Give one whole number for each axis, counted from 0.",
        .role = KeyRole::measurement,
        .shapes = all_snapshots},
       {.name = "snap_uppercoord",
        .fallback = "N",
        .help = "A snapshot ends just before this site. Give one whole number for each axis.",
        .role = KeyRole::measurement,
        .shapes = all_snapshots},
       {.name = "snap_stepcoord",
        .fallback = "1",
        .help = "A snapshot takes its sites with this stride, which is one whole number for each axis. As in "
                "CosmoLattice, the number of sites along an axis is (upper − lower)/stride, rounded down. So a stride "
                "of 3 from 0 to 8 gives the sites 0 and 3.",
        .role = KeyRole::measurement,
        .shapes = all_snapshots},
       {"tBackupFreq", "-1",
        "A checkpoint, from which the run can be [resumed](jobs.md#stopping-and-resuming), is written at this interval "
        "of program time. The interval is rounded down to whole steps. If it is not positive, only a run that is "
        "stopped early writes a checkpoint.",
        KeyRole::free},
       {"backup_dir", "",
        "The checkpoints go into this directory, including that of a run that is stopped early. By default they go "
        "with the results.",
        KeyRole::free},
       {"save_dir", "",
        "The state at the end of the run is saved in this directory, in a file that is named after the model, the date "
        "and the time. By default it is not saved.",
        KeyRole::free},
       {"maxWallTime", "none",
        "The run stops and writes a checkpoint before this much real time has passed. Give seconds, as in `3600`, a "
        "number with the unit `s`, `min`, `h` or `d`, as in `90min`, or days, hours, minutes and seconds, as in "
        "`1-12:00:00` or `11:45:00`.",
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
  settings.schedule = read_schedule(input, universe);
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
  output.snapshot_sites = read_snapshot_sites(input, universe);
  const std::optional<Diffusion>& diffusion = setup.matter.diffusion;
  if (output.snapshot_labels.empty() && (!diffusion || diffusion->snapshot_labels.empty()))
    for (const char* key : {"snap_lowercoord", "snap_uppercoord", "snap_stepcoord"})
      input.warn_if_given(key, "has no effect without snapshots.");
  read_conditions(setup, settings);
}

}  // namespace templat::detail
