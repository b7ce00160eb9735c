#pragma once

#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

/// V = phi.M phi / 2, as a potential of stencil_kick.hpp and run_time_kernels.hpp.
template <typename T>
struct MatrixPotential {
  using V = Lanes<T>;
  static constexpr int batch = 1;
  using Quadratic = void;

  int count;
  const T* matrix;

  template <typename FieldAt>
  struct Local {
    const MatrixPotential& potential;
    FieldAt field_at;

    template <int Count>
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, Count> slopes(int first) const {
      Array<V, Count> sums{};
      // The matrix is symmetric, and this way round its elements lie together.
      const T* column = potential.matrix + first;
      for (int g = 0; g < potential.count; ++g, column += potential.count) {
        const V phi = field_at(g);
        TEMPLAT_UNROLL
        for (int c = 0; c < Count; ++c) sums[c] = add_scaled(column[c], phi, sums[c]);
      }
      return sums;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V value() const {
      V sum{};
      for (int f = 0; f < potential.count; ++f) sum = multiply_add(field_at(f), slopes<1>(f)[0], sum);
      return T(0.5) * sum;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V curvature(int f, V /*phi*/) const {
      return in_all_lanes<V>(potential.matrix[f * (potential.count + 1)]);
    }
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int fields() const { return count; }
  template <typename FieldAt>
  KOKKOS_FORCEINLINE_FUNCTION Local<FieldAt> at(const FieldAt& field_at) const {
    return {*this, field_at};
  }
  [[nodiscard]] MatrixPotential at_time(const ScalarFields& /*fields*/, double /*a*/) const { return *this; }
};

}  // namespace templat::detail
