#pragma once

#include "templat/cosmology/sector_setup.hpp"

namespace templat::detail {

/// The means share this series. Those that a resumed run adds to them go to one with a number after this name.
inline constexpr const char* first_mean_series = "observables";

struct Observable {
  enum class Kind { mean, extremes, histogram, spectrum, snapshot };

  Kind kind;
  std::string name;
  Formula formula;
  std::optional<Formula> mask;
  std::string mean_series = first_mean_series;
  bool corrects_mask = false;
};

void declare_observable_keys(Keys& keys);

std::vector<Observable> read_observables(SectorSetup& setup);

}  // namespace templat::detail
