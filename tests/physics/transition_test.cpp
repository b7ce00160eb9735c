// First-order transitions, with a given wall speed and with a scalar.

#include <filesystem>
#include <numbers>

#include "physics/fluid_words.hpp"
#include "templat/physics/fluid/critical_bubble.hpp"
#include "templat/physics/fluid/nucleation.hpp"

namespace templat::test {
namespace {

/// The distance of a site, by its position in a gathered array, from the nearest image of a point.
double distance_of_site(std::size_t site, int side, int dimensions, double dx, const double* point) {
  double squared = 0;
  for (int d = dimensions - 1; d >= 0; --d, site /= side) {
    const double apart = dx * static_cast<double>(site % side) - point[d];
    const double nearest = apart - dx * side * std::rint(apart / (dx * side));
    squared += nearest * nearest;
  }
  return std::sqrt(squared);
}

/// The free energy of scalar_fluid at its defaults, but for a constant.
std::array<double, 2> free_energy_of_example(double phi) {
  const double depth = 0.5 * (1 - std::pow(0.8, 4));
  return {2 * std::pow(phi * (1 - phi), 2) - depth * phi * phi * (3 - 2 * phi),
          phi * (1 - phi) * (4 - 8 * phi - 6 * depth)};
}

TEST_CASE("one bubble tends to the self-similar flow of its kind" * doctest::test_suite("long")) {
  struct Case {
    int dimensions;
    int side;
    double kappa_tolerance;
    double centre_tolerance;
    std::array<std::array<double, 3>, 3> speed_kappa_centre;
  };
  const std::vector<Case> cases{
      {1, 1024, 0.01, 0.001, {{{0.45, 0.33439, 0.77770}, {0.62, 0.46714, 0.85733}, {0.92, 0.24233, 0.91865}}}},
      {2, 192, 0.04, 0.015, {{{0.45, 0.34830, 0.68586}, {0.62, 0.50923, 0.79553}, {0.92, 0.25256, 0.84074}}}},
      {3, 64, 0.05, 0.07, {{{0.45, 0.34690, 0.64391}, {0.62, 0.52403, 0.76734}, {0.92, 0.25763, 0.79928}}}}};
  for (const auto& [precision, energy_tolerance] : {std::pair{"double", 1e-13}, {"float", 1e-6}})
    for (const Case& each : cases)
      for (const auto& [speed, kappa, centre] : each.speed_kappa_centre) {
        const int d = each.dimensions;
        const std::vector<double> middle(d, (each.side - 1) / 2.0);
        std::string list = "0";
        for (const double x : middle) list += concat(" ", x);
        const std::string words = concat("N=", each.side, ";tMax=", each.side, ";dimensions=", d, ";wallSpeed=", speed,
                                         ";precision=", precision, ";bubbleList=", list);
        CAPTURE(words);
        Laboratory lab("higgsless", "withGWs=false;transitionStrength=0.2;dx=1;dt=0.25;nucleation=list;" + words);
        const auto kappa_at = [&, speed = speed](double t) {
          lab.evolve_to(t);
          const double ball =
              std::array{2.0, std::numbers::pi, 4 * std::numbers::pi / 3}[d - 1] * std::pow(speed * t, d);
          return lab.simulation.measure()["fluid"]["K"] * 1.2 * std::pow(each.side, d) / (0.2 * ball);
        };
        const double early = kappa_at(each.side / 4.0);
        CHECK(2 * kappa_at(each.side / 2.0) - early == near(kappa, each.kappa_tolerance));
        CHECK(mean_where(at_sites(lab, "fluid_e"), [&](std::size_t site) {
                return distance_of_site(site, each.side, d, 1, middle.data()) < each.side / 8.0;
              }) == near(centre, each.centre_tolerance));
        CHECK(lab.energy() == near(1.2, energy_tolerance));
      }
}

TEST_CASE("exponential nucleation has the statistics of its Poisson process" * doctest::test_suite("long")) {
  double bubbles = 0;
  double broken = 0;
  for (int seed = 1; seed <= 100; ++seed) {
    Laboratory lab("higgsless", concat("withGWs=false;dimensions=1;N=800;lSide=200;wallSpeed=1;baseSeed=", seed));
    bubbles += static_cast<double>(lab.matter->state.list("bubbles").size()) / 2 / 100;
    for (const double arrival : lab.values("fluid_t_c"))
      broken += std::clamp(0.5 + (std::log(100) - arrival) / 0.25, 0.0, 1.0) / 800 / 100;
  }
  CHECK(bubbles == near(100, 0.05));
  CHECK(std::abs(broken - (1 - 1 / std::numbers::e)) < 0.03);
}

TEST_CASE("tiles and cells find the bubbles and the times of arrival that a full search does") {
  for (const auto& [dimensions, side, length] : {std::tuple{1, 203, 60}, {2, 45, 18}, {3, 20, 9}}) {
    Laboratory lab("higgsless", concat("withGWs=false;dt=0.01;baseSeed=5;t0=3;dimensions=", dimensions, ";N=", side,
                                       ";lSide=", length));
    const auto nucleation = templat_fluid::Nucleation{templat_fluid::Nucleation::exponential, 1, 0.8};
    std::vector<double> kept;
    for (const templat_fluid::Bubble& candidate : candidates_of(nucleation, lab.universe, 3)) {
      bool is_reached = false;
      for (std::size_t at = 0; at < kept.size(); at += 1 + dimensions) {
        double squared = 0;
        for (int d = 0; d < dimensions; ++d)
          squared += std::pow(std::remainder(candidate.position[d] - kept[at + 1 + d], length), 2);
        is_reached = is_reached || kept[at] + std::sqrt(squared) / 0.8 <= candidate.t;
      }
      if (is_reached) continue;
      kept.push_back(candidate.t);
      kept.insert(kept.end(), candidate.position.begin(), candidate.position.begin() + dimensions);
    }
    CHECK(kept.size() > 60);
    CHECK(kept[0] == 3);
    CHECK(lab.matter->state.list("bubbles") == kept);

    const double dx = lab.universe.geometry.dx;
    std::vector<double> arrivals(lab.lattice.sites(), HUGE_VAL);
    for (std::size_t site = 0; site < arrivals.size(); ++site)
      for (std::size_t at = 0; at < kept.size(); at += 1 + dimensions) {
        double squared = 0;
        for (std::size_t d = 0, stride = arrivals.size() / side; stride > 0; ++d, stride /= side) {
          const double apart = templat_fluid::nearest_image(dx * (site / stride % side) - kept[at + 1 + d], dx * side);
          squared += apart * apart;
        }
        arrivals[site] = std::min(arrivals[site], kept[at] - 3 + std::sqrt(squared) / 0.8);
      }
    CHECK(lab.values("fluid_t_c") == arrivals);
  }
}

TEST_CASE("the critical bubble has its known height, radius and action") {
  using templat_fluid::solve_critical_bubble;
  CHECK(solve_critical_bubble(free_energy_of_example, 0, 1, 1).centre() == near(0.440835, 1e-4));
  // The vacua are found from beside them, and may lie either way round.
  for (const double sign : {1, -1}) {
    const auto mirrored = [&](double phi) {
      const auto [value, slope] = free_energy_of_example(sign * (phi - 2));
      return std::array{value, sign * slope};
    };
    const templat_fluid::CriticalBubble bubble = solve_critical_bubble(mirrored, 2 + sign * 0.1, 2 + sign * 1.3, 3);
    CHECK(sign * (bubble.centre() - 2) == near(0.919925, 1e-4));
    CHECK(bubble.radius == near(2.1818, 1e-4));
    CHECK(bubble.action == near(5.6663, 1e-4));
    double gradient = 0;
    for (std::size_t i = 0; 2 * i < bubble.profile.size(); ++i)
      gradient += 4 * std::numbers::pi * bubble.spacing * std::pow(i * bubble.spacing * bubble.profile[2 * i + 1], 2);
    CHECK(bubble.action == near(gradient / 3, 1e-4));
  }
}

TEST_CASE("a bubble under the critical size shrinks, and a larger one grows" * doctest::test_suite("long")) {
  for (const double stretch : {0.9, 1.2}) {
    Laboratory lab("scalar_fluid", concat("N=32;lSide=16;nucleation=list;bubbleList=0 8 8 8;bubbleStretch=", stretch));
    const std::vector<double> phi = lab.values("scalar_0");
    CHECK(*std::max_element(phi.begin(), phi.end()) == near(0.919925, 1e-4));
    const double first = lab.simulation.measure()["transition"]["broken"];
    lab.evolve_to(8);
    const double ratio = lab.simulation.measure()["transition"]["broken"] / first;
    CHECK((stretch < 1 ? ratio < 0.5 : ratio > 1.5));
  }
}

TEST_CASE("the drag brings a planar wall to the speed of the steady detonation" * doctest::test_suite("long")) {
  const std::string words = "dimensions=1;eta=0.6;nucleation=list;bubbleList=0 20;dt=0.025;tMax=100;";
  Laboratory flat("scalar_fluid", words + "N=1600;lSide=200");
  const double energy = flat.energy();
  flat.evolve_to(60);
  const double broken = flat.simulation.measure()["transition"]["broken"];
  flat.evolve_to(100);
  auto walls = flat.simulation.measure()["transition"];
  CHECK(100 * (walls["broken"] - broken) / 40 == near(0.818316, 0.01));
  CHECK(walls["wall_speed"] == near(0.818316, 0.01));
  CHECK(flat.energy() == near(energy, 2e-6));

  Laboratory expanding("scalar_fluid", words + "N=160;lSide=40;expansion=true;fStar=0.01*m_p");
  expanding.evolve_to(30);
  CHECK(std::abs(expanding.simulation.measure()["energy_conservation"]["rel_diff_friedmann"]) < 1e-4);
}

TEST_CASE("later bubbles keep the temperature, never overshoot, and account for their energy") {
  // The second overlaps the first, the third lies inside it, and the fourth is rounded to the step at 0.5.
  const std::string words =
      "dimensions=1;N=160;lSide=40;dt=0.05;tMax=1;start.fluid_vx=0.1;nucleation=list;mean.heat=fluid_T;mean.flow="
      "fluid_vx;extremes=true;bubbleStretch=3;bubbleList=0 10 0 10.5 0.3 10";
  Simulation without = simulate("scalar_fluid", words);
  Simulation with = simulate("scalar_fluid", words + " 0.52 30");
  CHECK(with.measure()["observables"]["heat"] == near(1, 1e-13));
  CHECK(mean(with.field("fluid_T")) == near(1, 1e-13));
  CHECK(with.measure()["extremes_scalar_0"]["max"] > 0.6);
  CHECK(with.measure()["extremes_scalar_0"]["max"] < 1 - std::pow(1 - 0.440835, 2));
  for (Simulation* each : {&without, &with}) each->advance(0.5);
  auto before = without.measure();
  auto after = with.measure();
  CHECK(before["transition"]["bubbles"] == 2);
  CHECK(before["transition"]["E_added"] == 0);
  CHECK(after["transition"]["bubbles"] == 3);
  CHECK(after["transition"]["E_added"] == near(after["energies"]["E_tot"] - before["energies"]["E_tot"], 1e-10));
  CHECK(std::abs(after["transition"]["E_added"]) > 0.01);
  for (const char* mean : {"heat", "flow"})
    CHECK(after["observables"][mean] == near(before["observables"][mean], 1e-13));
  with.finish();
  CHECK(with.measure()["energy_conservation"]["energy_cons"] < 1e-6);

  Simulation expanding = simulate("scalar_fluid", words + " 0.52 30;expansion=true;fStar=0.1*m_p");
  expanding.advance(0.5);
  CHECK(std::abs(expanding.measure()["energy_conservation"]["rel_diff_friedmann"]) < 1e-14);
}

TEST_CASE("the efficiency of the waves follows from K at every step") {
  Simulation run = simulate("higgsless", "N=12;lSide=3;dt=0.08;tMax=1.6;baseSeed=2;fStar=0.5*m_p");
  CHECK(run.spectra()["wave_efficiency"]["Omega_tilde"][0] == 0);
  double integral = 0;
  for (double last = run.measure()["fluid"]["K"]; run.t() < 1.59;) {
    run.step();
    const double next = run.measure()["fluid"]["K"];
    integral += 0.04 * (std::pow(std::exchange(last, next), 2) + next * next);
  }
  auto spectra = run.spectra();
  const double separation = 3 / std::cbrt(run.measure()["transition"]["bubbles"]);
  CHECK(spectra["wave_efficiency"]["I"][0] == near(integral, 1e-12));
  CHECK(spectra["wave_efficiency"]["R_star"][0] == near(separation, 1e-14));
  CHECK(spectra["wave_efficiency"]["Omega_tilde"][0] ==
        near(spectra["energies_gws"]["rhoGW"][0] / (0.25 * 1.05 * 1.05 * separation * integral), 1e-12));
}

TEST_CASE("each model with a fluid has the same bits on any ranks, and across a resume") {
  const std::vector<std::pair<std::string, std::string>> examples{
      {"fluid", "N=12;fluidViscosity=0.01;expansion=true;fluidEoS=0.2;evolver=RK4_5;withGWs=true;doLFforGWs=false"},
      {"higgsless", "N=13;lSide=3.25;nucleationRate=4"},
      {"higgsless", "dimensions=2;N=19;lSide=4.75;nucleationRate=4;withGWs=false;precision=float;expansion=true"},
      {"scalar_fluid", "N=14;lSide=9;nucleation=exponential;nucleationRate=5;wallSpeed=1;withGWs=true"}};
  for (const auto& [model, own] : examples) {
    const Scratch scratch;
    const std::string words = own + ";dt=0.05;baseSeed=7;tOutputFreq=0.1;tOutputInfreq=0.4;outputfile=";
    CAPTURE(words);
    run(model, concat(words, scratch.path("parts/"), ";tMax=0.4;tBackupFreq=0.4"));
    resume(scratch.path(concat("parts/", model, "_backup.h5")), "tMax=0.8");
    if (Communicator().rank() != 0) continue;
    run(model, concat(words, scratch.path("whole/"), ";tMax=0.8"), alone());
    int compared = 0;
    for (const auto& file : std::filesystem::directory_iterator(scratch.path("whole"))) {
      const std::string name = file.path().filename();
      // A GPU's Fourier transforms agree only to rounding between some numbers of ranks.
      const bool is_transformed = name.starts_with("spectra_") || contains(name, "gws") || contains(name, "wave");
      if (!name.ends_with(".txt") || (on_gpu && Communicator().size() > 3 && (is_transformed || model == "fluid")))
        continue;
      CHECK_MESSAGE(contents(file.path()) == contents(scratch.path("parts/" + name)), name);
      ++compared;
    }
    CHECK((compared > 4 || on_gpu));
  }
}

TEST_CASE("a loaded transition goes on where it was, whatever t0 is") {
  for (const std::string model : {"higgsless", "scalar_fluid"}) {
    CAPTURE(model);
    const Scratch scratch;
    const std::string words =
        "dimensions=1;N=200;lSide=100;dt=0.1;withGWs=false;nucleation=exponential;wallSpeed=0.5;"
        "nucleationRate=0.3;baseSeed=3;t0=1;tBackupFreq=4;outputfile=";
    run(model, concat(words, scratch.path(""), ";tMax=5"));
    Simulation whole = simulate(model, concat(words, scratch.path("whole/"), ";tMax=9"));
    const std::string saved = concat("load_file=", scratch.path(model + "_backup.h5"));
    Simulation loaded = simulate(model, saved + ";t0=5;tMax=9");
    for (Simulation* each : {&whole, &loaded}) each->finish();
    for (const char* column : {"broken", "bubbles"})
      CHECK(loaded.measure()["transition"][column] == near(whole.measure()["transition"][column], 1e-12));
    if (model == "higgsless") continue;
    CHECK(contains(error_of<InputError>([&] { simulate(model, saved + ";eta=12;tMax=9"); }), "eta dt <= 1"));
    CHECK(contains(error_of<InputError>([&] { loaded.set({"eta=12"}); }), "eta dt <= 1"));
  }
}

TEST_CASE("the bubbles that a run lists give the same run again") {
  const Scratch scratch;
  const std::string words = "dimensions=2;N=24;lSide=6;t0=1/3;tMax=7;dt=0.1;withGWs=false;outputfile=";
  run("higgsless", words + scratch.path("first/;baseSeed=4"));
  run("higgsless", words + scratch.path("again/;nucleation=list;bubbleFile=") + scratch.path("first/bubbles.txt"));
  const Table walls = read_table(scratch.path("first/average_transition.txt"));
  CHECK(walls.back()[1] == 1);
  CHECK(walls.back()[2] == read_table(scratch.path("first/bubbles.txt")).size());
  CHECK(relative_difference(column(read_table(scratch.path("again/average_fluid.txt")), 2),
                            column(read_table(scratch.path("first/average_fluid.txt")), 2)) < 1e-10);
}

TEST_CASE("a transition refuses what it cannot do, and warns of what it cannot resolve") {
  const std::string box = "N=24;dimensions=2;withGWs=false;lSide=6";
  check_refusals("higgsless", box,
                 {{"wallSpeed=0", "wallSpeed"},
                  {"wallSpeed=1.01", "at most 1"},
                  {"transitionStrength=-0.1", "transitionStrength"},
                  {"fluidEoS=0.3", "must be 1/3"},
                  {"nucleationRate=200", "the limit is 10000000"},
                  {"nucleation=simultaneous", "bubbleCount"},
                  {"nucleation=simultaneous;bubbleCount=2e7", "bubbleCount"},
                  {"nucleation=list", "exactly one"},
                  {"nucleation=list;bubbleList=0 1 2 3", "Give 3 for each bubble"},
                  {"nucleation=list;bubbleList=0 1 2 -1 1 2", "for bubble 2, which is before t0"},
                  {"nucleation=list;bubbleFile=no_such_file.txt", "cannot be used"},
                  {"regridN=48;regridTimes=1", "its walls are one cell thick"}});
  check_refusals("scalar_fluid", "N=24;dimensions=2;lSide=12",
                 {{"eta=11", "a^alpha eta dt <= 1"},
                  {"eta=-1", "Make it 0 or more"},
                  {"fluidEoS=0.3", "must be 1/3"},
                  {"supercooling=1.05", "is not below"},
                  {"supercooling=0.999", "cannot be bracketed"},
                  {"epsilon=2;strength=0.2", "the same minimum"},
                  {"brokenValue=0.1", "the same minimum"},
                  {"bubbleField=chi", "bubbleField"},
                  {"nucleation=exponential", "wallSpeed"},
                  {"friction.phi=1", "cannot be combined with a fluid"}});
  check_refusals("scalar_fluid", "N=24", {{"lSide=8.7", "over a quarter of the box. Raise lSide to 9"}});
  CHECK(has_warned(simulate("higgsless", box + ";bubbleList=0 1 2"), "it needs nucleation = list"));
  CHECK(has_warned(simulate("higgsless", box + ";fluidTemperature=2"), "takes fluidDensity"));
  CHECK(has_warned(simulate("higgsless", box + ";nucleationRate=2"), "does not resolve them"));
  CHECK(has_warned(simulate("higgsless", box + ";wallSpeed=0.3;transitionStrength=0.5"), "no wall of this speed"));
  CHECK(has_warned(simulate("scalar_fluid", "N=24;dimensions=2;lSide=24"), "does not resolve it"));

  Simulation sluggish = simulate("scalar_fluid",
                                 "dimensions=1;N=200;lSide=50;nucleation=exponential;nucleationRate=20;wallSpeed=1;"
                                 "bubbleStretch=0.1;tMax=1;dt=0.05;baseSeed=1");
  sluggish.finish();
  CHECK(has_warned(sluggish, "candidates for bubbles run out"));
  CHECK(contains(
      error_of<RunError>([] {
        simulate("scalar_fluid",
                 "dimensions=1;N=80;lSide=20;dt=0.05;strength=0.9;nucleation=list;bubbleList=0.1 9 0.1 9 0.1 9 0.1 9")
            .finish();
      }),
      "radiation A is not positive"));
}

}  // namespace
}  // namespace templat::test
