#include "templat/cosmology/stepping/rates.hpp"

#include "templat/core/errors.hpp"
#include "templat/cosmology/random_modes.hpp"

namespace templat::detail {

const State::Place& Rates::place_with_rate(const std::string& name, int element_bytes) {
  const State::Place& place = state_.place_of(name);
  if (!place.takes_rates())
    throw InputError("a sector gives a rate for ", name, ". ",
                     place.is_momentum() ? "Declare that first, with State::act_on."
                                         : "Give that of its momentum, pi_NAME, instead.");
  if (place.array()->owned().element_bytes != element_bytes)
    throw InputError("a sector gives the rate of ", name, " in another precision than the run's. Use its T.");
  return place;
}

void Rates::coast(const State::Place& place) {
  if (!claimed_.insert(&place).second) return;
  FieldStorage& next = *place.group->momentum_changes[place.index];
  next.begin_writing();
  if (carry() == 0) return copy_block(next.owned(), place.array()->owned());
  set_sites(next.owned(), 0, {{1, place.array()->owned()}, {-1, next.owned()}});
  set_sites(next.owned(), 0, {{1, place.array()->owned()}, {carry(), next.owned()}});
}

Rates::Claim Rates::claim(const std::string& name, int element_bytes) {
  const State::Place& place = place_with_rate(name, element_bytes);
  const SharedStorage& changes = place.group->momentum_changes[place.index];
  if (place.group->alternates) {
    coast(place);
    return {changes, 1, advance()};
  }
  const bool is_first = claimed_.insert(&place).second && (place.group->has_rates || stage_ == nullptr);
  return {changes, is_first ? keep() : 1, weight()};
}

FluxArrays Rates::claim_for_fluxes(const std::vector<std::string>& variables, const std::vector<std::string>& given,
                                   int element_bytes, bool with_means) {
  std::vector<const State::Place*> places;
  bool is_first = true;
  for (const std::string& name : variables) {
    places.push_back(&place_with_rate(name, element_bytes));
    if (!places.back()->group->alternates)
      throw InputError("a sector gives fluxes for ", name, ". Declare it with State::add_conserved.");
    is_first = is_first && !claimed_.contains(places.back());
  }
  // A carry of -1 adds to what the registers hold.
  FluxArrays arrays{{}, {}, is_first ? carry() : -1, advance(), with_means};
  for (const State::Place* place : places) {
    if (!is_first) coast(*place);
    claimed_.insert(place);
    arrays.inputs.push_back(place->array());
    arrays.next.push_back(place->group->momentum_changes[place->index]);
  }
  for (const std::string& name : given) arrays.inputs.push_back(state_.place_of(name).array());
  return arrays;
}

void Rates::set_mean(const std::string& name, double value) { means_[state_.position_of_term(name)] = value; }

double Rates::hubble() const {
  if (state_.hides_momenta && !state_.universe().expansion.is_prescribed())
    throw InputError(
        "a sector's rates depend on the Hubble rate, which needs Runge-Kutta or a given expansion. Use evolver = "
        "RK4_5.");
  return hubble_;
}

std::map<std::size_t, double> Rates::finish() {
  for (const State::Place& place : state_.places) {
    if (!place.takes_rates() || claimed_.contains(&place) || (stage_ != nullptr && !place.group->has_rates)) continue;
    const Block& changes = place.group->momentum_changes[place.index]->owned();
    place.group->alternates ? coast(place) : set_sites(changes, 0, {{keep(), changes}});
  }
  return means_;
}

}  // namespace templat::detail
