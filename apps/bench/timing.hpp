#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "templat/core/kokkos.hpp"
#include "templat/core/stopwatch.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::app {

using Work = std::function<void()>;

/// Repeats `work` until no rank is still tuning. Collective.
inline void until_tuned(const Work& work) {
  do work();
  while (Communicator().max(detail::tuning_in_progress() ? 1 : 0) > 0);
}

/// The mean seconds of some calls of `work` on the slowest rank. Collective.
inline double seconds_per_call(const Work& work, const Communicator& ranks, int calls = 1) {
  detail::fence();
  ranks.barrier();
  const detail::Stopwatch stopwatch;
  for (int call = 0; call < calls; ++call) work();
  detail::fence();
  return ranks.max(stopwatch.seconds()) / calls;
}

/// The seconds that one call of each work takes on the slowest rank, once tuned: the median of `samples` batches
/// of at least 20 ms. The works take turns, so that a machine whose speed drifts treats them alike. Collective.
inline std::vector<double> median_seconds(const std::vector<Work>& works, const Communicator& ranks, int samples = 15) {
  std::vector<int> calls;
  for (const Work& work : works) {
    until_tuned(work);
    calls.push_back(static_cast<int>(std::min(0.02 / seconds_per_call(work, ranks), 1e5)) + 1);
  }
  std::vector<std::vector<double>> seconds(works.size());
  for (int sample = 0; sample < samples; ++sample)
    for (std::size_t w = 0; w < works.size(); ++w) seconds[w].push_back(seconds_per_call(works[w], ranks, calls[w]));
  std::vector<double> medians;
  for (std::vector<double>& own : seconds) {
    std::sort(own.begin(), own.end());
    medians.push_back(own[samples / 2]);
  }
  return medians;
}

}  // namespace templat::app
