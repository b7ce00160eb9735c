#include "templat/io/field_file.hpp"

#include <algorithm>

#include "templat/core/buffer.hpp"
#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

Shape without_unit_axes(const Shape& values, const Decomposition& lattice) {
  Shape kept;
  for (int d = 0; d < lattice.axes(); ++d)
    if (lattice.extents[d] > 1 || (kept.empty() && d == lattice.axes() - 1)) kept.push_back(values[d]);
  return kept;
}

void read_own_sites(const Hdf5File& file, const Decomposition& lattice, const NamedBlock& array, Buffer& staging) {
  for (const auto& [begin, extents] : transfer_pieces(array.block.extents, array.block.element_bytes)) {
    const Block part = array.block.part(begin, extents);
    if (staging.bytes() < part.bytes()) staging = Buffer("file.staging", part.bytes(), Memory::pinned);
    const Block staged = Block::packed(staging.data(), part.element_bytes, extents);
    Shape first = lattice.origin;
    std::transform(first.begin(), first.end(), begin.begin(), first.begin(), std::plus());
    file.read(array.name, {without_unit_axes(first, lattice), {}, without_unit_axes(extents, lattice)}, staged);
    copy_block(part, staged);
    fence();
  }
}

}  // namespace

Selection whole_lattice(const Decomposition& lattice) {
  return {Shape(lattice.axes(), 0), Shape(lattice.axes(), 1), lattice.extents};
}

Shape stored_extents(const Decomposition& lattice, const Selection& sites) {
  return without_unit_axes(sites.count, lattice);
}

void read_arrays(const std::string& path, const Decomposition& lattice, const std::vector<NamedBlock>& arrays) {
  const Selection sites = whole_lattice(lattice);
  lattice.ranks.together([&] {
    const Hdf5File file(path, Hdf5File::Mode::read);
    for (const NamedBlock& array : arrays) {
      if (!file.has(array.name))
        throw InputError(path, " has no field ", array.name, ". Was it saved by another model?");
      if (file.extents(array.name) != stored_extents(lattice, sites))
        throw InputError(path, ": ", array.name, " does not have the extents of this lattice. Check N and dimensions.");
    }
    Buffer staging;
    for (const NamedBlock& array : arrays) read_own_sites(file, lattice, array, staging);
  });
}

}  // namespace templat::detail
