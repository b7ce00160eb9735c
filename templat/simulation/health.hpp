#pragma once

#include <map>

#include "templat/cosmology/results.hpp"
#include "templat/cosmology/settings.hpp"

namespace templat::detail {

/// Watches the results for signs that the lattice or the step is too coarse. Each function returns new warnings: a
/// sign is reported once, and a constraint again when it has grown tenfold.
class Health {
 public:
  explicit Health(const Physics& physics) : physics_(physics) {}

  std::vector<std::string> of_constraints(double t, const std::vector<Row>& rows);
  std::vector<std::string> of_spectra(double t, double a, const std::vector<SpectrumSet>& sets);

 private:
  const Physics& physics_;
  std::map<std::string, double> reported_;
};

}  // namespace templat::detail
