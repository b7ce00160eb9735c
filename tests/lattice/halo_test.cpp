#include "lattice/samples.hpp"

namespace templat::test {
namespace {

/// A different whole number at every site.
template <int NDim>
struct SiteNumber {
  Index<NDim> extents;

  KOKKOS_INLINE_FUNCTION double operator()(const Index<NDim>& site) const {
    std::int64_t number = 0;
    for (int d = 0; d < NDim; ++d) number = number * extents[d] + (site[d] + 9 * extents[d]) % extents[d];
    return static_cast<double>(number);
  }
};

template <typename T, int NDim>
struct CountWrong {
  FieldView<const T, NDim> f;
  Layout<NDim> layout;
  SiteNumber<NDim> expected;

  KOKKOS_INLINE_FUNCTION void operator()(const Index<NDim>& site, int& wrong) const {
    wrong += f(site) != expected(layout.global(site));
  }
};

/// Among the owned sites and all ghosts.
template <typename T, int NDim>
int wrong_sites(const Field<T, NDim>& f) {
  const Layout<NDim> layout = f.layout();
  Box<NDim> all{{}, layout.owned().end};
  for (int d = 0; d < NDim; ++d) all.end[d] += layout.ghosts[d];
  int wrong = 0;
  reduce_over_indices("wrong", all, CountWrong<T, NDim>{f.read(), layout, {f.lattice().extents()}},
                      Kokkos::Sum<int>(wrong));
  return wrong;
}

struct Fill {
  FieldView<double, 2> f;
  double value;
  KOKKOS_INLINE_FUNCTION void operator()(const Index<2>& site) const { f(site) = value; }
};

}  // namespace

TEST_CASE_TEMPLATE("one exchange fills every ghost of every field, corners included", C, TEMPLAT_ALL_CASES) {
  const SmallTransfers pieces(200);
  const int ranks = Communicator().size();
  Index<C::NDim> pencils{};
  if constexpr (C::NDim >= 3)
    if (ranks == 4)
      for (int d = 0; d < C::NDim; ++d) pencils[d] = d < 2 ? 2 : 1;
  const Lattice<C::NDim> lattice(C::extents(), Communicator(), pencils);
  Field<typename C::Real, C::NDim> narrow(lattice, 1);
  Field<typename C::Real, C::NDim> wide(lattice, 2);
  narrow = site_function<double>(lattice, SiteNumber<C::NDim>{lattice.extents()});
  wide = narrow;

  HaloExchange exchange;
  exchange.start(narrow, wide);
  exchange.finish();
  CHECK(wide.storage()->current_ghosts() == detail::Ghosts::all);
  CHECK(wrong_sites(narrow) == 0);
  CHECK(wrong_sites(wide) == 0);
}

TEST_CASE("stale ghosts are never read") {
  const Lattice<2> lattice({8, 6});
  Field<double, 2> f(lattice);
  const Fill fill{f.write(), 1};
  CHECK(min(shift(f, 0)) == 0);
  for_each_index("fill", f.layout().owned(), fill);  // Through a view that is older than the last exchange.
  CHECK(min(shift(f, 0)) == 1);

  Field<double, 2> g(lattice);
  if (Communicator().rank() == 0) for_each_index("fill", g.layout().owned(), Fill{g.write(), 2});
  CHECK(sum(shift(g, 0, -1)) == sum(g));

  HaloExchange exchange;
  exchange.start(g);
  CHECK(contains(error_of([&] { g = 1; }), "finish()"));
  CHECK(contains(error_of([&] { f = shift(g, 0); }), "finish()"));
  exchange.finish();
  f = shift(g, 0);
  CHECK(sum(f) == sum(g));
}

TEST_CASE("a rank's share must be as thick as the ghosts") {
  const Lattice<2> lattice({4, 4});
  const std::string error = error_of([&] { Field<float, 2>(lattice, 3); });
  CHECK(contains(error, "do not fit") == (Communicator().size() > 1));
}

}  // namespace templat::test
