#include "bench/cases.hpp"
#include "commands.hpp"
#include "templat/core/log.hpp"

namespace templat::app {

void bench(const Arguments& arguments) {
  const Report report = bench_model(arguments.subject, arguments.words, Communicator());
  detail::say(arguments.json ? report.json() : report.table());
}

}  // namespace templat::app
