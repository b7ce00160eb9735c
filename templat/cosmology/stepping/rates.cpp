#include "templat/cosmology/stepping/rates.hpp"

#include "templat/core/errors.hpp"
#include "templat/cosmology/random_modes.hpp"

namespace templat::detail {

std::pair<SharedStorage, double> Rates::claim(const std::string& name, int element_bytes) {
  const State::Place& place = state_.place_of(name);
  if (!place.takes_rates())
    throw InputError("a sector gives a rate for ", name, ". ",
                     place.is_momentum() ? "Declare that first, with State::act_on."
                                         : "Give that of its momentum, pi_NAME, instead.");
  const SharedStorage& changes = place.group->momentum_changes[place.index];
  if (changes->owned().element_bytes != element_bytes)
    throw InputError("a sector gives the rate of ", name, " in another precision than the run's. Use its T.");
  const bool is_first = claimed_.insert(&place).second && (place.group->has_rates || !after_kicks_);
  return {changes, is_first ? keep_ : 1};
}

double Rates::hubble() const {
  if (state_.hides_momenta && !state_.universe().expansion.is_prescribed())
    throw InputError(
        "a sector's rates depend on the Hubble rate, which needs Runge-Kutta or a given expansion. Use evolver = "
        "RK4_5.");
  return hubble_;
}

void Rates::finish() {
  for (const State::Place& place : state_.places) {
    if (!place.takes_rates() || claimed_.contains(&place) || (after_kicks_ && !place.group->has_rates)) continue;
    const Block& changes = place.group->momentum_changes[place.index]->owned();
    set_sites(changes, 0, {{keep_, changes}});
  }
}

}  // namespace templat::detail
