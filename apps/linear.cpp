// `templat linear`: the background, the linear spectra and Floquet exponents, with no lattice.

#include "templat/simulation/linear.hpp"

#include "commands.hpp"

namespace templat::app {

void linear(const Arguments& arguments) {
  detail::solve_linear(arguments.subject, arguments.words, true, Communicator());
}

}  // namespace templat::app
