#include "templat/tuning/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace templat::detail {
namespace {

/// An alternative this much slower than the best is not refined.
constexpr double worth_refining = 1.5;
constexpr double worth_racing = 1.15;
constexpr std::size_t most_leaders = 3;
constexpr int least_budget = 4;
/// Short launches are noisy, so they are repeated until they have taken this long.
constexpr double seconds_for_a_verdict = 1e-3;
constexpr int most_launches = 9;

double distance(const Tile& first, const Tile& second) {
  double sum = 0;
  for (std::size_t d = 0; d < first.size(); ++d)
    sum += std::pow(std::log2(static_cast<double>(first[d]) / static_cast<double>(second[d])), 2);
  return sum;
}

/// The other candidates, nearest to `label` first, and at equal distance in their own order.
std::vector<std::size_t> others_by_distance(const Choices& choices, const std::string& label) {
  const std::vector<std::string>& labels = choices.labels();
  const auto here = static_cast<std::size_t>(std::find(labels.begin(), labels.end(), label) - labels.begin());
  std::vector<std::size_t> order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase(order, here);
  if (const std::vector<Tile>& tiles = choices.tiles(); here < tiles.size())
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return distance(tiles[a], tiles[here]) < distance(tiles[b], tiles[here]);
    });
  return order;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace

Setting Search::branch_of(const Setting& setting) const {
  Setting branch = setting;
  std::erase_if(branch, [&](const auto& entry) { return !variables_.at(entry.first).tiles().empty(); });
  return branch;
}

Setting Search::without_defaults(const Setting& setting) const {
  Setting changed = setting;
  std::erase_if(changed, [&](const auto& entry) { return variables_.at(entry.first).labels()[0] == entry.second; });
  return changed;
}

int Search::settings_in_all() const {
  std::map<Setting, double> sizes;
  for (const Trial& trial : trials_) {
    double& size = sizes[branch_of(trial.setting)] = 1;
    for (const auto& [path, label] : trial.setting)
      size *= static_cast<double>(std::max<std::size_t>(variables_.at(path).tiles().size(), 1));
  }
  double total = 0;
  for (const auto& [branch, size] : sizes) total += size;
  return static_cast<int>(std::min(total, 1e9));
}

void Search::offer(const Setting& setting, bool first) {
  if (!offered_.insert(without_defaults(setting)).second) return;
  first ? queue_.push_front(setting) : queue_.push_back(setting);
}

void Search::expand(const Setting& setting) {
  for (std::size_t v = 0; v < setting.size(); ++v) {
    const Choices& choices = variables_.at(setting[v].first);
    if (choices.tiles().empty()) continue;
    std::vector<std::size_t> others = others_by_distance(choices, setting[v].second);
    if (!exhaustive_) others.resize(std::min(others.size(), 2 * choices.tiles()[0].size()));
    for (const std::size_t other : others) {
      Setting neighbour = setting;
      neighbour[v].second = choices.labels()[other];
      offer(neighbour, false);
    }
  }
}

/// The fastest trial not yet expanded, among those that lead their branch and are not far behind.
Search::Trial* Search::most_promising() {
  // An exhaustive search takes them all, and has too many to sort each time.
  if (exhaustive_) return expansions_ < trials_.size() ? &trials_[expansions_] : nullptr;
  std::vector<Trial*> by_speed(trials_.size());
  std::iota(by_speed.begin(), by_speed.end(), trials_.data());
  std::stable_sort(by_speed.begin(), by_speed.end(),
                   [](Trial* a, Trial* b) { return a->least_seconds < b->least_seconds; });
  std::map<Setting, int> ahead_in_branch;
  for (Trial* trial : by_speed) {
    // The runner-up too: noise may have put it there.
    const bool promising = ahead_in_branch[branch_of(trial->setting)]++ < 2 &&
                           trial->least_seconds < worth_refining * by_speed[0]->least_seconds;
    if (!trial->expanded && promising) return trial;
  }
  return nullptr;
}

void Search::report(const Setting& launched, double seconds) {
  if (!race_.empty()) return continue_race(seconds);
  if (!trial_is_open_) trials_.push_back({launched, seconds});
  Trial& trial = trials_.back();
  trial.least_seconds = std::min(trial.least_seconds, seconds);
  // A first launch may have had to load its code.
  if (trial.launches++ > 0) trial.total_seconds += seconds;
  trial_is_open_ = trial.launches < most_launches && trial.total_seconds < seconds_for_a_verdict;
  if (trial_is_open_) return;

  for (std::size_t v = 0; v < launched.size(); ++v) {
    const Choices& choices = variables_.at(launched[v].first);
    if (!choices.tiles().empty()) continue;
    for (const std::string& label : choices.labels()) {
      Setting alternative = branch_of({launched.data(), &launched[v]});
      alternative.emplace_back(launched[v].first, label);
      offer(alternative, true);
    }
  }
  propose_next();
}

void Search::propose_next() {
  const bool alternative_waits = !queue_.empty() && branch_of(queue_.front()) == queue_.front();
  if (!exhaustive_ && !alternative_waits && settings_tried() >= std::max(settings_in_all() / 5, least_budget))
    return start_race();
  while (queue_.empty()) {
    Trial* const trial = most_promising();
    if (trial == nullptr) return start_race();
    trial->expanded = true;
    ++expansions_;
    expand(trial->setting);
  }
  proposal_ = queue_.front();
  queue_.pop_front();
}

void Search::start_race() {
  std::vector<Trial> leaders = trials_;
  std::stable_sort(leaders.begin(), leaders.end(),
                   [](const Trial& a, const Trial& b) { return a.least_seconds < b.least_seconds; });
  const auto enter = [&](const Setting& setting) {
    if (std::none_of(race_.begin(), race_.end(), [&](const auto& entry) { return entry.first == setting; }))
      race_.emplace_back(setting, std::vector<double>());
  };
  enter(default_setting());
  if (rival_) enter(*rival_);
  for (std::size_t i = 0; i < std::min(leaders.size(), most_leaders); ++i)
    if (leaders[i].least_seconds < worth_racing * leaders[0].least_seconds) enter(leaders[i].setting);
  proposal_ = race_[0].first;
}

void Search::continue_race(double seconds) {
  race_[race_launches_++ % race_.size()].second.push_back(seconds);
  proposal_ = race_[race_launches_ % race_.size()].first;
  const std::size_t rounds = (trials_[0].least_seconds < seconds_for_a_verdict ? 15 : 5) * (exhaustive_ ? 3 : 1);
  if (race_launches_ < rounds * race_.size()) return;
  done_ = true;
  proposal_ = std::min_element(race_.begin(), race_.end(), [](const auto& a, const auto& b) {
                return median(a.second) < median(b.second);
              })->first;
}

double Search::race_seconds(const Setting& setting) const {
  for (const auto& [racer, seconds] : race_)
    if (racer == setting && !seconds.empty()) return median(seconds);
  return 0;
}

}  // namespace templat::detail
