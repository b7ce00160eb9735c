#include "templat/cosmology/measure/energy.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/cosmology/random_modes.hpp"

namespace templat::detail {

void Energy::require_one_time(std::size_t position, const std::vector<const FieldStorage*>& read) const {
  if (state_.universe().uses_runge_kutta()) return;
  const SumTerm& term = state_.sums[position];
  for (const State::Place& place : state_.places)
    if (!place.group->momenta.empty() && place.is_momentum() != (term.of == SumTerm::Of::momenta) &&
        std::count(read.begin(), read.end(), place.array().get()) > 0)
      throw InputError("the energy ", term.name, " holds ", place.name,
                       ". Give the momenta terms of their own, and declare just those with SumTerm::Of::momenta. A "
                       "term that must hold both fields and momenta needs evolver = RK4_5.");
}

void Energy::add_to_mean(std::size_t position, const Decomposition& lattice) {
  const auto sites = static_cast<double>(product(lattice.extents));
  state_.tally.add(
      ExactSums::reusable(1), lattice.ranks,
      [sums = sums_, position, sites](const std::vector<double>& sum) { sums->values[position] += sum[0] / sites; });
}

void Energy::add_to_sites(std::size_t position, const Block& term) const {
  const double weight = std::pow(a_, -state_.sums[position].dilution.value_or(0));
  set_sites(sites_, 0, {{1, sites_}, {weight, term}});
  fence();
}

}  // namespace templat::detail
