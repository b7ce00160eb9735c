#pragma once

#include "templat/cosmology/state.hpp"

namespace templat::detail {

/// Takes the terms of a sector's energy, for their means or for the energy density at each site.
class Energy {
 public:
  /// Gives the term that State::add_energy declared, as a field expression without its power of a. Collective.
  template <Expression Operand>
  void add(const std::string& name, const Operand& term) {
    const std::size_t position = state_.position_of_term(name);
    require_one_time(position, needs_of(as_node(term)).fields);
    if (sums_) return add_to_mean(position, *add_own_sites(term, ExactSums::reusable(1)));
    if (!state_.sums[position].dilution) return;
    in_precision(state_.universe().precision, [&]<typename T>(T /*type*/) {
      Field<T, 3> values(state_.lattice(), 0);
      values = term;
      add_to_sites(position, values.storage()->owned());
    });
  }

  /// For the library's own use. The terms go to `sums` when the state's tally is settled, or else with their powers of
  /// `a` to `sites`.
  Energy(State& state, std::shared_ptr<Sums> sums) : state_(state), sums_(std::move(sums)) {}
  Energy(State& state, Block sites, double a) : state_(state), sites_(std::move(sites)), a_(a) {}

 private:
  /// Leapfrog and Verlet have the fields and the momenta at different times, so a term must be of one or the other.
  void require_one_time(std::size_t position, const std::vector<const FieldStorage*>& read) const;
  void add_to_mean(std::size_t position, const Decomposition& lattice);
  void add_to_sites(std::size_t position, const Block& term) const;

  State& state_;
  std::shared_ptr<Sums> sums_;
  Block sites_;
  double a_ = 1;
};

}  // namespace templat::detail
