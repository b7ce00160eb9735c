// Drives templat from a program of its own. Two copies of a preheating run part at t = 2, where one gets a small push.

#include <cstdio>

#include "templat/simulation/simulation.hpp"

namespace {

using namespace templat;

void compare_twins() {
  const auto print = [](const char* what, double t, double value) {
    if (Communicator().rank() == 0) std::printf("t = %g: %s %.6g\n", t, what, value);
  };

  // The arguments of `templat run`. Without outputfile, nothing is written.
  Simulation first("lphi4", {"N=32", "baseSeed=1", "tMax=20"});
  first.observe([&](Simulation& own) { print("energy", own.t(), own.measure()["energies"]["E_tot"]); }, 5);
  first.advance(2);
  first.save("twin.h5");

  Simulation second = Simulation::resume("twin.h5");
  second.edit("chi", [](Field<double, 3>& chi) { chi += 1e-6; });
  first.finish();
  second.finish();

  print("distance", first.t(), std::sqrt(mean(square(first.field("chi") - second.field("chi")))));
  print("longest mode", first.t(), first.spectra()["scalar_1"]["phi"].front());
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);
  try {
    compare_twins();
  } catch (const std::runtime_error& error) {  // An InputError or a RunError, on every rank.
    if (Communicator().rank() == 0) std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
  return 0;
}
