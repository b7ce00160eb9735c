#include "commands.hpp"
#include "templat/core/log.hpp"
#include "templat/simulation/key_reference.hpp"

namespace templat::app {

void keys(const Arguments& /*arguments*/) { detail::say(detail::key_reference_page()); }

}  // namespace templat::app
