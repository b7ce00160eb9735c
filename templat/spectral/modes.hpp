#pragma once

#include "templat/lattice/lattice.hpp"
#include "templat/parallel/lambdas.hpp"
#include "templat/spectral/transform.hpp"

namespace templat::detail {

template <typename T, int NDim, typename Body>
struct AtMode {
  Body body;
  Kokkos::complex<T>* modes;
  Index<NDim> strides;
  Index<NDim> first;
  Index<NDim> lattice;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<NDim>& index) const {
    Index<NDim> wavevector{};
    for (int d = 0; d < NDim; ++d) wavevector[d] = signed_mode(first[d] + index[d], lattice[d]);
    body(wavevector, modes[offset_of(index, strides)]);
  }
};

/// Calls body(wavevector, mode) in a kernel for each mode that this rank stores.
template <typename T, int NDim, typename Body>
void for_each_mode(const std::string& label, const Transform& transform, const Body& body) {
  const Block modes = transform.modes();
  if (product(modes.extents) == 0) return;
  for_each_index(
      label, Box<NDim>{{}, to_index<NDim>(modes.extents)},
      AtMode<T, NDim, Body>{body, reinterpret_cast<Kokkos::complex<T>*>(modes.data), to_index<NDim>(modes.strides),
                            to_index<NDim>(transform.first_mode()), to_index<NDim>(transform.extents())});
}

}  // namespace templat::detail
