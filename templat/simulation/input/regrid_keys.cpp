#include "templat/simulation/input/regrid_keys.hpp"

#include "templat/cosmology/keys/step_keys.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t most_regrids = 16;
constexpr std::int64_t largest_side = 10'000'000;
const std::string earlier_stem = "beforeRegrid.";

void resolve_list(Parameters& parameters, const std::string& key, const std::vector<Regrid>& regrids,
                  double Regrid::*member) {
  std::vector<std::string> texts;
  texts.reserve(regrids.size());
  for (const Regrid& regrid : regrids) texts.push_back(format_exactly(regrid.*member));
  parameters.resolve(key, join(texts, " "));
}

/// One number for each regridding, or nothing. The list of a saved run goes with that run's regridN only.
std::vector<double> read_list(Input& input, const std::string& key, std::size_t count) {
  Parameters& parameters = input.parameters();
  if (!input.has(key) ||
      (parameters.source_of(key) == Source::saved && parameters.source_of("regridN") != Source::saved))
    return {};
  return parameters.reals(key, count);
}

/// How many the state of a new run from a saved one has been through.
std::int64_t regrids_behind(Input& input, const Request& request, const std::vector<Regrid>& regrids,
                            const Universe& universe, double start) {
  std::int64_t past = std::count_if(regrids.begin(), regrids.end(),
                                    [&](const Regrid& each) { return each.t < start - universe.dt / 2; });
  if (request.saved && input.parameters().source_of("regridN") == Source::saved)
    past = std::clamp<std::int64_t>(request.saved->state.regrids, past, std::ssize(regrids));
  if (past > 0 && (!request.saved || regrids[past - 1].side != universe.geometry.side))
    input.reject("regridTimes", concat("holds t = ", regrids[past - 1].t, ", which is before the run's first step at ",
                                       start, ". Give later times."));
  return past;
}

}  // namespace

void declare_regrid_keys(Keys& keys) {
  keys.add_giving_way("Lattice and time",
                      {{"regridN", "",
                        "This list gives up to 16 new values of `N`, to which the run [moves](regridding.md) in turn. "
                        "The box stays the same. SU(2) fields cannot move.",
                        KeyRole::layout},
                       {"regridTimes", "computed",
                        "This list gives the program time of each of those moves, in order. By default all are made at "
                        "the start, which after `load_file` is the time of that file.",
                        KeyRole::method},
                       {"regridDt", "computed",
                        "This list gives the time step after each move, in program time. By default the step is "
                        "divided by the new `N` over the old one, rounded up to a whole number.",
                        KeyRole::method},
                       {"regridVacuum", "false",
                        "If true, the modes that a finer lattice adds get the vacuum fluctuations of the scalars and "
                        "of the U(1) fields, up "
                        "to `kCutOff`. Otherwise they start at 0.",
                        KeyRole::method}});
}

void read_regridding(Input& input, const Request& request, RunSettings& settings) {
  Parameters& parameters = input.parameters();
  Universe& universe = settings.universe();
  universe.given_side = universe.geometry.side;
  universe.given_dt = universe.dt;
  if (!input.has("regridN")) {
    for (const char* key : {"regridTimes", "regridDt", "regridVacuum"})
      if (input.has(key)) input.warn_if_given(key, "has no effect without regridN.");
    return;
  }
  const std::size_t listed = parameters.words("regridN").size();
  if (listed > most_regrids)
    input.reject("regridN", concat("is past the limit of ", most_regrids, " sizes. Give fewer."));
  const std::size_t count = std::clamp<std::size_t>(listed, 1, most_regrids);
  const std::vector<std::int64_t> sides = parameters.integers("regridN", count, universe.geometry.side);
  const std::vector<double> times = read_list(input, "regridTimes", count);
  std::vector<double> steps = read_list(input, "regridDt", count);
  // The steps of a saved run go with its own dt.
  if (request.saved && !request.resumes && !steps.empty() && parameters.source_of("regridDt") == Source::saved &&
      universe.dt != request.saved->state.evolver.clock.dt)
    steps.clear();
  settings.regrids_add_vacuum = input.is_on("regridVacuum");
  if (std::any_of(sides.begin(), sides.end(), [](std::int64_t side) { return side < 2 || side > largest_side; }))
    input.reject("regridN", concat("must list sizes from 2 to ", largest_side, "."));
  if (!std::is_sorted(times.begin(), times.end()))
    input.reject("regridTimes", "must not decrease. List them in order.");
  if (std::any_of(steps.begin(), steps.end(),
                  [&](double dt) { return !(dt > 0 && (universe.t_max - universe.t0) / dt <= most_steps); }))
    input.reject("regridDt", concat("must list steps above 0, and with at most ", most_steps, " of them to tMax."));
  if (!input.all_good()) return;
  universe.character.is_regridded = true;

  const double start = request.saved ? request.saved->state.evolver.clock.time() : universe.t0;
  std::vector<Regrid>& regrids = settings.regrids;
  for (std::size_t i = 0; i < count; ++i) regrids.push_back({times.empty() ? start : times[i], sides[i], universe.dt});
  settings.regrids_done = request.resumes
                              ? std::min<std::int64_t>(request.saved.value().state.regrids, std::ssize(regrids))
                              : regrids_behind(input, request, regrids, universe, start);
  for (std::size_t i = request.resumes ? 0 : settings.regrids_done; i < count; ++i) {
    const Regrid before = i == 0 ? Regrid{start, universe.geometry.side, universe.dt} : regrids[i - 1];
    regrids[i].dt = steps.empty() ? before.dt / static_cast<double>(divide_up(sides[i], before.side)) : steps[i];
  }
  if (input.is_kept("regridTimes")) resolve_list(parameters, "regridTimes", regrids, &Regrid::t);
  if (input.is_kept("regridDt")) resolve_list(parameters, "regridDt", regrids, &Regrid::dt);
  if (regrids.back().t > universe.t_max + universe.dt / 2)
    input.warn_if_given("regridTimes", "holds a time after tMax, which the run reaches only if it is resumed.");

  if (!request.resumes && settings.next_regrid() == nullptr && parameters.source_of("regridN") == Source::saved)
    for (const char* key : {"regridTimes", "regridDt"})
      if (input.has(key))
        input.warn_if_given(key,
                            "has no effect, since the saved run has made all its moves. Give dt for another step, or "
                            "regridN for another move.");

  if (settings.regrids_done == 0) return;
  const Regrid& last = regrids[settings.regrids_done - 1];
  universe.geometry.dx *= static_cast<double>(universe.geometry.side) / static_cast<double>(last.side);
  universe.geometry.side = last.side;
  universe.dt = last.dt;
}

void check_regridding(SectorSetup& setup, const RunSettings& settings) {
  if (settings.regrids.empty()) return;
  for (const auto& sector : setup.matter.sectors)
    if (const std::string cause = sector->against_regridding(); !cause.empty())
      setup.input.reject("regridN", concat("cannot be used with this model, because ", cause,
                                           ". Start on the finer lattice instead."));

  setup.add_output(setup.outputs.series, regrid_series, "regridN");
}

std::string origin_of_regrid(Parameters& parameters, const char* key) {
  const char* const given = parameters.given(key) ? key : "regridN";
  return concat(parameters.origin_of(given), ": ", given);
}

KeyValues keys_to_save(const RunSettings& settings) {
  const Universe& universe = settings.universe();
  if (settings.regrids_done == 0) return settings.resolved;
  std::map<std::string, std::string> present{{"N", concat(universe.geometry.side)},
                                             {"dt", format_exactly(universe.dt)}};
  if (parse_number(value_of(settings.resolved, "dx")) > 0) present["dx"] = format_exactly(universe.geometry.dx);
  const Selection& sites = settings.output.snapshot_sites;
  for (int d = 0; d < universe.geometry.dimensions; ++d) {
    const int axis = universe.geometry.axis_of(d);
    const char* const gap = d == 0 ? "" : " ";
    present["snap_lowercoord"] += concat(gap, sites.begin[axis]);
    present["snap_uppercoord"] += concat(gap, sites.begin[axis] + sites.count[axis] * sites.step[axis]);
    present["snap_stepcoord"] += concat(gap, sites.step[axis]);
  }
  KeyValues keys = settings.resolved;
  for (auto& [key, value] : keys)
    if (present.contains(key)) std::swap(value, present[key]);
  for (const auto& [key, value] : present) keys.emplace_back(earlier_stem + key, value);
  return keys;
}

void drop_keys_of_first_lattice(Parameters& parameters, const Checkpoint& saved) {
  const auto numbers_in = [](const std::vector<std::string>& words) {
    std::vector<std::optional<double>> numbers(words.size());
    std::transform(words.begin(), words.end(), numbers.begin(),
                   [](const std::string& word) { return parse_number(word); });
    return numbers;
  };
  for (const std::string key : {"dt", "snap_lowercoord", "snap_uppercoord"}) {
    const std::string first = saved.parameter(earlier_stem + key);
    if (first.empty() || first == saved.parameter(key) || !parameters.given(key) ||
        numbers_in(parameters.words(key)) != numbers_in(split(first, " ")))
      continue;
    parameters.warn_if_given(
        key, concat("is that of the first lattice of ", saved.path,
                    ", which has moved since. The run goes on with the saved value, ", saved.parameter(key), "."));
    parameters.drop(key, Source::example);
  }
}

KeyValues keys_before_regridding(const KeyValues& saved) {
  KeyValues keys;
  for (const auto& [key, value] : saved) {
    const std::string earlier = value_of(saved, earlier_stem + key);
    if (!key.starts_with(earlier_stem)) keys.emplace_back(key, earlier.empty() ? value : earlier);
  }
  return keys;
}

}  // namespace templat::detail
