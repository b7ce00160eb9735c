#include "templat/io/checksum.hpp"

#include <numeric>

#include "templat/core/errors.hpp"
#include "templat/lattice/lattice.hpp"
#include "templat/parallel/lambdas.hpp"

namespace templat::detail {
namespace {

/// For one position, no two words give the same result. So a change to one value always changes the sum.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t mix(std::uint64_t word, std::int64_t position) {
  const std::uint64_t mixed = (word + static_cast<std::uint64_t>(position) * 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  return (mixed ^ mixed >> 32) * 0x94d049bb133111eb;
}

std::int64_t summed_over(const Communicator& ranks, std::uint64_t sum) {
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, ranks.handle());
  return static_cast<std::int64_t>(sum);
}

/// The ranks take the pieces of the dataset in turn.
template <typename Word>
std::uint64_t own_part_of_checksum(const Hdf5File& file, const std::string& dataset, const Communicator& ranks) {
  const Shape extents = file.extents(dataset);
  const Shape strides = Block::packed(nullptr, 0, extents).strides;
  std::uint64_t sum = 0;
  std::vector<Word> words;
  int turn = 0;
  for (const Piece& piece : transfer_pieces(extents, sizeof(Word))) {
    if (turn++ % ranks.size() != ranks.rank()) continue;
    words.resize(product(piece.extents));
    file.read(dataset, {piece.begin, {}, piece.extents},
              Block::packed(reinterpret_cast<std::byte*>(words.data()), sizeof(Word), piece.extents));
    std::int64_t position = std::inner_product(strides.begin(), strides.end(), piece.begin.begin(), std::int64_t{0});
    for (const Word word : words) sum += mix(word, position++);
  }
  return sum;
}

template <typename Word>
struct MixSite {
  const Word* values;
  Index<3> strides;
  Index<3> global_strides;
  std::int64_t first_site;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& site, std::uint64_t& sum) const {
    sum += mix(values[offset_of(site, strides)], first_site + offset_of(site, global_strides));
  }
};

}  // namespace

std::int64_t checksum(const Decomposition& lattice, const Block& array) {
  const Index<3> global_strides = to_index<3>(Block::packed(nullptr, 0, lattice.extents).strides);
  std::uint64_t sum = 0;
  const auto add_as = [&]<typename Word>(Word /*type*/) {
    reduce_over_indices("checksum", Box<3>{{}, to_index<3>(array.extents)},
                        MixSite<Word>{reinterpret_cast<const Word*>(array.data), to_index<3>(array.strides),
                                      global_strides, offset_of(to_index<3>(lattice.origin), global_strides)},
                        Kokkos::Sum<std::uint64_t>(sum));
  };
  array.element_bytes == sizeof(float) ? add_as(std::uint32_t{}) : add_as(std::uint64_t{});
  return summed_over(lattice.ranks, sum);
}

std::int64_t checksum_in_file(const std::string& path, const std::string& dataset, const Communicator& ranks) {
  std::uint64_t sum = 0;
  ranks.together([&] {
    const Hdf5File file(path, Hdf5File::Mode::read);
    if (!file.has(dataset) || file.extents(dataset).empty())
      throw InputError(path, " has no array ", dataset, ". Name one of the lattice's shape.");
    sum = file.element_bytes(dataset) == sizeof(float) ? own_part_of_checksum<std::uint32_t>(file, dataset, ranks)
                                                       : own_part_of_checksum<std::uint64_t>(file, dataset, ranks);
  });
  return summed_over(ranks, sum);
}

}  // namespace templat::detail
