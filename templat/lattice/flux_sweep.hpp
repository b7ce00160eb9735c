#pragma once

// One fused pass of a conservation law over the lattice, with its halo exchange. flux_law.hpp describes a law.

#include "templat/lattice/field_sweep.hpp"
#include "templat/lattice/flux_march.hpp"
#include "templat/lattice/flux_rows.hpp"

namespace templat::detail {

/// For a GPU: planes to march, rows, and sites in a row. For a CPU: rows.
const Choices& flux_tiles(const SweepGrid& grid, bool marches);

/// The arrays of such a pass, and its coefficients as FluxPass names them.
struct FluxArrays {
  std::vector<SharedStorage> inputs;
  std::vector<SharedStorage> next;
  double carry;
  double weight;
  bool wants_sums;
};

/// Returns the totals of the counts, and then of the sums, which are 0 unless they are wanted. Tests set `Marches` to
/// run the GPU's kernel on a CPU. Collective.
template <typename T, bool Marches = on_gpu, typename Law>
std::vector<double> sweep_fluxes(const std::string& label, const Law& law, const FluxArrays& arrays) {
  if (std::ssize(arrays.inputs) != Law::conserved + Law::given || std::ssize(arrays.next) != Law::conserved)
    throw InputError("The law ", label, " has ", int{Law::conserved}, " conserved variables and ", int{Law::given},
                     " given fields. Name that many.");
  ExactSums& totals = ExactSums::reusable(Law::counts + Law::sums);
  FluxPass<T, Law> pass{
      law, {}, {}, static_cast<T>(arrays.carry), static_cast<T>(arrays.weight), arrays.wants_sums, totals.sink()};
  for (int c = 0; c < pass.inputs.size(); ++c) pass.inputs[c] = reinterpret_cast<T*>(arrays.inputs[c]->owned().data);
  for (int c = 0; c < Law::conserved; ++c) pass.next[c] = reinterpret_cast<T*>(arrays.next[c]->owned().data);

  const SweptFields swept(arrays.inputs, arrays.next, flux_reach);
  swept.sweep(label, problem_of<Law>({}), [&](TuningContext& tuning, const SweepGrid& grid, const Box<3>& box) {
    const Tile& tile = tuning.request_tile(flux_tiles(grid, Marches));
    if constexpr (Marches) FluxMarch<T, Law>::launch(label, grid, box, tile, pass);
#if TEMPLAT_HOST_VECTORS
    if constexpr (!Marches) FluxRows<T, Law>::launch(label, grid, box, tile[0], pass);
#endif
  });
  return totals.collect(swept.first().decomposition().ranks);
}

}  // namespace templat::detail
