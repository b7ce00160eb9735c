#include <filesystem>
#include <numeric>

#include "support.hpp"
#include "templat/io/hdf5.hpp"
#include "templat/io/text.hpp"

namespace templat::test {
namespace {

using detail::Hdf5File;
using detail::Shape;

const std::string small = "N=8;lambda=1e-3;initial_momenta=-5e35 0;baseSeed=1;tMax=0.5;tOutputInfreq=0.3;";

std::string first_line(const std::string& path) { return detail::split_lines(contents(path)).at(0); }

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

TEST_CASE("text files have CosmoLattice's names, headers and times, and the state at tMax") {
  const Scratch out;
  run("lphi4", concat(small, "OccNumb=true;spectraVerbosity=2;fn_verbosity=3;outputfile=", out.path("a/b/run1_")));
  const std::string prefix = out.path("a/b/run1_lphi4_N_8_kIR_0.7_dt_0.01_evolver_LF_");
  CHECK(first_line(prefix + "average_scalar_1.txt") ==
        "#t    <phi>    <pi>    <phi^2>    <pi^2>    rms(phi)    rms(pi)");
  CHECK(first_line(prefix + "average_energies.txt") ==
        "#t    E^kin_scal0    E^grad_scal0    E^kin_scal1    E^grad_scal1    Vpot_term_0    Vpot_term_1    E_tot");
  CHECK(first_line(prefix + "average_energy_conservation.txt") ==
        "#t    rel_diff_friedmann    LHS_friedmann    RHS_friedmann");
  CHECK(column(read_table(prefix + "average_scale_factor.txt"), 0) == std::vector{0.0, 0.2, 0.4, 0.5});
  CHECK(contents(prefix + "average_spectra_times.txt") == "#tSpectra\n0\n0.3\n0.5\n");
  const std::vector<Table> spectra = read_blocks(prefix + "spectra_scalar_0.txt");
  CHECK(std::vector{spectra.size(), spectra[0].size(), spectra[0][0].size()} == std::vector<std::size_t>{3, 7, 14});
  CHECK(read_blocks(prefix + "spectra_ON_scalar_1.txt").size() == 3);
  CHECK(contains(contents(prefix + "lphi4.infos"), "baseSeed = 1\n"));
}

TEST_CASE("run.h5 and the HDF5 tables hold what the text files do") {
  const Scratch text;
  const Scratch binary;
  run("lphi4", concat(small, "outputfile=", text.path()));
  run("lphi4", concat(small, "hdf5Averages=true;hdf5Spectra=true;spectraVerbosity=1;outputfile=", binary.path()));
  const std::vector<double> total = column(read_table(text.path("average_energies.txt")), 7);
  CHECK(relative_difference(read_dataset(text.path("run.h5"), "averages/energies/E_tot"), total) < 1e-14);
  CHECK(relative_difference(read_dataset(binary.path("average.h5"), "energies/E_tot"), total) < 1e-14);
  std::vector<double> spectra;
  for (const Table& block : read_blocks(text.path("spectra_scalar_1.txt")))
    for (const double value : column(block, 2)) spectra.push_back(value);
  CHECK(relative_difference(read_dataset(text.path("run.h5"), "spectra/scalar_1/pi"), spectra) < 1e-15);
  CHECK(relative_difference(read_dataset(binary.path("spectra.h5"), "spectra_scalar_1/spectAverage_1"), spectra) <
        1e-15);
  CHECK(Hdf5File(binary.path("spectra.h5"), Hdf5File::Mode::read).extents("spectra_scalar_0/momBinAverage") ==
        Shape{1, 7});
  CHECK(Hdf5File(binary.path("average.h5"), Hdf5File::Mode::read).text_attribute("Parameters", "q") == "300");
  CHECK(!std::filesystem::exists(binary.path("average_spectra_times.txt")));

  const Hdf5File record(text.path("run.h5"), Hdf5File::Mode::read);
  CHECK(record.number_attribute("/", "format_version") == 1);
  CHECK(record.text_attribute("/", "status") == "finished");
  CHECK(record.text_attribute("parameters", "tOutputRareFreq") == "10");
  CHECK(record.number_attribute("units", "f_star_GeV") == 5.6964e18);
  CHECK(record.text_attribute("averages/scalar_0/<phi>", "unit") == "f_star");
  CHECK(record.numbers("spectra/scalar_0/t") == std::vector{0.0, 0.3, 0.5});

  const Scratch unbinned;
  run("lphi4", concat(small, "saveUnbinnedSpectra=true;outputfile=", unbinned.path()));
  CHECK(read_dataset(unbinned.path("unbinned_spectra.h5"), "unbinnedspectra_scalar_0/momMultiplicity").at(1) == 12);
}

TEST_CASE("a seed that was drawn is recorded, and repeats the run") {
  const Scratch out;
  run("lphi4", "N=8;tMax=0.1;outputfile=" + out.path("drawn"));
  const std::string seed = Hdf5File(out.path("drawn/run.h5"), Hdf5File::Mode::read).text_attribute("/", "seed").value();
  run("lphi4", concat("N=8;tMax=0.1;baseSeed=", seed, ";outputfile=", out.path("again")));
  CHECK(contents(out.path("again/average_scalar_1.txt")) == contents(out.path("drawn/average_scalar_1.txt")));
}

TEST_CASE("each snapshot's mean is its column of the averages") {
  const Scratch out;
  run("lphi4", concat(small, "snapshots=S E_S_K E_S_G E_V E;tOutputRareFreq=0.4;outputfile=", out.path()));
  const std::vector<double> energies = read_table(out.path("average_energies.txt")).at(2);
  const auto snapshot = [&](const std::string& file, const std::string& group) {
    return read_dataset(out.path(file + ".h5"), group + "/0.4");
  };
  CHECK(mean_of(snapshot("snapshot_scalar_singlet", "S_0")) ==
        near(read_table(out.path("average_scalar_0.txt"))[2][1], 1e-13));
  CHECK(mean_of(snapshot("kinetic_energy_snapshot_scalar", "E_S_K_1")) == near(energies[3], 1e-13));
  CHECK(mean_of(snapshot("gradient_energy_snapshot_scalar", "E_S_G_0")) == near(energies[2], 1e-13));
  CHECK(mean_of(snapshot("potential_energy_snapshot", "E_V")) == near(energies[5] + energies[6], 1e-13));
  CHECK(mean_of(snapshot("total_energy_snapshot", "E_Total")) == near(energies[7], 1e-13));
  CHECK(Hdf5File(out.path("total_energy_snapshot.h5"), Hdf5File::Mode::read).members("E_Total") ==
        std::vector<std::string>{"0.", "0.4", "0.5"});

  run("lphi4", concat(small,
                      "energy_snapshot=S;tOutputRareFreq=0.4;snap_lowercoord=1 2 3;snap_uppercoord=3 3 "
                      "7;snap_stepcoord=1 1 2;outputfile=",
                      out.path("part_")));
  const std::vector<double> all = snapshot("snapshot_scalar_singlet", "S_1");
  CHECK(snapshot("part_snapshot_scalar_singlet", "S_1") == std::vector{all[83], all[85], all[147], all[149]});
}

TEST_CASE("existing output is kept, added to or replaced, as asked") {
  const Scratch out;
  const std::string words = "N=4;tMax=0.01;baseSeed=1;snapshots=S;outputfile=" + out.path();
  run("lphi4", words);
  const std::string once = contents(out.path("average_energies.txt"));
  CHECK(contains(error_of([&] { run("lphi4", words); }), "exists already"));
  for (int repeat = 0; repeat < 10; ++repeat) {
    run("lphi4", words + ";overwriteFiles=true");
    CHECK(contents(out.path("average_energies.txt")) == once);
  }
  run("lphi4", words + ";appendToFiles=true");
  CHECK(contents(out.path("average_energies.txt")) == once + once.substr(once.find('\n') + 1));
  CHECK(read_dataset(out.path("run.h5"), "averages/energies/t") == std::vector{0.0, 0.01, 0.0, 0.01});
}

}  // namespace templat::test
