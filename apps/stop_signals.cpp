#include "stop_signals.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <span>
#include <utility>

#include "templat/core/stopwatch.hpp"

namespace templat::app {
namespace {

// A file past the size limit should be a failed write, not the end of the program.
constexpr std::array signals{SIGTERM, SIGINT, SIGUSR1, SIGXFSZ};
constexpr std::array reasons{"", "SIGTERM", "SIGINT", "SIGUSR1"};

std::atomic<int> last_signal{0};

std::array<struct sigaction, signals.size()> earlier{};
sigset_t earlier_blocked;
detail::Stopwatch since_start;

void note_signal(int number) { last_signal = number == SIGTERM ? 1 : number == SIGINT ? 2 : 3; }

sigset_t set_of(std::span<const int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  return set;
}

}  // namespace

StopSignals::StopSignals() {
  since_start = {};
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], nullptr, &earlier[i]);
  pthread_sigmask(SIG_BLOCK, nullptr, &earlier_blocked);
  listen();
}

void StopSignals::hold() {
  // SIGINT is left out, so that a start that hangs can be interrupted.
  const sigset_t held = set_of(std::array{SIGTERM, SIGUSR1});
  pthread_sigmask(SIG_BLOCK, &held, nullptr);
}

void StopSignals::listen() {
  for (const int number : signals) {
    struct sigaction action {};
    action.sa_handler = number == SIGXFSZ ? SIG_IGN : note_signal;
    action.sa_flags = static_cast<int>(SA_RESTART | (number == SIGINT ? SA_RESETHAND : 0));
    sigaction(number, &action, nullptr);
  }
  // The launcher may have blocked some too.
  const sigset_t handled = set_of(signals);
  pthread_sigmask(SIG_UNBLOCK, &handled, nullptr);
}

StopSignals::~StopSignals() {
  pthread_sigmask(SIG_SETMASK, &earlier_blocked, nullptr);
  // Files are closed as late as the end of the program, so the last signal stays ignored.
  for (std::size_t i = 0; i + 1 < signals.size(); ++i) sigaction(signals[i], &earlier[i], nullptr);
}

std::string StopSignals::received() { return reasons[last_signal]; }

double StopSignals::seconds() { return since_start.seconds(); }

}  // namespace templat::app
