#include <map>

#include "laboratory.hpp"

namespace templat::test {
namespace {

using namespace detail;

using std::numbers::pi;
const std::string empty_box = "kCutOff=0;initial_amplitudes=0;expansion=false;kIR=0.6;dt=0.01;";

/// Of a single cosine of amplitude 3 along an axis, with r = 4.
SpectrumSet one_mode(const std::string& words) {
  Laboratory lab("free", concat(empty_box, "N=12;", words));
  lab.set(0, 3 * plane_wave(lab.lattice, {0, 4, 0}));
  return lab.spectra()[0];
}

/// The mean of measured over expected in all bins, weighted by their modes, in units of its standard error.
double standard_errors_off(const Bins& bins, const std::vector<double>& measured,
                           const std::function<double(double)>& expected) {
  double excess = 0;
  double modes = 0;
  for (std::size_t bin = 0; bin < measured.size(); ++bin) {
    excess += bins.multiplicity[bin] * (measured[bin] / expected(bins.k_mean[bin]) - 1);
    modes += bins.multiplicity[bin];
  }
  return std::abs(excess) / std::sqrt(2 * modes);
}

}  // namespace

TEST_CASE("the spectrum of type 1 sums to the variance for any bin width") {
  for (const std::string words : {"deltaKBin=1", "deltaKBin=0.3", "deltaKBin=2.5", "deltaKBin=40"}) {
    Laboratory lab("free", concat(empty_box, "N=13;", words));
    lab.set(0, 5 + gaussian_noise(lab.lattice, "1"));
    const SpectrumSet set = lab.spectra()[0];
    double variance = 0;
    for (std::size_t bin = 0; bin < set.bins.k_centre.size(); ++bin)
      variance += set.spectra[0].value[bin] * lab.universe.spectra.bin_width * 0.6 / set.bins.k_centre[bin];
    CHECK(variance == near(mean(square(lab.get(0) - mean(lab.get(0)))), 1e-13));
    CHECK(variance == near(std::pow(lab.average(0, lab.rms_phi), 2), 1e-13));
  }
}

TEST_CASE("one mode gives each type and version its formula, in its own bin only") {
  const SpectrumSet plain = one_mode("");
  std::vector<double> expected(plain.bins.k_centre.size(), 0);
  expected[3] = 4 * 4.5;
  CHECK(relative_difference(plain.spectra[0].value, expected) < 1e-14);

  // With bins of width 2 the mode is in the one from 2.5 to 4.5, which holds 98 + 210 modes.
  const double mean_radius = one_mode("deltaKBin=2").bins.k_mean[1] / 0.6;
  const std::map<int, double> radius{{1, 3.5}, {2, mean_radius}, {3, 4}};
  for (const auto& [version, r] : radius) {
    CHECK(one_mode(concat("deltaKBin=2;PS_version=", version)).spectra[0].value[1] == near(r * 4.5 / 2, 1e-13));
    CHECK(one_mode(concat("deltaKBin=2;PS_type=2;PS_version=", version)).spectra[0].value[1] ==
          near(4 * pi * r * r * r * 4.5 / 308, 1e-13));
  }

  const SpectrumSet spread = one_mode("spectraVerbosity=2");
  CHECK(spread.bins.k_least[3] == near(0.6 * std::sqrt(13), 1e-15));
  CHECK(spread.bins.k_greatest[3] == near(0.6 * std::sqrt(20), 1e-15));
  CHECK(spread.bins.k_variance[0] == near(0.36 * (30.0 / 18 - std::pow((6 + 12 * std::sqrt(2)) / 18, 2)), 1e-12));
  CHECK(spread.spectra[0].greatest[3] == near(18 * 105, 1e-13));  // Two of 210 modes hold all the power.
  CHECK(spread.spectra[0].variance[3] == near(18 * 18 * 104, 1e-13));
  CHECK(spread.spectra[0].least[3] < 1e-20);
}

TEST_CASE("unbinned spectra have an entry for each radius") {
  // r^2 = 16 is the 14th that occurs, between 14 and 17, and has 6 modes.
  const SpectrumSet raw = one_mode("saveUnbinnedSpectra=true;PS_type=0");
  CHECK(raw.bins.k_mean[13] == near(0.6 * 4, 1e-15));
  CHECK(raw.spectra[0].value[13] == near(4.5 * std::pow(12, 6) / 6, 1e-13));
  CHECK(one_mode("saveUnbinnedSpectra=true;PS_type=2").spectra[0].value[13] == near(4 * pi * 64 * 4.5 / 6, 1e-13));
  CHECK(one_mode("saveUnbinnedSpectra=true").spectra[0].value[13] ==
        near(4 * 4.5 * 2 / (std::sqrt(17) - std::sqrt(14)), 1e-13));

  Laboratory lowest("free", empty_box + "N=4;saveUnbinnedSpectra=true");
  lowest.set(0, plane_wave(lowest.lattice, {0, 0, 1}));
  CHECK(lowest.spectra()[0].spectra[0].value[0] == near(0.5 / std::sqrt(0.5), 1e-13));
}

TEST_CASE("the vacuum has its spectrum and half a particle a mode, in 1, 2 and 3 dimensions") {
  for (const std::string lattice : {"N=40;dimensions=3", "N=200;dimensions=2", "N=6000;dimensions=1"}) {
    CAPTURE(lattice);
    Laboratory lab("free", lattice +
                               ";initial_amplitudes=0;m2=5;f_star=50;omega_star=2;dx=0.3;dt=0.01;baseSeed=3;"
                               "PS_type=2;PS_version=2;flagON=true;fixedBackground=true;H0=6");
    const std::vector<SpectrumSet> sets = lab.spectra();
    const auto field = [](double k) {
      return std::pow(2.0 / 50, 2) * k * k * k / (4 * pi * pi * std::sqrt(k * k + 5));
    };
    CHECK(standard_errors_off(sets[0].bins, sets[0].spectra[0].value, field) < 4);
    CHECK(standard_errors_off(sets[0].bins, sets[0].spectra[1].value,
                              [&](double k) { return field(k) * (k * k + 5 + 9); }) < 4);
    CHECK(standard_errors_off(sets[1].bins, sets[1].spectra[0].value, [](double) { return 0.5; }) < 4);
  }
}

TEST_CASE("the vacuum variance is the sum over modes, and the planes of real modes have their momenta") {
  // A cutoff at kIR leaves 6 modes, 4 of them in the plane n_3 = 0.
  const int seeds = 150;
  double field = 0;
  double derivative = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    Laboratory lab("free",
                   concat("N=4;kIR=2;kCutOff=2;m2=5;expansion=false;dt=0.01;initial_amplitudes=0;baseSeed=", seed),
                   alone());
    field += lab.average(0, lab.phi_squared) / seeds;
    derivative += lab.average(0, lab.derivative_squared) / seeds;
  }
  const double expected = 6 / (2 * 3 * std::pow(pi, 3));  // modes / (2 omega L^3)
  const double four_sigma = 4 / std::sqrt(3 * seeds);
  CHECK(std::abs(field / expected - 1) < four_sigma);
  CHECK(std::abs(derivative / (9 * expected) - 1) < four_sigma);
}

TEST_CASE("one seed gives one start for every evolver, rank count and resolution, with or without a far cutoff") {
  const auto start_of = [](const std::string& words, const Communicator& ranks) {
    Laboratory lab("lphi4", "baseSeed=1;" + words, ranks);
    const auto weights = uniform_noise(lab.lattice, "weights");
    return std::vector{mean(lab.get(2) * weights), mean(lab.get(3) * weights), lab.average(1, lab.rms_phi)};
  };
  const std::vector<double> expected = start_of("N=16", alone());
  CHECK(expected[2] > 0);
  for (const char* words : {"N=16", "N=16;evolver=VV4", "N=16;evolver=PV2", "N=16;kCutOff=1e3"})
    CHECK(relative_difference(start_of(words, Communicator()), expected) < 1e-13);
  CHECK(start_of("N=12;kCutOff=3", Communicator())[2] == near(start_of("N=21;kCutOff=3", Communicator())[2], 1e-13));
}

TEST_CASE("an external spectrum comes back in a measured spectrum of either type") {
  const Scratch scratch;
  // In GeV, with omega_star = 2: F = 7 / 2 and G = 2 k in program units.
  const std::string table = scratch.write("table.txt", "0 1.75 0\n40 1.75 80\n100 1.75 200\n");
  for (const int type : {1, 2}) {
    Laboratory lab(
        "free",
        concat("N=32;kIR=1;initial_amplitudes=0;f_star=4;omega_star=2;dt=0.01;baseSeed=2;fixedBackground=true;H0=50;",
               "PS_version=2;PS_type=", type, ";ext_PS0=", table));
    const SpectrumSet set = lab.spectra()[0];
    const auto per_log_k = [](double k) { return 0.25 * k * k * k / (2 * pi * pi); };
    CHECK(standard_errors_off(set.bins, set.spectra[0].value, [&](double k) { return per_log_k(k) * 3.5; }) < 4);
    CHECK(standard_errors_off(set.bins, set.spectra[1].value, [&](double k) { return per_log_k(k) * 2 * k; }) < 4);
  }
}

TEST_CASE("a small variance is measured accurately beside a large mean") {
  Laboratory lab("free", empty_box + "N=8");
  lab.set(0, 1 + 0x1p-40 * plane_wave(lab.lattice, {4, 0, 0}));
  CHECK(lab.average(0, lab.rms_phi) == 0x1p-40);
}

}  // namespace templat::test
