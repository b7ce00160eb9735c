#include "templat/physics/gauge/gauge_start.hpp"

#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/scalars/scalar_start.hpp"
#include "templat/spectral/projectors.hpp"

namespace templat::detail {
namespace {

struct StandingWave {
  VacuumAmplitudes amplitudes_at;
  double shared_mass_squared;  ///< All parts oscillate with it.
  RandomStream own;
  RandomStream shared;  ///< By all parts of the field.
  Geometry geometry;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double k, double r) const {
    const DrawingMode mode(n, geometry);
    Amplitudes amplitudes = amplitudes_at(k, r);
    amplitudes[1] *= std::sqrt((k * k + shared_mass_squared) / (k * k + amplitudes_at.mass_squared));
    const Complex<double> phase = unit_phase(6.283185307179586 * shared.uniform(mode.place)[0]);
    return (amplitudes[0] * phase[0] - amplitudes[1] * phase[1]) * mode.gaussian(own);
  }
};

KOKKOS_INLINE_FUNCTION ModeFrame::Vector noise_of(const Index<3>& n, const Geometry& geometry,
                                                  const Array<RandomStream, 3>& streams) {
  const DrawingMode mode(n, geometry);
  return {mode.gaussian(streams[0]), mode.gaussian(streams[1]), mode.gaussian(streams[2])};
}

/// Each polarisation has the variance (constant + slope k^2) / k, times the factor for the mode count, if any.
struct TransverseMode {
  Array<RandomStream, 3> streams;
  int axis;
  Geometry geometry;
  double constant;
  double slope;
  ModeCountFactor mode_count;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double k, double r) const {
    return std::sqrt((constant + slope * k * k) / k * mode_count(r) / 2) *
           ModeFrame(n, geometry.side, Derivative::backward).transverse(noise_of(n, geometry, streams), axis);
  }
};

/// An oscillator whose kinetic term has the factor M has the variance 1 / (2 M omega), and its momentum M omega / 2.
/// For a transverse mode M is f, and for a longitudinal one a^2 m^2 / omega^2.
struct VacuumMode {
  Array<RandomStream, 3> streams;
  int axis;
  Geometry geometry;
  bool momentum;
  double function;
  double mass_squared;  ///< Comoving.
  std::int64_t known_side;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double /*k*/, double /*r*/) const {
    if (is_mode_of(n, known_side)) return {};
    const double omega =
        std::sqrt(lattice_k_squared(n, geometry.side) / (geometry.dx * geometry.dx) + mass_squared / function);
    const auto amplitude = [&](double inertia) {
      return std::sqrt(momentum ? inertia * omega : 1 / (inertia * omega)) / 2;
    };
    const ModeFrame::Vector noise = noise_of(n, geometry, streams);
    const Complex<double> across = ModeFrame(n, geometry.side, Derivative::backward).transverse(noise, axis);
    return amplitude(function) * across +
           (mass_squared > 0 ? amplitude(mass_squared / (omega * omega)) : 0) * (noise[axis] - across);
  }
};

struct InvertDivergence {
  int axis;
  std::int64_t side;
  double scale;

  template <typename T>
  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<T>& mode) const {
    Complex<double> value{};
    if (!(n == Index<3>{}))
      value = scale * ModeFrame(n, side, Derivative::backward).longitudinal({mode.real(), mode.imag()}, axis);
    mode = Kokkos::complex<T>(static_cast<T>(value[0]), static_cast<T>(value[1]));
  }
};

}  // namespace

void start_charged(Workbench& bench, const ScalarFields& fields, int k, const std::string& name, bool fluctuates,
                   const Instant& now) {
  const Universe& universe = bench.universe;
  const ScalarPhysics& physics = fields.physics;
  const int f = physics.content.singlets + k;
  const int first = physics.content.charged_array(k);
  const int parts = physics.content.parts_of_charged(k);
  const auto& network = physics.network_parts;
  const bool in_vacuum = fluctuates && network.lower_bound(first) == network.lower_bound(first + parts);
  const bool has_own_parts = std::count(physics.with_parts.begin(), physics.with_parts.end(), k) > 0;
  const auto amplitudes_of = [&](int c, bool momentum) {
    return vacuum_amplitudes(universe, now.a, a_dot_of(now, universe), physics.initial_mass_squared(k, c), momentum);
  };
  if (in_vacuum)
    warn_if_tachyonic(name, std::min(physics.initial_mass_squared(k, 0), physics.initial_mass_squared(k, 1)));
  for (int c = 0; c < parts; ++c)
    for (const bool momentum : {false, true}) {
      std::vector<WeightedArray> fluctuation;
      if (network.contains(first + c) && !momentum) {
        physics.draw_network(bench.transform, network.at(first + c), concat(name, "_", c));
        fluctuation.push_back({1, bench.transform.sites()});
      } else if (in_vacuum && has_own_parts) {
        draw_vacuum(fields, bench.transform, first + c, momentum, now, physics.initial_mass_squared(k, c));
        fluctuation.push_back({1 / std::numbers::sqrt2, bench.transform.sites()});
      } else if (in_vacuum) {
        draw_sites(bench.transform, universe, momentum ? universe.momentum_noise : universe.field_noise,
                   StandingWave{amplitudes_of(c, momentum), amplitudes_of(0, momentum).mass_squared,
                                RandomStream(universe.seed, concat(name, "_", c)), RandomStream(universe.seed, name),
                                universe.geometry});
        fluctuation.push_back({1, bench.transform.sites()});
      }
      FieldStorage& target = *(momentum ? fields.momenta() : fields.fields())[first + c];
      target.begin_writing();
      set_sites(target.owned(), physics.part_of(k, c, momentum ? physics.initial_pi(f, now.a) : physics.initial_phi(f)),
                fluctuation);
    }
}

void add_vector_modes(Workbench& bench, const VectorStart& start, int axis, bool momentum, double factor,
                      const Block& target) {
  if (start.modes == GaugeModes::none || (start.modes == GaugeModes::electric_vacuum && !momentum)) return;
  const Universe& universe = bench.universe;
  const Geometry& geometry = universe.geometry;
  const auto stream = [&](int i) {
    return RandomStream(universe.seed, concat(momentum ? "pi_" : "", start.name, "_", i));
  };
  const Array<RandomStream, 3> streams{stream(1), stream(2), stream(3)};
  const double variance = geometry.sites() / std::pow(geometry.dx, 3);
  if (start.known_side == 0) factor *= momentum ? universe.momentum_noise : universe.field_noise;
  if (start.modes == GaugeModes::vacuum) {
    draw_sites(bench.transform, universe, factor * std::sqrt(variance),
               VacuumMode{streams, axis, geometry, momentum, start.function,
                          std::pow(start.now.a, 2) * start.mass_squared, start.known_side});
  } else {
    // Without B, the momenta are those of massless scalars, which feel the expansion.
    const bool like_scalars = start.modes == GaugeModes::electric_vacuum;
    const double conformal_rate = a_dot_of(start.now, universe) / std::pow(start.now.a, universe.units.alpha);
    const double constant = like_scalars ? conformal_rate * conformal_rate : momentum ? 0 : 1;
    draw_sites(bench.transform, universe, factor * std::pow(start.function, momentum ? 0.5 : -0.5),
               TransverseMode{streams, axis, geometry, variance / 2 * constant, momentum ? variance / 2 : 0,
                              like_scalars ? ModeCountFactor() : ModeCountFactor(universe, bench.transform)});
  }
  set_sites(target, 0, {{1, target}, {1, bench.transform.sites()}});
}

void start_electric_field(Workbench& bench, int axis, const Block& target) {
  const Universe& universe = bench.universe;
  Transform& transform = bench.transform;
  transform.forward();
  const InvertDivergence invert{axis, universe.geometry.side, universe.geometry.dx / universe.geometry.sites()};
  if (universe.precision == Precision::single)
    for_each_mode<float, 3>("start.gauss", transform, invert);
  else
    for_each_mode<double, 3>("start.gauss", transform, invert);
  transform.backward();
  copy_block(target, transform.sites());
}

}  // namespace templat::detail
