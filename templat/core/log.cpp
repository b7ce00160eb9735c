#include "templat/core/log.hpp"

#include <iostream>

#include "templat/core/communicator.hpp"

namespace templat::detail {

namespace {

int quiet = 0;

}  // namespace

QuietWarnings::QuietWarnings() { ++quiet; }
QuietWarnings::~QuietWarnings() { --quiet; }

void say(const std::string& line) {
  if (Communicator().rank() == 0) std::cout << line << std::endl;
}

void warn(const std::string& line) {
  if (quiet == 0 && Communicator().rank() == 0) std::cerr << "warning: " + line + "\n";
}

}  // namespace templat::detail
