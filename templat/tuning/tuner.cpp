#include "templat/tuning/tuner.hpp"

#include <algorithm>
#include <utility>

#include "templat/core/environment.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/kokkos.hpp"
#include "templat/core/stopwatch.hpp"
#include "templat/tuning/cache.hpp"
#include "templat/tuning/search.hpp"
#include "templat/tuning/tools.hpp"

namespace templat {
namespace detail {
namespace {

/// One kernel on one problem. Rank 0 alone searches, and tells the others what to launch.
struct Tuned {
  Setting setting;
  bool searching = false;
  bool unconfirmed = false;  ///< From the cache, and not yet seen to fit the kernel.
  bool launched = false;     ///< Since `tuning_in_progress` was asked.
  Search search;
};

/// The outermost context.
struct Launch {
  std::string kernel;
  std::string problem;
  std::string key;
  const Communicator* ranks = nullptr;
  Tuned* tuned = nullptr;  ///< Null when the choices are pinned, defaults or a tool's.
  const Setting* pin = nullptr;
  Setting requested;
  Stopwatch stopwatch;
  int exceptions = 0;

  [[nodiscard]] bool is_shared() const { return ranks != nullptr && ranks->size() > 1; }
  [[nodiscard]] bool leads() const { return ranks == nullptr || ranks->rank() == 0; }
};

struct Tuner {
  bool on = environment_variable("TEMPLAT_TUNING") != "off";
  Retune how = Retune::from_cache;
  std::map<std::string, Tuned> kernels;
  std::map<std::string, Setting> earlier_best;
  std::map<std::string, Setting> pins;
  std::set<std::string> used_pins;
  std::vector<TuningResult> results;
  std::optional<Launch> launch;
  std::vector<const std::string*> scopes;
};

Tuner& tuner() {
  static Tuner state;
  return state;
}

const std::string* label_in(const Setting& setting, const std::string& path) {
  const auto found =
      std::find_if(setting.begin(), setting.end(), [&](const auto& entry) { return entry.first == path; });
  return found == setting.end() ? nullptr : &found->second;
}

void share(const Launch& launch) {
  if (!launch.is_shared()) return;
  Tuned& tuned = *launch.tuned;
  std::string message = concat(tuned.searching, tuned.unconfirmed, to_text(tuned.setting));
  launch.ranks->broadcast(message);
  tuned.searching = message[0] == '1';
  tuned.unconfirmed = message[1] == '1';
  tuned.setting = parse_setting(message.substr(2));
}

void first_meeting(const Launch& launch) {
  Tuned& tuned = *launch.tuned;
  const auto cached = launch.leads() && tuner().how == Retune::from_cache ? cached_setting(launch.key) : std::nullopt;
  tuned.setting = cached.value_or(Setting());
  tuned.unconfirmed = cached.has_value();
  tuned.searching = !cached;
  if (tuner().how == Retune::exhaustively) tuned.search = Search(true, tuner().earlier_best[launch.key]);
  share(launch);
}

void conclude(const Launch& launch) {
  const Search& search = launch.tuned->search;
  TuningResult result{launch.kernel,
                      launch.problem,
                      search.default_setting(),
                      search.proposal(),
                      search.race_seconds(search.default_setting()),
                      search.race_seconds(search.proposal()),
                      search.race_seconds(tuner().earlier_best[launch.key]),
                      search.settings_tried(),
                      search.settings_in_all()};
  result.cached =
      cache_setting(launch.key, result.best, concat(result.best_seconds, " s, default ", result.default_seconds, " s"));
  tuner().results.push_back(result);
}

void end_launch(const Launch& launch) {
  if (launch.tuned == nullptr || std::uncaught_exceptions() > launch.exceptions) return;
  Tuned& tuned = *launch.tuned;
  tuned.launched = true;
  if (tuned.unconfirmed) {
    // A stale entry names choices that the kernel no longer has, or lacks some that it has.
    tuned.unconfirmed = false;
    tuned.searching = launch.requested != tuned.setting;
    if (tuned.searching) tuned.setting.clear();
    return share(launch);
  }
  if (!tuned.searching) return;
  fence();
  const double seconds =
      launch.is_shared() ? launch.ranks->max(launch.stopwatch.seconds()) : launch.stopwatch.seconds();
  if (launch.leads() && launch.requested.empty()) {
    tuned.searching = false;
  } else if (launch.leads()) {
    tuned.search.report(launch.requested, seconds);
    tuned.setting = tuned.search.proposal();
    tuned.searching = !tuned.search.done();
    if (!tuned.searching) conclude(launch);
  }
  share(launch);
}

[[noreturn]] void refuse_pin(const Launch& launch, const std::string& path, const Choices& choices) {
  std::string labels;
  for (std::size_t i = 0; i < std::min<std::size_t>(choices.labels().size(), 12); ++i)
    labels += concat(" ", choices.labels()[i]);
  throw InputError(launch.kernel, " is pinned to ", path, "=", *label_in(*launch.pin, path),
                   ", which is not a choice for ", launch.problem, ". Pin one of", labels,
                   choices.labels().size() > 12 ? " ..." : ".");
}

/// The shortest of a few runs, on the slowest rank.
double seconds_of_trial(const std::function<void()>& work, const Communicator& ranks) {
  constexpr int most_runs = 6;
  double shortest = HUGE_VAL;
  for (int run = 0; run < most_runs; ++run) {
    ranks.barrier();
    const Stopwatch stopwatch;
    work();
    fence();
    shortest = std::min(shortest, ranks.max(stopwatch.seconds()));
  }
  return shortest;
}

}  // namespace

bool is_tuning_on() { return tuner().on; }

std::optional<std::string> pinned_label(const std::string& kernel, const std::string& variable) {
  const auto pin = tuner().pins.find(kernel);
  const std::string* const label = pin == tuner().pins.end() ? nullptr : label_in(pin->second, variable);
  if (label == nullptr) return std::nullopt;
  tuner().used_pins.insert(concat(kernel, " ", variable));
  return *label;
}

std::size_t fastest_in_trials(const std::string& kernel, const std::string& problem, const Communicator& ranks,
                              const Choices& choices,
                              const std::function<std::function<void()>(std::size_t)>& make_trial) {
  const std::vector<std::string>& labels = choices.labels();
  if (labels.size() == 1) return 0;
  const std::string key = concat(kernel, " | ", problem, " on ", ranks.size(), " ranks");
  const auto setting_for = [&](std::size_t i) { return Setting{{choices.variable(), labels[i]}}; };
  std::string cached;
  if (ranks.rank() == 0 && tuner().how == Retune::from_cache) cached = to_text(cached_setting(key).value_or(Setting()));
  ranks.broadcast(cached);
  for (std::size_t i = 0; i < labels.size(); ++i)
    if (to_text(setting_for(i)) == cached) return i;

  std::vector<double> seconds;
  for (std::size_t i = 0; i < labels.size(); ++i) seconds.push_back(seconds_of_trial(make_trial(i), ranks));
  std::size_t best = std::min_element(seconds.begin(), seconds.end()) - seconds.begin();
  if (seconds[best] > 0.9 * seconds[0]) best = 0;  // So few runs cannot tell less.
  if (ranks.rank() != 0) return best;
  const auto count = static_cast<int>(labels.size());
  tuner().results.push_back(
      {kernel, problem, setting_for(0), setting_for(best), seconds[0], seconds[best], seconds[best], count, count,
       cache_setting(key, setting_for(best), concat(seconds[best], " s, default ", seconds[0], " s"))});
  return best;
}

void restart_tuning(Retune how) {
  for (const auto& [key, tuned] : tuner().kernels) tuner().earlier_best[key] = tuned.setting;
  tuner().kernels.clear();
  tuner().results.clear();
  tuner().how = how;
}

bool tuning_in_progress() {
  bool searching = false;
  for (auto& [key, tuned] : tuner().kernels)
    searching = (std::exchange(tuned.launched, false) && tuned.searching) || searching;
  return searching;
}

const std::vector<TuningResult>& tuning_results() { return tuner().results; }

std::vector<std::string> unused_pins() {
  std::vector<std::string> unused;
  for (const auto& [kernel, setting] : tuner().pins)
    for (const auto& [path, label] : setting)
      if (const std::string name = concat(kernel, " ", path); !tuner().used_pins.contains(name)) unused.push_back(name);
  return unused;
}

TuningScope::TuningScope(std::optional<bool> on, const std::map<std::string, std::string>& pins) {
  if (on) was_on_ = std::exchange(tuner().on, *on);
  if (pins.empty()) return;
  earlier_pins_ = std::exchange(tuner().pins, {});
  tuner().used_pins.clear();
  for (const auto& [kernel, choices] : pins) tuner().pins[kernel] = parse_setting(choices);
}

TuningScope::~TuningScope() {
  if (was_on_) tuner().on = *was_on_;
  if (earlier_pins_) tuner().pins = std::move(*earlier_pins_);
}

void remove_pins() {
  tuner().pins.clear();
  tuner().used_pins.clear();
}

}  // namespace detail

using namespace detail;

TuningContext::TuningContext(const std::string& kernel, const std::string& problem) {
  begin(kernel, problem, nullptr, true);
}

TuningContext::TuningContext(const std::string& kernel, const std::string& problem, const Communicator& ranks,
                             bool worth_tuning) {
  begin(kernel, problem, &ranks, worth_tuning);
}

void TuningContext::begin(const std::string& kernel, const std::string& problem, const Communicator* ranks,
                          bool worth_tuning) {
  Tuner& state = tuner();
  if (kernel.find_first_of(" \t\r\n=|") != std::string::npos || problem.find_first_of("\r\n") != std::string::npos)
    throw InputError("'", kernel, "' cannot be tuned under that name. Use one word, and a problem of one line.");
  if (tool_is_tuning()) tool_context_ = begin_tool_context(kernel, problem);
  outermost_ = !state.launch;
  if (!outermost_) scope_ = *state.scopes.back() + kernel + ".";
  state.scopes.push_back(&scope_);
  if (!outermost_) return;

  Launch& launch = state.launch.emplace(Launch{.kernel = kernel, .problem = problem, .ranks = ranks});
  launch.exceptions = std::uncaught_exceptions();
  if (const auto pin = state.pins.find(kernel); pin != state.pins.end()) launch.pin = &pin->second;
  if (launch.pin != nullptr || !state.on || !worth_tuning || tool_context_ != 0) return;
  if (launch.is_shared()) launch.problem += " on " + std::to_string(ranks->size()) + " ranks";
  launch.key = kernel + " | " + launch.problem;
  const auto [entry, is_new] = state.kernels.try_emplace(launch.key);
  launch.tuned = &entry->second;
  if (is_new) first_meeting(launch);
  if (launch.tuned->searching) fence();
  launch.stopwatch = {};
}

TuningContext::~TuningContext() {
  Tuner& state = tuner();
  if (tool_context_ != 0) end_tool_context(tool_context_);
  state.scopes.pop_back();
  if (!outermost_) return;
  end_launch(*state.launch);
  state.launch.reset();
}

std::size_t TuningContext::request(const Choices& choices) {
  Launch& launch = *tuner().launch;
  const std::string path = scope_ + choices.variable();
  const std::vector<std::string>& labels = choices.labels();
  const std::string* const repeated = label_in(launch.requested, path);
  const std::string* label = repeated;
  if (label == nullptr && launch.pin != nullptr) label = label_in(*launch.pin, path);
  if (label == nullptr && launch.tuned != nullptr) label = label_in(launch.tuned->setting, path);

  std::size_t position = label == nullptr ? 0 : std::find(labels.begin(), labels.end(), *label) - labels.begin();
  if (repeated != nullptr) return position < labels.size() ? position : 0;
  if (launch.pin != nullptr && label != nullptr) {
    if (position == labels.size()) refuse_pin(launch, path, choices);
    tuner().used_pins.insert(concat(launch.kernel, " ", path));
  } else if (tool_context_ != 0) {
    position = request_from_tool(tool_context_, concat(launch.kernel, ".", path), choices, 0);
  } else if (position == labels.size()) {
    position = 0;
  }
  if (launch.tuned != nullptr && launch.tuned->searching) launch.tuned->search.learn(path, choices);
  launch.requested.emplace_back(path, labels[position]);
  return position;
}

void fastest_of(TuningContext& context, const std::vector<Implementation>& implementations) {
  std::vector<std::string> names(implementations.size());
  std::transform(implementations.begin(), implementations.end(), names.begin(),
                 [](const auto& each) { return each.name; });
  const Implementation& chosen = implementations[context.request(Choices::of_names("variant", names))];
  TuningContext inner(chosen.name, "");
  chosen.run(inner);
}

void set_tuning(bool on) { tuner().on = on; }

void pin_tuning(const std::string& kernel, const std::string& choices) {
  const Setting setting = parse_setting(choices);
  if (setting.empty() && !choices.empty())
    throw InputError("'", choices, "' is no pin for ", kernel, ". Write variable=choice.");
  if (setting.empty())
    tuner().pins.erase(kernel);
  else
    tuner().pins[kernel] = setting;
}

}  // namespace templat
