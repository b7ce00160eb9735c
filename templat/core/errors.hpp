#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace templat {
namespace detail {

template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

}  // namespace detail

/// What was asked for cannot be done, and no work has started. Thrown on every rank.
class InputError : public std::runtime_error {
 public:
  template <typename... Parts>
  explicit InputError(const std::string& first, const Parts&... parts)
      : std::runtime_error(detail::concat(first, parts...)) {}
};

/// The work failed on the way: a value is not finite, or a file cannot be written. Thrown on every rank.
class RunError : public std::runtime_error {
 public:
  template <typename... Parts>
  explicit RunError(const std::string& first, const Parts&... parts)
      : std::runtime_error(detail::concat(first, parts...)) {}
};

}  // namespace templat
