#include "templat/simulation/identity.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

const std::string content_stem = content_key("");

/// A word that ends in * stands for every key that starts with it. The first that fits counts.
const std::vector<std::pair<Role, const char*>> roles{
    {Role::free,
     "input outputfile backup_dir save_dir overwriteFiles appendToFiles hdf5FlushFreq maxWallTime unknownKeys progress "
     "tuning tuningPin tBackupFreq tOutputVerb modelFile massMatrix"},
    {Role::schedule, "tMax stopWhen snapshotWhen snapshots tOutput* meanSeries.*"},
    {Role::measurement,
     "mean.* extremes.* histogram.* spectrum.* snapshot.* mask.* observableBins snap_* covariance extremes "
     "histogramBins "
     "flagON flagChiralPS measureDefectsEnergies measureDefectsStructure maskDefectCores"},
    {Role::layout, "PS_type PS_version deltaKBin spectraVerbosity saveUnbinnedSpectra"},
    {Role::method, "dt evolver precision doLFforGWs vendorGemm print_headers fn_verbosity hdf5Averages hdf5Spectra"},
    {Role::model, "modelHash modelHeaders"},
    {Role::lattice, "N dimensions kIR lSide dx nFields"},
    {Role::start,
     "baseSeed seedBoxMultiple load_file a0 kCutOff ICtype_* ext_PS* start.* startSpectrum.* startSpectrumTable.* "
     "startTemperature.* startArray.* startBubbles.* startAtEndOfInflation initial_amplitudes initial_momenta "
     "cmplx_field_initial_norm cmplx_momentum_initial_norm SU2Doublet_initial_norm SU2Doublet_initial_momenta_norm "
     "lcorr deltaNoise doDiffusion tmaxdiff dtdiff diffusionevolver snapshots_diffusion"}};

std::string without_content_stem(const std::string& key) {
  return key.starts_with(content_stem) ? key.substr(content_stem.size()) : key;
}

bool is_off(const std::string& value) { return value.empty() || value == "false" || value == "0"; }

bool has_key_starting_with(const KeyValues& keys, const std::string& stem) {
  return std::any_of(keys.begin(), keys.end(),
                     [&](const auto& entry) { return entry.first.starts_with(stem) && !entry.second.empty(); });
}

}  // namespace

Role role_of(const std::string& key) {
  const std::string bare = without_content_stem(key);
  for (const auto& [role, words] : roles)
    for (const std::string& word : split(words, " "))
      if (word.ends_with('*') ? bare.starts_with(word.substr(0, word.size() - 1)) : bare == word) return role;
  return Role::physics;
}

std::string free_keys() { return roles.front().second; }

bool Change::is_of_content() const { return key == "modelHash" || key.starts_with(content_stem); }

std::string Change::describe(const RunSettings& settings) const {
  const std::string model = value_of(settings.resolved, "modelFile");
  if (role == Role::model)
    return concat(key == "modelHash" ? model + ", or a table of it," : "a header of " + model, " has changed");
  if (is_of_content()) return concat("the file of ", without_content_stem(key), " has changed");
  const auto shown = [](const std::string& value) { return value.empty() ? "not given" : quote(value); };
  return concat(key, " is ", shown(now), ", and was ", shown(before));
}

std::vector<Change> changes_since(const KeyValues& earlier, const RunSettings& settings) {
  std::map<std::string, std::string> before(earlier.begin(), earlier.end());
  std::map<std::string, std::string> now(settings.resolved.begin(), settings.resolved.end());
  // The table counts as far as the earlier run was to go.
  if (!settings.scale_factor_rows.empty())
    now[content_key("scaleFactorTable")] = format_digest(digest_of_span(
        settings.scale_factor_rows, parse_number(before["t0"]).value_or(0), parse_number(before["tMax"]).value_or(0)));
  std::set<std::string> keys;
  for (const auto* side : {&before, &now})
    for (const auto& [key, value] : *side) keys.insert(key);

  std::vector<Change> changes;
  for (const std::string& key : keys) {
    const Change change{key, role_of(key), before[key], now[key]};
    const bool is_new = change.before.empty() && (change.is_of_content() || !settings.given_keys.contains(key));
    const bool is_gone = change.now.empty() && change.is_of_content();
    const bool content_decides = !before[content_key(key)].empty() && !now[content_key(key)].empty();
    if (change.before != change.now && change.role != Role::free && !is_new && !is_gone && !content_decides)
      changes.push_back(change);
  }
  return changes;
}

bool adds_measurement(const Change& change, const KeyValues& earlier) {
  const std::string& key = change.key;
  if (change.role != Role::measurement) return false;
  if (key == "observableBins") return !has_key_starting_with(earlier, "histogram.");
  if (key.starts_with("snap_"))
    return value_of(earlier, "snapshots").empty() && !has_key_starting_with(earlier, "snapshot.");
  if (key.starts_with("mask."))
    for (const char* stem : {"mean", "spectrum", "snapshot"})
      if (!value_of(earlier, stem + key.substr(key.find('.'))).empty()) return false;
  return key.find('.') == std::string::npos ? is_off(change.before) : change.before.empty();
}

bool same_units(const ProgramUnits& first, const ProgramUnits& second) {
  const auto same = [](double one, double other) { return std::abs(one - other) <= 1e-12 * std::abs(one); };
  return same(first.alpha, second.alpha) && same(first.f_star, second.f_star) &&
         same(first.omega_star, second.omega_star);
}

void carry_recorded_keys(Parameters& parameters) {
  constexpr std::size_t most = 1000;
  for (const std::string& key : parameters.keys_starting_with(content_stem, most))
    if (parameters.source_of(key) == Source::saved && role_of(key) == Role::start && !parameters.was_read(key))
      parameters.text(key);
  for (const std::string& key : parameters.keys_starting_with(mean_series_key(""), most)) parameters.given(key);
}

}  // namespace templat::detail
