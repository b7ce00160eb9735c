#pragma once

// The identity of a run is the name of its model and its resolved keys. What each file that it reads holds is among
// those keys, as a digest. Whatever joins two runs, be it resuming, loading, appending or a scan, compares identities.

#include "templat/simulation/settings.hpp"

namespace templat::detail {

/// What a key decides.
enum class Role {
  free,         ///< Nothing about the results: where they go, and how the job is run.
  schedule,     ///< When the run measures, and when it ends.
  measurement,  ///< What it measures beyond the usual.
  layout,       ///< What the columns and bins of its spectra mean.
  method,       ///< How it solves its equations, and in which form it writes.
  model,
  lattice,
  start,
  physics,  ///< Every other key, those of the model included.
};

Role role_of(const std::string& key);
/// With blanks between.
std::string free_keys();

struct Change {
  std::string key;
  Role role;
  std::string before;  ///< Empty if the key was not there, as is the next.
  std::string now;

  /// Whether a file has changed, and not a key that anybody typed.
  [[nodiscard]] bool is_of_content() const;
  /// Such as "q is 50, and was 100".
  [[nodiscard]] std::string describe(const RunSettings& settings) const;
};

/// How a run differs from an earlier one, but for the free keys. A file may move if its content stays. A key that the
/// earlier run lacks is no change while it is at its default, because that run may be from a release without it.
std::vector<Change> changes_since(const KeyValues& earlier, const RunSettings& settings);

/// Whether the change only adds a measurement, and leaves the meaning of the earlier ones alone.
bool adds_measurement(const Change& change, const KeyValues& earlier);

bool same_units(const ProgramUnits& first, const ProgramUnits& second);

/// The key that records the series of a mean, if that is not the first one.
inline std::string mean_series_key(const std::string& name) { return "meanSeries." + name; }

/// Recorded keys are no input, so this passes over them. The digests of the start's files stay with a saved state.
void carry_recorded_keys(Parameters& parameters);

}  // namespace templat::detail
