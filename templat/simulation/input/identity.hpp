#pragma once

// The identity of a run is the name of its model and its resolved keys. What each file that it reads holds is among
// those keys, as a digest. Whatever joins two runs, be it resuming, loading, appending or a scan, compares identities.

#include "templat/simulation/input/settings.hpp"

namespace templat::detail {

/// The digest of a file has the role of the key that names it. A key that nobody has declared counts as physics.
KeyRole role_of(const std::string& key, const Keys& keys);

inline bool is_of_start(KeyRole role) { return role == KeyRole::start || role == KeyRole::origin; }

/// The keys of the role `free`, with blanks between.
std::string free_keys(const Keys& keys);

struct Change {
  std::string key;
  KeyRole role;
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
bool adds_measurement(const Change& change, const KeyValues& earlier, const Keys& keys);

bool same_units(const ProgramUnits& first, const ProgramUnits& second);

/// Recorded keys are no input, so this passes over them. The digests of the start's files stay with a saved state.
void carry_recorded_keys(Parameters& parameters, const Keys& keys);

}  // namespace templat::detail
