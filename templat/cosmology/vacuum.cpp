#include "templat/cosmology/vacuum.hpp"

#include "templat/core/log.hpp"
#include "templat/spectral/shells.hpp"

namespace templat::detail {
namespace {

/// Fluctuations within this many roundings of the mean carry visible rounding noise.
constexpr double safe_roundings = 1000;

template <typename T>
struct WeightedSum {
  double constant;
  int count;
  Array<double, 2> weights;
  Array<ArrayReader<T, 3>, 2> arrays;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Index<3>& site) const {
    return constant + (count > 0 ? weights[0] * arrays[0](site) : 0) + (count > 1 ? weights[1] * arrays[1](site) : 0);
  }
};

template <typename T>
void set_sites_as(const Block& target, double constant, const std::vector<WeightedArray>& terms) {
  WeightedSum<T> sum{constant};
  for (const auto& [weight, array] : terms) {
    sum.weights[sum.count] = weight;
    sum.arrays[sum.count++] = {reinterpret_cast<const T*>(array.data), to_index<3>(array.strides)};
  }
  for_each_index("start.set", Box<3>{{}, to_index<3>(target.extents)},
                 Store<T, 3, WeightedSum<T>>{reinterpret_cast<T*>(target.data), to_index<3>(target.strides), sum});
}

struct NetworkMode {
  RandomStream stream;
  Geometry geometry;
  double correlation_length;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double k, double /*r*/) const {
    return std::exp(-k * k * correlation_length * correlation_length / 4) * DrawingMode(n, geometry).gaussian(stream);
  }
};

}  // namespace

double unit_variance(const Physics& physics) {
  const Geometry& geometry = physics.geometry;
  const ProgramUnits& units = physics.facts.units;
  return std::pow(units.omega_star / units.f_star, 2) * geometry.sites() / std::pow(geometry.dx, geometry.dimensions);
}

VacuumAmplitudes vacuum_amplitudes(const Physics& physics, double a, double a_dot, double mass_squared, bool momentum) {
  return {.variance = unit_variance(physics) * physics.geometry.slice_coefficient() / (2 * a * a),
          .k_exponent = 3 - physics.geometry.dimensions,
          .mass_squared = a * a * std::max(mass_squared, 0.0),
          .of_first = momentum ? -std::pow(a, 2 - physics.facts.units.alpha) * a_dot : 1,
          .of_second = momentum ? a * a : 0};
}

ModeCountFactor::ModeCountFactor(const Physics& physics, const Transform& transform) {
  if (physics.spectra.type == 1)
    multiplicity_ =
        Buffer::from_host("start.multiplicity", Shells(transform, even_shells(transform.extents(), 1)).multiplicity());
}

void draw_network(Transform& transform, const Physics& physics, NetworkStart kind, const std::string& name,
                  double share) {
  const Geometry& geometry = physics.geometry;
  const double length = kind == NetworkStart::correlated ? physics.start.correlation_length : 0;
  const double variance =
      kind == NetworkStart::correlated
          ? std::pow(std::sqrt(2 * std::numbers::pi) * length / geometry.dx, geometry.dimensions) * geometry.sites()
          : std::pow(physics.start.noise, 2) * unit_variance(physics) / 2;
  draw_sites(transform, physics, std::sqrt(share * variance / 2),
             NetworkMode{RandomStream(physics.start.seed, name), geometry, length});
}

void set_sites(const Block& target, double constant, const std::vector<WeightedArray>& terms) {
  (target.element_bytes == sizeof(float) ? set_sites_as<float> : set_sites_as<double>)(target, constant, terms);
}

void warn_if_lost_in_rounding(const Physics& physics, const std::string& field, const Moments& measured) {
  const bool single = physics.precision == Precision::single;
  const double epsilon = single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  const double roundings = std::sqrt(measured.variance) / (epsilon * std::abs(measured.mean));
  if (roundings < safe_roundings && physics.facts.field_noise != 0)
    warn(concat("the initial fluctuations of ", field, " are only ", std::round(10 * roundings) / 10,
                " times the rounding of its mean in ", single ? "float" : "double",
                ", so rounding noise competes with the vacuum.", single ? " Use precision = double." : ""));
}

void warn_if_tachyonic(const std::string& field, double mass_squared) {
  if (mass_squared < 0)
    warn(concat(field, " starts with a mass squared of ", mass_squared, ". Its vacuum fluctuations use 0."));
}

}  // namespace templat::detail
