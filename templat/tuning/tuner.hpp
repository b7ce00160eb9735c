#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>

#include "templat/core/communicator.hpp"
#include "templat/tuning/choices.hpp"

namespace templat {

/// One launch of a kernel that has choices to make: begin a context, request values, launch, end it.
/// Each launch is timed as one trial until the search is over, so nothing ever runs twice. The result is cached.
///
/// A context begun inside another becomes part of that one's search, and its problem and ranks are not used.
/// Use contexts from one thread, and offer only choices that give the same results.
class TuningContext {
 public:
  /// `problem` holds whatever else changes the best choice, such as the shape and the type.
  TuningContext(const std::string& kernel, const std::string& problem);
  /// For a launch that all `ranks` make together. They make the same choices, and the slowest one's time counts.
  /// A launch that is not `worth_tuning` takes its defaults.
  TuningContext(const std::string& kernel, const std::string& problem, const Communicator& ranks,
                bool worth_tuning = true);
  TuningContext(const TuningContext&) = delete;
  TuningContext& operator=(const TuningContext&) = delete;
  /// Ends the context. While searching, this waits for the kernels.
  ~TuningContext();

  /// The position of the candidate to use. Asking again in one launch gives the same.
  std::size_t request(const Choices& choices);
  const Tile& request_tile(const Choices& choices) { return choices.tiles().at(request(choices)); }
  std::int64_t request_size(const Choices& choices) { return request_tile(choices)[0]; }

 private:
  void begin(const std::string& kernel, const std::string& problem, const Communicator* ranks, bool worth_tuning);

  std::string scope_;  ///< What the names of its variables start with.
  std::size_t tool_context_ = 0;
  bool outermost_ = false;
};

struct Implementation {
  std::string name;
  /// May request variables of its own from the context, or begin others.
  std::function<void(TuningContext&)> run;
};

/// Runs one of the implementations: the first by default, and in time the fastest.
void fastest_of(TuningContext& context, const std::vector<Implementation>& implementations);

inline void fastest_of(const std::string& kernel, const std::string& problem,
                       const std::vector<Implementation>& implementations) {
  TuningContext context(kernel, problem);
  fastest_of(context, implementations);
}

/// When off, kernels take their defaults and the cache is left alone. It starts on, unless TEMPLAT_TUNING=off.
void set_tuning(bool on);

/// Fixes variables of `kernel`, written as in the cache: "variant=team team.tile=8x32". Its others take their
/// defaults. An empty text removes the pin. A label that the variable lacks is an InputError at the next launch.
void pin_tuning(const std::string& kernel, const std::string& choices);

namespace detail {

struct TuningResult {
  std::string kernel;
  std::string problem;
  Setting default_setting;
  Setting best;
  double default_seconds;
  double best_seconds;
  /// In an exhaustive search: the time of the setting that the search before it had found.
  double earlier_best_seconds;
  int settings_tried;
  int settings_in_all;
  bool cached;
};

enum class Retune { from_cache, afresh, exhaustively };

bool is_tuning_on();
/// The label that a variable of a kernel is pinned to. The pin then counts as used.
std::optional<std::string> pinned_label(const std::string& kernel, const std::string& variable);

/// Makes a choice at once, and not over many launches, since the work can be repeated on scratch data. make_trial(i)
/// returns the work of candidate i. The result is cached, and the pins are left to the caller. Collective.
std::size_t fastest_in_trials(const std::string& kernel, const std::string& problem, const Communicator& ranks,
                              const Choices& choices,
                              const std::function<std::function<void()>(std::size_t)>& make_trial);

/// Forgets what was tuned so far, and says how to go on.
void restart_tuning(Retune how);
/// Whether a kernel launched since the last call is still being tuned. The same on all ranks.
bool tuning_in_progress();
/// The searches that have ended, on rank 0.
const std::vector<TuningResult>& tuning_results();
/// The pins that no launch has used, as "kernel variable".
std::vector<std::string> unused_pins();
void remove_pins();

/// Applies one run's choices while it lives, and then restores those from before. `pins` are by kernel.
class TuningScope {
 public:
  TuningScope(std::optional<bool> on, const std::map<std::string, std::string>& pins);
  TuningScope(const TuningScope&) = delete;
  TuningScope& operator=(const TuningScope&) = delete;
  ~TuningScope();

 private:
  std::optional<bool> was_on_;
  std::optional<std::map<std::string, Setting>> earlier_pins_;
};

}  // namespace detail
}  // namespace templat
