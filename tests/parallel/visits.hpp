#pragma once

#include "support.hpp"
#include "templat/parallel/layout.hpp"
#include "templat/parallel/view.hpp"

namespace templat::test {

template <int NDim>
struct AddOne {
  NDView<int, NDim> visits;
  KOKKOS_INLINE_FUNCTION void operator()(const Index<NDim>& site) const { Kokkos::atomic_add(&at(visits, site), 1); }
};

/// The number of elements that do not hold `times` inside `box` and 0 outside.
template <int NDim>
std::int64_t miscounted(const NDView<int, NDim>& visits, const Box<NDim>& box, int times) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), visits);
  std::int64_t wrong = 0;
  for (std::size_t flat = 0; flat < host.size(); ++flat) {
    bool inside = true;
    std::size_t rest = flat;
    for (int d = NDim - 1; d >= 0; rest /= host.extent(d--)) {
      const auto i = static_cast<std::int64_t>(rest % host.extent(d));
      inside = inside && box.begin[d] <= i && i < box.end[d];
    }
    wrong += host.data()[flat] != (inside ? times : 0);
  }
  return wrong;
}

}  // namespace templat::test
