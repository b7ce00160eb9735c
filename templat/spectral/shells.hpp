#pragma once

// Statistics of modes in shells of r, the length of the integer wavevector. The zero mode is left out.

#include <optional>

#include "templat/parallel/exact_sum.hpp"
#include "templat/spectral/transform.hpp"

namespace templat::detail {

/// The least r^2 of each shell, increasing. The last shell has no upper end.
using ShellEdges = std::vector<std::int64_t>;

/// Shells of equal `width`. The first starts at 1/2, or if they are narrower than 1 is centred on 1.
/// The last holds the corner of the lattice.
ShellEdges even_shells(const Shape& extents, double width);
double even_shell_centre(std::int64_t shell, double width);

/// One shell for each r that occurs.
ShellEdges distinct_shells(const Shape& extents);

/// Of one value per mode, over all modes of the real field, those not stored included.
struct ShellStatistics {
  std::vector<double> sum;
  // Only with Spread::yes.
  std::vector<double> sum_of_squares;
  std::vector<double> least;
  std::vector<double> greatest;
};

enum class Spread { no, yes };
enum class ModePart { both, real, imaginary };

/// The results have the same bits for any number of ranks and threads, given the same modes.
class Shells {
 public:
  /// Collective, as is `power`.
  Shells(const Transform& transform, const ShellEdges& edges);

  [[nodiscard]] const std::vector<double>& multiplicity() const { return multiplicity_; }
  /// Of r, with its spread.
  [[nodiscard]] const ShellStatistics& radius() const { return radius_; }
  /// Of r^exponent |mode|^2.
  ShellStatistics power(const Transform& transform, int exponent = 0, Spread spread = Spread::no,
                        ModePart part = ModePart::both);

 private:
  ShellStatistics gather(const Transform& transform, bool with_modes, int exponent, Spread spread,
                         ModePart part = ModePart::both);

  std::int64_t count_;
  Buffer edges_;
  ExactSums sums_;
  std::vector<double> multiplicity_;
  ShellStatistics radius_;
};

}  // namespace templat::detail
