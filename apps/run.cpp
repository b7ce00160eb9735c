#include "templat/simulation/run.hpp"

#include "commands.hpp"

namespace templat::app {

void run(const Arguments& arguments) {
  const Communicator ranks;
  if (!detail::run(detail::request_run(arguments.subject, arguments.words, ranks), ranks)) throw StoppedEarly();
}

void resume(const Arguments& arguments) {
  const Communicator ranks;
  if (!detail::run(detail::request_resume(arguments.subject, arguments.words, ranks), ranks)) throw StoppedEarly();
}

}  // namespace templat::app
