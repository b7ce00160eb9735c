#include "templat/simulation/stop_requests.hpp"

#include <cmath>

namespace templat::detail {

std::string StopRequests::before_step(double most_seconds, Tally& tally) {
  if (!options_.stop_reason && !std::isfinite(most_seconds)) return "";
  const Communicator& ranks = options_.ranks;
  const std::optional<bool> heard = tally.anyone(Tally::Question::wants_to_stop);
  const double now = options_.seconds_before + age_.seconds();
  const bool is_first = last_asked_ < 0;
  if (!is_first) longest_step_ = std::max(longest_step_, now - last_asked_);
  if (!is_first && ranks.size() > 1) longest_silence_ = std::max(longest_silence_, now - last_heard_);
  last_asked_ = now;
  if (is_first || heard.has_value()) last_heard_ = now;

  const std::string asked = options_.stop_reason ? options_.stop_reason() : "";
  if (own_reason_.empty()) own_reason_ = asked;
  // There must be time for the others to hear of it, and for the last step with its checkpoint.
  if (own_reason_.empty() && now + longest_silence_ + 2 * longest_step_ >= most_seconds) own_reason_ = "maxWallTime";

  std::string reason;
  if (is_first || ranks.size() == 1 || heard.value_or(false)) {
    std::int64_t asking_rank = own_reason_.empty() ? -1 : ranks.rank();
    ranks.max(std::span(&asking_rank, 1));
    reason = std::exchange(own_reason_, "");
    if (asking_rank >= 0) ranks.broadcast(reason, static_cast<int>(asking_rank));
  }
  tally.answer(Tally::Question::wants_to_stop, !own_reason_.empty());
  return reason;
}

}  // namespace templat::detail
