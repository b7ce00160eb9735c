#pragma once

// Makes what a GroupSweep runs from the kernels of the lattice library's sweeps.

#include "templat/cosmology/stepping/group_sweep.hpp"
#include "templat/lattice/site_sweep.hpp"
#include "templat/lattice/staged_sweep.hpp"

namespace templat::detail {

/// From a kernel of site_sweep.hpp.
template <typename T, typename Kernel>
KickKernel at_sites(const char* label, const SweepGrid& grid, const Kernel& kernel, const ExactSink& sink = {}) {
  if constexpr (on_gpu)
    return [=](TuningContext& tuning, const Box<3>& box) { sweep_sites<T>(tuning, label, grid, box, kernel, sink); };
  else
    return row_stage<T>(grid, kernel, sink);
}
template <typename T, typename Kernel>
KickKernel at_sites(const char* label, const KernelPass& pass, const Kernel& kernel) {
  return at_sites<T>(label, pass.state.grid(), kernel, pass.sink);
}

/// From a kernel of staged_sweep.hpp.
template <typename T, typename Kernel>
KickKernel with_staging(const char* label, const KernelPass& pass, const Kernel& kernel) {
  return [label, grid = pass.state.grid(), sink = pass.sink, kernel](TuningContext& tuning, const Box<3>& box) {
    StagedSweep<T, Kernel>::launch(tuning, label, grid, box, kernel, sink);
  };
}

}  // namespace templat::detail
