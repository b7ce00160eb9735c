#include <iomanip>

#include "commands.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/model/registry.hpp"

namespace templat::app {

void models(const Arguments& /*arguments*/) {
  for (const auto& [name, entry] : detail::registered_models())
    detail::say(detail::concat(std::left, std::setw(10), name, " ", entry.description));
}

}  // namespace templat::app
