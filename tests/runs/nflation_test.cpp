#include <algorithm>
#include <filesystem>

#include "laboratory.hpp"

namespace templat::test {
namespace {

using namespace detail;

constexpr int count = 5;

/// The orthogonal matrix of the discrete sine transform.
double rotation(int i, int j) {
  return std::sqrt(2.0 / (count + 1)) * std::sin(std::numbers::pi * (i + 1) * (j + 1) / (count + 1));
}
double mass_squared(int mode) { return 1 + 3 * mode * mode; }

std::string matrix_text(bool dense) {
  std::string text;
  for (int i = 0; i < count; ++i)
    for (int j = 0; j < count; ++j) {
      double element = 0;
      for (int mode = 0; mode < count; ++mode) element += rotation(i, mode) * mass_squared(mode) * rotation(j, mode);
      text += format_exactly(dense ? element : (i == j) * mass_squared(i)) + (j + 1 < count ? "," : "\r\n");
    }
  return text;
}

}  // namespace

TEST_CASE("nflation evolves as the same system does in its mass eigenbasis") {
  const Scratch files;
  const std::string common = "nFields=5;N=9;mass=1e18;kCutOff=3;baseSeed=1;evolver=VV4;dt=0.05;massMatrix=";
  Laboratory mixed("nflation", common + files.write("dense.txt", matrix_text(true)));
  Laboratory diagonal("nflation", common + files.write("diagonal.txt", matrix_text(false)));
  const auto rotated = [&](int array) {
    Field<double, 3> sum(mixed.lattice);
    for (int mode = 0; mode < count; ++mode) sum += rotation(array / 2, mode) * diagonal.get(2 * mode + array % 2);
    return sum;
  };
  for (int array = 0; array < 2 * count; ++array) mixed.set(array, rotated(array));
  Evolver evolver(mixed.matter->engine(), mixed.universe.expansion, scheme_named("VV4"), diagonal.evolver.state());
  for (int step = 0; step < 20; ++step) evolver.step();
  diagonal.evolve_to(1);

  CHECK(evolver.moment().a == near(diagonal.a(), 1e-13));
  CHECK(diagonal.a() > 1.5);
  for (int array = 0; array < 2 * count; ++array) CHECK(max_abs(mixed.get(array) - rotated(array)) < 1e-12);
  const Sums sums = mixed.measured_by(evolver).averages.sums;
  const Sums expected = diagonal.averages().sums;
  CHECK(relative_difference({sums["kinetic"], sums["gradient"], sums["potential"]},
                            {expected["kinetic"], expected["gradient"], expected["potential"]}) < 1e-13);
  CHECK(mixed.scalars().physics.model->largest_mass_squared({}) == near(mass_squared(count - 1), 1e-9));
}

TEST_CASE("a product by GEMM and one at each site take the same step, and measure the same") {
  // A CPU takes 8, 4, 2 and 1 of these fields together.
  const std::string words = "nFields=15;N=9;mass=1e18;kCutOff=3;baseSeed=1;dt=0.05;vendorGemm=";
  Laboratory at_sites("nflation", words + "false");
  Laboratory by_gemm("nflation", words + "true");
  CHECK(at_sites.scalars().physics.model->sweep_style() != by_gemm.scalars().physics.model->sweep_style());
  at_sites.evolve_to(0.5);
  by_gemm.evolve_to(0.5);
  for (const char* field : {"scalar_6", "scalar_9", "scalar_13", "scalar_14"})
    CHECK(relative_difference(at_sites.values(field), by_gemm.values(field)) < 1e-13);
  for (const char* series : {"energies", "scalar_2"})
    CHECK(relative_difference(at_sites.row(series), by_gemm.row(series)) < 1e-13);
}

TEST_CASE("each field of a diagonal mass matrix is a free field") {
  const Scratch files;
  const std::string common =
      "N=10;kIR=1;kCutOff=-1;dt=0.02;baseSeed=1;flagON=true;fixedBackground=true;H0=1e18;initial_momenta=0;";
  Laboratory many(
      "nflation",
      concat(common, "nFields=2;mass=1e18;initial_amplitudes=1e18;massMatrix=", files.write("m", "7 0\n0 3\n")));
  Laboratory one("free", common + "alpha=0;m2=7;f_star=2.435e18;omega_star=1e18;initial_amplitudes=1e18");
  many.evolve_to(1);
  one.evolve_to(1);
  CHECK(max_abs(many.get(0) - one.get(0)) < 1e-13);
  for (const auto moment : {Laboratory::derivative, Laboratory::rms_derivative})
    CHECK(many.average(0, moment) == near(one.average(0, moment), 1e-12));
  CHECK(relative_difference(many.spectra()[0].spectra[1].value, one.spectra()[0].spectra[1].value) < 1e-12);
  CHECK(relative_difference(many.spectra()[1].spectra[0].value, one.spectra()[1].spectra[0].value) < 1e-12);
}

TEST_CASE("an nflation run needs its matrix file only at the start, and refuses a bad one") {
  const Scratch out;
  const std::string words = "nFields=5;N=8;baseSeed=1;snapshots=E;massMatrix=" + out.write("m.txt", matrix_text(true));
  run("nflation", concat(words, ";tMax=0.4;outputfile=", out.path("whole")));
  run("nflation", concat(words, ";tMax=0.2;tBackupFreq=0.2;outputfile=", out.path("broken")));
  out.write("m.txt", matrix_text(false));
  CHECK(contains(error_of([&] { resume(out.path("broken/nflation_backup.h5"), "massMatrix=" + out.path("m.txt")); }),
                 "cannot resume"));
  out.write("m.txt", "1 2\n3 4\n");
  resume(out.path("broken/nflation_backup.h5"), "tMax=0.4");
  CHECK(contents(out.path("broken/average_covariance.txt")) == contents(out.path("whole/average_covariance.txt")));
  double energy = 0;
  for (const double density : read_dataset(out.path("whole/total_energy_snapshot.h5"), "E_Total/0.4"))
    energy += density / 512;
  CHECK(energy == near(read_table(out.path("whole/average_energies.txt")).back().back(), 1e-13));

  const auto problem = [&](const std::string& more) { return error_of([&] { run("nflation", more); }); };
  CHECK(contains(problem("nFields=2;massMatrix=" + out.path("m.txt")), "not symmetric: row 2 has 3"));
  CHECK(contains(problem("nFields=3;massMatrix=" + out.path("m.txt")), "m.txt:1: this row has 2 numbers"));
  CHECK(contains(problem("nFields=2;massMatrixRow1=0 9"), "massMatrixRow0 is missing"));
  CHECK(contains(problem("nFields=129"), "from 2 to 128"));
}

TEST_CASE("the covariance is the matrix of mean products of fluctuations, with the same bits on any ranks") {
  const auto covariance_on = [](const Communicator& ranks) {
    Laboratory lab("nflation", "nFields=19;N=7;kCutOff=0", ranks);
    for (int f = 0; f < 19; ++f)
      lab.set(2 * f,
              f + gaussian_noise(lab.lattice, "own", std::to_string(f)) + f * gaussian_noise(lab.lattice, "shared"));
    Measured now = lab.measured();
    lab.matter->add_diagnostics(now);
    const Row row = now.averages.rows.back();
    for (const auto& [i, j] : {std::pair{0, 0}, {3, 18}, {18, 3}, {17, 17}})
      CHECK(row.quantities[19 * i + j].value ==
            near(mean((lab.get(2 * i) - mean(lab.get(2 * i))) * (lab.get(2 * j) - mean(lab.get(2 * j)))), 1e-13));
    std::vector<double> values(row.quantities.size());
    std::transform(row.quantities.begin(), row.quantities.end(), values.begin(),
                   [](const Quantity& each) { return each.value; });
    return values;
  };
  CHECK(covariance_on(Communicator()) == covariance_on(alone()));
}

TEST_CASE("any model writes its covariance, extremes and histograms") {
  const Scratch out;
  run("lphi4", "N=6;tMax=0;covariance=true;extremes=true;histogramBins=2;snapshots=S;outputfile=" + out.path());
  const std::vector<double> chi = read_dataset(out.path("snapshot_scalar_singlet.h5"), "S_1/0.");
  CHECK(read_dataset(out.path("run.h5"), "averages/covariance/matrix").at(3) ==
        near(std::pow(read_table(out.path("average_scalar_1.txt"))[0][5], 2), 1e-13));
  const std::vector<double> found = read_table(out.path("average_extremes_scalar_1.txt"))[0];
  const auto [least, greatest] = std::minmax_element(chi.begin(), chi.end());
  CHECK(found[1] == near(*least, 1e-14));
  CHECK(36 * found[6] + 6 * found[7] + found[8] == greatest - chi.begin());
  const double middle = (*least + *greatest) / 2;
  CHECK(216 * read_table(out.path("average_histogram_scalar_1.txt"))[0][3] ==
        near(std::count_if(chi.begin(), chi.end(), [&](double x) { return x < middle; }), 1e-13));
}

TEST_CASE("a run that tunes as it goes has the bits of one that does not") {
  for (const std::string words : {"lphi4;lambda=1e-3;covariance=true", "nflation;nFields=17;mass=1e17"}) {
    const Scratch out;
    const std::string model = words.substr(0, words.find(';'));
    // Large enough that four ranks still tune.
    const std::string common =
        concat(words.substr(model.size()), ";N=52;baseSeed=1;tMax=0.5;tOutputFreq=0.1;outputfile=");
    restart_tuning(Retune::afresh);
    run(model, concat(common, out.path("plain;tuning=off")));
    run(model, concat(common, out.path("tuned;tuning=on")));
    CHECK((tuning_in_progress() || Communicator().rank() > 0 || !tuning_results().empty()));
    for (const char* series : {"averages/energies/E^grad_scal1", "averages/covariance/matrix", "spectra/scalar_1/pi"})
      CHECK(read_dataset(out.path("tuned/run.h5"), series) == read_dataset(out.path("plain/run.h5"), series));
  }
}

TEST_CASE("a pin is used, or refused before any output") {
  const Scratch out;
  const std::string words = concat("N=4;tMax=0.1;nFields=65;covariance=false;outputfile=", out.path(), ";tuningPin=");
  CHECK(contains(error_of([&] { run("nflation", words + "scalars.sweep:gemm.variant=vendor"); }), "not a choice"));
  CHECK(contains(error_of([&] { run("nflation", words + "scalars.swep:rows=2"); }), "has no scalars.swep rows"));
  CHECK(contains(error_of([&] { run("nflation", words + "rows"); }), "KERNEL:VARIABLE=CHOICE"));
  CHECK(std::filesystem::is_empty(out.path()));
  Communicator().barrier();
  CHECK_NOTHROW(run("nflation", words + "scalars.sweep:gemm.variant=tiled"));
}

TEST_CASE("a pin of a kernel that another has replaced is ignored with a warning") {
  const Simulation simulation("nflation", {"N=8", "tuningPin=scalars.sweep:gemm.variant=tiled"});
  CHECK(std::any_of(simulation.warnings().begin(), simulation.warnings().end(),
                    [](const std::string& warning) { return contains(warning, "gemm.variant has no effect"); }));
}

}  // namespace templat::test
