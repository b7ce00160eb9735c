#include "templat/physics/inflation/effective_k.hpp"

#include <cmath>

#include "templat/lattice/centred_weights.hpp"

namespace templat::detail {
namespace {

/// A work item marches along axis 0, taking n and -n together, so that k only grows. No rank splits that axis, which
/// fixes the order within each bin, and the items are added exactly.
struct SumInBins {
  EffectiveK k;
  const double* modes;  ///< Null to count every mode as 1.
  int exponent;
  std::int64_t side;
  Index<3> local;
  Index<3> first;
  double per_bin;  ///< The number of bins in a unit of k.
  double below_first;
  std::int64_t bins;
  ExactSink sink;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t column) const {
    Index<3> n{0, signed_mode(first[1] + column / local[2], side), first[2] + column % local[2]};
    const double weight = n[2] == 0 || 2 * n[2] == side ? 1 : 2;
    const auto power_at = [&](std::int64_t plane) {
      if (modes == nullptr) return 1.0;
      const double* const mode = modes + 2 * (plane * local[1] * local[2] + column);
      return mode[0] * mode[0] + mode[1] * mode[1];
    };
    const ExactSink mine = sink.for_worker(column);
    std::int64_t present = 0;
    double sum = 0;
    for (n[0] = n[1] == 0 && n[2] == 0 ? 1 : 0; 2 * n[0] <= side; ++n[0]) {
      const double length = std::sqrt(k.squared(n));
      const std::int64_t bin =
          smaller(static_cast<std::int64_t>(larger(length * per_bin - below_first, 0.0)), bins - 1);
      if (bin != present) {
        mine.add(present, weight * sum);
        present = bin;
        sum = 0;
      }
      double term = power_at(n[0]) + (n[0] > 0 && 2 * n[0] < side ? power_at(side - n[0]) : 0);
      for (int i = 0; i < exponent; ++i) term *= length;
      sum += term;
    }
    mine.add(present, weight * sum);
  }
};

std::vector<double> table_of(const Geometry& geometry) {
  std::vector<double> table;
  for (std::int64_t n = 0; 2 * n <= geometry.side; ++n) table.push_back(effective_k_squared(geometry, n));
  return table;
}

}  // namespace

double effective_k_squared(const Geometry& geometry, std::int64_t n) {
  const CentredWeights weights = centred_weights(geometry.radius);
  const double half_angle = std::numbers::pi * static_cast<double>(n) / static_cast<double>(geometry.side);
  double sum = 0;
  for (int r = 1; r <= geometry.radius; ++r)
    sum += weights.second[r - 1] * std::pow(2 * std::sin(r * half_angle) / geometry.dx, 2);
  return sum;
}

EffectiveK::EffectiveK(const Geometry& geometry) : along_axis_(Buffer::from_host("effective_k", table_of(geometry))) {}

EffectiveSpectra::EffectiveSpectra(const Workbench& bench, double width)
    : bench_(bench), k_(bench.universe.geometry), width_(width) {
  const std::vector<double> modes = sums(0, false);
  const std::vector<double> lengths = sums(1, false);
  for (std::size_t bin = 0; bin < modes.size(); ++bin) {
    if (modes[bin] == 0) continue;
    filled_.push_back(bin);
    bins_.multiplicity.push_back(modes[bin]);
    bins_.k_mean.push_back(lengths[bin] / modes[bin]);
  }
  bins_.k_centre = bins_.k_mean;
}

std::vector<double> EffectiveSpectra::sums(int exponent, bool with_modes) const {
  const Transform& transform = bench_.transform;
  const Geometry& geometry = bench_.universe.geometry;
  const Block modes = transform.modes();
  const std::int64_t bins = std::ssize(even_shells(transform.extents(), width_));
  ExactSums& totals = ExactSums::reusable(bins);
  Kokkos::parallel_for(
      "effective_k.sums", RangePolicy(0, modes.extents[1] * modes.extents[2]),
      SumInBins{k_, with_modes ? reinterpret_cast<const double*>(modes.data) : nullptr, exponent, geometry.side,
                to_index<3>(modes.extents), to_index<3>(transform.first_mode()), 1 / (width_ * geometry.k_ir),
                even_shell_centre(0, width_) / width_ - 0.5, bins, totals.sink()});
  return totals.collect(transform.ranks());
}

Spectrum EffectiveSpectra::measure(int exponent) const {
  const Geometry& geometry = bench_.universe.geometry;
  const double factor = std::pow(geometry.dx, 3) / geometry.sites() / (2 * std::pow(std::numbers::pi, 2));
  const std::vector<double> totals = sums(exponent, true);
  Spectrum spectrum;
  for (std::size_t bin = 0; bin < filled_.size(); ++bin)
    spectrum.value.push_back(factor * totals[filled_[bin]] / bins_.multiplicity[bin]);
  return spectrum;
}

}  // namespace templat::detail
