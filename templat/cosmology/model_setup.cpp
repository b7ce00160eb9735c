#include "templat/cosmology/model_setup.hpp"

#include <cmath>

#include "templat/io/parameters.hpp"

namespace templat {

ModelSetup::ModelSetup(detail::Parameters& parameters, int scalars, detail::ModelFacts& facts)
    : parameters_(parameters), facts_(facts) {
  facts.amplitudes = parameters.reals("initial_amplitudes", scalars);
  facts.momenta = parameters.reals("initial_momenta", scalars, 0);
}

double ModelSetup::parameter(const std::string& key, std::optional<double> fallback) {
  return parameters_.real(key, fallback);
}

double ModelSetup::positive_parameter(const std::string& key, std::optional<double> fallback) {
  return parameters_.real(key, fallback, detail::Sign::positive);
}

void ModelSetup::set_units(const ProgramUnits& units) {
  facts_.units = units;
  // Both scales often follow an initial amplitude. A negative one may set the unit of the fields, but time must not
  // run backwards.
  facts_.units.omega_star = std::abs(units.omega_star);
}

void ModelSetup::scale_fluctuations(double of_fields, double of_momenta) {
  facts_.field_noise = of_fields;
  facts_.momentum_noise = of_momenta;
}

}  // namespace templat
