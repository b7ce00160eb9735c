#include <numbers>

#include "laboratory.hpp"

namespace templat::test {
namespace {

using namespace detail;
using std::numbers::pi;

const std::string still = "initial_amplitudes=0;kCutOff=0;expansion=false;";

}  // namespace

TEST_CASE("the frequency of a wave converges at the order of the stencil, in any dimension") {
  for (const int order : {2, 4, 6})
    for (const int dimensions : {1, 2, 3}) {
      // The gradient energy of cos(x) in a box of 2 pi is k^2 / 4.
      const auto error = [&](int n) {
        Laboratory lab("free", concat(still, "kIR=1;dt=0.01;evolver=RK2;N=", n, ";laplacianOrder=", order,
                                      ";dimensions=", dimensions));
        lab.set(0, plane_wave(lab.lattice, dimensions == 1 ? Index<3>{1, 0, 0} : Index<3>{0, 0, 1}));
        CHECK(lab.matter->engine().sums({1, 0})["gradient"] == near(lab.averages().sums["gradient"], 1e-14));
        return 4 * lab.averages().sums["gradient"] - 1;
      };
      CHECK(std::abs(std::log2(error(12) / error(24)) - order) < 0.1);
    }
}

TEST_CASE("a wide stencil moves a wave at its own eigenvalue, and conserves its own energy") {
  for (const char* evolver : {"VV2", "LF", "PV2"})
    for (const int order : {4, 6}) {
      Laboratory lab("free", concat(still, "N=13;dx=0.7;dt=0.1;m2=0.3;evolver=", evolver, ";laplacianOrder=", order));
      const Index<3> mode{2, 5, 3};
      const auto wave = plane_wave(lab.lattice, mode);
      lab.set(0, wave);
      double k_squared = 0;
      for (const std::int64_t n : mode) {
        const double s = std::pow(2 * std::sin(pi * static_cast<double>(n) / 13), 2);
        k_squared += (s + s * s / 12 + (order == 6 ? s * s * s / 90 : 0)) / 0.49;
      }
      CHECK(lab.averages().sums["gradient"] == near(k_squared / 4, 1e-13));
      lab.evolve_to(2);
      CHECK(2 * mean(lab.get(0) * wave) == near(std::cos(40 * std::asin(0.05 * std::sqrt(k_squared + 0.3))), 1e-11));
    }
}

TEST_CASE("the energy in waves converges at the order of the stencil") {
  for (const int order : {2, 4, 6}) {
    const auto error = [&](int n) {
      Laboratory lab(
          "free",
          concat(still, "f_star=2.435e18;withGWs=true;GWprojectorType=1;doLFforGWs=false;evolver=VV6;kIR=1;dt=0.1;N=",
                 n, ";laplacianOrder=", order));
      lab.fill("scalar_0", [&](int x, int y, int) { return std::cos(2 * pi * x / n) + std::cos(2 * pi * y / n); });
      lab.evolve_to(0.5);
      return lab.all_spectra().rows.at(0).quantities[1].value - std::pow(std::sin(1.0), 2) / 32;
    };
    CHECK(std::abs(std::log2(error(12) / error(24)) - order) < 0.2);
  }
}

TEST_CASE("general kernels give the same bits on any ranks, with or without spare arrays") {
  for (const char* options :
       {"evolver=RK4_5", "evolver=RK2;laplacianOrder=4;precision=float", "evolver=VV4;laplacianOrder=6",
        "evolver=PV2;laplacianOrder=4;dimensions=2", "laplacianOrder=6;dimensions=1"})
    for (const char* model : {"lphi4", "nflation"}) {
      const std::string words = concat("N=13;dt=0.005;", options);
      CAPTURE(words);
      Laboratory shared(model, words);
      Laboratory single(model, words, alone(), [](Plan& plan) { plan.footprint.spare_bytes = 0; });
      const EvolverState start{{0, 0.005, 0}, 1, 0.5, 0};
      for (Laboratory* lab : {&shared, &single}) {
        for (const std::string& name : lab->array_names()) {
          std::vector<double> values(lab->lattice.sites());
          for (std::size_t site = 0; site < values.size(); ++site)
            values[site] = std::sin(static_cast<double>(site * site + name.size() + name.back()));
          lab->set(name, values);
        }
        Evolver evolver(lab->matter->engine(), lab->universe.expansion, lab->universe.scheme, start);
        for (int step = 0; step < 3; ++step)
          evolver.step(step == 2 ? Then::save : lab == &single ? Then::measure : Then::go_on);
      }
      for (const char* name : {"scalar_0", "pi_scalar_1"}) CHECK(shared.values(name) == single.values(name));
    }
}

TEST_CASE("Runge-Kutta and the fused Verlet kernels solve the same equations") {
  for (const char* model : {"lphi4", "tanh2", "nflation"}) {
    const auto field = [&](const char* evolver) {
      Laboratory lab(model, concat("N=6;dt=0.0005;baseSeed=1;evolver=", evolver));
      lab.fill("scalar_1", [](int x, int y, int z) { return 0.01 * std::sin(x + 2.0 * y * z); });
      lab.evolve_to(0.02);
      return lab.values("scalar_1");
    };
    CHECK(relative_difference(field("RK4_5"), field("VV6")) < 1e-5);
  }
}

TEST_CASE("a box twice as large keeps the modes of the smaller one") {
  Laboratory small("free", "initial_amplitudes=0;expansion=false;dt=0.01;baseSeed=1;kCutOff=2.5;N=8;kIR=1");
  Laboratory large(
      "free", "initial_amplitudes=0;expansion=false;dt=0.01;baseSeed=1;kCutOff=2.5;N=16;kIR=0.5;seedBoxMultiple=2");
  const double amplitude = mean(small.get(0) * plane_wave(small.lattice, {1, -2, 1}, 0.3));
  CHECK(mean(large.get(0) * plane_wave(large.lattice, {2, -4, 2}, 0.3)) == near(amplitude / std::sqrt(8), 1e-12));
}

}  // namespace templat::test
