#include "progress.hpp"

#include <unistd.h>

#include <iostream>

#include "progress_line.hpp"

namespace templat::app {

using namespace detail;

namespace {

constexpr double seconds_between_redraws = 0.1;

ProgressStyle style_for(ProgressStyle asked, const Communicator& ranks) {
  if (ranks.rank() != 0) return ProgressStyle::off;
  if (asked != ProgressStyle::automatic) return asked;
  // mpirun gives its ranks a terminal even when its own output goes to a file.
  return ranks.size() == 1 && isatty(STDOUT_FILENO) != 0 ? ProgressStyle::bar : ProgressStyle::lines;
}

}  // namespace

Progress::Progress(const Run& run) : style_(style_for(run.settings().output.progress, run.options().ranks)) {}

Progress::~Progress() { end_line(); }

void Progress::end_line() {
  if (std::exchange(last_drawn_, -1) >= 0) std::cout << std::endl;
}

std::string Progress::describe(const Run& run) const {
  const std::int64_t left = run.last_step() - run.clock().step;
  return progress_line(run.steps_taken(), run.steps_taken() + left, run.clock().time(), running_.seconds());
}

void Progress::after_step(const Run& run) {
  const bool last = run.clock().step == run.last_step();
  if (style_ == ProgressStyle::lines && (last || run.clock().step % run.settings().schedule.progress == 0))
    std::cout << describe(run) << std::endl;
  if (style_ == ProgressStyle::bar && (last || running_.seconds() > last_drawn_ + seconds_between_redraws)) {
    last_drawn_ = running_.seconds();
    std::cout << "\r" << describe(run) << "\x1b[K" << std::flush;
  }
}

}  // namespace templat::app
