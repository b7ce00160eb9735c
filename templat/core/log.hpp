#pragma once

// Messages go to whoever is listening. Without a listener, rank 0 prints them.

#include <functional>
#include <string>

namespace templat::detail {

/// A line of information, by default on standard output.
void say(const std::string& line);

/// A warning, by default on standard error after "warning: ".
void warn(const std::string& line);

struct Listener {
  using Take = std::function<void(const std::string& line)>;
  Take message;  ///< Either may be empty, which drops those lines.
  Take warning;
};

/// Sends all messages to `listener` while it lives. The listener must outlive it.
class Listening {
 public:
  explicit Listening(const Listener& listener);
  Listening(const Listening&) = delete;
  Listening& operator=(const Listening&) = delete;
  ~Listening();

 private:
  const Listener* outer_;
};

/// Drops every message.
inline const Listener deaf_listener;

}  // namespace templat::detail
