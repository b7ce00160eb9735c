#include "templat/cosmology/measure/spectra.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace templat::detail {
namespace {

/// The range of r that the `j`th of the distinct radii stands for.
double unbinned_width(const std::vector<double>& radii, std::size_t j) {
  if (radii.size() == 1) return 1;
  if (j == 0) return (radii[0] + radii[1]) / 2 - 0.5;
  return j + 1 == radii.size() ? radii[j] - radii[j - 1] : (radii[j + 1] - radii[j - 1]) / 2;
}

/// The surface of the unit sphere.
double solid_angle(int dimensions) { return dimensions == 1 ? 2 : 2 * (dimensions - 1) * std::numbers::pi; }

double variance_of(const ShellStatistics& statistics, std::int64_t shell, double modes) {
  if (statistics.least[shell] == statistics.greatest[shell]) return 0;
  return std::max(statistics.sum_of_squares[shell] / modes - std::pow(statistics.sum[shell] / modes, 2), 0.0);
}

/// Of the shells that hold modes.
Bins bins_from(const std::vector<double>& multiplicity, const ShellStatistics& radius, double k_ir,
               const SpectrumSettings& settings) {
  Bins bins;
  for (std::int64_t shell = 0; shell < std::ssize(multiplicity); ++shell) {
    const double modes = multiplicity[shell];
    if (modes == 0) continue;
    const double mean = settings.unbinned ? radius.least[shell] : radius.sum[shell] / modes;
    bins.k_centre.push_back(k_ir * (settings.unbinned ? mean : even_shell_centre(shell, settings.bin_width)));
    bins.k_mean.push_back(k_ir * mean);
    bins.k_variance.push_back(k_ir * k_ir * variance_of(radius, shell, modes));
    bins.k_least.push_back(k_ir * radius.least[shell]);
    bins.k_greatest.push_back(k_ir * radius.greatest[shell]);
    bins.multiplicity.push_back(modes);
  }
  return bins;
}

}  // namespace

SpectrumMeter::SpectrumMeter(const Transform& transform, const Geometry& geometry, const SpectrumSettings& settings)
    : settings_(settings),
      shells_(transform, settings.unbinned ? distinct_shells(transform.extents())
                                           : even_shells(transform.extents(), settings.bin_width)) {
  const ShellStatistics& radius = shells_.radius();
  bins_ = bins_from(shells_.multiplicity(), radius, geometry.k_ir, settings);
  const Bins in_modes = bins_from(shells_.multiplicity(), radius, 1, settings);
  const std::vector<double>& radii = settings.version == 1 ? in_modes.k_centre : in_modes.k_mean;
  for (std::int64_t shell = 0; shell < std::ssize(radius.sum); ++shell)
    if (shells_.multiplicity()[shell] > 0) filled_.push_back(shell);

  const int exponent = settings.type == 1 ? 1 : geometry.dimensions;
  if (settings.version == 3 && !settings.unbinned) radial_exponent_ = exponent;
  for (std::size_t bin = 0; bin < radii.size(); ++bin) {
    const double width = settings.unbinned ? unbinned_width(radii, bin) : settings.bin_width;
    const double modes_per_radius =
        settings.type == 1 ? bins_.multiplicity[bin] / width : solid_angle(geometry.dimensions);
    const double prefactor =
        modes_per_radius * std::pow(radii[bin], exponent - radial_exponent_) / std::pow(geometry.sites(), 2);
    prefactors_.push_back(settings.type == 0 ? 1 : prefactor);
  }
}

Spectrum SpectrumMeter::measure(const Transform& transform, ModePart part, double* variance) {
  const ShellStatistics power =
      shells_.power(transform, radial_exponent_, settings_.with_spread ? Spread::yes : Spread::no, part);
  if (variance != nullptr) {
    const std::vector<double> sums =
        radial_exponent_ == 0 ? power.sum : shells_.power(transform, 0, Spread::no, part).sum;
    *variance = std::accumulate(sums.begin(), sums.end(), 0.0) / std::pow(product(transform.extents()), 2);
  }
  return weighted(power, prefactors_);
}

Spectrum SpectrumMeter::weighted_power(const Transform& transform, const std::vector<double>& weights) {
  return weighted(shells_.power(transform, 0, settings_.with_spread ? Spread::yes : Spread::no), weights);
}

Spectrum SpectrumMeter::weighted(const ShellStatistics& power, const std::vector<double>& weights) const {
  Spectrum spectrum;
  for (std::size_t bin = 0; bin < filled_.size(); ++bin) {
    const std::int64_t shell = filled_[bin];
    spectrum.value.push_back(weights[bin] * power.sum[shell] / bins_.multiplicity[bin]);
    if (!settings_.with_spread) continue;
    spectrum.variance.push_back(weights[bin] * weights[bin] * variance_of(power, shell, bins_.multiplicity[bin]));
    spectrum.least.push_back(weights[bin] * power.least[shell]);
    spectrum.greatest.push_back(weights[bin] * power.greatest[shell]);
  }
  return spectrum;
}

Bins SpectrumMeter::bins_of(const Geometry& geometry, const SpectrumSettings& settings) {
  Shape extents{1, 1, 1};
  for (int d = 0; d < geometry.dimensions; ++d) extents[2 - d] = geometry.side;
  const ShellEdges edges = settings.unbinned ? distinct_shells(extents) : even_shells(extents, settings.bin_width);
  const std::vector<double> zeros(edges.size());
  std::vector<double> modes = zeros;
  ShellStatistics radius{zeros, zeros, std::vector(edges.size(), HUGE_VAL), zeros};
  const auto images = [&](int axis, std::int64_t n) { return n == 0 || 2 * n == extents[axis] ? 1 : 2; };
  for (std::int64_t i = 0; 2 * i <= extents[0]; ++i)
    for (std::int64_t j = 0; 2 * j <= extents[1]; ++j) {
      auto next = edges.begin();
      for (std::int64_t k = i + j == 0 ? 1 : 0; 2 * k <= extents[2]; ++k) {
        const std::int64_t squared = i * i + j * j + k * k;
        if (next != edges.end() && *next <= squared) next = std::upper_bound(next, edges.end(), squared);
        const auto shell = next - edges.begin() - 1;
        const double count = images(0, i) * images(1, j) * images(2, k);
        const double r = std::sqrt(static_cast<double>(squared));
        modes[shell] += count;
        radius.sum[shell] += count * r;
        radius.sum_of_squares[shell] += count * r * r;
        radius.least[shell] = std::min(radius.least[shell], r);
        radius.greatest[shell] = std::max(radius.greatest[shell], r);
      }
    }
  return bins_from(modes, radius, geometry.k_ir, settings);
}

double SpectrumMeter::bins_expected(const Geometry& geometry, const SpectrumSettings& settings) {
  const double half = static_cast<double>(geometry.side) / 2;
  const double distinct = geometry.dimensions == 1 ? half : half * half * (geometry.dimensions == 2 ? 0.5 : 2);
  return settings.unbinned ? distinct : half * std::sqrt(geometry.dimensions) / settings.bin_width;
}

double SpectrumMeter::bytes_needed(const Geometry& geometry, const SpectrumSettings& settings) {
  return 2 * ExactSums::bytes_needed(static_cast<std::int64_t>(std::min(bins_expected(geometry, settings), 1e12)) + 1);
}

}  // namespace templat::detail
