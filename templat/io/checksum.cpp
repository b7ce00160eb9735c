#include "templat/io/checksum.hpp"

#include "templat/lattice/lattice.hpp"
#include "templat/parallel/lambdas.hpp"

namespace templat::detail {
namespace {

template <typename Word>
struct MixSite {
  const Word* values;
  Index<3> strides;
  Index<3> global_strides;
  std::int64_t first_site;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& site, std::uint64_t& sum) const {
    const auto position = static_cast<std::uint64_t>(first_site + offset_of(site, global_strides));
    const std::uint64_t mixed = (values[offset_of(site, strides)] + position * 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
    sum += (mixed ^ mixed >> 32) * 0x94d049bb133111eb;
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
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, lattice.ranks.handle());
  return static_cast<std::int64_t>(sum);
}

}  // namespace templat::detail
