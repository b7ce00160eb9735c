// Defects that keys declare, masked spectra and the spectrum of axions.

#include "laboratory.hpp"
#include "physics/model_words.hpp"
#include "support.hpp"

namespace templat::test {
namespace {

using std::numbers::pi;

const std::string network_in_radiation =
    "N=12;lSide=8;lcorr=1.2;baseSeed=2;t0=4;tRP0=4.1;tRPMax=4.53;tMax=5;dt=0.05;sRP=-1;dtdiff=0.02;tmaxdiff=0.3;"
    "maskDefectCores=true;";

/// The declaration `own` must measure what the built-in model does.
void check_same_measures(Simulation& declared, Simulation& built_in, const std::string& size) {
  auto ours = declared.measure()["defects_own"];
  auto theirs = built_in.measure()["defects"];
  CHECK(theirs[size] > 0);
  CHECK(ours["size"] == near(theirs[size], 1e-10));
  for (const char* energy : {"Ekin", "Egrad", "Epot", "EE", "EB"})
    CHECK_MESSAGE(std::abs(ours[energy] - theirs[energy]) <= 1e-10 * theirs[energy], energy);
  auto our_spectra = declared.spectra();
  for (auto& [name, columns] : built_in.spectra())
    for (auto& [column, values] : columns)
      if (name.starts_with("masked") && !name.ends_with("_own"))
        CHECK(relative_difference(our_spectra[name + "_own"][column], values) < 1e-10);
}

}  // namespace

TEST_CASE("a declaration in a built-in model measures what that model does") {
  for (const auto& [words, size] : {std::pair{"nFields=1;walls.own=scalar_0", "areaDW"},
                                    {"nFields=1;laplacianOrder=4;walls.own=2*scalar_0;defectVacuum.own=2", "areaDW"},
                                    {"nFields=2;strings.own=scalar_0, scalar_1", "winfindLengthStrings"},
                                    {"nFields=3;monopoles.own=scalar_0, scalar_1, scalar_2", "monopoles"},
                                    {"strings.own=complex_0", "winfindLengthStrings"}}) {
    Simulation run = simulate(contains(words, "nFields") ? "defects_ONGlobal" : "defects_U1LocalStrings",
                              network_in_radiation + words);
    run.advance(4.5);
    check_same_measures(run, run, size);
  }
}

TEST_CASE("a copy of the global strings has their start, diffusion, stretched couplings and measures") {
  for (const char* evolver : {"LF", "PV4", "RK3_4"}) {
    CAPTURE(evolver);
    const std::string words = concat(network_in_radiation, "evolver=", evolver);
    Simulation built_in = simulate("defects_ONGlobal", words + ";nFields=2");
    Simulation copy = simulate(
        "two_fields", words +
                          ";initial_amplitudes=0 0;fixedBackground=true;ICtype_S=DefectsNetwork;doDiffusion=true;"
                          "doResolutionPreserving=true;strings.own=p1, p2");
    built_in.finish();
    copy.finish();
    CHECK(copy.measure()["scalar_1"]["<pi^2>"] == near(built_in.measure()["scalar_1"]["<pi^2>"], 1e-10));
    check_same_measures(copy, built_in, "winfindLengthStrings");
    // With a = t, a Hubble volume has the side t / 2.
    auto found = copy.measure()["defects_own"];
    CHECK(found["zeta"] == near(found["size"] * 25 / (4 * 512), 1e-13));
    CHECK(found["velocity_squared"] == near(2 * found["Ekin"] / (found["Ekin"] + found["Egrad"]), 1e-13));
  }
}

TEST_CASE("a network fills only the fields of one declaration, up to its vacuum") {
  const std::string words =
      at_rest::two_fields +
      "N=32;lSide=16;dt=0.1;lcorr=0.7;ICtype_S=DefectsNetwork;walls.second=p2;defectVacuum.second=3;walls.first=p1";
  Simulation run = simulate("two_fields", words);
  CHECK(run.measure()["scalar_0"]["<phi^2>"] == 0);
  CHECK(run.measure()["scalar_1"]["<phi^2>"] == near(9, 0.1));
  CHECK(simulate("two_fields", words + ";defectStart=first").measure()["scalar_0"]["<phi^2>"] == near(1, 0.1));
  Simulation complex = simulate(
      "ungauged", at_rest::ungauged +
                      "N=24;lSide=12;dt=0.1;lcorr=0.6;ICtype_S=DefectsNetwork;strings.s=complex_0;defectVacuum.s=2");
  CHECK(complex.measure()["norm_cmplx_scalar_0"]["<phi^2>"] == near(2, 0.1));
  CHECK(complex.warnings().empty());
}

TEST_CASE("walls of an angle have their area in any dimension, however the angle wraps") {
  for (const char* angle : {"2*pi*(x+y)/L+0.1", "atan2(sin(2*pi*(x+y)/L+0.1), cos(2*pi*(x+y)/L+0.1))"}) {
    const std::string words = concat(at_rest::free, "N=16;lSide=8;dt=0.1;walls.w=", angle, ", 3;mean.core=w_core");
    auto found = simulate("free", words).measure();
    CHECK(found["defects_w"]["size"] == near(3 * std::sqrt(2) * 64, 1e-8));
    CHECK(std::isnan(found["defects_w"]["zeta"]));
    CHECK(found["observables"]["core"] == near(0.5, 1e-13));
    CHECK(simulate("free", words + ";dimensions=2").measure()["defects_w"]["size"] == near(3 * std::sqrt(2) * 8, 1e-8));
  }
  auto line =
      simulate("free",
               at_rest::free + "dimensions=1;N=16;lSide=8;dt=0.1;walls.angle=4*pi*x/L, 3;walls.sign=sin(6*pi*x/L+0.1)")
          .measure();
  CHECK(line["defects_angle"]["size"] == near(6, 1e-14));
  CHECK(line["defects_sign"]["size"] == 6);
  CHECK(simulate("free", at_rest::free + "dimensions=2;N=16;kIR=1;dt=0.1;strings.v=sin(x-0.1), sin(2*y-0.1)")
            .measure()["defects_v"]["size"] == 8);
}

TEST_CASE("moving walls and vortices have the velocity of their boost") {
  // With gamma = 1.25, and p1' = -0.6 dp1/dx.
  Simulation walls = simulate(
      "two_fields", at_rest::two_fields +
                        "dimensions=1;N=512;dx=0.125;dt=0.02;walls.w=p1;"
                        "start.p1=tanh(1.25*(x-16)/sqrt(2))*tanh(1.25*(48-x)/sqrt(2));"
                        "start.p1_dot=-0.75/sqrt(2)*(1/cosh(1.25*(x-16)/sqrt(2))^2-1/cosh(1.25*(48-x)/sqrt(2))^2)");
  CHECK(walls.measure()["defects_w"]["velocity_squared"] == near(0.36, 0.01));
  walls.advance(4);
  CHECK(walls.measure()["defects_w"]["velocity_squared"] == near(0.36, 0.01));

  // A round core F = w / sqrt(1 + |w|^2), with w = 1.25 (x - 8) + i (y - 8), and a weight that ends before the box
  // does.
  const std::string root = "sqrt(1+1.5625*(x-8)^2+(y-8)^2)";
  Simulation vortex =
      simulate("two_fields",
               concat(at_rest::two_fields, "dimensions=2;N=128;dx=0.125;dt=0.02;strings.s=p1, p2;defectVacuum.s=0.95;",
                      "start.p1=1.25*(x-8)/", root, ";start.p2=(y-8)/", root, ";start.p1_dot=-0.75*(1+(y-8)^2)/", root,
                      "^3;start.p2_dot=0.9375*(x-8)*(y-8)/", root, "^3"));
  CHECK(vortex.measure()["defects_s"]["velocity_squared"] == near(0.36, 0.01));
}

TEST_CASE("the energies of a core count the scalars that it mentions, and all gauge fields") {
  Simulation run = simulate(
      "mixed", at_rest::mixed +
                   "N=6;lSide=3;dt=0.02;gSU2s=1.3;f_star=1.5;lambda=0.3;netCharge=remove;startSpectrum.scalar_0=1;"
                   "startSpectrum.doublet_0_re1=0.2;startSpectrum.complex_1_im_dot=0.3;startSpectrum.U1_1_Ay=1;"
                   "startSpectrum.SU2_C1x=0.5;startSpectrum.SU2_C2y=0.5;"
                   "walls.w=|doublet_0|-complex_1_re;core.w=1");
  run.step(3);
  auto found = run.measure();
  const auto in_box = [&](const std::string& stem, std::initializer_list<const char*> fields) {
    double sum = 0;
    for (const char* field : fields) sum += 27 * found["energies"].at(stem + field);
    return near(sum, 1e-12);
  };
  CHECK(found["defects_w"]["Ekin"] == in_box("E^kin_", {"cmplxscal1", "SU2matter"}));
  CHECK(found["defects_w"]["Egrad"] == in_box("E^grad_", {"cmplxscal1", "SU2matter"}));
  CHECK(found["defects_w"]["Epot"] == in_box("Vpot_term_", {"0", "1"}));
  CHECK(found["defects_w"]["EE"] == in_box("E^kin_", {"U10", "U11", "SU2"}));
  CHECK(found["defects_w"]["EB"] == in_box("E^grad_", {"U10", "U11", "SU2"}));
}

TEST_CASE("the correction of a mask restores a spectrum exactly, or says that it cannot") {
  const std::string words = at_rest::free + at_rest::box + "dt=0.1;spectrum.u=cos(3*x);";
  CHECK(simulate("free", words + "mask.u=cos(y)<0.5").spectra()["observable_u"]["power"][2] == near(0.92185, 1e-5));
  const std::vector<double> corrected =
      simulate("free", words + "mask.u=cos(y)<0.5;maskCorrection.u=true").spectra()["observable_u"]["power"];
  for (std::size_t bin = 0; bin < corrected.size(); ++bin)
    CHECK(std::abs(corrected[bin] - (bin == 2 ? 1.5 : 0)) < 1e-10);

  Simulation narrow = simulate("free", words + "mask.u=cos(y)>0.5;maskCorrection.u=true;spectraVerbosity=2");
  auto columns = narrow.spectra()["observable_u"];
  CHECK((std::isnan(columns["power"][2]) && columns.contains("power_max")));
  CHECK(has_warned(narrow, "no pairs of sites"));
}

TEST_CASE("free axions have their spectrum and their index, also across a resume") {
  const std::string angle = "1e-4*(cos(x)+2^-2.5*cos(2*x)+3^-2.5*cos(3*x)+4^-2.5*cos(4*x))";
  const std::string words = at_rest::box + "dt=0.01;evolver=RK4_5;tMax=0.4;tOutputInfreq=0.2;axionSpectrum.s=true;";
  const Scratch scratch;
  const std::string reals = concat(at_rest::two_fields, words, "strings.s=p1, p2;start.p1=cos(", angle,
                                   ");start.p2=sin(", angle, ");outputfile=");
  simulate("two_fields", reals + scratch.path("whole/")).finish();
  const Table rows = read_table(scratch.path("whole/average_axion_s.txt"));
  CHECK((std::isnan(rows[0][2]) && rows[0][3] == 0));
  CHECK(std::abs(rows[1][2] - 1.3783) < 0.002);
  CHECK(rows[1][3] == 4);
  const std::vector<Table> spectra = read_blocks(scratch.path("whole/spectra_axion_s.txt"));
  CHECK(std::isnan(spectra[0][0][3]));
  double energy = 0;
  for (int j = 1; j <= 4; ++j) {
    const double k = 16 / pi * std::sin(pi * j / 16);
    const double mean_square = std::pow(1e-4 * std::pow(j, -2.5) * k * std::sin(0.2 * k), 2) / 2;
    energy += mean_square;
    CHECK(spectra[1][j - 1][2] == near(j * mean_square, 1e-6));
    CHECK(spectra[1][j - 1][3] == near(j * mean_square / 0.2, 1e-6));
  }
  CHECK(rows[1][1] == near(energy, 1e-6));

  {
    Simulation first = simulate("two_fields", reals + scratch.path("broken/"));
    first.advance(0.3);
    first.spectra();  // Only those that the run records count as the earlier ones.
    first.save(scratch.path("state.h5"));
  }
  resume(scratch.path("state.h5"), "");
  for (const char* name : {"average_axion_s.txt", "spectra_axion_s.txt"})
    CHECK(contents(scratch.path(concat("broken/", name))) == contents(scratch.path(concat("whole/", name))));
}

TEST_CASE("the axions of a complex scalar redshift as radiation, and the range of the fit may move") {
  // In conformal time with a = t, the field a F turns as it does in flat space.
  Simulation run =
      simulate("ungauged",
               "kCutOff=0;cmplx_field_initial_norm=0;cmplx_momentum_initial_norm=0;SU2Doublet_initial_norm=0 0;"
               "SU2Doublet_initial_momenta_norm=0 "
               "0;N=8;kIR=1;dt=0.01;evolver=RK4_5;fixedBackground=true;t0=1;tOutputInfreq=0.5;strings.s=complex_0;"
               "strings.parts=complex_0_re, complex_0_im;core.parts=0;axionSpectrum.parts=true;"
               "core.s=0;axionSpectrum.s=true;emissionRange.s=0.5*a, "
               "3*t^3*H;start.complex_0_re=sqrt(0.5);start.complex_0_im_dot=sqrt(0.5)*1e-4*(cos(x)+cos(2*x)+cos(3*x))");
  for (const char* name : {"axion_s", "axion_parts"}) CHECK(run.spectra()[name]["rho_axion"][0] == near(1.5e-8, 1e-12));
  run.advance(1.5);
  auto found = run.spectra()["axion_s"];
  for (int j = 1; j <= 3; ++j) {
    const double k = 8 / pi * std::sin(pi * j / 8);
    const double velocity = 1e-4 * (std::cos(k / 2) / 1.5 - std::sin(k / 2) / (k * 2.25)) / 1.5;
    CHECK(found["corrected"][j - 1] == near(j * velocity * velocity / 2, 1e-5));
    CHECK(found["emission"][j - 1] == near((std::pow(1.5, 4) * j * velocity * velocity / 2 - j * 0.5e-8) / 0.5, 1e-5));
  }
  CHECK(std::isnan(found["q"][0]));
}

TEST_CASE("a start that the diffusion would erase is reported") {
  CHECK(has_warned(simulate("two_fields",
                            at_rest::two_fields +
                                "N=4;dx=1;dt=0.1;walls.w=p1;doDiffusion=true;dtdiff=0.01;tmaxdiff=0.02;start.p2_dot=1"),
                   "the start of p2_dot has no effect"));
}

TEST_CASE("declarations that cannot work are refused with the reason") {
  check_refusals("two_fields", at_rest::two_fields + "N=4;dx=1;dt=0.1",
                 {{"strings.s=p1", "two formulas"},
                  {"strings.s=p1, p3", "character 5: the name 'p3'"},
                  {"strings.s=p1, p2;dimensions=1", "at least 2 dimensions"},
                  {"monopoles.m=p1, p2, x;dimensions=2", "at least 3 dimensions"},
                  {"walls.w=p1, 2.5", "whole number of vacua"},
                  {"walls.w=p1, p2", "whole number of vacua"},
                  {"walls.w=p1-0,5", "ambiguous"},
                  {"walls.w=p1;strings.w=p1, p2", "has the name of walls.w"},
                  {"walls.a-b=p1", "letters, digits"},
                  {"walls.w=p1;walls.v=p2;core.v=w_core", "w_core is the core of a declaration"},
                  {"walls.w=p1;defectVacuum.w=0", "must be positive"},
                  {"core.w=p1", "needs a key walls, strings or monopoles with the name 'w'"},
                  {"walls.w=p1+p2;ICtype_S=DefectsNetwork;lcorr=1", "names of different scalars"},
                  {"walls.w=p1;ICtype_S=DefectsNetwork;lcorr=1;defectStart=v", "no declaration"},
                  {"walls.w=p1;doDiffusion=true;dtdiff=0.15;tmaxdiff=1", "dtdiff = 0.15 is unstable"},
                  {"doDiffusion=true", "Declare them"},
                  {"walls.w=p1;axionSpectrum.w=true", "needs a key strings"},
                  {"strings.s=p1, 2*p2;axionSpectrum.s=true", "plain fields"},
                  {"strings.s=p1, p2;axionSpectrum.s=true;emissionRange.s=1", "least and the greatest"},
                  {"spectrum.u=p1;maskCorrection.u=true", "no mask"}});
  check_refusals("mixed", at_rest::mixed + "N=4;dx=1;dt=0.1",
                 {{"strings.s=complex_0;axionSpectrum.s=true", "without a gauge charge"},
                  {"walls.w=complex_0", "never changes its sign"},
                  {"walls.w=scalar_0;doDiffusion=true;dtdiff=0.01;tmaxdiff=1", "an SU(2) field"}});
  check_refusals("free", "initial_amplitudes=0;N=4;dx=1;dt=0.1;t0=1;fixedBackground=true",
                 {{"walls.w=scalar_0;doResolutionPreserving=true;sRP=0", "`fat`"}, {"", "H0 is missing"}});
}

TEST_CASE("a model keeps the names of keys that are newer than it") {
  Simulation run =
      simulate("two_fields", at_rest::two_fields + "N=4;dx=1;dt=0.1;takes_keys=1;objects.height=3;regridVacuum=2");
  CHECK(run.measure()["energies"]["E_tot"] == 1.5);
}

}  // namespace templat::test
