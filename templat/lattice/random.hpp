#pragma once

// Counter-based random numbers: each is a function of the seed, a name and a place, and of nothing else.

#include <string_view>

#include "templat/core/hash.hpp"
#include "templat/lattice/expression.hpp"
#include "templat/parallel/functions.hpp"
#include "templat/parallel/trigonometry.hpp"

namespace templat {
namespace detail {

using PhiloxWords = Array<std::uint32_t, 4>;

/// The keys of the ten rounds. A kernel that is given them need not work them out at each site.
struct PhiloxKeys {
  Array<Array<std::uint32_t, 2>, 10> rounds{};

  PhiloxKeys() = default;
  /// The key's low half is its first word.
  KOKKOS_INLINE_FUNCTION explicit PhiloxKeys(std::uint64_t key) {
    for (std::uint32_t round = 0; round < 10; ++round)
      rounds[static_cast<int>(round)] = {static_cast<std::uint32_t>(key) + round * 0x9E3779B9,
                                         static_cast<std::uint32_t>(key >> 32) + round * 0xBB67AE85};
  }
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11).
KOKKOS_INLINE_FUNCTION PhiloxWords philox(PhiloxWords words, const PhiloxKeys& keys) {
  TEMPLAT_UNROLL
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * words[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * words[2];
    words = {
        static_cast<std::uint32_t>(second >> 32) ^ words[1] ^ keys.rounds[round][0], static_cast<std::uint32_t>(second),
        static_cast<std::uint32_t>(first >> 32) ^ words[3] ^ keys.rounds[round][1], static_cast<std::uint32_t>(first)};
  }
  return words;
}

class RandomStream {
 public:
  RandomStream() = default;
  RandomStream(std::string_view seed, std::string_view name)
      : keys_(hash_text(name, hash_text(std::string_view("\0", 1), hash_text(seed)))) {}

  /// Two independent numbers in (0, 1) for a site or a signed wavevector.
  template <int NDim>
  KOKKOS_INLINE_FUNCTION Array<double, 2> uniform(const Index<NDim>& place) const {
    PhiloxWords words{};
    TEMPLAT_UNROLL
    for (int d = 0; d < NDim; ++d) {
      words[d % 4] ^= static_cast<std::uint32_t>(place[d]);
      if (d % 4 == 3 || d == NDim - 1) words = philox(words, keys_);
    }
    return {to_unit(words[0], words[1]), to_unit(words[2], words[3])};
  }

  /// Two independent standard normal numbers, by the Box-Muller transform.
  template <int NDim>
  KOKKOS_INLINE_FUNCTION Array<double, 2> gaussian(const Index<NDim>& place) const {
    const Array<double, 2> unit = uniform(place);
    const double radius = std::sqrt(-2 * std::log(unit[0]));
    const double angle = 6.283185307179586 * unit[1];
    return {radius * std::cos(angle), radius * std::sin(angle)};
  }

  /// The first of those to rounding, in a form that a loop can vectorise.
  KOKKOS_FORCEINLINE_FUNCTION double quick_gaussian(const Index<3>& place) const {
    const Array<double, 2> unit = uniform(place);
    return std::sqrt(-2 * maths::log(unit[0])) * sine_and_cosine(6.283185307179586 * unit[1]).cosine;
  }

 private:
  /// (n + 1/2) / 2^52 for the leading 52 bits n.
  KOKKOS_FORCEINLINE_FUNCTION static double to_unit(std::uint32_t high, std::uint32_t low) {
    return same_bits<double>((std::uint64_t{high} << 32 | low) >> 12 | std::uint64_t{0x3ff} << 52) - (1 - 0x1p-53);
  }

  PhiloxKeys keys_;
};

template <bool Gaussian>
struct Draw {
  RandomStream stream;

  template <int NDim>
  KOKKOS_INLINE_FUNCTION double operator()(const Index<NDim>& site) const {
    return Gaussian ? stream.gaussian(site)[0] : stream.uniform(site)[0];
  }
};

}  // namespace detail

/// White noise, uniform between 0 and 1. Different names give independent noise.
template <int NDim>
auto uniform_noise(const Lattice<NDim>& lattice, std::string_view seed, std::string_view name = "") {
  return site_function<double>(lattice, detail::Draw<false>{{seed, name}});
}

/// White noise with mean 0 and variance 1. Devices can differ in the last bit, as their logarithms do.
template <int NDim>
auto gaussian_noise(const Lattice<NDim>& lattice, std::string_view seed, std::string_view name = "") {
  return site_function<double>(lattice, detail::Draw<true>{{seed, name}});
}

}  // namespace templat
