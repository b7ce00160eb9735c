#include "templat/io/array_writer.hpp"

#include "lattice/samples.hpp"

namespace templat::test {

using namespace detail;

TEST_CASE_TEMPLATE("a field is stored in index order, whole or strided, in pieces of any size", T, float, double) {
  const SmallTransfers pieces(std::is_same_v<T, float> ? 20 : 1000);
  const Scratch scratch;
  const std::string path = scratch.path("fields.h5");
  const Lattice<3> lattice({7, 9, 8});
  const Decomposition& cut = *lattice.decomposition();
  Field<T, 3> f(lattice);
  f = coordinate(lattice, 0) + 100 * coordinate(lattice, 1) + 10000 * coordinate(lattice, 2);
  cut.ranks.on_root([&] { Hdf5File(path, Hdf5File::Mode::create).close(); });

  for (const Selection& sites : {Selection{{1, 2, 1}, {2, 3, 3}, {3, 2, 3}}, whole_lattice(cut)}) {
    cut.ranks.barrier();
    ArrayWriter writer(cut.ranks);
    writer.allow_copies(cut.ranks.rank() % 2 == (sites.step[0] > 1 ? 0 : 1) ? 1e6 : 0);  // Only some ranks have room.
    writer.write(path, cut, {{"group/f", f.storage()->owned()}}, sites, false);
    writer.submit({.commit = [] {}});
    writer.finish();
    std::vector<double> expected;
    const auto place = [&](int d, std::int64_t i) { return static_cast<double>(sites.begin[d] + i * sites.step[d]); };
    for (std::int64_t i = 0; i < sites.count[0]; ++i)
      for (std::int64_t j = 0; j < sites.count[1]; ++j)
        for (std::int64_t k = 0; k < sites.count[2]; ++k)
          expected.push_back(place(0, i) + 100 * place(1, j) + 10000 * place(2, k));
    CHECK(read_dataset(path, "group/f") == expected);
  }

  Field<T, 3> back(lattice, 2);
  read_arrays(path, cut, {{"group/f", back.storage()->owned()}});
  CHECK(max_abs(back - f) == 0);
  CHECK(contains(error_of([&] { read_arrays(path, cut, {{"g", back.storage()->owned()}}); }), "no field g"));
}

}  // namespace templat::test
