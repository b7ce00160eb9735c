#pragma once

#include <map>
#include <optional>
#include <set>

#include "templat/cosmology/units.hpp"
#include "templat/io/growing_file.hpp"
#include "templat/io/parameters.hpp"

namespace templat::detail {

inline constexpr const char* run_file_name = "run.h5";
inline constexpr const char* spectra_times_name = "average_spectra_times.txt";

/// What run.h5 says about the runs that have written to its prefix: the first, and any that were appended to it.
struct RunRecord {
  std::set<std::string> files;  ///< Their names after the prefix.
  std::string backup_file;      ///< An absolute path, if the record is recent enough to have it.
  std::vector<std::string> warnings;
  std::int64_t appended = 0;
  KeyValues observables;  ///< The keys that define those of the runs before the last.

  // These are of the last of those runs. A run reads them from here, and writes them from its settings.
  std::string model;
  std::string status;
  KeyValues parameters;
  ProgramUnits units;
  std::optional<double> last_time;
  std::map<std::string, std::vector<std::string>> columns;  ///< Of each series, with t, in the order of the alphabet.

  /// Nothing if there is no run.h5. Throws an InputError if that is not ours, or cannot be read. On one rank.
  static std::optional<RunRecord> read(const std::string& prefix);
  /// Of the first five members, at the next flush.
  void write(GrowingFile& file) const;
};

/// The files that hold a series and a spectrum, after the prefix.
std::string series_file(const std::string& series, bool in_hdf5);
std::string spectrum_file(const std::string& spectrum, bool in_hdf5, bool unbinned);

}  // namespace templat::detail
