#include "templat/core/log.hpp"

#include <iostream>
#include <utility>

#include "templat/core/communicator.hpp"

namespace templat::detail {
namespace {

const Listener* present_listener = nullptr;

}  // namespace

Listening::Listening(const Listener& listener) : outer_(std::exchange(present_listener, &listener)) {}

Listening::~Listening() { present_listener = outer_; }

void say(const std::string& line) {
  if (present_listener == nullptr && Communicator().rank() == 0) std::cout << line << std::endl;
  if (present_listener != nullptr && present_listener->message) present_listener->message(line);
}

void warn(const std::string& line) {
  if (present_listener == nullptr && Communicator().rank() == 0) std::cerr << "warning: " + line + "\n";
  if (present_listener != nullptr && present_listener->warning) present_listener->warning(line);
}

}  // namespace templat::detail
