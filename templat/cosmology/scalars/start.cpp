#include "templat/cosmology/scalars/start.hpp"

#include "templat/core/log.hpp"
#include "templat/cosmology/spline.hpp"
#include "templat/lattice/random.hpp"
#include "templat/spectral/modes.hpp"
#include "templat/spectral/shells.hpp"

namespace templat::detail {
namespace {

using Complex = Kokkos::complex<double>;

/// A Gaussian with g(-n) = conj(g(n)) and parts of unit variance. Where -n is n, only the real part is kept.
KOKKOS_INLINE_FUNCTION Complex hermitian_gaussian(const RandomStream& stream, Index<3> n, std::int64_t side) {
  int sign = 0;
  for (int d = 0; d < 3; ++d)
    if (n[d] != 0 && 2 * n[d] != side) sign = n[d] > 0 ? 1 : -1;
  for (int d = 0; d < 3; ++d)
    if (sign < 0 && 2 * n[d] != side) n[d] = -n[d];
  const Array<double, 2> parts = stream.gaussian(n);
  return {parts[0], sign * parts[1]};
}

/// The factors of the two Gaussians in a mode.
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

struct ExternalAmplitudes {
  Spline spectrum;
  double variance;
  /// The modes in each unit bin, to make up for in a spectrum of type 1; else empty.
  Buffer multiplicity;
  int which;

  KOKKOS_INLINE_FUNCTION Amplitudes operator()(double k, double r) const {
    double power = variance * larger(spectrum(k), 0.0);
    if (const double* const modes = multiplicity.data<double>())
      power *= 4 * 3.141592653589793 * r * r / modes[static_cast<std::int64_t>(r - 0.5)];
    return {which == 0 ? std::sqrt(power / 2) : 0, which == 1 ? std::sqrt(power / 2) : 0};
  }
};

template <typename AmplitudesAt>
struct DrawModes {
  AmplitudesAt amplitudes_at;
  RandomStream first;
  RandomStream second;
  Geometry geometry;
  double cutoff;
  double scale;

  template <typename T>
  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<T>& mode) const {
    const double r = std::sqrt(static_cast<double>(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]));
    Complex value = 0;
    // A cutoff typed as a multiple of kIR includes that shell, however the product rounds.
    if (r > 0 && geometry.k_ir * r <= cutoff * (1 + 1e-14)) {
      const Amplitudes amplitudes = amplitudes_at(geometry.k_ir * r, r);
      if (amplitudes[0] != 0) value += amplitudes[0] * hermitian_gaussian(first, n, geometry.side);
      if (amplitudes[1] != 0) value += amplitudes[1] * hermitian_gaussian(second, n, geometry.side);
    }
    mode = Kokkos::complex<T>(static_cast<T>(scale * value.real()), static_cast<T>(scale * value.imag()));
  }
};

template <typename T>
struct MeanPlusFluctuation {
  double mean;
  ArrayReader<T, 3> fluctuation;
  bool fluctuates;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Index<3>& site) const {
    return mean + (fluctuates ? fluctuation(site) : 0);
  }
};

template <typename T>
class Starter {
 public:
  Starter(Transform& transform, const Physics& physics, double a, double a_dot)
      : transform_(transform), physics_(physics), a_(a), a_dot_(a_dot) {}

  void start(int field, double mass_squared, const Block& phi, const Block& pi) {
    const auto& external = physics_.start.external;
    const bool is_external = !external.empty() && external[field];
    for (const bool momentum : {false, true}) {
      if (physics_.has_fluctuations())
        is_external ? draw(field, momentum, external_amplitudes(*external[field], momentum))
                    : draw(field, momentum, vacuum_amplitudes(mass_squared, momentum));
      store(momentum ? physics_.initial_pi(field, a_) : physics_.initial_phi()[field], momentum ? pi : phi);
    }
  }

 private:
  /// (omega_star / f_star)^2 (N / dx)^d
  [[nodiscard]] double unit_variance() const {
    const Geometry& geometry = physics_.geometry;
    const ProgramUnits& units = physics_.facts.units;
    return std::pow(units.omega_star / units.f_star, 2) * geometry.sites() / std::pow(geometry.dx, geometry.dimensions);
  }

  [[nodiscard]] VacuumAmplitudes vacuum_amplitudes(double mass_squared, bool momentum) const {
    return {.variance = unit_variance() * physics_.geometry.slice_coefficient() / (2 * a_ * a_),
            .k_exponent = 3 - physics_.geometry.dimensions,
            .mass_squared = a_ * a_ * std::max(mass_squared, 0.0),
            .of_first = momentum ? -std::pow(a_, 2 - physics_.facts.units.alpha) * a_dot_ : 1,
            .of_second = momentum ? a_ * a_ : 0};
  }

  [[nodiscard]] ExternalAmplitudes external_amplitudes(const ExternalSpectrum& table, bool momentum) const {
    Buffer multiplicity;
    if (physics_.spectra.type == 1)
      multiplicity = Buffer::from_host("start.multiplicity",
                                       Shells(transform_, even_shells(transform_.extents(), 1)).multiplicity());
    return {Spline(table.k, momentum ? table.derivative : table.field),
            unit_variance() * std::pow(a_, momentum ? 3 : -3), multiplicity, momentum ? 1 : 0};
  }

  template <typename AmplitudesAt>
  void draw(int field, bool momentum, const AmplitudesAt& amplitudes) {
    const std::string& seed = physics_.start.seed;
    const double noise = momentum ? physics_.facts.momentum_noise : physics_.facts.field_noise;
    for_each_mode<T, 3>("scalars.draw", transform_,
                        DrawModes<AmplitudesAt>{amplitudes, RandomStream(seed, concat("scalar_", field)),
                                                RandomStream(seed, concat("pi_scalar_", field)), physics_.geometry,
                                                physics_.start.cutoff, noise / physics_.geometry.sites()});
    transform_.backward();
  }

  void store(double mean, const Block& target) const {
    const Block source = transform_.sites();
    const MeanPlusFluctuation<T> value{
        mean, {reinterpret_cast<const T*>(source.data), to_index<3>(source.strides)}, physics_.has_fluctuations()};
    for_each_index(
        "scalars.start", Box<3>{{}, to_index<3>(target.extents)},
        Store<T, 3, MeanPlusFluctuation<T>>{reinterpret_cast<T*>(target.data), to_index<3>(target.strides), value});
  }

  Transform& transform_;
  const Physics& physics_;
  double a_;
  double a_dot_;
};

}  // namespace

void start_scalars(ScalarFields& fields, Transform& transform, const Physics& physics, double a, double a_dot) {
  const std::vector<double> masses_squared = physics.model->at(physics.initial_phi()).curvature;
  for (int f = 0; f < fields.count(); ++f) {
    const bool in_vacuum = physics.has_fluctuations() && (physics.start.external.empty() || !physics.start.external[f]);
    if (in_vacuum && masses_squared[f] < 0)
      warn(concat("scalar ", f, " starts with a mass squared of ", masses_squared[f],
                  ". Its vacuum fluctuations use 0."));
    if (physics.precision == Precision::single)
      Starter<float>(transform, physics, a, a_dot).start(f, masses_squared[f], fields.phi(f), fields.pi(f));
    else
      Starter<double>(transform, physics, a, a_dot).start(f, masses_squared[f], fields.phi(f), fields.pi(f));
  }
}

}  // namespace templat::detail
