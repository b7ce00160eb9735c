#include "templat/cosmology/extras/sector.hpp"
#include "templat/lattice/random.hpp"

namespace templat::detail {
namespace {

/// The exact step of an Ornstein-Uhlenbeck process. Its term is the kinetic sum that is lost.
template <typename T>
struct Damp : WritesSites {
  T* pi;
  Index<3> strides;
  Index<3> origin;
  double kept;
  double noise;
  RandomStream stream;

  KOKKOS_INLINE_FUNCTION Array<double, 1> operator()(const Index<3>& site) const {
    T& momentum = pi[offset_of(site, strides)];
    const double before = momentum;
    const double kick =
        noise == 0
            ? 0
            : noise * stream.gaussian(Index<3>{origin[0] + site[0], origin[1] + site[1], origin[2] + site[2]})[0];
    momentum = static_cast<T>(kept * before + kick);
    return {(before - momentum) * (before + momentum) / 2};
  }
};

class Friction final : public Dissipation {
 public:
  Friction(Workbench& bench, Singlets& singlets)
      : physics_(bench.physics), lattice_(*bench.lattice), singlets_(singlets) {}

  [[nodiscard]] bool heats_bath() const override { return physics_.extras.bath; }

  double apply(const Instant& now, double bath_energy, double duration, std::int64_t counter) override {
    const Extras& extras = physics_.extras;
    const Geometry& geometry = physics_.geometry;
    const std::map<std::string, double> names{{"t", now.t}, {"a", now.a}, {"H", now.hubble}, {"rho_bath", bath_energy}};
    const double temperature = extras.noise_temperature ? extras.value_of(*extras.noise_temperature, names) : 0;
    // Each site has the kinetic energy T / 2.
    const double variance =
        std::pow(now.a, 3) * temperature / (physics_.beta() * std::pow(geometry.dx, geometry.dimensions));
    ExactSums& sums = ExactSums::reusable(1);
    for (const auto& [field, formula] : extras.frictions) {
      const double exponent = -extras.value_of(formula, names) * std::pow(now.a, physics_.facts.units.alpha) * duration;
      const double noise = temperature == 0 ? 0 : std::sqrt(-variance * std::expm1(2 * exponent));
      if (!std::isfinite(exponent + noise))
        throw RunError("at t = ", now.t, " the friction of ", physics_.facts.names[field],
                       " or the temperature is not finite, or with noise is negative. Check their formulas. What was "
                       "written is kept.");
      const Block pi = singlets_.pi(field);
      const RandomStream stream(physics_.start.seed, concat("noise ", field, " ", counter));
      const auto launch = [&]<typename T>(T /*type*/) {
        add_over_sites<1>("friction", Box<3>{{}, to_index<3>(pi.extents)},
                          Damp<T>{{},
                                  reinterpret_cast<T*>(pi.data),
                                  to_index<3>(pi.strides),
                                  to_index<3>(lattice_.origin),
                                  std::exp(exponent),
                                  noise,
                                  stream},
                          sums.sink());
      };
      pi.element_bytes == sizeof(float) ? launch(0.0F) : launch(0.0);
    }
    return sums.collect(lattice_.ranks)[0] / geometry.sites();
  }

 private:
  const Physics& physics_;
  const Decomposition& lattice_;
  Singlets& singlets_;
};

}  // namespace

std::unique_ptr<Dissipation> make_dissipation(Workbench& bench, Singlets& singlets) {
  return bench.physics.extras.frictions.empty() ? nullptr : std::make_unique<Friction>(bench, singlets);
}

}  // namespace templat::detail
