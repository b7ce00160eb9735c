#include "templat/core/log.hpp"

#include <iostream>

#include "templat/core/communicator.hpp"

namespace templat::detail {

void say(const std::string& line) {
  if (Communicator().rank() == 0) std::cout << line << std::endl;
}

void warn(const std::string& line) {
  if (Communicator().rank() == 0) std::cerr << "warning: " + line + "\n";
}

}  // namespace templat::detail
