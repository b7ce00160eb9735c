#include "templat/cosmology/matter.hpp"

#include "templat/core/errors.hpp"
#include "templat/core/machine.hpp"
#include "templat/cosmology/scalars/matter.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

Shape extents_of(const Geometry& geometry) {
  Shape extents(3, 1);
  for (int d = 0; d < geometry.dimensions; ++d) extents[geometry.axis_of(d)] = geometry.side;
  return extents;
}

}  // namespace

Footprint plan_footprint(const Physics& physics, const Communicator& ranks, const std::string& size_origin) {
  std::shared_ptr<const Decomposition> lattice;
  try {
    lattice = std::make_shared<Decomposition>(extents_of(physics.geometry), ranks);
  } catch (const InputError& error) {
    throw InputError(size_origin, ": ", error.what());
  }
  const int real_bytes = bytes_of(physics.precision);
  const double state =
      ranks.max(2 * physics.model->scalars() * FieldStorage::bytes_needed(lattice->local, real_bytes, 1));
  const double needed = state + physics.model->scratch_bytes(state) +
                        ranks.max(Transform::bytes_needed(*lattice, real_bytes)) +
                        SpectrumMeter::bytes_needed(physics.geometry, physics.spectra);
  const double available = free_bytes_per_rank(ranks);
  if (needed > available)
    throw InputError(size_origin, ": N = ", physics.geometry.side, " needs ", format_bytes(needed), " of ",
                     runs_on_gpu() ? "GPU " : "", "memory", ranks.size() > 1 ? " on each rank" : "", ", and ",
                     format_bytes(available), " is free. Lower N, or run on more ", runs_on_gpu() ? "GPUs" : "nodes",
                     physics.precision == Precision::single ? "." : ", or use precision = float.");
  return {lattice, state, needed, available};
}

std::unique_ptr<Matter> make_matter(const Physics& physics, const Footprint& footprint) {
  const bool second_copy = footprint.needed_bytes + footprint.state_bytes < 0.95 * footprint.free_bytes;
  return std::make_unique<ScalarMatter>(physics, footprint.lattice, second_copy);
}

}  // namespace templat::detail
