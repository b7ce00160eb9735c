#include "progress.hpp"

#include <unistd.h>

#include <iostream>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::app {

using namespace detail;

namespace {

constexpr std::int64_t bar_width = 20;
constexpr double seconds_between_redraws = 0.1;

ProgressStyle style_for(ProgressStyle asked, const Communicator& ranks) {
  if (ranks.rank() != 0) return ProgressStyle::off;
  if (asked != ProgressStyle::automatic) return asked;
  // mpirun gives its ranks a terminal even when its own output goes to a file.
  return ranks.size() == 1 && isatty(STDOUT_FILENO) != 0 ? ProgressStyle::bar : ProgressStyle::lines;
}

}  // namespace

Progress::Progress(const Run& run)
    : style_(style_for(run.settings().output.progress, run.options().ranks)),
      line_interval_(run.settings().schedule.progress),
      first_step_(run.clock().step),
      last_step_(run.last_step()) {}

Progress::~Progress() { end_line(); }

void Progress::end_line() {
  if (std::exchange(last_drawn_, -1) >= 0) std::cout << std::endl;
}

std::string Progress::describe(const Clock& clock) const {
  const std::int64_t done = clock.step - first_step_;
  const std::int64_t total = last_step_ - first_step_;
  const double rate = static_cast<double>(done) / running_.seconds();
  const std::int64_t filled = bar_width * done / total;
  return concat("[", std::string(filled, '#'), std::string(bar_width - filled, '.'), "] ", 100 * done / total,
                "%  t = ", clock.time(), "  ", format_fixed(rate, rate < 100 ? 1 : 0), " steps/s  ",
                format_duration(static_cast<double>(total - done) / rate), " left");
}

void Progress::after_step(const Clock& clock) {
  const bool last = clock.step == last_step_;
  if (style_ == ProgressStyle::lines && (last || clock.step % line_interval_ == 0))
    std::cout << describe(clock) << std::endl;
  if (style_ == ProgressStyle::bar && (last || running_.seconds() > last_drawn_ + seconds_between_redraws)) {
    last_drawn_ = running_.seconds();
    std::cout << "\r" << describe(clock) << "\x1b[K" << std::flush;
  }
}

}  // namespace templat::app
