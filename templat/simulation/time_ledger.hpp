#pragma once

#include <array>

#include "templat/core/errors.hpp"
#include "templat/core/stopwatch.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {

/// Where the time of a run goes.
class TimeLedger {
 public:
  enum Part { start, steps, averages, spectra, records, snapshots, checkpoints, regridding, caller };

  /// Books the time since the last call.
  void book(Part part) {
    const double now = running_.seconds();
    seconds_[part] += now - std::exchange(booked_, now);
  }

  [[nodiscard]] double seconds() const { return running_.seconds(); }

  [[nodiscard]] std::string shares() const {
    constexpr std::array names{"start",     "steps",       "averages",   "spectra",   "other measurements",
                               "snapshots", "checkpoints", "regridding", "the caller"};
    std::vector<std::string> parts;
    for (std::size_t part = 0; part < names.size(); ++part)
      if (seconds_[part] > 0)
        parts.push_back(concat(names[part], " ", format_fixed(100 * seconds_[part] / booked_, 1), "%"));
    return "Time: " + join(parts, ", ");
  }

 private:
  Stopwatch running_;
  double booked_ = 0;
  std::array<double, caller + 1> seconds_{};
};

}  // namespace templat::detail
