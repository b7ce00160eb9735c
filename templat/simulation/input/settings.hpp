#pragma once

#include <map>
#include <set>

#include "templat/cosmology/sector_setup.hpp"
#include "templat/io/hdf5.hpp"
#include "templat/io/number_table.hpp"
#include "templat/simulation/input/request.hpp"

namespace templat::detail {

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

/// A move to another lattice.
struct Regrid {
  double t;
  std::int64_t side;
  double dt;
};

/// Everything about a run, checked.
struct RunSettings {
  std::string model;
  Keys keys;
  /// The sectors, which have declared their state. It is not allocated yet.
  std::shared_ptr<Matter> matter = std::make_shared<Matter>();
  Schedule schedule;
  OutputSettings output;
  std::optional<Formula> stop_when;
  std::optional<Formula> snapshot_when;
  std::vector<Regrid> regrids;
  std::int64_t regrids_done = 0;  ///< The universe has the lattice and the step that follow so many of them.
  bool regrids_add_vacuum = false;
  std::optional<bool> tuning;
  std::map<std::string, std::string> pins;                        ///< By kernel.
  double most_seconds = std::numeric_limits<double>::infinity();  ///< maxWallTime
  std::vector<NumberRow> expansion_rows;                          ///< Of the table that gives the expansion.
  /// With the model's name, this is the identity of the run: see identity.hpp.
  KeyValues resolved;
  std::set<std::string> given_keys;  ///< Those that are not at their defaults.
  std::vector<std::string> known_keys;

  [[nodiscard]] Universe& universe() const { return matter->universe; }
  /// Null if none is left.
  [[nodiscard]] const Regrid* next_regrid() const {
    return regrids_done < std::ssize(regrids) ? &regrids[regrids_done] : nullptr;
  }
};

/// Reads every key, gives the warnings, and throws an InputError with all the problems. Collective.
RunSettings read_settings(Request& request, const Communicator& ranks);

/// The keys of the run itself and of the sectors in the program, without those of any model.
Keys keys_of_runs();

Precision read_precision(Parameters& parameters);
/// What tuningPin says, by kernel.
std::map<std::string, std::string> read_pins(Parameters& parameters);

}  // namespace templat::detail
