#pragma once

#include <array>

#include "templat/cosmology/state.hpp"
#include "templat/cosmology/stepping/dynamics.hpp"
#include "templat/parallel/lanes.hpp"

namespace templat::detail {

/// field += weight * momentum, for each of two drifts in turn. Every kernel that drifts uses this, and so gets the same
/// bits.
template <typename T>
struct SiteDrift {
  T first;
  T second;

  explicit SiteDrift(const std::array<double, 2>& weights)
      : first(static_cast<T>(weights[0])), second(static_cast<T>(weights[1])) {}

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION V operator()(V field, V momentum) const {
    return add_scaled(second, momentum, add_scaled(first, momentum, field));
  }
};

/// For a CPU. It also fills the `ends` ghosts at either end of the row.
template <typename T>
inline void drift_row(const SiteDrift<T> drift, T* __restrict field, const T* __restrict momentum, std::int64_t length,
                      std::int64_t ends) {
  for (std::int64_t x = 0; x < length; ++x) field[x] = drift(field[x], momentum[x]);
  TEMPLAT_UNROLL
  for (int x = 0; x < CentredWeights::most_radius; ++x) {
    if (x == ends) break;
    field[-1 - x] = field[length - 1 - x];
    field[length + x] = field[x];
  }
}

/// The same for all rows of a box, on one thread.
template <typename T>
void drift_rows(const SiteDrift<T> drift, const FieldStorage& field, const FieldStorage& momentum, const Box<3>& box) {
  T* const values = reinterpret_cast<T*>(field.owned().data);
  const T* const rates = reinterpret_cast<const T*>(momentum.owned().data);
  const Index<3> strides = to_index<3>(field.owned().strides);
  const std::int64_t ends = field.ghosts().back();
  for (std::int64_t i = box.begin[0]; i < box.end[0]; ++i)
    for (std::int64_t j = box.begin[1]; j < box.end[1]; ++j) {
      const std::int64_t offset = offset_of<3>({i, j, 0}, strides);
      drift_row(drift, values + offset, rates + offset, box.end[2], ends);
    }
}

/// The weights of the drifts, for fields that change at the rate velocity(a) times their momenta.
template <typename Velocity>
std::array<double, 2> drift_weights(const Drifts& drifts, const Velocity& velocity) {
  return {drifts[0].duration * velocity(drifts[0].a), drifts[1].duration * velocity(drifts[1].a)};
}

/// Moves the fields of the group that have a velocity, and fills the ends of their rows.
void drift_group(const State& state, const ArrayGroup& group, const Drifts& drifts);

}  // namespace templat::detail
