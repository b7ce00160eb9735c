// What the couplings must conserve: their forces follow from the energy, and their stress from the momentum.

#include <numbers>

#include "laboratory.hpp"
#include "physics/coupled_words.hpp"
#include "templat/lattice/algebra.hpp"

namespace templat::test {
namespace {

using namespace detail;
using Arrays = std::map<std::string, std::vector<double>>;

Arrays arrays_of(const Laboratory& lab) {
  Arrays arrays;
  for (const std::string& name : lab.array_names()) arrays[name] = lab.values(name);
  return arrays;
}

/// The arrays after one Euler step, which adds `duration` times their rates. The state is then put back.
Arrays after_euler_step(const Laboratory& lab, double duration) {
  const Arrays before = arrays_of(lab);
  lab.matter->engine().stage({.a = coupled::a0, .dt = duration, .advance = 1, .last = true});
  Arrays after = arrays_of(lab);
  for (const auto& [name, values] : before) lab.set(name, values);
  return after;
}

/// The derivative of H = a^(3 + alpha) times the sum of the energy densities, where change(h) moves the state by h.
double slope_of_energy(Laboratory& lab, const std::function<void(double)>& change) {
  const auto at = [&](double h) {
    change(h);
    return lab.energy() * std::pow(coupled::a0, 3 + coupled::alpha) * static_cast<double>(lab.lattice.sites());
  };
  constexpr double h = 2e-3;
  const double slope = (8 * (at(h) - at(-h)) - (at(2 * h) - at(-2 * h))) / (12 * h);
  change(0);
  return slope;
}

double slope_by(Laboratory& lab, const Arrays& state, const std::string& name, int site) {
  return slope_of_energy(lab, [&](double h) {
    std::vector<double> values = state.at(name);
    values[site] += h;
    lab.set(name, values);
  });
}

std::string momentum_of(const std::string& field) {
  return field.starts_with("Re_") || field.starts_with("Im_") ? field.substr(0, 3) + "pi_" + field.substr(3)
                                                              : "pi_" + field;
}

Su2<double> link_at(const Arrays& state, int axis, int site) {
  Su2<double> link;
  for (int c = 0; c < 4; ++c) link[c] = state.at(concat("SU2Fld_0_", axis, "_", c))[site];
  return link;
}

/// A link turns by exp(i x sigma), and x and p obey Hamilton's equations with the factor beta g dx / 4. The momentum
/// also turns with the link, which matters where an axion has left it another direction than the velocity.
void check_equations_of_link(Laboratory& lab, const Arrays& state, const Arrays& next, int axis, int site) {
  const double factor = coupled::beta * 0.9 * coupled::dx / 4;
  const Su2<double> link = link_at(state, axis, site);
  const Su2<double> turn = link_at(next, axis, site) * dagger(link);
  const double angle = std::acos(turn[0]);
  Su2<double> velocity{};
  Su2<double> stored{};
  for (int b = 1; b <= 3; ++b) {
    velocity[b] = turn[b] * angle / std::sin(angle);
    stored[b] = state.at(concat("pi_SU2Fld_0_", axis, "_", b))[site];
  }
  const Su2<double> turning = velocity * stored - stored * velocity;
  for (int b = 1; b <= 3; ++b) {
    const std::string momentum = concat("pi_SU2Fld_0_", axis, "_", b);
    CHECK(std::abs(velocity[b] - factor * slope_by(lab, state, momentum, site)) < 3e-9);
    const double slope = slope_of_energy(lab, [&](double h) {
      Su2<double> generator{};
      generator[b] = h;
      for (int c = 0; c < 4; ++c) {
        std::vector<double> values = state.at(concat("SU2Fld_0_", axis, "_", c));
        values[site] = (exponential(generator) * link)[c];
        lab.set(concat("SU2Fld_0_", axis, "_", c), values);
      }
    });
    CHECK(std::abs(next.at(momentum)[site] - stored[b] - turning[b] + factor * slope) < 3e-9);
  }
}

/// The largest violations that a run has reported.
struct Errors {
  double friedmann = 0;
  double gauss = 0;
};

/// After a time from a rough start that obeys the constraints.
Errors errors_of(const std::string& model, const std::string& evolver, double dt) {
  std::string words = concat(coupled::words_of(model), coupled::units, "N=6;kCutOff=4;evolver=", evolver, ";dt=", dt);
  // A vacuum of the links would obey the Gauss law only as far as the conjugate gradients have gone.
  if (model == "dressed") words += ";ICtype_SU2=PlaneWavesZeroB";
  Laboratory lab(model, words);
  Errors errors;
  for (int look = 1; look <= 10; ++look) {
    lab.evolve_to(0.08 * look);
    errors.friedmann =
        std::max(errors.friedmann, std::abs(std::pow(lab.a_dot(), 2) / lab.constrained_a_dot_squared() - 1));
    for (const Row& row : lab.averages().rows)
      if (row.series.starts_with("gauss_")) errors.gauss = std::max(errors.gauss, row.quantities[0].value);
  }
  CHECK(lab.a() > 1.02 * coupled::a0);
  return errors;
}

Table stress_of(const Laboratory& lab) {
  lab.matter->follower()->kick({coupled::a0, 1 / (2 * std::pow(coupled::a0, 1 + coupled::alpha))});
  Table parts(5);
  for (int c = 0; c < 5; ++c) parts[c] = lab.values(concat("piGWs_", c));
  return parts;
}

}  // namespace

TEST_CASE("with kinetic functions, masses and axions, the rates are the derivatives of the energy") {
  constexpr int site = (5 * 6 + 0) * 6 + 5;  // In a corner of the box.
  for (const std::string model : {"dilaton", "proca", "dressed", "chromo"}) {
    Laboratory lab(model, coupled::empty(model) + "N=6;evolver=RK2;dt=0.01", alone());
    lab.randomise(0.4);
    const Arrays state = arrays_of(lab);
    const Arrays next = after_euler_step(lab, 1);
    for (const auto& [name, values] : state) {
      if (!state.contains(momentum_of(name)) || name.starts_with("SU2Fld")) continue;
      const std::string row = concat(model, " ", name);
      INFO(row);
      const std::string momentum = momentum_of(name);
      const double factor = name.starts_with("scalar") ? 1 : name.starts_with("U1") ? coupled::beta : 0.5;
      CHECK(std::abs(next.at(name)[site] - values[site] - factor * slope_by(lab, state, momentum, site)) < 3e-9);
      CHECK(std::abs(next.at(momentum)[site] - state.at(momentum)[site] + factor * slope_by(lab, state, name, site)) <
            3e-9);
    }
    for (int axis = 1; axis <= 3 * lab.gauge().content.su2_fields; ++axis)
      check_equations_of_link(lab, state, next, axis, site);
  }
}

TEST_CASE("with a full metric, the rates obey the equations of Euler and Lagrange") {
  constexpr int site = 5;
  Laboratory lab("curved", coupled::empty("curved") + "N=6;evolver=RK2;dt=0.01", alone());
  lab.randomise(0.4);
  const Arrays state = arrays_of(lab);
  const Arrays next = after_euler_step(lab, 1);
  // G pi at the site, a time h along the rates.
  const auto canonical = [&](int a, double h) {
    const auto at = [&](const std::string& name) { return (1 - h) * state.at(name)[site] + h * next.at(name)[site]; };
    const double phi = at("scalar_0");
    const double chi = at("scalar_1");
    const double sigma = at("scalar_2");
    const Table metric{{1, chi, 0.3 * sigma},
                       {chi, 1 + chi * chi, 0.3 * phi * sigma},
                       {0.3 * sigma, 0.3 * phi * sigma, 1 + 0.3 * phi}};
    return metric[a][0] * at("pi_scalar_0") + metric[a][1] * at("pi_scalar_1") + metric[a][2] * at("pi_scalar_2");
  };
  std::vector<double> of_all(3);
  for (int a = 0; a < 3; ++a) of_all[a] = slope_by(lab, state, concat("scalar_", a), site);
  for (int a = 0; a < 3; ++a) lab.fill(concat("pi_scalar_", a), [](int, int, int) { return 0; });
  for (int a = 0; a < 3; ++a) {
    // The Lagrangian is the energy less twice its part without the momenta.
    const double of_lagrangian = of_all[a] - 2 * slope_by(lab, state, concat("scalar_", a), site);
    const double rate =
        (8 * (canonical(a, 0.01) - canonical(a, -0.01)) - (canonical(a, 0.02) - canonical(a, -0.02))) / 0.12;
    CHECK(std::abs(rate - of_lagrangian) < 3e-9);
  }
}

TEST_SUITE("long") {
  TEST_CASE("with any coupling, the errors of the Friedmann equation and of the Gauss laws fall as Runge-Kutta's") {
    for (const std::string model : {"curved", "dilaton", "proca", "dressed", "chromo", "massive_axion"}) {
      // Four halvings of dt, since the errors of fourth and fifth order can cancel at one dt in between.
      const Errors coarse = errors_of(model, "RK4_5", 0.08);
      const Errors fine = errors_of(model, "RK4_5", 0.005);
      const double gain = std::pow(15, 4);
      INFO(model, " ", coarse.friedmann, " ", coarse.gauss);
      CHECK(coarse.friedmann >= gain * fine.friedmann);
      CHECK((coarse.gauss >= gain * fine.gauss || coarse.gauss < 1e-13));
    }
  }

  TEST_CASE("a split drift keeps the orders of velocity and position Verlet, and the Gauss laws to rounding") {
    for (const std::string model : {"dilaton", "proca", "dressed"})
      for (const auto& [evolver, order] : {std::pair{"VV2", 2}, {"VV4", 4}, {"PV2", 2}, {"PV4", 4}}) {
        const Errors coarse = errors_of(model, evolver, 0.04);
        const Errors fine = errors_of(model, evolver, 0.02);
        const std::string row = concat(model, " ", evolver, " ", coarse.friedmann);
        INFO(row);
        CHECK(std::log2(coarse.friedmann / fine.friedmann) == near(order, 0.03));
        CHECK(std::max(coarse.gauss, fine.gauss) < 1e-13);
      }
  }

  // For a flow w without divergence, the mean of w . P changes at the rate of that of grad w times the stress.
  TEST_CASE("the stress that drives the waves is the one that moves the momentum") {
    const std::string scalar = "start.phi=0.6*sin(x+2*y+1)+0.5*cos(y);start.phi_dot=0.3*cos(x+y);";
    const std::string vector =
        "_Ax=sin(y+2)+0.5*cos(x+y);start.#_Ay=cos(x+y+1)+0.7*sin(x);start.#_Az=sin(x+y)+cos(y+1)+sin(x+2);"
        "start.#_Ax_dot=cos(y)+0.4*sin(x+y);start.#_Ay_dot=sin(x+1)+cos(x+y);start.#_Az_dot=cos(x+2*y);";
    const auto of_field = [&](const std::string& field) { return join(split("start.#" + vector, "#"), field); };
    for (const auto& [model, start] : std::vector<std::pair<std::string, std::string>>{
             {"dilaton", scalar + of_field("U1_0")},
             {"dilaton", scalar + of_field("U1_1")},
             {"curved",
              scalar + "start.chi=sin(x+y+2)+cos(x);start.sigma=0.4*(cos(x+y)+sin(y));start.chi_dot=sin(x);"}}) {
      const auto ratio_at = [&, &model = model, &start = start](int side) {
        const std::string units = concat("alpha=0.6;a0=1.7;f_star=1.461e18;omega_star=0.974e18;kIR=1;N=", side, ";");
        const Laboratory lab(
            model, concat(coupled::words_of(model), units, start, "kCutOff=0;evolver=RK2;dt=0.01;withGWs=true"));
        const double step = 2 * std::numbers::pi / side;
        // The flow is (1, -1, 0) sin(x + y + 0.3).
        const auto mean_flow = [&](const Arrays& arrays) {
          double sum = 0;
          for (int site = 0; site < side * side; ++site) {
            const int x = site / side;
            const int y = site % side;
            const auto at = [&](const std::string& name, int dx = 0, int dy = 0) {
              return arrays.at(name)[((x + dx + side) % side * side + (y + dy + side) % side) * side];
            };
            const auto along = [&](const std::string& name) {
              return (at(name, 1, 0) - at(name, -1, 0) - at(name, 0, 1) + at(name, 0, -1)) / (2 * step);
            };
            double density = 0;
            if (model == "curved") {
              const double phi = at("scalar_0");
              const double chi = at("scalar_1");
              const double sigma = at("scalar_2");
              const Table metric{{1, chi, 0.3 * sigma},
                                 {chi, 1 + chi * chi, 0.3 * phi * sigma},
                                 {0.3 * sigma, 0.3 * phi * sigma, 1 + 0.3 * phi}};
              for (int n = 0; n < 9; ++n)
                density -= metric[n / 3][n % 3] * at(concat("pi_scalar_", n / 3)) * along(concat("scalar_", n % 3));
            } else {
              density -=
                  at("pi_scalar_0") * along("scalar_0") + at("pi_U1_0_theta") * along("U1_0_theta") / coupled::beta;
              // The charge of the Gauss law stands in for the divergence of the electric field.
              for (const std::string field : {"U1_0_", "U1_1_"}) {
                const auto centred = [&](const std::string& name, int axis, int dx = 0, int dy = 0) {
                  return (at(concat(name, axis), dx, dy) + at(concat(name, axis), dx - (axis == 1), dy - (axis == 2))) /
                         2;
                };
                const auto slope = [&](int axis, int dx, int dy) {
                  return (centred(field, axis, dx, dy) - centred(field, axis, -dx, -dy)) / (2 * step);
                };
                const double curl = slope(2, 1, 0) - slope(1, 0, 1);
                density -= ((centred("pi_" + field, 1) + centred("pi_" + field, 2)) * curl +
                            centred("pi_" + field, 3) * (slope(3, 1, 0) - slope(3, 0, 1))) /
                           coupled::beta;
              }
              density += at("pi_U1_0_theta") *
                         (at("U1_0_1") + at("U1_0_1", -1, 0) - at("U1_0_2") - at("U1_0_2", 0, -1)) /
                         (2 * coupled::beta);
            }
            sum += std::sin(step * (x + y) + 0.3) * density;
          }
          return sum;
        };
        const double rate = (mean_flow(after_euler_step(lab, 1e-5)) - mean_flow(after_euler_step(lab, -1e-5))) / 2e-5;
        const Table stress = stress_of(lab);
        double expected = 0;
        for (int x = 0; x < side; ++x)
          for (int y = 0, site = x * side * side; y < side; ++y, site += side)
            expected += std::cos(step * (x + y) + 0.3) * (stress[0][site] - stress[3][site]);
        return std::pow(coupled::a0, 1 + coupled::alpha) * expected / rate;
      };
      // The stress takes the values on links as those of the site, which is an error of first order.
      const std::array ratios{ratio_at(16), ratio_at(32), ratio_at(64)};
      INFO(ratios[0], " ", ratios[1], " ", ratios[2]);
      CHECK((8 * ratios[2] - 6 * ratios[1] + ratios[0]) / 3 == near(1, 0.01));
    }
  }
}

TEST_CASE("one colour of SU(2) has the stress of a U(1) field, with a kinetic function and with an axion") {
  const std::string scalars = "N=6;evolver=RK2;dt=0.01;withGWs=true;start.phi=0.8*sin(2*pi*z/L);";
  const auto waves = [](const std::string& field) {
    return concat("start.", field, "x=cos(2*pi*z/L);start.", field, "y=sin(4*pi*z/L);start.", field, "x_dot=0.3;start.",
                  field, "y_dot=cos(2*pi*z/L+1)");
  };
  const Table abelian = stress_of(Laboratory("dressed", coupled::empty("dressed") + scalars + waves("U1_0_A")));
  const Table coloured = stress_of(Laboratory("dressed", coupled::empty("dressed") + scalars + waves("SU2_C2")));
  const Table with_axion = stress_of(Laboratory("chromo", coupled::empty("chromo") + scalars + waves("SU2_C2")));
  const Table without = stress_of(Laboratory(
      "chromo", coupled::latest(coupled::empty("chromo") + scalars + waves("SU2_C2") + ";alphaLambda_AxionSU2=0")));
  for (const int part : {0, 1, 3}) {
    CHECK(relative_difference(coloured[part], abelian[part]) < 1e-13);
    CHECK(relative_difference(with_axion[part], without[part]) < 1e-13);
  }
}

}  // namespace templat::test
