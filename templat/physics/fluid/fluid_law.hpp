#pragma once

// The conservation law of the fluid, with Rusanov's flux:
//   E' = -a^(alpha - 1) d_i S_i + (a'/a) [(1 - 3w) e + 4 epsilon]
//   S_j' = -a^(alpha - 1) d_i [z_i z_j + (w e - epsilon) delta_ij]

#include "templat/physics/fluid/recovery.hpp"
#include "templat/physics/fluid/weno.hpp"

namespace templat_fluid {

/// The parts of S and z are those along the axes of the lattice.
template <typename T>
struct FluidLaw {
  enum Count { repairs, fallbacks };
  static constexpr int conserved = 4;
  static constexpr int given = 1;  ///< The time at which a wall arrives.
  static constexpr int primitives = primitive_count;
  static constexpr int counts = 2;
  static constexpr int sums = 4;  ///< Of E less the vacuum energy, of that, of e and of z^2.

  Recovery<T> recovery;
  T sound_speed;
  T factor;     ///< a^(alpha - 1) / (2 dx), since `flux` returns twice the flux.
  T expansion;  ///< a' / a

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Primitives<V> recover(const Array<V, 5>& state, Array<V, counts>& counted) const {
    return recovery(state, counted[repairs]);
  }

  /// The vacuum energy is not reconstructed. A face whose e is not positive takes the values of its site.
  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Faces<V, primitives> reconstruct(const Array<Primitives<V>, 5>& line,
                                                               Array<V, counts>& counted) const {
    Faces<V, primitives> faces{line[2], line[2]};
    TEMPLAT_UNROLL
    for (int c = 0; c < vacuum; ++c) {
      const Array<V, 2> both = weno_faces<V>({line[0][c], line[1][c], line[2][c], line[3][c], line[4][c]});
      faces.lower[c] = both[0];
      faces.upper[c] = both[1];
    }
    if (any_lane(faces.lower[thermal] <= 0 || faces.upper[thermal] <= 0)) {
      fall_back(faces.lower, line[2], counted[fallbacks]);
      fall_back(faces.upper, line[2], counted[fallbacks]);
    }
    return faces;
  }

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, conserved> flux(int axis, const Primitives<V>& below,
                                                       const Primitives<V>& above) const {
    const Side<V> left = side_of(axis, below);
    const Side<V> right = side_of(axis, above);
    const V speed = larger(left.speed, right.speed);
    const V signal = (speed + sound_speed) * reciprocal(add_scaled(sound_speed, speed, in_all_lanes<V>(1)));
    const V pressure = add_scaled(recovery.w, below[thermal] + above[thermal], -(below[vacuum] + above[vacuum]));
    Array<V, conserved> twice;
    twice[0] = left.state[1 + axis] + right.state[1 + axis];
    TEMPLAT_UNROLL
    for (int j = 0; j < 3; ++j) {
      const V of_above = j == axis ? multiply_add(above[first_z + j], above[first_z + j], pressure)
                                   : above[first_z + axis] * above[first_z + j];
      twice[1 + j] = multiply_add(below[first_z + axis], below[first_z + j], of_above);
    }
    TEMPLAT_UNROLL
    for (int c = 0; c < conserved; ++c) twice[c] = multiply_add(signal, left.state[c] - right.state[c], twice[c]);
    return twice;
  }

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, conserved> source(const Primitives<V>& site) const {
    return {expansion * add_scaled(1 - 3 * recovery.w, site[thermal], 4 * site[vacuum]), V{}, V{}, V{}};
  }

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> terms(const Array<V, conserved>& state, const Primitives<V>& site) const {
    return {state[0] - site[vacuum], site[vacuum], site[thermal], z_squared(site)};
  }

 private:
  template <typename V>
  struct Side {
    Array<V, conserved> state;  ///< e + z^2, and S.
    V speed;                    ///< Through the face.
  };

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Side<V> side_of(int axis, const Primitives<V>& face) const {
    const V energy = face[thermal] + z_squared(face);
    const V inertia = add_scaled(recovery.w, face[thermal], energy);
    const V inverse = inverse_root(inertia);
    const V root = inertia * inverse;
    return {{energy, root * face[first_z], root * face[first_z + 1], root * face[first_z + 2]},
            absolute(face[first_z + axis]) * inverse};
  }

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION static void fall_back(Primitives<V>& face, const Primitives<V>& site, V& count) {
    const auto is_faulty = face[thermal] <= 0;
    count += is_faulty ? in_all_lanes<V>(1) : V{};
    TEMPLAT_UNROLL
    for (int c = 0; c < vacuum; ++c) face[c] = is_faulty ? site[c] : face[c];
  }
};

}  // namespace templat_fluid
