#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "templat/core/communicator.hpp"
#include "templat/core/kokkos.hpp"
#include "templat/core/stopwatch.hpp"

namespace templat::app {

/// The seconds that one call of `work` takes on the slowest rank: after a warm-up, the median of `samples`
/// batches of at least 20 ms each. Collective.
inline double median_seconds(const std::function<void()>& work, const Communicator& ranks, int samples = 15) {
  const auto time_batch = [&](int calls) {
    detail::fence();
    ranks.barrier();
    const detail::Stopwatch stopwatch;
    for (int call = 0; call < calls; ++call) work();
    detail::fence();
    return ranks.max(stopwatch.seconds()) / calls;
  };
  time_batch(1);
  const int calls = static_cast<int>(std::min(0.02 / time_batch(1), 1e5)) + 1;
  std::vector<double> seconds(samples);
  for (double& sample : seconds) sample = time_batch(calls);
  std::sort(seconds.begin(), seconds.end());
  return seconds[samples / 2];
}

}  // namespace templat::app
