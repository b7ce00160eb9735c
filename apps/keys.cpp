#include "commands.hpp"
#include "templat/core/log.hpp"
#include "templat/simulation/input/key_reference.hpp"
#include "templat/simulation/input/request.hpp"

namespace templat::app {

void keys(const Arguments& arguments) {
  if (arguments.subject.empty()) return detail::say(detail::key_reference_page());
  const detail::Request request = detail::request_run(arguments.subject, {}, Communicator());
  const std::string table = detail::key_reference_of(request.model, request.entry);
  detail::say(table.empty()
                  ? arguments.subject + " describes no keys of its own. `templat check` shows those that it reads."
                  : table.substr(table.find('#')));
}

}  // namespace templat::app
