#include "templat/physics/scalars/potential_at.hpp"

#include "laboratory.hpp"
#include "templat/cosmology/potential_table.hpp"
#include "templat/numerics/spline.hpp"

namespace templat::test {
namespace {

using namespace detail;

/// Uses every operation that a potential may.
struct Everything {
  static constexpr int scalars = 2;

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& fields) const {
    using std::abs, std::atan, std::cos, std::cosh, std::exp, std::expm1, std::log, std::log1p, std::pow, std::sin,
        std::sinh, std::sqrt, std::tan, std::tanh, templat::pow;
    const auto& [x, y] = fields;
    Real sum = 1;
    for (const Real& field : fields) sum += pow<3>(field) - 2 / field;
    return terms(sin(x * y) * cos(y) + tan(x) - atan(y) + exp(-x) / sqrt(y), log(y) * log1p(x) + expm1(x) + pow(y, 2.5),
                 sinh(x) * cosh(y) * tanh(x - y), x > y ? x : abs(x - y) * pow<-2>(y), sum, 4.0);
  }
};

void check_against_differences(const std::function<HomogeneousPotential(const std::vector<double>&)>& at,
                               const std::function<double(const std::vector<double>&)>& value) {
  const std::vector<double> phi{0.4, 1.3};
  const double h = 1e-4;
  CHECK(at(phi).value == near(value(phi), 1e-14));
  for (std::size_t f = 0; f < 2; ++f) {
    const auto moved = [&](double step) { return value({phi[0] + (f == 0 ? step : 0), phi[1] + (f == 1 ? step : 0)}); };
    CHECK(at(phi).gradient[f] == near((moved(h) - moved(-h)) / (2 * h), 1e-6));
    CHECK(at(phi).curvature[f] == near((moved(h) - 2 * moved(0) + moved(-h)) / (h * h), 1e-6));
  }
}

struct SplineAt {
  Spline spline;
  double x;
  KOKKOS_INLINE_FUNCTION double operator()(const Index<1>& /*site*/) const { return spline(x); }
};

}  // namespace

TEST_CASE("automatic derivatives agree with finite differences of plain arithmetic") {
  check_against_differences(
      [](const std::vector<double>& phi) {
        const auto first = potential_at(Everything(), Array<double, 2>{phi[0], phi[1]});
        const auto second = curvatures_at(Everything(), {phi[0], phi[1]});
        return HomogeneousPotential{first.value, {first.gradient[0], first.gradient[1]}, {second[0], second[1]}};
      },
      [](const std::vector<double>& phi) {
        return total_of(Everything().potential(Array<double, 2>{phi[0], phi[1]}));
      });
}

TEST_CASE("the shipped models start with their known energies, masses and expansion rates") {
  struct Known {
    const char* model;
    double kinetic, potential, mass_squared, a_dot;
  };
  for (const Known& known :
       {Known{"lphi4", 0.1250002, 0.25, 3, 0.8270974}, Known{"tanh2", 0.1347148, 0.4935749, 0.924158, 0.6388624}}) {
    Laboratory lab(known.model, "N=4;kCutOff=0");
    const Sums sums = lab.averages().sums;
    const ScalarModel& model = *lab.scalars().physics.model;
    CHECK(sums["kinetic"] == near(known.kinetic, 1e-6));
    CHECK(sums["potential"] == near(known.potential, 1e-6));
    CHECK(lab.a_dot() == near(known.a_dot, 1e-6));
    CHECK(lab.scalars().mean_masses_squared()[0] == near(known.mass_squared, 1e-6));
    CHECK(model.at({0, 0}).gradient == std::vector{0.0, 0.0});
    check_against_differences([&](const auto& phi) { return model.at(phi); },
                              [&](const auto& phi) { return model.at(phi).value; });
  }
}

TEST_CASE("the spline is the natural one, and constant beyond its ends") {
  // By hand: the curvatures at x = 1 and 3 solve 6 c1 + 2 c3 = -9 and 2 c1 + 6 c3 = 15.
  const Spline spline({0, 1, 3, 4}, {0, 1, 0, 2});
  const auto at = [&](double x) { return max(site_function<double>(Lattice<1>({4}), SplineAt{spline, x})); };
  CHECK(at(2) == near(0.5 - (-2.625 + 3.375) / 4, 1e-15));
  CHECK(at(0.5) == near(0.5 + 2.625 / 16, 1e-15));
  CHECK(at(-1) == 0);
  CHECK(at(9) == 2);
}

TEST_CASE("a table finds the right piece, however unevenly its knots are spaced") {
  for (const double power : {0.2, 1.0, 5.0}) {
    std::vector<double> x;
    std::vector<double> y;
    for (int knot = 0; knot < 40; ++knot) {
      x.push_back(std::pow(knot, power) - 1.5);
      y.push_back(std::cos(knot * knot));
    }
    TableData data(x, {}, {y});
    const PotentialTable table(data);
    const std::vector<Knot> knots = spline_knots(x, y);
    for (std::size_t piece = 0; piece + 1 < x.size(); ++piece)
      for (const double share : {0.0, 0.01, 0.5, 0.99, 1.0}) {
        const double at = std::lerp(x[piece], x[piece + 1], share);
        CHECK(table(at) == near(on_piece<0>(&knots[piece], at), 1e-14));
      }
    CHECK(std::isnan(table(std::nextafter(x.back(), HUGE_VAL))));
  }
}

}  // namespace templat::test
