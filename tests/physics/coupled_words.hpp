#pragma once

// The keys of the models in coupled_models.cpp.

#include <map>
#include <string>

#include "laboratory.hpp"
#include "support.hpp"

namespace templat::test::coupled {

/// Those that leave each model empty and at rest, with every coupling switched on. For the axions, c is 1.2 in `units`.
inline std::string words_of(const std::string& model) {
  const std::string doublet = "SU2Doublet_initial_norm=0;SU2Doublet_initial_momenta_norm=0;gSU2s=0.9;";
  const std::map<std::string, std::string> own{
      {"curved", "initial_amplitudes=0 0 0;bend=0.3;"},
      {"dilaton", "initial_amplitudes=0;"},
      {"proca", "initial_amplitudes=0;cmplx_field_initial_norm=0;cmplx_momentum_initial_norm=0;gU1s=0.7;slope=0.8;"},
      {"dressed", "initial_amplitudes=0 0;gU1s=0.7;" + doublet},
      {"chromo", "initial_amplitudes=0;alphaLambda_AxionSU2=2;" + doublet},
      {"massive_axion", "initial_amplitudes=0;alphaLambda_AxionU1=2;"}};
  return own.at(model) + "baseSeed=1;";
}

/// Neither a, dx nor beta is 1, alpha is neither 0 nor 1, and the fields are heavy enough to expand the universe.
inline const std::string units = "alpha=0.6;a0=1.7;dx=0.6;f_star=1.461e18;omega_star=0.974e18;";
inline constexpr double alpha = 0.6;
inline constexpr double a0 = 1.7;
inline constexpr double dx = 0.6;
inline constexpr double beta = 2.25;

/// The words, with only the last value of each key.
inline std::string latest(const std::string& words) {
  std::map<std::string, std::string> by_key;
  for (const std::string& word : detail::split(words, ";")) by_key[word.substr(0, word.find('='))] = word;
  std::string kept;
  for (const auto& [key, word] : by_key) kept += word + ";";
  return kept;
}

/// A run with those words.
inline Simulation start(const std::string& model, const std::string& words) { return simulate(model, latest(words)); }

/// With no fluctuations.
inline std::string empty(const std::string& model) { return words_of(model) + units + "kCutOff=0;"; }

}  // namespace templat::test::coupled
