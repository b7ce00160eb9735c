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

/// Each polarisation has the variance (constant + slope k^2) / k, times the factor for the mode count, if any.
struct TransverseMode {
  Array<RandomStream, 3> streams;
  int axis;
  Geometry geometry;
  double constant;
  double slope;
  ModeCountFactor mode_count;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double k, double r) const {
    const DrawingMode mode(n, geometry);
    const ModeFrame::Vector noise{mode.gaussian(streams[0]), mode.gaussian(streams[1]), mode.gaussian(streams[2])};
    return std::sqrt((constant + slope * k * k) / k * mode_count(r) / 2) *
           ModeFrame(n, geometry.side, Derivative::backward).transverse(noise, axis);
  }
};

void draw_transverse(Workbench& bench, const std::string& name, int axis, double factor, double constant, double slope,
                     const ModeCountFactor& mode_count) {
  const Universe& universe = bench.universe;
  const auto stream = [&](int i) { return RandomStream(universe.seed, concat(name, "_", i)); };
  const double variance = universe.geometry.sites() / std::pow(universe.geometry.dx, 3) / 2;
  draw_sites(bench.transform, universe, factor,
             TransverseMode{{stream(1), stream(2), stream(3)},
                            axis,
                            universe.geometry,
                            variance * constant,
                            variance * slope,
                            mode_count});
}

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

void draw_potential(Workbench& bench, const std::string& name, int axis, const Block& target) {
  draw_transverse(bench, name, axis, bench.universe.field_noise, 1, 0, {bench.universe, bench.transform});
  copy_block(target, bench.transform.sites());
}

void start_electric_field(Workbench& bench, GaugeModes modes, const std::string& name, int axis, double vacuum_factor,
                          double a, double a_dot, const Block& target) {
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
  if (modes == GaugeModes::none) return;

  // Without B, the momenta are those of massless scalars, which feel the expansion.
  const bool like_scalars = modes == GaugeModes::electric_vacuum;
  const double conformal_rate = a_dot / std::pow(a, universe.units.alpha);
  draw_transverse(bench, "pi_" + name, axis, vacuum_factor * universe.momentum_noise,
                  like_scalars ? conformal_rate * conformal_rate : 0, 1,
                  like_scalars ? ModeCountFactor() : ModeCountFactor(universe, transform));
  set_sites(target, 0, {{1, target}, {1, transform.sites()}});
}

}  // namespace templat::detail
