#include <algorithm>
#include <random>

#include "support.hpp"
#include "templat/parallel/site_sums.hpp"

namespace templat::test {
namespace {

using namespace detail;

struct Listed {
  const double* terms;
  KOKKOS_INLINE_FUNCTION Array<double, 1> operator()(const Index<1>& i) const { return {terms[i[0]]}; }
};

/// Each rank adds its share.
template <bool ByColumns>
double sum_of(const std::vector<double>& terms) {
  const Communicator ranks;
  const Buffer device = Buffer::from_host("terms", terms);
  const Box<1> share{{share_begin(std::ssize(terms), ranks.size(), ranks.rank())},
                     {share_begin(std::ssize(terms), ranks.size(), ranks.rank() + 1)}};
  ExactSums sums(1);
  add_over_sites<1, ByColumns>("sum", share, Listed{device.data<double>()}, sums.sink());
  return sums.collect(ranks)[0];
}

struct Multiples {
  KOKKOS_INLINE_FUNCTION Array<double, 6> operator()(const Index<3>& site) const {
    const auto x = static_cast<double>(site[0] + 100 * site[1] + 10000 * site[2]);
    return {1, x, 2 * x, -3 * x, 4 * x, 0};
  }
};

}  // namespace

TEST_CASE_TEMPLATE("sums are exact and rounded once", ByColumns, std::false_type, std::true_type) {
  const auto sum = sum_of<ByColumns::value>;
  CHECK(sum({}) == 0);
  CHECK(sum({1e300, 1, 1e-300, -1e300, -1}) == 1e-300);
  CHECK(sum({5e-324, 5e-324, -1.5e-323}) == -5e-324);
  CHECK(sum({1, 0x1p-53}) == 1);                      // A tie goes to the even neighbour,
  CHECK(sum({1, 0x1p-53, 0x1p-900}) == 1 + 0x1p-52);  // and anything beyond it goes up.
  CHECK(sum({-1, -0x1p-53, -0x1p-900}) == -1 - 0x1p-52);
  CHECK(std::isnan(sum({1, HUGE_VAL, 2})));
  CHECK(std::isnan(sum({1, std::nan("")})));

  std::mt19937_64 random(1);
  for (int trial = 0; trial < 10; ++trial) {
    std::vector<double> terms{0.1 * trial};
    for (int pair = 0; pair < 3000; ++pair) {
      const double term =
          std::ldexp(static_cast<double>(random()), static_cast<int>(random() % (1 + 150 * trial)) - 700);
      terms.insert(terms.end(), {term, -term});
    }
    std::shuffle(terms.begin(), terms.end(), random);
    CHECK(sum(terms) == 0.1 * trial);
  }
}

TEST_CASE_TEMPLATE("several sums over a ragged box take each site once", ByColumns, std::false_type, std::true_type) {
  ExactSums sums(6);
  add_over_sites<6, ByColumns::value>("sums", Box<3>{{1, 2, 3}, {20, 9, 40}}, Multiples{}, sums.sink());
  const double sites = 19 * 7 * 37;
  const double total = sites * (10 + 100 * 5 + 10000 * 21);
  CHECK(sums.collect(alone()) == std::vector<double>{sites, total, 2 * total, -3 * total, 4 * total, 0});
}

}  // namespace templat::test
