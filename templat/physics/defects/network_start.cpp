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

NetworkStart complex_network_of(const Matter& matter) {
  const GaugeSector* const gauge = matter.find<GaugeSector>();
  return gauge == nullptr ? NetworkStart::none : gauge->fields.complex_network;
}

/// The share of each stored part of a complex scalar. That of white noise is CosmoLattice's.
double share_of_complex_part(NetworkStart kind) { return kind == NetworkStart::white ? 0.5 : 0.25; }

void start_all_scalars_as_networks(ScalarPhysics& scalars, NetworkStart complex) {
  const ScalarContent& content = scalars.content;
  for (int f = 0; f < content.singlets; ++f)
    if (scalars.network != NetworkStart::none && scalars.fluctuates(f))
      scalars.network_parts[f] = {scalars.network, 1.0 / content.singlets};
  for (int array = content.singlets; array < content.charged_array(content.complex_scalars); ++array)
    if (complex != NetworkStart::none) scalars.network_parts[array] = {complex, share_of_complex_part(complex)};
}

}  // namespace

void start_declared_network(SectorSetup& setup, const std::vector<Declaration>& declarations) {
  Input& input = setup.input;
  ScalarPhysics& scalars = scalars_of(setup.matter).physics;
  const NetworkStart complex = complex_network_of(setup.matter);
  const NetworkStart kind = complex != NetworkStart::none ? complex : scalars.network;
  if (kind == NetworkStart::none || setup.saved != nullptr) {
    if (input.has(network_key) && setup.saved != nullptr) input.text(network_key);
    if (input.has(network_key))
      input.warn_if_given(network_key, "has no effect without a start from which defects form.");
    return;
  }
  // The choice is recorded, since the order of the keys is not.
  const std::string name =
      input.is_kept(network_key) ? input.parameters().text(network_key, declarations[0].name) : declarations[0].name;
  const auto chosen = std::find_if(declarations.begin(), declarations.end(),
                                   [&](const Declaration& each) { return each.name == name; });
  if (chosen == declarations.end())
    return input.reject(network_key,
                        concat("is the name of no declaration. Give one such as ", declarations[0].name, "."));
  if (chosen->arrays.empty())
    return input.reject(chosen->key, concat("is to start as a network, which needs the names of different scalars and "
                                            "nothing more. Write it so, or choose another declaration with ",
                                            network_key, " = NAME."));
  const double vacuum =
      kind == NetworkStart::correlated ? chosen->vacuum_at(setup.universe, setup.universe.t0, setup.universe.a0) : 1;
  const double share =
      chosen->complex_scalar ? share_of_complex_part(kind) : 1.0 / static_cast<double>(chosen->arrays.size());
  for (const int array : chosen->arrays)
    scalars.network_parts[array] = {kind, share * vacuum * vacuum, kind == NetworkStart::white};
  setup.universe.character.has_shaped_start = true;
}

void read_network_start(SectorSetup& setup, bool of_defects) {
  Input& input = setup.input;
  Universe& universe = setup.universe;
  ScalarPhysics& scalars = scalars_of(setup.matter).physics;
  const GaugeSector* const gauge = setup.matter.find<GaugeSector>();
  const NetworkStart complex = complex_network_of(setup.matter);
  const auto read_if_used = [&](NetworkStart kind, const char* key, const char* choice) {
    if (scalars.network == kind || complex == kind) return input.positive(key);
    ignore_keys(input, {key}, choice);
    return 0.0;
  };
  const double length = read_if_used(NetworkStart::correlated, "lcorr", "DefectsNetwork");
  const double noise = read_if_used(NetworkStart::white, "deltaNoise", "DefectsWhiteNoise");
  if (of_defects && length > 0) {
    // Once the start is past, the cutoff serves the modes that a finer lattice adds.
    if (!universe.character.is_regridded || setup.saved == nullptr) universe.cutoff = HUGE_VAL;
    universe.character.has_vacuum = true;
    if (!universe.character.is_regridded) input.warn_if_given("kCutOff", "has no effect on DefectsNetwork.");
  }
  if (of_defects && (gauge != nullptr ? complex : scalars.network) == NetworkStart::none)
    input.reject(gauge != nullptr ? "ICtype_U1" : "ICtype_S",
                 "must be DefectsNetwork or DefectsWhiteNoise for this model.");

  if (of_defects || !scalars.declares_defects) start_all_scalars_as_networks(scalars, complex);
  scalars.draw_network = [&universe, length, noise](Transform& transform, const NetworkPart& part,
                                                    const std::string& name) {
    const Geometry& geometry = universe.geometry;
    const bool correlated = part.kind == NetworkStart::correlated;
    const double variance =
        correlated
            ? std::pow(std::sqrt(2 * std::numbers::pi) * length / geometry.dx, geometry.dimensions) * geometry.sites()
            : std::pow(noise, 2) * unit_variance(universe) / 2;
    draw_sites(transform, universe, std::sqrt(part.share * variance / 2),
               NetworkMode{RandomStream(universe.seed, name), geometry, correlated ? length : 0}, part.cuts_off);
  };
}

}  // namespace templat::detail
