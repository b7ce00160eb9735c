#pragma once

// For the tests of the fluid.

#include "laboratory.hpp"
#include "support.hpp"

namespace templat::test {

/// A line of length 1 with a step of dx / 4.
inline std::string fluid_line(int sites, const std::string& words) {
  return concat("dimensions=1;N=", sites, ";lSide=1;dt=", 0.25 / sites, ";", words);
}

/// The model `fluid` without its example, which has a random start.
inline Laboratory plain_fluid(const std::string& words) { return {"fluid", "input=physics/flat_space.in;" + words}; }

/// A quantity at all sites, such as fluid_vx.
inline std::vector<double> at_sites(Laboratory& lab, const std::string& quantity) {
  std::vector<double> values;
  lab.matter->snapshot(quantity, lab.evolver.moment(),
                       [&](const detail::NamedBlock& array) { values = lab.gather(array.block); });
  return values;
}

/// The mean of the values whose position passes the test.
inline double mean_where(const std::vector<double>& values, const std::function<bool(std::size_t)>& counts) {
  double total = 0;
  double count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    total += counts(i) ? values[i] : 0;
    count += counts(i) ? 1 : 0;
  }
  return total / count;
}

}  // namespace templat::test
