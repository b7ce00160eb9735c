#include "templat/parallel/team_reduce.hpp"

#include "support.hpp"

namespace templat::test {
namespace {

using namespace reducers;

struct GreatestDivisor {
  using value_type = std::int64_t;

  KOKKOS_INLINE_FUNCTION static value_type identity() { return 0; }
  KOKKOS_INLINE_FUNCTION static void join(value_type& into, value_type other) {
    while (other != 0) {
      const value_type rest = into % other;
      into = other;
      other = rest;
    }
  }
};

using All = Combined<Sum<double>, Prod<double>, Min<float>, Max<int>, LAnd<int>, LOr<int>, BAnd<unsigned>,
                     BOr<unsigned>, MinLoc<double>, MaxLoc<double>, GreatestDivisor>;

constexpr std::int64_t per_rank = 5 * 7 * 45;

/// Numbers the indices of all ranks 1, 2, 3, ...
struct Number {
  std::int64_t rank = Communicator().rank();

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return 1 + rank * per_rank + (i * 7 + j) * 45 + k;
  }
};

struct AllTerms {
  Number number;

  KOKKOS_INLINE_FUNCTION All::value_type operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const std::int64_t n = number(i, j, k);
    const Located<double> sawtooth{static_cast<double>(n % 100), n};
    return All::value_type(static_cast<double>(n), n % 300 == 0 && n < 1000 ? -2.0 : 1.0, static_cast<float>(n + 4),
                           static_cast<int>(-n), n != 777, n == 1234, ~(1U << n % 5), 1U << n % 7, sawtooth, sawtooth,
                           6 * n + 12);
  }
};

template <Nesting How>
using Way = std::integral_constant<Nesting, How>;

}  // namespace

TEST_CASE_TEMPLATE("every reducer works at every nesting, several in one pass, across ranks", How, Way<Nesting::league>,
                   Way<Nesting::team_thread>, Way<Nesting::thread_vector>, Way<Nesting::team_vector>,
                   Way<Nesting::collapsed>) {
  const std::int64_t count = per_rank * Communicator().size();
  for (const Hierarchy& hierarchy : {Hierarchy{{5, 7, 45}}, Hierarchy{{5, 7, 45}, 2, 8}}) {
    const All::value_type all = reduce<All, How::value>("all", hierarchy, AllTerms());
    CHECK(2 * get<0>(all) == static_cast<double>(count * (count + 1)));
    CHECK(get<1>(all) == -8);
    CHECK(get<2>(all) == 5);
    CHECK(std::vector{get<3>(all), get<4>(all), get<5>(all)} == std::vector{-1, 0, 1});
    CHECK(std::vector{get<6>(all), get<7>(all)} == std::vector{~31U, 127U});
    CHECK(std::vector{get<8>(all).value, get<9>(all).value} == std::vector{0.0, 99.0});
    CHECK(std::vector{get<8>(all).place, get<9>(all).place, get<10>(all)} == std::vector<std::int64_t>{100, 99, 6});
  }

  const Kokkos::View<std::int64_t, MemorySpace> on_device("result");
  const auto read_back = [&] { return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), on_device)(); };
  reduce_into<Max<std::int64_t>, How::value>(on_device, "largest", {{5, 7, 45}}, Number());
  CHECK(read_back() == count);
  reduce_into<Max<std::int64_t>, How::value>(on_device, "none", {{5, 0, 45}}, Number());
  CHECK(read_back() == INT64_MIN);
}

TEST_CASE("an empty range gives the identity, also beside ranks that have work") {
  const All::value_type none = reduce<All>("none", {{0, 7, 45}}, AllTerms());
  CHECK(std::vector{get<0>(none), get<1>(none), get<8>(none).value, get<9>(none).value} ==
        std::vector{0.0, 1.0, HUGE_VAL, -HUGE_VAL});
  CHECK(std::vector{get<3>(none), get<4>(none), get<5>(none)} == std::vector{INT32_MIN, 1, 0});
  CHECK(std::vector{get<6>(none), get<7>(none)} == std::vector{~0U, 0U});
  CHECK(reduce<Max<std::int64_t>>("first rank", {{Communicator().rank() == 0 ? 5 : 0, 7, 45}}, Number()) == per_rank);
}

TEST_CASE("a back end without custom reducers gets Kokkos's own") {
  CHECK(reduce<Sum<std::int64_t>, Nesting::thread_vector, false>("sum", {{1, 1, 45}}, Number{0}, alone()) == 45 * 23);
}

// A serial back end never joins two partial results, so this does it by hand.
TEST_CASE("joins do not depend on their order, with ties, zeros of either sign and NaN") {
  const std::vector<Located<double>> values{{1, 5}, {1, 3}, {0.0, 9}, {-0.0, 8}, {std::nan(""), 7}, {-HUGE_VAL, 1}};
  for (const Located<double>& first : values)
    for (const Located<double>& second : values) {
      using Both = Combined<MinLoc<double>, MaxLoc<double>>;
      Both::value_type one(first, first);
      Both::value_type other(second, second);
      const detail::AsKokkosReducer<Both, Kokkos::HostSpace> reducer(one);
      reducer.join(one, Both::value_type(second, second));
      reducer.join(other, Both::value_type(first, first));
      CHECK(get<0>(one).place == get<0>(other).place);
      CHECK(get<1>(one).place == get<1>(other).place);
      CHECK(std::isnan(get<0>(one).value) == (std::isnan(first.value) || std::isnan(second.value)));
    }
}

}  // namespace templat::test
