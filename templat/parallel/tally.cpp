#include "templat/parallel/tally.hpp"

#include <utility>

namespace templat::detail {

void Tally::add(ExactSums& sums, const Communicator& ranks, Take take) {
  if (ranks.size() == 1) return entries_.push_back({.take = std::move(take), .sums = sums.collect(ranks)});
  const std::span<const std::int64_t> own = sums.take_own_totals();
  words_.insert(words_.end(), own.begin(), own.end());
  entries_.push_back({.take = std::move(take), .words = own.size()});
}

void Tally::then(const std::function<void()>& work) {
  entries_.push_back({[work](const std::vector<double>& /*sums*/) { work(); }});
}

void Tally::settle(const Communicator& ranks) {
  const std::vector<Entry> entries = std::exchange(entries_, {});
  std::vector<std::int64_t> words = std::exchange(words_, {});
  if (!words.empty()) {
    words.insert(words.end(), answers_.begin(), answers_.end());
    ranks.sum(words);
    for (int question = 0; question < questions; ++question)
      heard_[question] = words[words.size() - questions + question] > 0;
  }
  std::span<std::int64_t> left = words;
  for (const Entry& entry : entries) {
    entry.take(entry.words == 0 ? entry.sums : ExactSums::rounded(left.first(entry.words)));
    left = left.subspan(entry.words);
  }
}

void Tally::answer(Question question, bool yes) {
  answers_[static_cast<int>(question)] = yes ? 1 : 0;
  heard_[static_cast<int>(question)].reset();
}

}  // namespace templat::detail
