#include <filesystem>

#include "laboratory.hpp"
#include "runs/comparison.hpp"

namespace templat::test {
namespace {

using namespace detail;

const std::vector<std::string> saved_fields{"scalar_0(x)", "pi_scalar_0(x)", "scalar_1(x)", "pi_scalar_1(x)"};

/// Drifts at the scale factor that v1.3 takes on a fixed background.
struct LateDrift final : Relay {
  double t = 100;

  using Relay::Relay;
  Sums sweep(const std::array<Drift, 2>& drifts, const Kick& kick) override {
    const double h = drifts[0].duration;
    t += h;
    return lab.matter->engine().sweep({Drift{h, lab.universe.expansion.prescribed_a(t + h / 2)}}, kick);
  }
  void drift(const Drift& /*drift*/) override { FAIL("velocity Verlet has no drift of its own"); }
};

void check_reaches_end(Laboratory& lab, Dynamics& dynamics, const Scheme& scheme, const std::string& name) {
  Evolver evolver(dynamics, lab.universe.expansion, scheme, lab.evolver.state());
  while (evolver.clock().time() < 110 - evolver.clock().dt / 2) evolver.step(Then::save);
  for (int array = 0; array < 4; ++array) {
    const Field<double, 3> expected(lab.lattice);
    read_arrays(folder(name) + "end.h5", lab.matter->state.decomposition(),
                {{saved_fields[array], expected.storage()->owned()}});
    CHECK(max_abs(lab.get(array) - expected) < 1e-10 * max_abs(expected));
  }
}

}  // namespace

TEST_CASE("runs from CosmoLattice's save files reproduce its outputs") {
  // The sizes of its quirks are known to one digit: 1e-6 and 2e-2 stand for anything that rounds to them.
  struct Known {
    std::string name;
    double tolerance;
    double spectra_tolerance = tolerance;
  };
  for (const Known& known : {Known{"lphi4-lf-flat", 1e-10}, Known{"tanh2-vv2", 1e-10}, Known{"lphi4-lf", 5e-6},
                             Known{"lphi4-vv4", 1.5e-6}, Known{"lphi4-fixed-background", 1e-2, 2.5e-2}}) {
    const Scratch out;
    run(known.name.substr(0, 5), concat(from_start(known.name), ";outputfile=", out.path(), ";save_dir=", out.path()));
    for (const auto& entry : std::filesystem::directory_iterator(folder(known.name))) {
      const std::string file = entry.path().filename();
      INFO(known.name, " ", file);
      if (file.starts_with("average_")) compare_averages(read_table(out.path(file)), entry.path(), known.tolerance);
      if (file.starts_with("spectra_"))
        compare_spectra(read_blocks(out.path(file)), entry.path(), known.spectra_tolerance);
      if (file != "end.h5") continue;
      for (const std::string& field : saved_fields)
        CHECK(relative_difference(read_dataset(final_state(out.path()), field), read_dataset(entry.path(), field)) <
              known.tolerance);
    }
  }
}

TEST_SUITE("long") {
  TEST_CASE("with its fourth-order weight, or its late drift, we reach CosmoLattice's fields to 1e-10") {
    Laboratory fourth_order("lphi4", from_start("lphi4-vv4"));
    Scheme scheme = scheme_named("VV4");
    scheme.weights[1] = -1.702414403875838;
    check_reaches_end(fourth_order, fourth_order.matter->engine(), scheme, "lphi4-vv4");

    Laboratory fixed("lphi4", from_start("lphi4-fixed-background"));
    LateDrift late(fixed);
    check_reaches_end(fixed, late, scheme_named("VV2"), "lphi4-fixed-background");
  }

  TEST_CASE("the vacuum spectra of 32 seeds agree with CosmoLattice's within their scatter") {
    const int seeds = 32;
    std::vector<std::vector<SpectrumSet>> ours;
    for (int seed = 1; seed <= seeds; ++seed)
      ours.push_back(Laboratory("lphi4", concat("N=32;kIR=0.75;q=100;baseSeed=", seed)).spectra());
    for (int f = 0; f < 2; ++f) {
      const std::vector<Table> theirs = read_blocks(concat(folder("lphi4-vacuum"), "spectra_scalar_", f, ".txt"));
      for (std::size_t bin = 0; bin < 26; ++bin) {
        double our_sum = 0;
        double their_sum = 0;
        for (int seed = 0; seed < seeds; ++seed) {
          our_sum += ours[seed][f].spectra[0].value[bin];
          their_sum += theirs.at(seed)[bin][1];
        }
        CHECK(std::abs(our_sum / their_sum - 1) < 4 * std::sqrt(4 / (seeds * theirs[0][bin][3])));
      }
    }
  }

  TEST_CASE("a run through resonance lands in the range of CosmoLattice's ensemble") {
    const Scratch out;
    run("lphi4",
        "N=32;kIR=0.75;q=100;kCutOff=4;evolver=VV2;tMax=250;tOutputFreq=1;tOutputInfreq=250;baseSeed=1;outputfile=" +
            out.path());
    const Table energies = read_table(out.path("average_energies.txt"));
    const Table scale = read_table(out.path("average_scale_factor.txt"));
    const Table chi = read_table(out.path("average_scalar_1.txt"));
    const auto gradient_share = [&](std::size_t t) { return (energies.at(t)[2] + energies[t][4]) / energies[t][7]; };
    std::size_t onset = 0;
    while (gradient_share(onset) < 0.05) ++onset;
    double share = 0;
    double amplitude = 0;
    for (std::size_t t = 200; t <= 250; ++t) {
      share += gradient_share(t) / 51;
      amplitude += scale[t][1] * chi[t][5] / 51;
    }
    CHECK(std::abs(static_cast<double>(onset) - 85) <= 5);
    CHECK(scale[250][1] == near(219.704, 1e-4));
    CHECK(share == near(0.387, 0.1));
    CHECK(amplitude == near(0.087, 0.1));
    for (const double residual : column(read_table(out.path("average_energy_conservation.txt")), 1))
      CHECK(std::abs(residual) < 1e-3);
  }
}

}  // namespace templat::test
