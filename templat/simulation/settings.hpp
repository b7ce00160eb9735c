#pragma once

#include <set>

#include "templat/cosmology/expansion.hpp"
#include "templat/cosmology/scheme.hpp"
#include "templat/cosmology/settings.hpp"
#include "templat/cosmology/spline.hpp"
#include "templat/io/hdf5.hpp"
#include "templat/io/number_table.hpp"
#include "templat/io/parameters.hpp"

namespace templat::detail {

inline constexpr double most_steps = 1e15;

/// Steps between events; 0 for never.
struct Schedule {
  std::int64_t averages = 0;
  std::int64_t spectra = 0;
  std::int64_t snapshots = 0;
  std::int64_t progress = 0;
  std::int64_t backups = 0;
};

enum class IfFilesExist { refuse, append, overwrite };
enum class ProgressStyle { automatic, bar, lines, off };

struct OutputSettings {
  std::string prefix;
  std::string backup_file;  ///< Also for a run that is stopped.
  std::string save_prefix;  ///< Empty if the final state is not saved.
  IfFilesExist if_files_exist = IfFilesExist::refuse;
  bool headers = false;
  int spectra_verbosity = 0;
  bool hdf5_averages = false;
  bool hdf5_spectra = false;
  std::int64_t hdf5_flush_every = 10;
  std::vector<std::string> snapshot_labels;
  Selection snapshot_sites;
  ProgressStyle progress = ProgressStyle::automatic;
};

struct DiffusionSettings {
  Scheme scheme;
  double dt = 0;
  std::int64_t steps = 0;
  // Steps between them.
  std::int64_t averages = 1;
  std::int64_t snapshots = 1;
  std::vector<std::string> snapshot_labels;
};

/// Everything about a run, checked.
struct RunSettings {
  std::string model;
  Physics physics;
  Scheme scheme;
  double t0 = 0;
  double dt = 0;
  double t_max = 0;
  double a0 = 1;
  std::optional<DiffusionSettings> diffusion;  ///< Absent too for a run from a saved state.
  Schedule schedule;
  OutputSettings output;
  std::optional<bool> tuning;
  std::map<std::string, std::string> pins;                        ///< By kernel.
  double most_seconds = std::numeric_limits<double>::infinity();  ///< maxWallTime
  std::vector<NumberRow> scale_factor_rows;                       ///< Of scaleFactorTable.
  /// With the model's name, this is the identity of the run: see identity.hpp.
  KeyValues resolved;
  std::set<std::string> given_keys;  ///< Those that are not at their defaults.
  std::vector<std::string> known_keys;
};

/// Reads every key, prints the warnings, and throws an InputError with all the problems. Collective.
/// With `from_saved_state`, the files of the initial conditions are not needed.
RunSettings read_settings(const std::string& model, Parameters& parameters, bool from_saved_state,
                          const Communicator& ranks);

/// What fn_verbosity puts before the names of the files of a run with these resolved keys.
std::string name_start(const std::string& model, const KeyValues& keys);

/// The keys of the schedule and the files. Needs the rest of `settings`.
void read_output_settings(Parameters& parameters, RunSettings& settings);

/// After the model, and after the expansion.
void read_gauge_settings(Parameters& parameters, Physics& physics, bool from_saved_state);
void read_wave_settings(Parameters& parameters, RunSettings& settings);
/// The couplings to curvature and of the axion, and the stencil. After the expansion.
void read_coupling_settings(Parameters& parameters, RunSettings& settings);
/// After the start.
void read_defect_settings(Parameters& parameters, RunSettings& settings);

/// After the model, and before any formula.
void note_names_of_text_model(Physics& physics);
/// After the outputs.
void read_extras(Parameters& parameters, RunSettings& settings, bool from_saved_state, const Communicator& ranks);
/// Returns whether a formula, a table or stages give the expansion.
bool read_given_expansion(Parameters& parameters, RunSettings& settings, const Communicator& ranks);
void read_end_of_inflation(Parameters& parameters, Physics& physics);

Precision read_precision(Parameters& parameters);
/// Of the constants and of `names`.
Formula read_formula(Parameters& parameters, const std::string& key, const Extras& extras,
                     const std::vector<std::string>& names);
/// The rows of the file that `key` names, with a first column that increases. Records their digest.
std::vector<NumberRow> read_sorted_table(Parameters& parameters, const std::string& key, const ColumnNames& columns,
                                         const Communicator& ranks);
/// Through one column of such rows, against the first.
std::vector<Knot> spline_through(const std::vector<NumberRow>& rows, std::size_t column = 1);
/// Of the rows that reach from `first` to `last` in the first column.
std::uint64_t digest_of_span(const std::vector<NumberRow>& rows, double first, double last);
/// After the start's other keys. An external spectrum takes the place of a field's vacuum.
void read_external_spectra(Parameters& parameters, Physics& physics, bool from_saved_state, const Communicator& ranks);
Scheme read_scheme(Parameters& parameters, const std::string& key, const std::string& fallback);
/// In steps of `dt`.
std::int64_t read_interval(Parameters& parameters, const std::string& key, double default_steps, double dt);
std::vector<std::string> read_snapshot_labels(Parameters& parameters, const std::string& key, const Content& content);

/// The keys of CosmoLattice that nothing else has read.
void read_inert_keys(Parameters& parameters);

}  // namespace templat::detail
