#include "templat/cosmology/random_modes.hpp"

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

}  // namespace

double unit_variance(const Universe& universe) {
  const Geometry& geometry = universe.geometry;
  const ProgramUnits& units = universe.units;
  return std::pow(units.omega_star / units.f_star, 2) * geometry.sites() / std::pow(geometry.dx, geometry.dimensions);
}

VacuumAmplitudes vacuum_amplitudes(const Universe& universe, double a, double a_dot, double mass_squared,
                                   bool momentum) {
  return {.variance = unit_variance(universe) * universe.geometry.slice_coefficient() / (2 * a * a),
          .k_exponent = 3 - universe.geometry.dimensions,
          .mass_squared = a * a * std::max(mass_squared, 0.0),
          .of_first = momentum ? -std::pow(a, 2 - universe.units.alpha) * a_dot : 1,
          .of_second = momentum ? a * a : 0};
}

ModeCountFactor::ModeCountFactor(const Universe& universe, const Transform& transform) {
  if (universe.spectra.type == 1)
    multiplicity_ =
        Buffer::from_host("start.multiplicity", Shells(transform, even_shells(transform.extents(), 1)).multiplicity());
}

void set_sites(const Block& target, double constant, const std::vector<WeightedArray>& terms) {
  (target.element_bytes == sizeof(float) ? set_sites_as<float> : set_sites_as<double>)(target, constant, terms);
}

void warn_if_lost_in_rounding(const Universe& universe, const std::string& field, const Moments& measured) {
  const bool single = universe.precision == Precision::single;
  const double roundings = std::sqrt(measured.variance) / (epsilon_of(universe.precision) * std::abs(measured.mean));
  if (roundings < safe_roundings && universe.field_noise != 0)
    warn(concat("the initial fluctuations of ", field, " are only ", std::round(10 * roundings) / 10,
                " times the rounding of its mean in ", single ? "float" : "double",
                ", so rounding noise competes with the vacuum.", single ? " Use precision = double." : ""));
}

void warn_if_tachyonic(const std::string& field, double mass_squared) {
  if (mass_squared < 0)
    warn(concat(field, " starts with a mass squared of ", mass_squared, ". Its vacuum fluctuations use 0."));
}

}  // namespace templat::detail
