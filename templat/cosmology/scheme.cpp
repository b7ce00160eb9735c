#include "templat/cosmology/scheme.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

Scheme composition(const std::string& suffix, int order, std::vector<double> half, double stability_bound) {
  const std::vector<double> mirrored(half.rbegin() + 1, half.rend());
  half.insert(half.end(), mirrored.begin(), mirrored.end());
  return {"VV" + suffix, Scheme::Family::velocity_verlet, order, half, stability_bound};
}

std::vector<Scheme> make_schemes() {
  // Yoshida, Phys. Lett. A 150, 262 (1990), and Kahan and Li, Math. Comp. 66, 1089 (1997), among others.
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
  // These hold their numbers, so that asking for one gets a plain refusal.
  for (const char* name : {"RK2", "RK3_3", "RK3_4", "RK4_5"}) all.push_back({name, Scheme::Family::runge_kutta});
  for (Scheme scheme : verlet) {
    scheme.name[0] = 'P';
    scheme.family = Scheme::Family::position_verlet;
    all.push_back(scheme);
  }
  return all;
}

}  // namespace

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
