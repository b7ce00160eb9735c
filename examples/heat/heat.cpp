// The heat equation on the lattice layers alone. A sine wave decays as exp(-k^2 t).

#include <cstdio>
#include <numbers>

#include "templat/core/runtime.hpp"
#include "templat/lattice/field.hpp"

int main(int argc, char** argv) try {
  using namespace templat;
  const Runtime runtime(argc, argv);
  const Lattice<2> lattice({64, 48});
  const double k = 2 * std::numbers::pi / 64;
  const double dt = 0.1;

  Field<double, 2> heat(lattice);
  heat = sin(k * coordinate(lattice, 0));
  for (int step = 0; step < 1000; ++step) heat += dt * laplacian(heat);

  const double amplitude = std::sqrt(2 * mean(square(heat)));
  const double expected = std::exp(-k * k * 1000 * dt);
  if (lattice.communicator().rank() == 0) std::printf("amplitude %.4f, expected %.4f\n", amplitude, expected);
  return std::abs(amplitude / expected - 1) < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
