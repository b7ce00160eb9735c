#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "templat/tuning/choices.hpp"

namespace templat::detail {

/// Looks for the fastest setting of a nest of variables, one timed launch at a time. It learns the nest from the
/// launches: a variable that a setting leaves out takes its default.
///
/// Each named alternative is tried with its defaults. From the best setting of each that is not far behind, the
/// search moves to the nearest sizes until none is faster, within a budget of a fifth of all settings. Noise only
/// ever adds time, so a setting scores the least of a few launches. The leaders and the default then race in
/// turns, which cancels drift, and the least median wins.
class Search {
 public:
  /// An exhaustive search tries every setting. A `rival` joins the final race.
  explicit Search(bool exhaustive = false, std::optional<Setting> rival = std::nullopt)
      : exhaustive_(exhaustive), rival_(std::move(rival)) {}

  /// What to launch next; the winner once done.
  [[nodiscard]] const Setting& proposal() const { return proposal_; }
  /// Tells the candidates of a variable that the present launch has requested.
  void learn(const std::string& path, const Choices& choices) { variables_.try_emplace(path, choices); }
  /// `launched` is the proposal with its defaults filled in.
  void report(const Setting& launched, double seconds);

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] int settings_tried() const { return static_cast<int>(trials_.size()); }
  /// Of the alternatives met so far.
  [[nodiscard]] int settings_in_all() const;
  /// The median in the race, or 0 for a setting that did not run in it.
  [[nodiscard]] double race_seconds(const Setting& setting) const;
  [[nodiscard]] const Setting& default_setting() const { return trials_.front().setting; }

 private:
  struct Trial {
    Setting setting;
    double least_seconds;
    double total_seconds = 0;
    int launches = 0;
    bool expanded = false;
  };

  [[nodiscard]] Setting branch_of(const Setting& setting) const;
  [[nodiscard]] Setting without_defaults(const Setting& setting) const;
  [[nodiscard]] Trial* most_promising();
  void expand(const Setting& setting);
  void offer(const Setting& setting, bool first);
  void propose_next();
  void start_race();
  void continue_race(double seconds);

  bool exhaustive_;
  std::optional<Setting> rival_;
  std::map<std::string, Choices> variables_;
  std::vector<Trial> trials_;
  std::deque<Setting> queue_;
  std::set<Setting> offered_{Setting()};
  std::vector<std::pair<Setting, std::vector<double>>> race_;
  std::size_t expansions_ = 0;
  std::size_t race_launches_ = 0;
  Setting proposal_;
  bool trial_is_open_ = false;
  bool done_ = false;
};

}  // namespace templat::detail
