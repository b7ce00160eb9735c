// Solutions that are known exactly, or from a separate integration of ordinary differential equations.

#include <numbers>

#include "laboratory.hpp"
#include "physics/coupled_words.hpp"

namespace templat::test {
namespace {

using std::numbers::pi;

const std::string in_flat_space = "expansion=false;kCutOff=0;evolver=RK4_5;dt=0.01;baseSeed=1;";
const std::string without_doublet = "SU2Doublet_initial_norm=0;SU2Doublet_initial_momenta_norm=0;gSU2s=1;";
const std::string without_charge = "initial_amplitudes=0;cmplx_field_initial_norm=0;cmplx_momentum_initial_norm=0;";
const std::string isotropic = "start.SU2_C1x=1;start.SU2_C2y=1;start.SU2_C3z=1;";

double observed(Simulation& run, const std::string& name) { return run.measure()["observables"][name]; }

void check_coupled_refusals(const std::string& model, const std::string& common, const detail::KeyValues& cases) {
  for (const auto& [words, expected] : cases) check_refusals(model, "", {{coupled::latest(common + words), expected}});
}

}  // namespace

TEST_CASE("a massive vector with a constant mass oscillates at its frequency, with any evolver") {
  const std::string words = in_flat_space + without_charge + "N=16;lSide=8;start.U1_0_Az=0.1*cos(pi*z/4);";
  const double expected = std::pow(0.1 * std::sin(1.6152287 * 0.3) / 1.6152287, 2);
  for (const auto& [evolver, tolerance] : {std::pair{"RK4_5", 1e-8}, {"LF", 1e-7}, {"PV2", 1e-7}}) {
    Simulation run = coupled::start("proca", concat(words, "evolver=", evolver));
    run.advance(0.3);
    CHECK(std::abs(run.measure()["energies"]["E^kin_U10"] - expected) < tolerance);
  }
}

TEST_CASE("the energies of a mass follow its field's magnetic energy, and are part of the density") {
  Simulation run = coupled::start("dilaton", coupled::words_of("dilaton") + coupled::units +
                                                 "N=6;evolver=VV2;dt=0.05;mean.all=rho;mean.theta=U1_0_theta^2");
  run.advance(0.2);
  auto measured = run.measure();
  CHECK(observed(run, "all") == near(measured["energies"]["E_tot"], 1e-13));
  CHECK(observed(run, "theta") > 0);
  std::vector<std::string> names;
  for (const detail::Quantity& term : run.run().measure().averages.energies) names.push_back(term.name);
  CHECK(names == std::vector<std::string>{"E^kin_scal0", "E^grad_scal0", "E^kin_U10", "E^grad_U10", "E^kin_mass_U10",
                                          "E^grad_mass_U10", "E^kin_U11", "E^grad_U11"});
}

TEST_CASE("starts, formulas, averages and spectra all take the electric field as the velocity of the potential") {
  const std::string wave =
      "=0.2*cos(2*pi*z/L);N=8;evolver=RK2;dt=0.01;start.phi=0.5+0.4*sin(2*pi*z/L);start.phi_dot=1;";
  for (const auto& [model, part, field] : std::vector<std::array<std::string, 3>>{
           {"dilaton", "U1_1_Ax", "U1_1"}, {"dressed", "SU2_C1x", "SU2_0"}, {"chromo", "SU2_C1x", "SU2_0"}}) {
    const std::string& named = model;
    CAPTURE(named);
    Simulation run =
        coupled::start(model, concat(coupled::empty(model), "start.", part, "_dot", wave, "start.", part,
                                     "=sin(2*pi*z/L);mean.error=(", part, "_dot-0.2*cos(2*pi*z/L))^2",
                                     model == "dilaton" ? ";flagChiralPS=true;PS_type=2;PS_version=3" : ""));
    CHECK(observed(run, "error") < 1e-30);
    CHECK(run.measure()["norm_" + field]["<|E|^2>"] == near(0.02, 1e-13));
    if (model != "dilaton") continue;
    auto spectra = run.spectra();
    CHECK(spectra["norm_U1_1"]["E"][1] < 1e-30);
    const auto& helicities = spectra["chiral_Elec_U1_1"];
    double both = 0;
    for (const auto& [name, values] : helicities)
      both += name.starts_with("k") || name == "multiplicity" ? 0 : values[0];
    CHECK(both == near(spectra["norm_U1_1"]["E"][0], 1e-12));
  }
}

TEST_CASE("the Chern-Simons rate takes the velocity of the links") {
  const std::string words =
      isotropic + "start.SU2_C1x_dot=0.3;N=4;evolver=RK2;dt=0.01;measureTopology=true;start.phi=0.7;";
  const auto rate_of = [&](const std::string& model, const std::string& more) {
    return coupled::start(model, coupled::empty(model) + words + more).measure()["chern_simons"]["rate"];
  };
  const double plain = rate_of("chromo", "alphaLambda_AxionSU2=0");
  CHECK(plain != 0);
  CHECK(rate_of("chromo", "axionReference=0") == near(plain, 1e-13));
  CHECK(rate_of("dressed", "") == near(plain, 1e-13));
}

TEST_CASE("the energies in the cores of defects hold the couplings") {
  const std::string words = "N=6;evolver=RK2;dt=0.01;walls.w=phi;core.w=1+0*(phi+chi);";
  const double volume = std::pow(6 * coupled::dx * coupled::a0, 3);
  Simulation gauged = coupled::start("dressed", coupled::words_of("dressed") + coupled::units + words + "kCutOff=4");
  auto all = gauged.measure();
  CHECK(all["defects_w"]["EE"] / volume == near(all["energies"]["E^kin_U10"] + all["energies"]["E^kin_SU2"], 1e-12));
  CHECK(all["defects_w"]["EB"] / volume == near(all["energies"]["E^grad_U10"] + all["energies"]["E^grad_SU2"], 1e-12));
  all = coupled::start("curved", coupled::words_of("curved") + coupled::units + words + "kCutOff=4").measure();
  CHECK(all["defects_w"]["Ekin"] / volume == near(all["energies"]["E^kin_scal0"], 1e-12));
}

TEST_CASE("combinations that the couplings exclude are refused with their reason") {
  const std::string rest = "N=6;dt=0.01;";
  check_coupled_refusals(
      "dilaton", coupled::empty("dilaton") + rest,
      {{"evolver=LF", "must be a Verlet or Runge-Kutta evolver"},
       {"evolver=VV2;dimensions=2", "must be 3"},
       {"evolver=VV2;initial_amplitudes=-9e18", "the kinetic function of U1_0 is -0.3"},
       {"evolver=VV2;start.phi=-6*(x>1)*(y>2)",
        "the kinetic function of U1_0 is not positive at x = 1.2, y = 2.4, z = 0."},
       {"evolver=VV2;walls.w=phi;doDiffusion=true;tmaxdiff=1;dtdiff=0.01", "a kinetic function or a mass"},
       {"evolver=VV2;walls.w=phi;fixedBackground=true;t0=1;tMax=2;doResolutionPreserving=true;sRP=0",
        "a kinetic function or a mass"}});
  check_coupled_refusals("proca", coupled::empty("proca") + rest,
                         {{"evolver=LF", "a mass that holds a scalar"},
                          {"slope=0;m2=0", "the mass squared of U1_0 is 0"},
                          {"slope=0;m2=1e-12;precision=float", "rounding would swamp"},
                          {"slope=0;m2=1e6;kCutOff=9", "is unstable"}});
  check_coupled_refusals("chromo", coupled::empty("chromo") + rest, {{"evolver=VV2", "the axion's coupling"}});
  check_coupled_refusals("massive_axion", coupled::empty("massive_axion") + rest,
                         {{"evolver=RK2;f=2", "Return the number 1"}});
  check_coupled_refusals(
      "curved", coupled::empty("curved") + rest,
      {{"evolver=VV2", "the field-space metric"},
       {"evolver=RK2;initial_amplitudes=0 0 6e18", "the metric is not positive"},
       {"evolver=RK2;start.sigma=4*(z>1)", "the field-space metric is not positive at x = 0, y = 0, z = 1.2."},
       {"evolver=RK2;startTemperature.phi=1", "this metric mixes the fields"}});
}

TEST_CASE("a function that stops being positive ends the run with its place and time, and keeps what was written") {
  // Only the site with the fastest start reaches phi = -2.5, and the spacing is too large for its neighbours to matter.
  const std::string words =
      in_flat_space + "N=8;dx=100;tMax=2;tOutputFreq=0.1;start.phi_dot=-1-4*(x>450)*(x<550)*(y>650)*(z<50);";
  for (const auto& [model, own, name] : std::vector<std::array<std::string, 3>>{
           {"proca", without_charge + "slope=0.8;evolver=VV2", "the mass squared of U1_0"},
           {"proca_marching", without_charge + "slope=0.8;evolver=PV2", "the mass squared of U1_0"},
           {"dilaton_marching", "initial_amplitudes=0;slope=0.6;evolver=VV2", "the kinetic function of U1_0"},
           {"dilaton", "initial_amplitudes=0;slope=0.6", "the kinetic function of U1_0"},
           {"curved", "initial_amplitudes=0 0 0;bend=0.4", "the field-space metric"},
           {"curved_marching", "initial_amplitudes=0 0 0;bend=0.4", "the field-space metric"}}) {
    const Scratch out;
    const std::string error = error_of<RunError>([&, &model = model, &own = own] {
      run(model, coupled::latest(concat(words, own, ";outputfile=", out.path())));
    });
    INFO(error);
    CHECK(contains(error, name + " is not positive at x = 500, y = 700, z = 0."));
    REQUIRE(contains(error, "At t = "));
    CHECK(std::abs(std::stod(error.substr(error.find("At t = ") + 7)) - pi / 6) < 0.015);
    CHECK(read_table(out.path("average_energies.txt")).size() == 6);
  }
}

TEST_CASE("an edit that leaves a function negative is not made, and a potential with a function can be edited") {
  Simulation run = coupled::start("dilaton", coupled::empty("dilaton") + "N=6;evolver=VV2;dt=0.01");
  const std::string error = error_of([&] { run.edit<double>("phi", [](Field<double, 3>& phi) { phi = -6; }); });
  CHECK(contains(error, "this edit is not made. At t = 0, the kinetic function of U1_0 is not positive"));
  run.edit<double>("U1_0_Ax", [](Field<double, 3>& potential) { potential = 0.3; });
  CHECK(run.measure()["energies"]["E^grad_mass_U10"] ==
        near(2 * 0.09 / (2 * coupled::beta * std::pow(coupled::a0, 2)), 1e-14));
  CHECK_NOTHROW(run.step());
}

TEST_CASE("a change of keys that is refused leaves no trace in a run with couplings") {
  for (const auto& [model, key] :
       detail::KeyValues{{"proca", "m2=1e6"}, {"dilaton", "slope=400"}, {"curved", "bend=900"}}) {
    const std::string words = concat(coupled::words_of(model), coupled::units, "N=6;kCutOff=4;dt=0.05;evolver=RK3_3");
    INFO(words);
    Simulation tried = coupled::start(model, words);
    Simulation plain = coupled::start(model, words);
    for (Simulation* const run : {&tried, &plain}) run->advance(0.1);
    CHECK_THROWS_AS(tried.set({key}), InputError);
    CHECK(tried.measure()["energies"] == plain.measure()["energies"]);
    for (Simulation* const run : {&tried, &plain}) run->advance(0.2);
    CHECK(tried.measure()["energies"] == plain.measure()["energies"]);
  }
}

TEST_CASE("a measurement has the couplings of the present fields, whenever the last one was") {
  for (const auto& [model, evolver] :
       detail::KeyValues{{"curved", "RK3_3"}, {"dilaton", "VV2"}, {"dilaton", "RK3_3"}, {"proca", "VV4"}}) {
    const std::string words =
        concat(coupled::words_of(model), coupled::units, "N=6;kCutOff=4;dt=0.05;evolver=", evolver);
    INFO(words);
    const Scratch out;
    Simulation watched = coupled::start(model, words);
    for (int steps = 1; steps <= 3; ++steps) {
      watched.step();
      const auto energies = watched.measure()["energies"];
      const std::string file = out.path(concat(steps, ".h5"));
      watched.save(file);
      CHECK(Simulation::resume(file).measure()["energies"] == energies);
    }
  }
}

TEST_CASE("the count of changes rises when a field takes over the memory of a copy that was written later") {
  const Laboratory lab("dilaton", coupled::empty("dilaton") + "N=6;evolver=VV2;dt=0.01");
  const detail::Storages field{lab.gauge().fields()[0]};
  const detail::Storages copy{lab.gauge().fields()[1]};
  for (int turn = 0; turn < 3; ++turn) {
    detail::mark_changed(field);
    const std::uint64_t before = detail::count_changes(field);
    detail::mark_changed(copy);
    detail::swap_contents(field, copy);
    CHECK(detail::count_changes(field) > before);
  }
}

TEST_CASE("a changed function must be positive where the scalars are, and not where they started") {
  Simulation run =
      coupled::start("dilaton", coupled::empty("dilaton") + "N=6;evolver=VV2;dt=0.01;initial_amplitudes=1.461e18");
  run.edit<double>("phi", [](Field<double, 3>& phi) { phi = -1; });
  CHECK_NOTHROW(run.set({"slope=-2"}));
  CHECK(contains(error_of([&] { run.set({"slope=2"}); }), "the kinetic function of U1_0 is not positive"));
}

TEST_CASE("formulas know the energy of a mass, and the Gauss law of a uniform charge holds") {
  Simulation run =
      coupled::start("proca", coupled::empty("proca") +
                                  "N=6;evolver=VV2;dt=0.01;start.psi_re=1;start.psi_im_dot=0.3;start.U1_0_Ax=0.2;"
                                  "mean.of_mass=U1_0_mass_energy");
  run.advance(0.2);
  auto found = run.measure();
  CHECK(found["observables"]["of_mass"] ==
        near(found["energies"]["E^kin_mass_U10"] + found["energies"]["E^grad_mass_U10"], 1e-13));
  CHECK(found["gauss_U1_0"]["av|LHS-RHS|_over_av|LHS+RHS|"] < 1e-13);
}

TEST_SUITE("long") {
  TEST_CASE("a flat field space in curved coordinates moves as it does in straight ones") {
    Simulation run = coupled::start("curved", in_flat_space + "N=4;dx=1;initial_amplitudes=0.5 1 0");
    for (const double t : {1.0, 2.5, 5.0}) {
      run.advance(t);
      CHECK(std::abs(run.measure()["scalar_0"]["<phi>"] - (std::cos(t) - std::pow(std::cos(2 * t), 2) / 2)) < 1e-7);
    }
  }

  TEST_CASE("an oscillating kinetic function amplifies a mode as its equation says") {
    for (const char* evolver : {"RK4_5", "VV4"}) {
      Simulation run = coupled::start(
          "dilaton", concat(in_flat_space, "N=16;lSide=4*pi;initial_amplitudes=1;start.U1_1_Ax=1e-5*cos(z/2);",
                            "mean.amplitude=2e5*U1_1_Ax*cos(z/2);evolver=", evolver));
      run.advance(20);
      CHECK(std::abs(observed(run, "amplitude") + 1.20735) < 1e-4);
    }
  }

  TEST_CASE("an axion drives an isotropic SU(2) field as its equations say") {
    const std::string words = in_flat_space + without_doublet + isotropic +
                              "N=4;dx=0.05;initial_amplitudes=0;start.phi_dot=0.5;alphaLambda_AxionSU2=2*m_p;";
    Simulation run = coupled::start("chromo", words);
    run.advance(2);
    CHECK(std::abs(run.measure()["scalar_0"]["<phi>"] + 1.469996) < 1e-5);
  }

  TEST_CASE("a rolling axion makes one tensor mode of SU(2) grow") {
    const std::string words = in_flat_space + without_doublet +
                              "N=16;lSide=pi;f_star=1e4;m2=0;initial_amplitudes=0;start.phi_dot=-2;alphaLambda_"
                              "AxionSU2=1e-4*m_p;start.SU2_C3z=1;"
                              "start.SU2_C1x=1+1e-4*cos(2*z);start.SU2_C2y=1-1e-4*cos(2*z);start.SU2_C2x=-1e-4*sin(2*z)"
                              ";start.SU2_C1y=-1e-4*sin(2*z);"
                              "mean.mode=1e4*(SU2_C1x-SU2_C2y)*cos(2*z);";
    const auto growth_with = [&](const std::string& reference) {
      Simulation run = coupled::start("chromo", words + reference);
      run.advance(1);
      return observed(run, "mode");
    };
    const double growth = growth_with("");
    CHECK(growth == near(std::cosh(std::sqrt(2)), 0.003));
    const double moved = growth_with("axionReference=-50");
    CHECK((moved != growth && moved == near(growth, 0.003)));
  }
}

}  // namespace templat::test
