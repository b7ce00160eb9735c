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

/// Where the part of `sites` that lies in `piece` is, in the file and in the piece.
struct Overlap {
  Selection in_file;
  Selection in_piece;
};

Overlap overlap_of(const Piece& piece, const Selection& sites, const Decomposition& lattice) {
  Shape first_in_file;
  Selection in_piece{{}, sites.step, {}};
  for (int d = 0; d < lattice.axes(); ++d) {
    const std::int64_t offset = lattice.origin[d] + piece.begin[d] - sites.begin[d];
    const auto selected_before = [&](std::int64_t position) {
      return std::clamp<std::int64_t>(divide_up(position, sites.step[d]), 0, sites.count[d]);
    };
    first_in_file.push_back(selected_before(offset));
    in_piece.begin.push_back(first_in_file[d] * sites.step[d] - offset);
    in_piece.count.push_back(selected_before(offset + piece.extents[d]) - first_in_file[d]);
  }
  return {{without_unit_axes(first_in_file, lattice), {}, without_unit_axes(in_piece.count, lattice)}, in_piece};
}

/// Calls move(name, overlap, the piece in the array, a packed host copy to fill or empty).
template <typename Move>
void for_each_piece(const Decomposition& lattice, const std::vector<NamedBlock>& arrays, const Selection& sites,
                    const Move& move) {
  Buffer staging;
  for (const auto& [name, block] : arrays)
    for (const Piece& piece : transfer_pieces(block.extents, block.element_bytes)) {
      const Overlap overlap = overlap_of(piece, sites, lattice);
      if (product(overlap.in_piece.count) == 0) continue;
      const Block part = block.part(piece.begin, piece.extents);
      if (staging.bytes() < part.bytes()) staging = Buffer("file.staging", part.bytes(), Memory::pinned);
      move(name, overlap, part, Block::packed(staging.data(), block.element_bytes, piece.extents));
    }
}

void write_own_sites(Hdf5File& file, const Decomposition& lattice, const std::vector<NamedBlock>& arrays,
                     const Selection& sites) {
  for_each_piece(lattice, arrays, sites,
                 [&](const std::string& name, const Overlap& overlap, const Block& part, const Block& staged) {
                   copy_block(staged, part);
                   fence();
                   file.write(name, overlap.in_file, staged, overlap.in_piece);
                 });
  file.close();
}

/// MPI-IO reads a colon as the end of a file-system prefix, and Open MPI 4.1 copies the path, with an ending of its
/// own, into a buffer of 256 bytes.
bool suits_mpi_io(const std::string& path) { return path.find(':') == std::string::npos && path.size() < 200; }

}  // namespace

Selection whole_lattice(const Decomposition& lattice) {
  return {Shape(lattice.axes(), 0), Shape(lattice.axes(), 1), lattice.extents};
}

Shape stored_extents(const Decomposition& lattice, const Selection& sites) {
  return without_unit_axes(sites.count, lattice);
}

void write_arrays(const std::string& path, const Decomposition& lattice, const std::vector<NamedBlock>& arrays,
                  const Selection& sites) {
  const Communicator& ranks = lattice.ranks;
  ranks.on_root([&] {
    Hdf5File file(path, Hdf5File::Mode::update);
    for (const auto& [name, block] : arrays) file.make_array(name, stored_extents(lattice, sites), block.element_bytes);
    file.close();
  });
  if (Hdf5File::is_parallel() && ranks.size() > 1 && suits_mpi_io(path)) {
    // A rank that fails still closes the file, so the others are not left waiting.
    return ranks.together([&] {
      Hdf5File file(path, ranks);
      write_own_sites(file, lattice, arrays, sites);
    });
  }
  for (int turn = 0; turn < ranks.size(); ++turn)
    ranks.together([&] {
      if (turn != ranks.rank()) return;
      Hdf5File file(path, Hdf5File::Mode::update);
      write_own_sites(file, lattice, arrays, sites);
    });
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
    for_each_piece(lattice, arrays, sites,
                   [&](const std::string& name, const Overlap& overlap, const Block& part, const Block& staged) {
                     file.read(name, overlap.in_file, staged);
                     copy_block(part, staged);
                     fence();
                   });
  });
}

}  // namespace templat::detail
