#include "templat/core/log.hpp"

#include <iostream>
#include <utility>

#include "templat/core/communicator.hpp"

namespace templat::detail {

namespace {

int quiet = 0;
std::vector<std::string>* kept = nullptr;

}  // namespace

KeptWarnings::KeptWarnings() : outer_(std::exchange(kept, &lines_)) {}
KeptWarnings::~KeptWarnings() { kept = outer_; }
std::vector<std::string> KeptWarnings::take() { return std::exchange(lines_, {}); }

QuietWarnings::QuietWarnings() { ++quiet; }
QuietWarnings::~QuietWarnings() { --quiet; }

void say(const std::string& line) {
  if (Communicator().rank() == 0) std::cout << line << std::endl;
}

void warn(const std::string& line) {
  if (quiet > 0) return;
  if (kept != nullptr) kept->push_back(line);
  if (Communicator().rank() == 0) std::cerr << "warning: " + line + "\n";
}

}  // namespace templat::detail
