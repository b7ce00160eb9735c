#include "lattice/samples.hpp"

namespace templat::test {

TEST_CASE("Philox4x32-10 gives the known answers of Random123") {
  const auto philox = [](const detail::PhiloxWords& words, std::uint64_t key) {
    return detail::philox(words, detail::PhiloxKeys(key));
  };
  using Words = detail::PhiloxWords;
  CHECK((philox({0, 0, 0, 0}, 0) == Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  CHECK((philox({~0U, ~0U, ~0U, ~0U}, ~0ULL) == Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  CHECK((philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
         Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST_CASE("noise has its moments, and is independent between sites, seeds and names") {
  const Lattice<3> lattice({40, 50, 50});
  const double five_sigma = 5 / std::sqrt(static_cast<double>(lattice.sites()));
  Field<double, 3> f(lattice);
  Field<double, 3> g(lattice);
  f = gaussian_noise(lattice, "12", "a");
  CHECK(std::abs(mean(f)) < five_sigma);
  CHECK(std::abs(mean(f * f) - 1) < std::sqrt(2) * five_sigma);
  CHECK(std::abs(mean(square(f * f)) - 3) < std::sqrt(96) * five_sigma);
  for (int axis = 0; axis < 3; ++axis) CHECK(std::abs(mean(f * shift(f, axis))) < five_sigma);
  for (const auto& [seed, name] : {std::pair{"13", "a"}, {"12", "b"}, {"1", "2a"}}) {
    g = gaussian_noise(lattice, seed, name);
    CHECK(std::abs(mean(f * g)) < five_sigma);
  }
  f = uniform_noise(lattice, "12");
  CHECK(std::abs(mean(f) - 0.5) < five_sigma / std::sqrt(12));
}

TEST_CASE("a kernel draws the same numbers as the host") {
  const Lattice<1> lattice({64});
  Field<double, 1> f(lattice);
  f = uniform_noise(lattice, "7", "x");
  const detail::RandomStream stream("7", "x");
  double largest = 0;
  for (std::int64_t i = 0; i < 64; ++i) largest = std::max(largest, stream.uniform<1>({i})[0]);
  CHECK(max(f) == largest);
}

}  // namespace templat::test
