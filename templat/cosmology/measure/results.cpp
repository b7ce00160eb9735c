#include "templat/cosmology/measure/results.hpp"

#include <algorithm>
#include <cmath>

namespace templat::detail {

Moments Moments::about(double centre, double mean_offset, double mean_offset_squared) {
  return {centre + mean_offset, std::max(mean_offset_squared - mean_offset * mean_offset, 0.0)};
}

Row moments_row(const std::string& series, const Moments& field, const Moments& derivative) {
  return {series,
          {{"<phi>", "f_star", field.mean},
           {"<pi>", derivative_unit, derivative.mean},
           {"<phi^2>", "f_star^2", field.mean_square()},
           {"<pi^2>", energy_unit, derivative.mean_square()},
           {"rms(phi)", "f_star", std::sqrt(field.variance)},
           {"rms(pi)", derivative_unit, std::sqrt(derivative.variance)}}};
}

Spectrum named(Spectrum spectrum, const std::string& name, const std::string& unit, Spectrum::Of of) {
  spectrum.of = of;
  spectrum.name = name;
  spectrum.unit = unit;
  return spectrum;
}

Spectrum scaled(Spectrum spectrum, double factor) {
  for (auto* values : {&spectrum.value, &spectrum.least, &spectrum.greatest})
    for (double& value : *values) value *= factor;
  for (double& variance : spectrum.variance) variance *= factor * factor;
  return spectrum;
}

SpectrumSet padded(SpectrumSet set, const Bins& bins) {
  std::vector<std::size_t> places;
  for (const double k : set.bins.k_centre) {
    const auto found = std::lower_bound(bins.k_centre.begin(), bins.k_centre.end() - 1, k * (1 - 1e-12));
    places.push_back(found - bins.k_centre.begin());
  }
  for (Spectrum& spectrum : set.spectra)
    for (auto* values : {&spectrum.value, &spectrum.variance, &spectrum.least, &spectrum.greatest}) {
      if (values->empty()) continue;
      std::vector<double> all(bins.k_centre.size(), NAN);
      for (std::size_t bin = 0; bin < places.size(); ++bin) all[places[bin]] = (*values)[bin];
      *values = std::move(all);
    }
  set.bins = bins;
  return set;
}

void add_values(Spectrum& sum, const Spectrum& term) {
  if (sum.value.empty())
    sum = term;
  else
    for (std::size_t bin = 0; bin < sum.value.size(); ++bin) sum.value[bin] += term.value[bin];
}

}  // namespace templat::detail
