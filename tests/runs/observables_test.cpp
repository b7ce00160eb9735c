#include <numbers>

#include "support.hpp"
#include "templat/io/hdf5.hpp"

namespace templat::test {
namespace {

using std::numbers::pi;

const std::string small_lattice = "N=16;dx=0.5;dt=0.1;kCutOff=0;";

}  // namespace

TEST_CASE("a formula is measured as a mean, a masked mean, extremes, a histogram, a spectrum and a snapshot") {
  for (const std::string precision : {"double", "float"}) {
    const Scratch scratch;
    run("free",
        concat(
            small_lattice, "tMax=0;a0=2;initial_amplitudes=0;m2=3;start.scalar_0=2*cos(2*pi*y/L);start.scalar_0_dot=5;",
            "mean.fourth=scalar_0^4;mean.rate=scalar_0_dot*a;mean.slope=scalar_0_x^2+scalar_0_y^2;mean.potential=V;",
            "mean.rest=rho-V-scalar_0_gradient;mean.crest=x+scalar_0;mask.crest=scalar_0>1.9;extremes.wave=scalar_0+z;",
            "histogram.step=x>1.9;observableBins=2;spectrum.square=scalar_0^2;snapshot.shifted=scalar_0+x;",
            "precision=", precision, ";outputfile=", scratch.path()));
    const auto first = [&](const std::string& name) {
      return read_dataset(scratch.path("run.h5"), "averages/" + name).at(0);
    };
    const double rounding = precision == "float" ? 1e-6 : 1e-14;
    CHECK(first("observables/fourth") == near(6, rounding));
    CHECK(first("observables/rate") == near(10, rounding));
    CHECK(first("observables/slope") == near(2 * std::pow(4 * std::sin(pi / 16), 2), rounding));
    CHECK(first("observables/potential") == near(3, rounding));
    CHECK(first("observables/rest") == near(25.0 / 8, rounding));
    CHECK(first("observables/crest") == near(3.75 + 2, rounding));
    CHECK(first("extremes_wave/max") == near(9.5, rounding));
    CHECK(first("extremes_wave/min_n2") == 8);
    CHECK(first("histogram_step/bin_0") == 0.25);

    // The square is 2 + 2 cos(2ky), whose variance of 2 lies in the second bin.
    const std::vector<double> power = read_dataset(scratch.path("run.h5"), "spectra/observable_square/power");
    CHECK(power[1] == near(4, rounding));
    CHECK(power[0] + power[2] < rounding);
    const detail::Hdf5File snapshot(scratch.path("snapshot_observable_shifted.h5"), detail::Hdf5File::Mode::read);
    CHECK(snapshot.numbers("shifted/" + snapshot.members("shifted").at(0))[256 * 3 + 16 * 8] == near(-0.5, rounding));
  }
}

TEST_CASE("the energy densities of charged and gauge fields can be measured by formulas") {
  const Scratch scratch;
  run("lphi4SU2U1",
      concat(
          "N=8;tMax=0.2;baseSeed=1;mean.total=rho;mean.norm=Phi^2;mean.parts=V+chi_kinetic+chi_gradient+phi_kinetic+",
          "phi_gradient+Phi_kinetic+Phi_gradient+U1_0_electric+U1_0_magnetic+SU2_electric+SU2_magnetic;outputfile=",
          scratch.path()));
  const auto last = [&](const std::string& name) {
    return read_dataset(scratch.path("run.h5"), "averages/" + name).back();
  };
  CHECK(last("observables/total") == near(last("energies/E_tot"), 1e-12));
  CHECK(last("observables/parts") == near(last("energies/E_tot"), 1e-12));
  CHECK(last("observables/norm") == near(read_table(scratch.path("average_norm_SU2Doublet_0.txt")).back()[3], 1e-7));
}

TEST_CASE("a condition triggers snapshots, and ends the run") {
  // phi = cos(t) is below -0.9 from t = 2.69 to 3.59.
  const Scratch scratch;
  run("free",
      concat(
          small_lattice,
          "expansion=false;tMax=50;tOutputFreq=0.5;tOutputRareFreq=100;initial_amplitudes=1;m2=1;extremes.f=scalar_0;",
          "mean.rate=scalar_0_dot;snapshots=S;snapshotWhen=f_max<-0.9;stopWhen=rate>0.9;outputfile=", scratch.path()));
  CHECK(read_dataset(scratch.path("run.h5"), "averages/observables/t").back() == near(4.6, 1e-14));
  std::vector<double> times;
  for (const std::string& name :
       detail::Hdf5File(scratch.path("snapshot_scalar_singlet.h5"), detail::Hdf5File::Mode::read).members("S_0"))
    times.push_back(std::stod(name));
  CHECK(times == std::vector{0.0, 3.0, 3.5, 4.6});
}

}  // namespace templat::test
