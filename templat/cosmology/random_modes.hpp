#pragma once

// What the sectors share to draw their initial modes. A mode's random numbers depend on the seed, a name and its
// wavevector, so lattices of one box share their modes.

#include "templat/cosmology/measure/results.hpp"
#include "templat/cosmology/universe.hpp"
#include "templat/lattice/algebra.hpp"
#include "templat/lattice/random.hpp"
#include "templat/spectral/modes.hpp"

namespace templat::detail {

/// The one of n and -n that draws for both. `sign` is -1 if that is -n, and 0 if they are the same mode.
struct DrawingMode {
  /// The wavevector in the box of the seed, if that box has it. If not, the last number is the multiple.
  Index<4> place{};
  int sign = 0;

  KOKKOS_INLINE_FUNCTION DrawingMode(const Index<3>& n, const Geometry& geometry) {
    const int multiple = geometry.seed_multiple;
    const bool shared = n[0] % multiple == 0 && n[1] % multiple == 0 && n[2] % multiple == 0;
    for (int d = 0; d < 3; ++d)
      if (n[d] != 0 && 2 * n[d] != geometry.side) sign = n[d] > 0 ? 1 : -1;
    for (int d = 0; d < 3; ++d)
      place[d] = (sign < 0 && 2 * n[d] != geometry.side ? -n[d] : n[d]) / (shared ? multiple : 1);
    place[3] = shared ? 0 : multiple;
  }

  /// g(-n) = conj(g(n)), with parts of unit variance. Where -n is n, only the real part is kept.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Complex<double> gaussian(const RandomStream& stream) const {
    const Array<double, 2> parts = stream.gaussian(place);
    return {parts[0], sign * parts[1]};
  }

  /// Those of a field and of its momentum. If they are `fixed`, they make one travelling wave of the mean amplitude.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Array<Complex<double>, 2> pair(const RandomStream& first,
                                                                      const RandomStream& second, bool fixed) const {
    const Complex<double> one = gaussian(first);
    const Complex<double> other = gaussian(second);
    if (!fixed || sign == 0) return {one, other};
    const Complex<double> scaled = std::sqrt(2 / norm_squared(one)) * one;
    return {scaled, Complex<double>{0, (other * dagger(one))[1] < 0 ? -1.0 : 1.0} * scaled};
  }
};

/// Whether a lattice of that size has the mode `n` of a real field, whose last number is not negative.
KOKKOS_INLINE_FUNCTION bool is_mode_of(const Index<3>& n, std::int64_t side) {
  return 2 * larger(larger(larger(n[0], -n[0]), larger(n[1], -n[1])), n[2]) <= side;
}

/// The eigenvalue of minus the nearest-neighbour Laplacian, in lattice units.
KOKKOS_INLINE_FUNCTION double lattice_k_squared(const Index<3>& n, std::int64_t side) {
  double sum = 0;
  for (int d = 0; d < 3; ++d) {
    const double half = 2 * std::sin(3.141592653589793 * static_cast<double>(n[d]) / static_cast<double>(side));
    sum += half * half;
  }
  return sum;
}

/// The factors of two independent Gaussians in a mode.
using Amplitudes = Array<double, 2>;

struct VacuumAmplitudes {
  double variance;  ///< Times k^k_exponent / omega.
  int k_exponent;
  double mass_squared;
  double of_first;
  double of_second;  ///< Times omega.

  KOKKOS_INLINE_FUNCTION Amplitudes operator()(double k, double /*r*/) const {
    const double omega = std::sqrt(k * k + mass_squared);
    double power = variance / omega;
    for (int i = 0; i < k_exponent; ++i) power *= k;
    return {of_first * std::sqrt(power / 2), of_second * omega * std::sqrt(power / 2)};
  }
};

/// a' in program time.
inline double a_dot_of(const Instant& now, const Universe& universe) {
  return now.hubble * std::pow(now.a, 1 + universe.units.alpha);
}

/// (omega_star / f_star)^2 (N / dx)^d
double unit_variance(const Universe& universe);
/// Of a canonical field, or of its momentum.
VacuumAmplitudes vacuum_amplitudes(const Universe& universe, double a, double a_dot, double mass_squared,
                                   bool momentum);

/// The factor of a mode's variance that makes a spectrum of type 1 read like the continuum's; 1 for type 2.
class ModeCountFactor {
 public:
  ModeCountFactor() = default;
  /// Collective.
  ModeCountFactor(const Universe& universe, const Transform& transform);

  KOKKOS_INLINE_FUNCTION double operator()(double r) const {
    const double* const modes = multiplicity_.data<double>();
    return modes == nullptr ? 1 : 4 * 3.141592653589793 * r * r / modes[static_cast<std::int64_t>(r - 0.5)];
  }

 private:
  Buffer multiplicity_;
};

template <typename ModeAt>
struct DrawModes {
  ModeAt mode_at;
  double k_ir;
  double cutoff;
  double scale;

  template <typename T>
  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<T>& mode) const {
    const double r = std::sqrt(static_cast<double>(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]));
    // A cutoff typed as a multiple of kIR includes that shell, however the product rounds.
    const Complex<double> value =
        r > 0 && k_ir * r <= cutoff * (1 + 1e-14) ? mode_at(n, k_ir * r, r) : Complex<double>{};
    mode = Kokkos::complex<T>(static_cast<T>(scale * value[0]), static_cast<T>(scale * value[1]));
  }
};

/// Leaves in the transform's sites the field with the modes factor * mode_at(n, k, |n|) up to the cutoff.
template <typename ModeAt>
void draw_sites(Transform& transform, const Universe& universe, double factor, const ModeAt& mode_at,
                bool cuts_off = true) {
  const DrawModes<ModeAt> draw{mode_at, universe.geometry.k_ir, cuts_off ? universe.cutoff : HUGE_VAL,
                               universe.random_sign * factor / universe.geometry.sites()};
  if (universe.precision == Precision::single)
    for_each_mode<float, 3>("start.draw", transform, draw);
  else
    for_each_mode<double, 3>("start.draw", transform, draw);
  transform.backward();
}

/// target = constant + the sum of weight * array, for up to two arrays. The target may be one of them.
struct WeightedArray {
  double weight;
  Block array;
};
void set_sites(const Block& target, double constant, const std::vector<WeightedArray>& terms = {});

/// Warns if the rounding of a field's mean competes with its fluctuations.
void warn_if_lost_in_rounding(const Universe& universe, const std::string& field, const Moments& measured);
void warn_if_tachyonic(const std::string& field, double mass_squared);

}  // namespace templat::detail
