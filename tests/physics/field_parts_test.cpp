// Potentials, starts and friction in the parts of charged scalars and gauge fields.

#include "laboratory.hpp"
#include "physics/model_words.hpp"
#include "support.hpp"

namespace templat::test {
namespace {

using std::numbers::pi;

double gauss_violation(Simulation& simulation, const std::string& field) {
  return simulation.measure()["gauss_" + field]["av|LHS-RHS|_over_av|LHS+RHS|"];
}

}  // namespace

TEST_CASE("a potential in the phase moves a homogeneous field as its ordinary equation does" *
          doctest::test_suite("long")) {
  Simulation run = simulate("tilted", at_rest::flat +
                                          "N=4;dx=1;dt=0.01;evolver=RK4_5;tilt=0.3;cmplx_field_initial_norm=1;"
                                          "cmplx_momentum_initial_norm=0;cmplx_field_initial_phase=0.4;mean.re=psi_re;"
                                          "mean.im=psi_im;mean.phase=psi_phase");
  CHECK(run.measure()["observables"]["phase"] == near(0.4, 1e-14));
  run.advance(10);
  CHECK(std::abs(run.measure()["observables"]["re"] + 1.051884) < 1e-5);
  CHECK(std::abs(run.measure()["observables"]["im"] + 0.141304) < 1e-5);

  // At the origin the angle has no derivative, and the field stays there.
  Simulation empty =
      simulate("tilted", at_rest::abelian + "N=4;dx=1;dt=0.01;tilt=0.3;mean.all=psi+psi_phase+psi_phase_dot+psi_dot");
  empty.step(3);
  CHECK(empty.measure()["observables"]["all"] == 0);
}

TEST_CASE("each part in such a potential starts with the vacuum of its own mass") {
  Simulation run =
      simulate("tilted",
               "expansion=false;baseSeed=1;N=24;kIR=0.2;dt=0.01;f_star=1e4;split=99;cmplx_field_initial_norm=0;"
               "cmplx_momentum_initial_norm=0;mean.re=2*psi_re^2;mean.im=2*psi_im^2;mean.both=2*psi_re*psi_im");
  const auto variance = [](double mass_squared) {
    double sum = 0;
    for (int site = 1; site < 24 * 24 * 24; ++site) {
      const auto mode = [](int index) { return 0.2 * std::min(index % 24, 24 - index % 24); };
      sum += 0.5 / std::sqrt(std::pow(std::hypot(mode(site), mode(site / 24), mode(site / 576)), 2) + mass_squared);
    }
    return sum / (std::pow(2 * pi / 0.2, 3) * 1e8);
  };
  auto means = run.measure()["observables"];
  CHECK(means["re"] == near(variance(100), 0.04));
  CHECK(means["im"] == near(variance(1), 0.04));
  CHECK(std::abs(means["both"]) < 0.04 * variance(1));
}

TEST_CASE("a charged field with another initial phase still starts neutral") {
  Simulation run = simulate(
      "abelian",
      "expansion=false;baseSeed=1;N=8;dx=0.5;dt=0.01;f_star=30;cmplx_field_initial_norm=30;"
      "cmplx_momentum_initial_norm=9;cmplx_field_initial_phase=0.3;mean.phase=complex_0_phase;mean.rate=complex_0_dot");
  CHECK(gauss_violation(run, "U1_0") < 1e-12);
  CHECK(run.measure()["observables"]["phase"] == near(0.3, 0.01));
  CHECK(run.measure()["observables"]["rate"] == near(0.3, 0.01));
}

TEST_CASE("a net charge is refused, balanced by a background, or removed") {
  const std::string charged =
      at_rest::abelian +
      "N=8;lSide=4;dt=0.02;tMax=1;gU1s=0.7;f_star=2;start.complex_0_re=1;start.complex_0_im_dot=1+cos(pi*x/2)";
  const std::string message = error_of([&] { simulate("abelian", charged); });
  CHECK((contains(message, "netCharge = remove") && contains(message, "netCharge = background")));
  const double k_squared = 16 * std::pow(std::sin(pi / 8), 2);
  for (const std::string choice : {"background", "remove"}) {
    const Scratch scratch;
    Simulation run = simulate("abelian", concat(charged, ";mean.rate=complex_0_phase_dot;netCharge=", choice));
    CHECK(run.measure()["energies"]["E^kin_U10"] == near(4 * 0.49 / k_squared, 1e-10));
    CHECK(std::abs(run.measure()["observables"]["rate"] - (choice == "remove" ? 0 : 1)) < 1e-14);
    run.advance(0.5);
    run.save(scratch.path("state.h5"));
    Simulation resumed = Simulation::resume(scratch.path("state.h5"));
    resumed.finish();
    CHECK(gauss_violation(resumed, "U1_0") < 1e-12);
  }
}

TEST_CASE("gauge fields start at the middles of their links, and read back as they were given") {
  Simulation run =
      simulate("mixed", at_rest::mixed +
                            "N=8;lSide=4;dt=0.02;gSU2s=0.8;start.U1_1_Ay=x+2*y;start.U1_0_Az_dot=sin(pi*x/2);"
                            "start.SU2_C2z=0.3*z;start.SU2_C1z=0.4;start.SU2_C3x_dot=0.2;start.doublet_0_im2=y;"
                            "extremes.u=U1_1_Ay-x-2*y;extremes.e=U1_0_Az_dot-sin(pi*x/"
                            "2);extremes.c=SU2_C2z-0.3*z;extremes.d=SU2_C1z;extremes.phi=doublet_0_im2-y");
  auto found = run.measure();
  for (const auto& [name, value] : {std::pair{"u", 0.5}, {"e", 0.0}, {"c", 0.075}, {"d", 0.4}, {"phi", 0.0}})
    for (const char* end : {"min", "max"}) CHECK(std::abs(found[concat("extremes_", name)][end] - value) < 1e-13);
  CHECK(found["energies"]["E^kin_SU2"] == near(0.02, 1e-12));
  CHECK(mean(run.field("U1_1_Ay")) == near(1.75 + 4, 1e-14));
}

TEST_CASE("the Gauss laws hold after any additions, with links that are 1 and with rough ones") {
  const std::string scalars = at_rest::mixed +
                              "N=8;lSide=3;dt=0.02;evolver=VV2;gU1s=0.6 0.9;gSU2s=1.3;f_star=1.5;netCharge=remove;"
                              "startSpectrum.doublet_0_re1=0.2;startSpectrum.doublet_0_im2_dot=0.3;start.doublet_0_re2="
                              "0.5;start.doublet_0_im1_dot=0.4;"
                              "start.doublet_0_im2_dot=0.2;start.complex_0_re=1;start.complex_0_im_dot=x;start.complex_"
                              "1_im=0.5+y/4;start.complex_1_re_dot=-1;"
                              "startSpectrum.U1_0_Ax_dot=0.1;startSpectrum.SU2_C1y_dot=0.1";
  for (const std::string& links :
       {std::string(), std::string(";startSpectrum.SU2_C1x=0.5;startSpectrum.SU2_C2y=0.5;start.SU2_C3z=0.7")})
    for (const char* precision : {"double", "float"}) {
      Simulation run = simulate("mixed", concat(scalars, links, ";precision=", precision));
      run.step(2);
      for (const char* field : {"U1_0", "U1_1", "SU2_0"})
        CHECK_MESSAGE(gauss_violation(run, field) < (*precision == 'd' ? 1e-10 : 1e-4), field);
    }
  Simulation axion =
      simulate("charged_axion", at_rest::abelian +
                                    "initial_amplitudes=0;N=8;lSide=3;dt=0.02;evolver=RK4_5;alphaLambda_AxionU1=2e18;"
                                    "startSpectrum.scalar_0=1;startSpectrum.U1_0_Ax=1");
  CHECK(axion.measure()["gauss_U1_0"]["av|RHS|"] > 0.1);
  CHECK(gauss_violation(axion, "U1_0") < 1e-12);
}

TEST_CASE("the rounding of a doublet's charge does not count against its Gauss law") {
  for (const char* start :
       {"start.doublet_0_re2=0.7;start.doublet_0_re1=0.2;start.doublet_0_re2_dot=0.07;start.doublet_0_re1_dot=0.02",
        "start.doublet_0_re1=0.3;start.doublet_0_im2=0.7;start.doublet_0_im1_dot=0.1;netCharge=remove"})
    for (const char* precision : {"double", "float"})
      CHECK(simulate("mixed", concat(at_rest::mixed, "N=4;dx=1;dt=0.1;precision=", precision, ";", start))
                .measure()["gauss_SU2_0"]["av|LHS-RHS|"] < (*precision == 'd' ? 1e-15 : 1e-6));
}

TEST_CASE("the Gauss law holds for weak couplings, and for tiny fluctuations about a large doublet") {
  for (const char* start : {"start.Phi_re1=1;netCharge=remove", "start.SU2_C1x=0.1",
                            "start.SU2_C1x=0.1;start.SU2_C2x=0.3", "start.SU2_C1x=0.1*sin(2*pi*y/L);start.SU2_C2y=1"}) {
    Simulation run = simulate("lphi4SU2U1", concat("N=8;baseSeed=1;", start));
    CHECK_MESSAGE(gauss_violation(run, "SU2_0") < 1e-7, start);
  }
}

TEST_CASE("friction may depend on the fields" * doctest::test_suite("long")) {
  Simulation run =
      simulate("free", at_rest::flat +
                           "N=4;dx=1;dt=0.002;evolver=RK4_5;m2=1;initial_amplitudes=1;friction.scalar_0=scalar_0^2/2");
  run.advance(10);
  CHECK(std::abs(run.measure()["scalar_0"]["<phi>"] + 0.59999653) < 1e-5);
}

TEST_CASE("a layer of friction absorbs a wave packet" * doctest::test_suite("long")) {
  Simulation run = simulate(
      "free", at_rest::free +
                  "dimensions=1;N=256;lSide=64;dt=0.01;evolver=RK4_5;start.scalar_0=exp(-(x-32)^2/8)*cos(2*(x-32));"
                  "friction.scalar_0=(abs(x-32)>16)*(abs(x-32)/16-1)^2");
  const double before = run.measure()["energies"]["E_tot"];
  run.advance(64);
  CHECK(run.measure()["energies"]["E_tot"] / before == near(1.79e-5, 0.05));
}

TEST_CASE("a potential in the phase and a friction of the place and the fields give the same bits on any ranks") {
  const std::vector<std::pair<std::string, std::string>> models_and_words{
      {"tilted", at_rest::abelian + "N=8;tilt=0.3;start.psi_re=1+x/8;start.psi_im=y*z/64;friction.psi=psi^2+x+y/2;"
                                    "mean.weighted=(1+x+y*z)*(psi_re+psi_im_dot)"},
      {"free", at_rest::free + "dimensions=1;N=16;start.scalar_0=cos(x);friction.scalar_0=(x>5)*(x+scalar_0^2);"
                               "mean.weighted=(1+x)*(scalar_0+scalar_0_dot)"}};
  for (const auto& [model, words] : models_and_words)
    for (const char* evolver : {"VV2", "RK4_5"}) {
      std::vector<double> results;
      for (const Communicator& ranks : {Communicator(), alone()}) {
        Simulation run = simulate(model, concat(words, ";dx=1;dt=0.05;evolver=", evolver), ranks);
        run.step(4);
        results.push_back(run.measure()["observables"]["weighted"]);
      }
      CHECK(results[0] != 0);
      CHECK(results[0] == results[1]);
    }
}

TEST_CASE("a complex scalar without a charge takes friction, noise and a bath") {
  const std::string words = at_rest::ungauged + "N=8;dx=0.5;dt=0.02;evolver=VV2;m2=4;f_star=3;";
  Simulation damped = simulate(
      "ungauged",
      words + "start.complex_0_re=cos(pi*x/2);start.complex_0_im_dot=1;bath=true;friction.complex_0=complex_0^2+y");
  const double before = damped.measure()["energies"]["E_tot"];
  damped.advance(2);
  CHECK(damped.measure()["energies"]["E_bath"] > 0.5 * before);
  CHECK(damped.measure()["energies"]["E_tot"] == near(before, 1e-3));

  // Each of the two parts has the kinetic energy T / 2 at each site.
  for (const char* rate : {"3", "3+0*x"}) {
    Simulation stirred = simulate("ungauged", concat(words, "noiseTemperature=0.7;friction.complex_0=", rate));
    double energy = 0;
    for (int t = 3; t < 7; ++t) {
      stirred.advance(t);
      energy += stirred.measure()["energies"]["E^kin_cmplxscal0"] / 4;
    }
    CHECK(energy * 9 * 0.125 == near(0.7, 0.05));
  }
}

TEST_CASE("a thermal start of one part is that of a real scalar") {
  const std::string words = "N=12;kIR=0.3;dt=0.01;m2=2;f_star=5;";
  Simulation part = simulate(
      "ungauged", at_rest::ungauged + words + "startTemperature.complex_0_im=3;mean.square=2*complex_0_im_dot^2");
  Simulation real = simulate("free", at_rest::free + words + "startTemperature.scalar_0=3;mean.square=scalar_0_dot^2");
  CHECK(part.measure()["observables"]["square"] == near(real.measure()["observables"]["square"], 0.12));
}

TEST_CASE("a negative friction at any site ends the run") {
  Simulation run = simulate("free", at_rest::free + "N=4;dx=1;dt=0.1;tMax=3;friction.scalar_0=3.5-x-t");
  CHECK(contains(error_of<RunError>([&] { run.finish(); }),
                 "at t = 0.6 the friction of scalar_0 is negative or not finite at 16 sites"));
}

TEST_CASE("parts are refused where they would break a Gauss law or mean nothing") {
  check_refusals(
      "mixed", at_rest::mixed + "N=4;dx=1;dt=0.1",
      {{"start.complex_0=x", "start.complex_0_re and start.complex_0_im"},
       {"start.complex_0_phase=x", "starts by its parts"},
       {"startTemperature.complex_0_re=1", "without a gauge charge"},
       {"startTemperature.U1_0_Ax=1", "without a gauge charge"},
       {"friction.doublet_0=1", "Gauss law"},
       {"friction.scalar_0=scalar_0_dot", "scalar_0_dot has no value in this key"},
       {"friction.scalar_0=laplacian(scalar_0)", "only in observables"},
       {"mean.m=gradient(complex_0_phase)", "would jump"},
       {"mean.m=atan2(x)", "two arguments"},
       {"start.doublet_0_re1=1;start.doublet_0_im2_dot=1;netCharge=background", "gives SU(2) the mean charge"},
       // One colour alone cannot screen its own charge.
       {"start.doublet_0_re1=1;start.doublet_0_im1_dot=1;start.SU2_C3x=0.3;netCharge=background",
        "SU(2) has no solution"}});
  check_refusals("tilted", at_rest::abelian + "N=4;dx=1;dt=0.1", {{"CSU1_charges=1", "not gauge invariant"}});
}

}  // namespace templat::test
