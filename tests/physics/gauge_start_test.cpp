#include "physics/gauge_matrices.hpp"

namespace templat::test {
namespace {

using namespace detail;

const std::string excited =
    "N=8;dx=0.6;a0=1.7;f_star=1.5;dt=0.01;lambda=0.1;baseSeed=3;gU1s=0.7 0.5;CSU1_charges=1 -2 3;initial_amplitudes=1;"
    "cmplx_field_initial_norm=2 1;cmplx_momentum_initial_norm=1 -1;SU2Doublet_initial_norm=1;"
    "SU2Doublet_initial_momenta_norm=-2;";

/// The mean over modes of a spectrum of type 2, version 3, over what each mode is expected to hold.
double ratio_to(const SpectrumSet& set, int which, const std::function<double(double)>& expected) {
  double sum = 0;
  double modes = 0;
  for (std::size_t bin = 0; bin < set.bins.k_mean.size(); ++bin) {
    sum += set.bins.multiplicity[bin] * set.spectra[which].value[bin] / expected(set.bins.k_mean[bin]);
    modes += set.bins.multiplicity[bin];
  }
  return sum / modes;
}

constexpr double two_pi_squared = 19.739208802178716;

}  // namespace

TEST_CASE("every start obeys the Gauss laws at each site, and does not depend on the ranks") {
  for (const char* options : {"ICtype_U1=Default", "ICtype_U1=PlaneWavesZeroB;ICtype_SU2=PlaneWavesZeroB",
                              "ICtype_U1=BunchDavisTransverseU1", "ICtype_S=Homogeneous;kCutOff=3"}) {
    CAPTURE(options);
    Laboratory lab("mixed", excited + options);
    for (const double residual : GaugeMatrices(lab).gauss_residuals()) REQUIRE(std::abs(residual) < 1e-12);
    for (const char* series : {"gauss_U1_0", "gauss_U1_1", "gauss_SU2_0"}) {
      CHECK(lab.row(series)[0] < 1e-14);
      CHECK(lab.row(series)[2] > 0.1);
    }
    const Laboratory single("mixed", excited + options, alone());
    for (const std::string& name : lab.array_names())
      if (const std::vector<double> values = single.values(name); values != std::vector(values.size(), values[0]))
        CHECK(relative_difference(lab.values(name), values) < 1e-13);
  }
}

TEST_CASE("the Gauss monitor sees a violation, also where there is no charge") {
  Laboratory lab("lphi4U1", "N=8;ICtype_U1=PlaneWavesZeroB;baseSeed=1");
  CHECK(lab.row("gauss_U1_0")[0] < 1e-14);
  CHECK(lab.row("gauss_U1_0")[2] == 0);
  lab.fill("pi_U1_0_1", [](int, int, int) { return 0; });
  CHECK(lab.row("gauss_U1_0")[0] > 0.3);

  Laboratory evolved("lphi4U1", "N=8;ICtype_U1=PlaneWavesZeroB;baseSeed=1");
  evolved.evolve_to(0.2);
  CHECK(evolved.row("gauss_U1_0")[0] < 1e-7);
  CHECK(Laboratory("lphi4SU2U1", "N=4;kCutOff=0").row("gauss_SU2_0")[0] == 0);
}

TEST_CASE("charged fields start in the vacuum of their true mass") {
  Laboratory lab("ungauged",
                 "N=32;dx=1;dt=0.01;m2=9;PS_type=2;PS_version=2;baseSeed=2;expansion=false;cmplx_field_initial_norm=1;"
                 "cmplx_momentum_initial_norm=0;SU2Doublet_initial_norm=0 0;SU2Doublet_initial_momenta_norm=0 0");
  for (const auto& [name, pairs] : {std::pair{"norm_cmplx_scalar_0", 1}, {"norm_SU2Doublet_scalar_1", 2}})
    for (const int power : {-1, 1}) {
      const auto vacuum = [&, pairs = pairs](double k) {
        return pairs * k * k * k * std::pow(k * k + 9, power / 2.0) / (2 * two_pi_squared);
      };
      CHECK(ratio_to(lab.spectra(name), (power + 1) / 2, vacuum) == near(1, 0.025));
    }
  CHECK(lab.row("Re_cmplx_scalar_0")[0] == near(1, 1e-14));
}

TEST_CASE("transverse modes start with two polarisations of the vacuum") {
  const std::string words =
      "N=32;kIR=0.2;kCutOff=-1;dt=0.001;PS_type=2;PS_version=2;baseSeed=2;expansion=false;gU1s=1e-12;";
  const auto electric = [](double k) { return std::pow(k, 4) / two_pi_squared; };
  Laboratory zero_b("lphi4U1", words + "ICtype_U1=PlaneWavesZeroB");
  CHECK(ratio_to(zero_b.spectra("norm_U1_0"), 0, electric) == near(1, 0.025));
  CHECK(zero_b.averages().sums["magnetic"] == 0);

  Laboratory whole("lphi4U1", words + "ICtype_U1=BunchDavisTransverseU1");
  const SpectrumSet both = whole.spectra("norm_U1_0");
  CHECK(ratio_to(both, 0, electric) == near(1, 0.025));
  // B has k_L^2 in place of k^2, which is 3% less in this bin of 350 modes.
  CHECK(both.spectra[1].value[4] == near(electric(both.bins.k_mean[4]), 0.2));

  Laboratory coloured("lphi4SU2U1", words + "gSU2s=1e-12;ICtype_SU2=PlaneWavesZeroB;ICtype_U1=PlaneWavesZeroB");
  CHECK(coloured.row("norm_SU2_0")[2] == near(3 * coloured.row("norm_U1_0")[2], 0.025));
}

TEST_CASE("the gauge examples start with their known energies and rates of expansion") {
  struct Known {
    const char* model;
    double kinetic;
    double a_dot;
    std::vector<double> masses_squared;
  };
  for (const Known& known : {Known{"lphi4U1", 0.4999947, 1.654191, {6, 2 * 1369.9}},
                             Known{"lphi4SU2U1", 0.2896304, 1.414025, {100, 100, 6, 4 * 1369.9}}}) {
    Laboratory lab(known.model, "N=4;kCutOff=0");
    CHECK(lab.averages().sums["kinetic"] == near(known.kinetic, 1e-6));
    CHECK(lab.averages().sums["potential"] == near(1, 1e-14));
    CHECK(lab.a_dot() == near(known.a_dot, 1e-6));
    CHECK(relative_difference(lab.scalars().mean_masses_squared(), known.masses_squared) < 1e-4);
    CHECK(relative_difference(lab.scalars().physics.initial_masses_squared(), known.masses_squared) < 1e-4);
  }
}

TEST_CASE("a charge is read in either spelling") {
  for (const char* key : {"CSU1_charges", "CSU1Charges"})
    CHECK(Laboratory("lphi4U1", concat("N=4;gU1s=1e-6;", key, "=2")).gauge().u1_couplings == std::vector{2e-6});
}

}  // namespace templat::test
