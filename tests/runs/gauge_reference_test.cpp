#include <filesystem>
#include <numbers>

#include "laboratory.hpp"
#include "runs/comparison.hpp"
#include "templat/cosmology/background/background_rows.hpp"
#include "templat/io/hdf5.hpp"
#include "templat/lattice/algebra.hpp"

namespace templat::test {
namespace {

using namespace detail;

struct Tolerances {
  double fields;
  double averages;
  double spectra;
};

/// Everything that v1.3 wrote but its U(1) magnetic spectrum, given the text and the arrays that we have.
void compare_case(const std::string& name, const Tolerances& tolerances, double dx,
                  const std::function<std::vector<Table>(const std::string&)>& text,
                  const std::function<std::vector<double>(const std::string&)>& array) {
  for (const auto& entry : std::filesystem::directory_iterator(folder(name))) {
    const std::string file = entry.path().filename();
    INFO(name, " ", file);
    if (file == "energy_gws.txt")
      compare_averages(text("average_energies_gws.txt")[0], entry.path(), tolerances.averages);
    else if (file == "spectra_gws.txt")
      compare_spectra(text("spectra_energy_gws.txt"), entry.path(), tolerances.spectra, 1);
    else if (file.starts_with("average_"))
      compare_averages(text(file)[0], entry.path(), tolerances.averages, contains(file, "gauss_SU2") ? dx : 1);
    else if (file.starts_with("spectra_"))
      compare_spectra(text(file), entry.path(), tolerances.spectra, contains(file, "U1") ? 1 : 2);
  }
  const Hdf5File end(folder(name) + "end.h5", Hdf5File::Mode::read);
  for (const std::string& field : end.members("/")) {
    if (!field.ends_with("(x)") || contains(field, "GWs_5")) continue;
    std::vector<double> expected = end.numbers(field);
    if (contains(field, "GWs_0") || contains(field, "GWs_3"))
      for (const int diagonal : {0, 3, 5}) {
        const std::vector<double> part = end.numbers(concat(field.substr(0, field.size() - 4), diagonal, "(x)"));
        for (std::size_t site = 0; site < part.size(); ++site) expected[site] -= part[site] / 3;
      }
    INFO(name, " ", field);
    CHECK(relative_difference(array(field), expected) < tolerances.fields);
  }
}

/// v1.3 turns a link by 2 asin(|x| / 2) where the exponential turns it by |x|. This adds the difference.
struct OldLinkUpdate final : Relay {
  using Relay::Relay;

  Sums sweep(const Drifts& drifts, const Kick& kick) override {
    const double weight = drifts[0].duration * lab.gauge().su2_coupling * lab.universe.geometry.dx;
    lab.matter->engine().drift({});
    for (int axis = 1; axis <= 3 && weight != 0; ++axis) {
      const auto name = [&](int c) { return concat("SU2Fld_0_", axis, "_", c); };
      Table u(4);
      Table p(4);
      for (int c = 0; c < 4; ++c) u[c] = lab.values(name(c));
      for (int c = 1; c < 4; ++c) p[c] = lab.values("pi_" + name(c));
      for (std::size_t n = 0; n < u[0].size(); ++n) {
        const double size = std::hypot(p[1][n], p[2][n], p[3][n]);
        const double extra = 2 * std::asin(weight * size / 2) - weight * size;
        const double s = std::sin(extra) / size;
        const Su2<double> turned = Su2<double>{std::cos(extra), s * p[1][n], s * p[2][n], s * p[3][n]} *
                                   Su2<double>{u[0][n], u[1][n], u[2][n], u[3][n]};
        for (int c = 0; c < 4; ++c) u[c][n] = turned[c];
      }
      for (int c = 0; c < 4; ++c) lab.set(name(c), u[c]);
    }
    return lab.matter->engine().sweep(drifts, kick);
  }
  void drift(const Drift& /*drift*/) override { FAIL("velocity Verlet has no drift of its own"); }
};

}  // namespace

TEST_CASE("waves and gauge fields from CosmoLattice's save files reproduce its outputs") {
  struct Known {
    std::string model;
    std::string name;
    Tolerances tolerances;
  };
  // The size of its link update's effect is known to one digit: 4e-4 and 1e-4 stand for anything that rounds to them.
  for (const Known& known :
       {Known{"lphi4", "lphi4-gw", {1e-10, 1e-10, 1e-10}}, Known{"lphi4U1", "lphi4U1-lf", {5e-6, 5e-6, 5e-6}},
        Known{"lphi4SU2U1", "lphi4SU2U1-vv2", {4.5e-4, 1.5e-4, 4.5e-4}}}) {
    const Scratch out;
    run(known.model, concat(from_start(known.name), ";outputfile=", out.path(), ";save_dir=", out.path()));
    compare_case(
        known.name, known.tolerances, std::numbers::pi / 9,
        [&](const std::string& file) { return read_blocks(out.path(file)); },
        [&](const std::string& field) { return read_dataset(final_state(out.path()), field); });
  }
}

TEST_SUITE("long") {
  TEST_CASE("with its link update, we reach all of CosmoLattice's SU(2) outputs") {
    Laboratory lab("lphi4SU2U1", from_start("lphi4SU2U1-vv2"));

    OldLinkUpdate old(lab);
    Evolver evolver(old, lab.universe.expansion, lab.universe.scheme, lab.evolver.state());
    std::map<std::string, std::vector<Table>> files;
    const auto add_row = [&](const Row& row) {
      std::vector<Table>& blocks = files[concat("average_", row.series, ".txt")];
      blocks.resize(1);
      blocks[0].push_back({evolver.clock().time()});
      for (const Quantity& quantity : row.quantities) blocks[0].back().push_back(quantity.value);
    };
    for (int step = 0; step <= 120; ++step) {
      if (step > 0) evolver.step(Then::save);
      if (step % 10 != 0) continue;
      const Measured now = lab.measured_by(evolver);
      for (const Row& row : all_rows(now, lab.universe, 0)) add_row(row);
      if (step % 20 != 0) continue;
      add_row({"spectra_times"});
      for (const SpectrumSet& set : lab.matter->spectra(now).sets) {
        Table& block = files[concat("spectra_", set.id.name, ".txt")].emplace_back();
        for (std::size_t bin = 0; bin < set.bins.k_centre.size(); ++bin)
          block.push_back({set.bins.k_centre[bin], set.spectra[0].value[bin], set.spectra[1].value[bin],
                           set.bins.multiplicity[bin]});
      }
    }
    compare_case(
        "lphi4SU2U1-vv2", {1e-9, 1e-10, 1e-10}, lab.universe.geometry.dx,
        [&](const std::string& file) { return files.at(file); },
        [&](const std::string& field) { return lab.values(field.substr(0, field.size() - 3)); });
  }

  TEST_CASE("CosmoLattice's magnetic spectrum is k^2 times that of our A, and ours is that of curl A") {
    Laboratory lab("lphi4U1", from_start("lphi4U1-lf"));
    Laboratory meter("free", "N=16;kIR=0.6;dt=0.01;initial_amplitudes=0;kCutOff=0");
    Spectrum potential;
    Spectrum curl;
    const double dx = lab.universe.geometry.dx;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const int k = (i + 2) % 3;
      meter.set("scalar_0", lab.values(concat("U1_0_", i + 1)));
      add_values(potential, meter.spectra()[0].spectra[0]);
      meter.set(0, (forward_difference(lab.get(4 + 2 * k), j) - forward_difference(lab.get(4 + 2 * j), k)) / dx);
      add_values(curl, meter.spectra()[0].spectra[0]);
    }
    const Table theirs = read_table(folder("lphi4U1-lf") + "spectra_norm_U1_0.txt");
    for (std::size_t bin = 0; bin + 1 < theirs.size(); ++bin)
      CHECK(std::pow(0.6 * static_cast<double>(bin + 1), 2) * potential.value[bin] == near(theirs[bin][2], 1e-10));
    lab.evolver.open();
    CHECK(relative_difference(lab.spectra("norm_U1_0").spectra[1].value, curl.value) < 1e-13);
  }

  TEST_CASE("the Gauss laws stay at rounding level through a whole resonance") {
    for (const std::string model : {"lphi4U1", "lphi4SU2U1"}) {
      CAPTURE(model);
      const Scratch out;
      run(model,
          "N=12;kIR=0.6;kCutOff=3;tMax=120;tOutputFreq=1;tOutputInfreq=120;baseSeed=1;gU1s=3e-6;gSU2s=6e-6;"
          "outputfile=" +
              out.path());
      const std::vector<double> last = read_table(out.path("average_energies.txt")).back();
      const std::size_t electric = model == "lphi4U1" ? 3 : 9;
      CHECK(last[electric] + last[electric + 1] > 0.05 * last.back());
      for (const char* file : {"average_gauss_U1_0.txt", "average_gauss_SU2_0.txt"}) {
        if (model == "lphi4U1" && contains(file, "SU2")) continue;
        // At first the charge is a difference of products a million times larger.
        const Table rows = read_table(out.path(file));
        for (const std::vector<double>& row : rows) CHECK(row[1] < 1e-7);
        CHECK(rows.back()[1] < 1e-12);
      }
    }
  }
}

}  // namespace templat::test
