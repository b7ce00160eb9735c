#include "templat/physics/defects/network_start.hpp"

#include <numbers>

#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/defects/defect_keys.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

struct NetworkMode {
  RandomStream stream;
  Geometry geometry;
  double correlation_length;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double k, double /*r*/) const {
    return std::exp(-k * k * correlation_length * correlation_length / 4) * DrawingMode(n, geometry).gaussian(stream);
  }
};

}  // namespace

void read_network_start(SectorSetup& setup, bool of_defects) {
  Input& input = setup.input;
  Universe& universe = setup.universe;
  ScalarPhysics& scalars = scalars_of(setup.matter).physics;
  const GaugeSector* const gauge = setup.matter.find<GaugeSector>();
  const NetworkStart complex = gauge == nullptr ? NetworkStart::none : gauge->fields.complex_network;
  const auto read_if_used = [&](NetworkStart kind, const char* key, const char* choice) {
    if (scalars.network == kind || complex == kind) return input.positive(key);
    ignore_keys(input, {key}, choice);
    return 0.0;
  };
  const double length = read_if_used(NetworkStart::correlated, "lcorr", "DefectsNetwork");
  const double noise = read_if_used(NetworkStart::white, "deltaNoise", "DefectsWhiteNoise");
  if (of_defects && length > 0) {
    universe.cutoff = HUGE_VAL;
    universe.character.has_vacuum = true;
    input.warn_if_given("kCutOff", "has no effect on DefectsNetwork.");
  }
  if (of_defects && (gauge != nullptr ? complex : scalars.network) == NetworkStart::none)
    input.reject(gauge != nullptr ? "ICtype_U1" : "ICtype_S",
                 "must be DefectsNetwork or DefectsWhiteNoise for this model.");

  scalars.draw_network = [&universe, length, noise](Transform& transform, NetworkStart kind, const std::string& name,
                                                    double share) {
    const Geometry& geometry = universe.geometry;
    const bool correlated = kind == NetworkStart::correlated;
    const double variance =
        correlated
            ? std::pow(std::sqrt(2 * std::numbers::pi) * length / geometry.dx, geometry.dimensions) * geometry.sites()
            : std::pow(noise, 2) * unit_variance(universe) / 2;
    draw_sites(transform, universe, std::sqrt(share * variance / 2),
               NetworkMode{RandomStream(universe.seed, name), geometry, correlated ? length : 0});
  };
}

}  // namespace templat::detail
