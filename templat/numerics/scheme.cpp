#include "templat/numerics/scheme.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <limits>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

Scheme composition(const std::string& suffix, int order, std::vector<double> half, double stability_bound) {
  const std::vector<double> mirrored(half.rbegin() + 1, half.rend());
  half.insert(half.end(), mirrored.begin(), mirrored.end());
  return {"VV" + suffix, Scheme::Family::velocity_verlet, order, half, stability_bound};
}

std::vector<Scheme> make_schemes() {
  // From Yoshida (4 and 6), Suzuki and Umeno (8), and Kahan and Li (6_2 and 10). CITATION.cff has the references.
  const std::vector<Scheme> verlet{
      composition("2", 2, {1}, 2),
      composition("4", 4, {1.35120719195965763405, -1.70241438391931526810}, 1.57),
      composition("6", 6,
                  {0.78451361047755726382, 0.23557321335935813368, -1.1776799841788710069, 1.3151863206839112189},
                  2.26),
      composition("8", 8,
                  {0.74167036435061295345, -0.40910082580003159400, 0.19075471029623837995, -0.57386247111608226666,
                   0.29906418130365592384, 0.33462491824529818378, 0.31529309239676659663, -0.79688793935291635402},
                  3.39),
      composition("10", 10,
                  {-0.48159895600253002870, 0.0036303931544595926879, 0.50180317558723140279, 0.28298402624506254868,
                   0.80702967895372223806, -0.026090580538592205447, -0.87286590146318071547, -0.52373568062510581643,
                   0.44521844299952789252, 0.18612289547097907887, 0.23137327866438360633, -0.52191036590418628905,
                   0.74866113714499296793, 0.066736511890604057532, -0.80360324375670830316, 0.91249037635867994571},
                  3.04),
      composition("6_2", 6,
                  {0.39216144400731413928, 0.33259913678935943860, -0.70624617255763935981, 0.082213596293550800230,
                   0.79854399093482996340},
                  2.53)};

  std::vector<Scheme> all{{"LF", Scheme::Family::leapfrog, 2, {1}, 2}};
  all.insert(all.end(), verlet.begin(), verlet.end());
  const auto runge_kutta = [&](const char* name, int order, double bound, double decay_bound,
                               const std::vector<RungeKuttaStage>& stages) {
    all.push_back({name, Scheme::Family::runge_kutta, order, {1}, bound, stages, decay_bound});
  };
  // The midpoint rule amplifies slightly at any step, and so has no bound.
  runge_kutta("RK2", 2, std::numeric_limits<double>::infinity(), 2, {{0, 0.5, 0}, {-0.5, 1, 0.5}});
  // Williamson, J. Comput. Phys. 35, 48 (1980), and Carpenter and Kennedy, NASA TM-109112 (1994).
  runge_kutta("RK3_3", 3, 1.73, 2.51,
              {{0, 1.0 / 3, 0}, {-5.0 / 9, 15.0 / 16, 1.0 / 3}, {-153.0 / 128, 8.0 / 15, 0.75}});
  runge_kutta("RK3_4", 3, 2.82, 2.78,
              {{0, 0.06688758201974097, 0},
               {-0.7825460361923583, 2.876554598956719, 0.06688758201974097},
               {-2.042914325731225, 0.5534657361343982, 0.6924057816719806},
               {-1.799337253940777, 0.3912730180961791, 1}});
  runge_kutta("RK4_5", 4, 3.34, 4.65,
              {{0, 1432997174477.0 / 9575080441755, 0},
               {-567301805773.0 / 1357537059087, 5161836677717.0 / 13612068292357, 0.14965902199922912},
               {-2404267990393.0 / 2016746695238, 1720146321549.0 / 2090206949498, 0.37040095736420475},
               {-3550918686646.0 / 2091501179385, 3134564353537.0 / 4481467310338, 0.6222557631344432},
               {-1275806237668.0 / 842570457699, 2277821191437.0 / 14882151754819, 0.9582821306746903}});
  for (Scheme scheme : verlet) {
    scheme.name[0] = 'P';
    scheme.family = Scheme::Family::position_verlet;
    all.push_back(scheme);
  }
  return all;
}

/// That by which a Runge-Kutta step multiplies exp(i omega t).
std::complex<double> factor_of_step(const Scheme& scheme, double phase) {
  std::complex<double> value = 1;
  std::complex<double> change = 0;
  for (const RungeKuttaStage& stage : scheme.stages) {
    change = stage.keep * change + std::complex(0.0, phase) * value;
    value += stage.advance * change;
  }
  return value;
}

}  // namespace

double power_exponent(const Scheme& scheme, double phase) { return std::log(std::norm(factor_of_step(scheme, phase))); }

double oscillation_error(const Scheme& scheme, double phase, double steps) {
  if (!(phase > 1e-4)) return 0;
  if (phase >= scheme.stability_bound) return HUGE_VAL;
  if (scheme.family == Scheme::Family::runge_kutta) {
    return std::max(std::abs(std::expm1(steps * power_exponent(scheme, phase))),
                    std::abs(std::arg(factor_of_step(scheme, phase)) / phase - 1));
  }
  // A step is a matrix that moves the point (x, p) along an ellipse, where the exact orbit is a circle.
  std::array<double, 2> x{1, 0};
  std::array<double, 2> p{0, 1};
  for (const double weight : scheme.weights)
    for (int column = 0; column < 2; ++column) {
      p[column] -= weight * phase / 2 * x[column];
      x[column] += weight * phase * p[column];
      p[column] -= weight * phase / 2 * x[column];
    }
  const double axes_squared = std::abs(x[1] / p[0]);
  const double angle = std::acos(std::clamp((x[0] + p[1]) / 2, -1.0, 1.0));
  return std::max({axes_squared - 1, 1 / axes_squared - 1, std::abs(angle / phase - 1)});
}

const std::vector<Scheme>& schemes() {
  static const std::vector<Scheme> all = make_schemes();
  return all;
}

const Scheme& scheme_named(const std::string& name) {
  const auto found = std::find_if(schemes().begin(), schemes().end(), [&](const Scheme& s) { return s.name == name; });
  if (found == schemes().end()) throw InputError("There is no evolver ", name, ".");
  return *found;
}

}  // namespace templat::detail
