#pragma once

#include <numbers>

#include "support.hpp"
#include "templat/lattice/field.hpp"
#include "templat/lattice/random.hpp"

namespace templat::test {

template <typename T, int Dimension>
struct Case {
  using Real = T;
  static constexpr int NDim = Dimension;

  /// Unequal and odd sides expose swapped axes and uneven shares.
  static Index<NDim> extents() {
    if constexpr (NDim == 1) return {4133};
    if constexpr (NDim == 2) return {13, 30};
    if constexpr (NDim == 3) return {9, 10, 33};
    if constexpr (NDim == 4) return {5, 8, 7, 6};
  }
};

#define TEMPLAT_ALL_CASES Case<double, 1>, Case<float, 2>, Case<double, 3>, Case<float, 3>, Case<double, 4>

/// cos(2 pi sum_d mode[d] x[d] / extents[d] + phase)
template <int NDim>
struct PlaneWave {
  Index<NDim> extents;
  Index<NDim> mode;
  double phase = 0;

  KOKKOS_INLINE_FUNCTION double operator()(const Index<NDim>& site) const {
    double turns = 0;
    for (int d = 0; d < NDim; ++d)
      turns += static_cast<double>(mode[d] * site[d] % extents[d]) / static_cast<double>(extents[d]);
    return std::cos(6.283185307179586 * turns + phase);
  }
};

template <int NDim>
auto plane_wave(const Lattice<NDim>& lattice, const Index<NDim>& mode, double phase = 0) {
  return site_function<double>(lattice, PlaneWave<NDim>{lattice.extents(), mode, phase});
}

/// 1, 2, 1, 2, ...
template <int NDim>
Index<NDim> low_mode() {
  Index<NDim> mode{};
  for (int d = 0; d < NDim; ++d) mode[d] = 1 + d % 2;
  return mode;
}

}  // namespace templat::test
