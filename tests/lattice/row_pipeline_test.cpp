#include "templat/lattice/row_pipeline.hpp"

#include <random>

#include "lattice/samples.hpp"
#include "templat/lattice/row_sums.hpp"
#include "templat/numerics/row_neighbours.hpp"

namespace templat::test {
namespace {

using namespace detail;

/// One number for each row of a periodic lattice, in two arrays. A stage changes one, by a stencil on the other.
struct RowNumbers {
  std::int64_t planes;
  std::int64_t rows;
  std::array<std::vector<std::uint64_t>, 2> arrays;

  RowStage stage(int changed, int radius) {
    return {.work =
                [this, changed, radius](const SweptRow& row, double* /*sums*/) {
                  std::uint64_t& value = arrays[changed][row.i * rows + row.j];
                  for (std::int64_t i = row.i - radius; i <= row.i + radius; ++i)
                    for (std::int64_t j = row.j - radius; j <= row.j + radius; ++j)
                      value = value * 6364136223846793005 + 1 +
                              arrays[1 - changed][(i + 3 * planes) % planes * rows + (j + 3 * rows) % rows];
                },
            .radius = radius};
  }
};

/// The field, and its product with the field at the next site along an axis.
struct Products {
  static constexpr int sums = 2;

  ArraySet<double> field;
  int axis;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Products numbered(int n) const { return {field, n}; }
  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<double>, sums> operator()(const Site& site) const {
    return {field(0, site.offset), field(0, site.offset) * field(0, site.offset + site.up[axis])};
  }
};

/// The product of the field with its square some steps away.
struct FarProducts {
  static constexpr int sums = 1;

  Stencil<double> stencil;
  ArraySet<double> field;
  int axis;
  int steps;
  RowNeighbours<3> row{};

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FarProducts on_row(const Site& start) const {
    return {stencil, field, axis, steps, {stencil, start}};
  }
  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<double>, sums> operator()(const Site& site) const {
    const Lanes<double> far = field(0, row.at(site, axis, steps));
    return {field(0, site.offset) * far * far};
  }
};

struct Ramp {
  KOKKOS_INLINE_FUNCTION double operator()(const Index<3>& site) const {
    return static_cast<double>(site[0] + 3 * site[1] - 7 * site[2]);
  }
};

}  // namespace

TEST_CASE("a pipeline gives what a whole sweep for each stage gives, for any stages, blocks and workers") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto up_to = [&](int most) { return static_cast<int>(random() % most) + 1; };
  for (int trial = 0; trial < 400; ++trial) {
    RowNumbers piped{up_to(70) + 1, trial % 8 == 0 ? 1 : up_to(70)};
    for (auto& array : piped.arrays) array.resize(piped.planes * piped.rows);
    RowNumbers plain = piped;
    const SweepGrid grid{.extents = {piped.planes, piped.rows, 1}, .strides = {piped.rows, 1, 1}};
    std::vector<RowStage> stages;
    for (int count = up_to(8); count > 0; --count) {
      const int changed = up_to(2) - 1;
      const int radius = up_to(4) - 1;
      stages.push_back(piped.stage(changed, radius));
      for (std::int64_t row = 0; row < plain.planes * plain.rows; ++row)
        plain.stage(changed, radius).work({.i = row / plain.rows, .j = row % plain.rows}, nullptr);
    }
    sweep_rows("test", grid, {{}, grid.extents}, up_to(12), stages, nullptr, up_to(9));
    CHECK(piped.arrays == plain.arrays);
  }
}

// The pipeline runs on the host, which cannot reach the sums of a GPU.
TEST_CASE("the sums of rows are added exactly, however far apart their sizes are" * doctest::skip(on_gpu)) {
  const SweepGrid grid{.extents = {1, 1000, 1}, .strides = {1000, 1, 1}};
  ExactSums sums(3);
  // Of each seven rows, the first three have sizes that two doubles cannot hold together, and the next three undo them.
  const std::array terms{1e200, 1e100, 1e-100, -1e200, -1e100, -1e-100, 1.0};
  const auto work = [&](const SweptRow& row, double* of_row) {
    of_row[0] = terms[row.j % 7];
    of_row[1] = static_cast<double>(row.j);
    of_row[2] = row.j == 20 ? HUGE_VAL : 1;
  };
  for (const std::int64_t sevens : {1, 2, 3, 16, 100}) {
    const std::int64_t rows = 7 * sevens;
    sweep_rows("test", grid, {{}, {1, rows, 1}}, 64, {{.work = work, .sums = 3, .sink = sums.sink()}});
    const std::vector<double> found = sums.collect(alone());
    CHECK(found[0] == sevens);
    CHECK(2 * found[1] == rows * (rows - 1));
    CHECK((rows > 20 ? std::isnan(found[2]) : found[2] == rows));
  }
}

TEST_CASE_TEMPLATE("sums over rows take each site once for each kernel", InTeams, std::bool_constant<on_gpu>,
                   std::true_type) {
  for (const Index<3>& extents : {Index<3>{5, 70, 37}, Index<3>{9, 1, 6}}) {
    const Lattice<3> lattice(extents);
    Field<double, 3> field(lattice);
    field = site_function<double>(lattice, Ramp());
    refresh_ghosts({field.storage()});
    const SweepGrid grid = grid_of(*field.storage());
    ExactSums sums(8);
    const Products products{ArraySet<double>::of({field.storage()}), 2};
    sum_rows<double, InTeams::value>("test", grid, {{}, grid.extents}, sums.sink(), Several<Products>{products, 3},
                                     Several<Products>{products, 0}, Several<Products>{products, 1});
    const std::vector<double> found = sums.collect(lattice.communicator());
    for (std::size_t kernel = 0; kernel < 4; ++kernel) {
      CHECK(found[2 * kernel] == sum(field));
      CHECK(found[2 * kernel + 1] == sum(field * shift(field, static_cast<int>(kernel % 3))));
    }
  }
}

TEST_CASE_TEMPLATE("a kernel that is made for its row finds the sites up to three steps away", InTeams,
                   std::bool_constant<on_gpu>, std::true_type) {
  const Lattice<3> lattice({12, 13, 37});
  Field<double, 3> field(lattice, 3);
  field = site_function<double>(lattice, Ramp());
  refresh_ghosts({field.storage()});
  const SweepGrid grid = grid_of(*field.storage());
  ExactSums sums(1);
  for (int axis = 0; axis < 3; ++axis)
    for (int steps = -3; steps <= 3; ++steps) {
      sum_rows<double, InTeams::value>(
          "test", grid, {{}, grid.extents}, sums.sink(),
          Several<FarProducts>{{Stencil<double>(grid, 3), ArraySet<double>::of({field.storage()}), axis, steps}});
      const double found = sums.collect(lattice.communicator())[0];
      CHECK(found == sum(field * square(shift(field, axis, steps))));
    }
}

}  // namespace templat::test
