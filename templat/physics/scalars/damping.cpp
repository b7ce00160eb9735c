#include "templat/physics/scalars/damping.hpp"

#include <algorithm>

namespace templat::detail {

TEMPLAT_FLATTEN void Damping::draw_row(const Index<3>& first, std::int64_t count, double* values) const {
  if (noise == 0) return std::fill(values, values + count, 0.0);
  const Damping own = *this;  // A copy that no store can alias.
  const auto [i, j, start] = first;
  TEMPLAT_SIMD
  for (std::int64_t x = 0; x < count; ++x) values[x] = own.noise * own.stream.quick_gaussian({i, j, start + x});
}

}  // namespace templat::detail
