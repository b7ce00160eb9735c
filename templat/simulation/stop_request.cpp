#include "templat/simulation/stop_request.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include "templat/core/stopwatch.hpp"

namespace templat::detail {
namespace {

// A file past the size limit should be a failed write, not the end of the program.
constexpr std::array signals{SIGTERM, SIGINT, SIGUSR1, SIGXFSZ};
constexpr std::array reasons{"", "SIGTERM", "SIGINT", "SIGUSR1", "maxWallTime"};

std::atomic<int> received{0};
int nested = 0;
std::array<struct sigaction, signals.size()> earlier{};
sigset_t earlier_blocked;
Stopwatch since_start;

void note_signal(int number) { received = number == SIGTERM ? 1 : number == SIGINT ? 2 : 3; }

}  // namespace

StopSignals::StopSignals() {
  const bool is_outermost = nested++ == 0;
  if (is_outermost) {
    since_start = {};
    received = 0;
  }
  // An inner one sets the handlers again, since MPI or a GPU's driver may have set its own while it started.
  sigset_t handled;
  sigemptyset(&handled);
  for (std::size_t i = 0; i < signals.size(); ++i) {
    struct sigaction action {};
    action.sa_handler = signals[i] == SIGXFSZ ? SIG_IGN : note_signal;
    action.sa_flags = static_cast<int>(SA_RESTART | (signals[i] == SIGINT ? SA_RESETHAND : 0));
    sigaction(signals[i], &action, is_outermost ? &earlier[i] : nullptr);
    sigaddset(&handled, signals[i]);
  }
  // A signal that the launcher has blocked stays blocked here, and would never arrive.
  pthread_sigmask(SIG_UNBLOCK, &handled, is_outermost ? &earlier_blocked : nullptr);
}

StopSignals::~StopSignals() {
  if (--nested > 0) return;
  pthread_sigmask(SIG_SETMASK, &earlier_blocked, nullptr);
  // Files are closed as late as the end of the program, so the last signal stays ignored.
  for (std::size_t i = 0; i + 1 < signals.size(); ++i) sigaction(signals[i], &earlier[i], nullptr);
}

std::string StopRequest::reason(double most_seconds, const Communicator& ranks) {
  const double now = since_start.seconds();
  if (const double before = std::exchange(last_asked_, now); before >= 0)
    longest_gap_ = std::max(longest_gap_, now - before);
  std::int64_t why = received != 0 ? received.load() : now + 2 * longest_gap_ >= most_seconds ? 4 : 0;
  ranks.max(std::span(&why, 1));
  return reasons[why];
}

}  // namespace templat::detail
