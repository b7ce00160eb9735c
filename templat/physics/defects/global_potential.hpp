#pragma once

#include "templat/parallel/lanes.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

/// V = stretch (sum of phi^2 - 1)^2 / 4 + bias phi_0^3, where a bias needs a single field.
template <typename T>
struct GlobalPotential {
  using V = Lanes<T>;
  static constexpr int batch = 1;

  int count;
  T stretch = 1;
  T bias = 0;

  struct Local {
    T stretch;
    T bias;
    V first;
    V norm_squared;

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V value() const {
      return stretch / 4 * (norm_squared - 1) * (norm_squared - 1) + bias * first * norm_squared;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V slope(int /*f*/, V phi) const {
      return add_scaled(3 * bias, phi, stretch * (norm_squared - 1)) * phi;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V curvature(int /*f*/, V phi) const {
      return stretch * (norm_squared - 1 + 2 * phi * phi) + 6 * bias * phi;
    }
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int fields() const { return count; }

  template <typename FieldAt>
  KOKKOS_FORCEINLINE_FUNCTION Local at(const FieldAt& field_at) const {
    const V first = field_at(0);
    V norm_squared = first * first;
    for (int f = 1; f < count; ++f) norm_squared = multiply_add(field_at(f), field_at(f), norm_squared);
    return {stretch, bias, first, norm_squared};
  }

  [[nodiscard]] GlobalPotential at_time(const ScalarFields& scalars, double a) const {
    return {count, static_cast<T>(scalars.physics.stretch(a)), scalars.state.is_diffusing ? 0 : bias};
  }
};

}  // namespace templat::detail
