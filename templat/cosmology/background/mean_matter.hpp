#pragma once

namespace templat::detail {

/// The mean density and pressure of matter, which is all that the expansion sees of it. In program units.
struct MeanMatter {
  double density = 0;
  double pressure = 0;
  /// The sum of the negative terms of the density. It tells how much of the rest they cancel.
  double negative_part = 0;

  // Matter that is coupled to the curvature R has a density that also holds H per_hubble + H^2 per_hubble_squared,
  // and a trace, density - 3 pressure, that also holds extra_trace + R trace_per_ricci.
  double per_hubble = 0;
  double per_hubble_squared = 0;
  double extra_trace = 0;
  double trace_per_ricci = 0;

  /// Adds a term of the density whose pressure is w times itself.
  void add(double term, double w) {
    density += term;
    pressure += w * term;
    if (term < 0) negative_part += term;
  }

  /// -H' / H^2 of the expansion that it drives, which accelerates while this is below 1.
  [[nodiscard]] double epsilon() const { return 1.5 * (density + pressure) / density; }
  /// The sum of the magnitudes of the terms.
  [[nodiscard]] double size() const { return density - 2 * negative_part; }
};

}  // namespace templat::detail
