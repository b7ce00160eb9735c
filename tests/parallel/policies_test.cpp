#include "parallel/visits.hpp"
#include "templat/parallel/lambdas.hpp"

namespace templat::test {
namespace {

static_assert(std::is_same_v<NDView<float, 3>::data_type, float***>);
static_assert(std::is_same_v<NDView<double, 1>::array_layout, Kokkos::LayoutRight>);

template <int NDim>
struct SumFirstIndex {
  KOKKOS_INLINE_FUNCTION void operator()(const Index<NDim>& site, std::int64_t& sum) const { sum += site[0]; }
};

template <AccessOrder Order, int NDim>
void check_policies(const Index<NDim>& extents) {
  Layout<NDim> layout{.extents = extents, .row_multiple = 8};
  for (int d = 0; d < NDim; ++d) layout.ghosts[d] = 1 + d % 2;
  const AddOne<NDim> add{make_view<int>("visits", layout.padded())};
  const Box<NDim> owned = layout.owned();
  Kokkos::parallel_for(site_policy<Order>(layout), NDLambda<NDim, AddOne<NDim>, Order>{add});
  Kokkos::parallel_for(outer_policy<Order>(owned), InnerLoopLambda<NDim, AddOne<NDim>, Order>{add, owned});
  CHECK(miscounted(add.visits, owned, 2) == 0);

  Box<NDim> part = owned;
  ++part.begin[0];
  --part.end[NDim - 1];
  Kokkos::deep_copy(add.visits, 0);
  Kokkos::parallel_for(box_policy<Order>(part), NDLambda<NDim, AddOne<NDim>, Order>{add});
  Kokkos::parallel_for(box_policy<Order>(Box<NDim>{part.end, part.begin}), NDLambda<NDim, AddOne<NDim>, Order>{add});
  CHECK(miscounted(add.visits, part, 1) == 0);

  std::int64_t sum = -1;
  reduce_over_indices<Order>("sum", owned, SumFirstIndex<NDim>{}, Kokkos::Sum<std::int64_t>(sum));
  CHECK(sum == owned.size() * (extents[0] + 1) / 2);
}

struct UseTuples {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t /*once*/, double& digits) const {
    const Tuple<int, double, char> tuple(1, 2.0, 3);
    const auto first = tuple_first<2>(tuple);
    const auto last = tuple_last<2>(tuple);
    const auto reversed = reverse_tuple(tuple);
    const Array<int, 3> array = reverse_array(Array<int, 3>{4, 5, 6});
    const Array<double, 8> parts{1.0 * get<0>(first),    get<1>(first),          get<0>(last),   1.0 * get<1>(last),
                                 1.0 * get<0>(reversed), 1.0 * get<2>(reversed), 1.0 * array[0], 1.0 * array[2]};
    for (const double part : parts) digits = 10 * digits + part;
  }
};

}  // namespace

TEST_CASE_TEMPLATE("policies visit each owned site once, in logical order, in 1 to 4 dimensions", Order,
                   std::integral_constant<AccessOrder, AccessOrder::forward>,
                   std::integral_constant<AccessOrder, AccessOrder::reversed>) {
  check_policies<Order::value, 1>({9001});
  check_policies<Order::value, 2>({7, 33});
  check_policies<Order::value, 3>({5, 30, 67});
  check_policies<Order::value, 4>({3, 4, 5, 6});
}

TEST_CASE("a tile visits every site once or is refused, also past CUDA's limits") {
  const std::vector<std::pair<Index<3>, Index<3>>> extents_and_tiles{{{300, 3, 5}, {128, 1, 2}},
                                                                     {{131072, 2, 1}, {1, 1, 1}},
                                                                     {{1, 131072, 2}, {1, 1, 2}},
                                                                     {{40, 40, 40}, {16, 16, 16}}};
  for (const auto& [extents, tile] : extents_and_tiles) {
    const AddOne<3> add{make_view<int>("visits", extents)};
    const Box<3> box{{}, extents};
    int launches = 1;
    try {
      Kokkos::parallel_for(box_policy(box, tile), NDLambda<3, AddOne<3>>{add});
    } catch (const InputError&) {
      CHECK(on_gpu);
      launches = 0;
    }
    for_each_index("default tile", box, add);
    CHECK(miscounted(add.visits, box, launches + 1) == 0);
  }
}

TEST_CASE("tuples and arrays can be cut and reversed in a kernel") {
  double digits = 0;
  Kokkos::parallel_reduce(detail::RangePolicy(0, 1), UseTuples{}, digits);
  CHECK(digits == 12233164);
  static_assert(std::is_same_v<decltype(tuple_last<1>(Tuple<int, char>(1, 2))), Tuple<char>>);
}

}  // namespace templat::test
