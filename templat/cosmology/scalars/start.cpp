#include "templat/cosmology/scalars/start.hpp"

#include "templat/cosmology/spline.hpp"
#include "templat/cosmology/vacuum.hpp"

namespace templat::detail {
namespace {

struct ExternalAmplitudes {
  Spline spectrum;
  double variance;
  ModeCountFactor mode_count;
  bool momentum;

  KOKKOS_INLINE_FUNCTION Amplitudes operator()(double k, double r) const {
    const double amplitude = std::sqrt(variance * larger(spectrum(k), 0.0) * mode_count(r) / 2);
    return {momentum ? 0 : amplitude, momentum ? amplitude : 0};
  }
};

template <typename AmplitudesAt>
struct TwoGaussians {
  AmplitudesAt amplitudes_at;
  RandomStream first;
  RandomStream second;
  Geometry geometry;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double k, double r) const {
    const Amplitudes amplitudes = amplitudes_at(k, r);
    const DrawingMode mode(n, geometry);
    Complex<double> value{};
    if (amplitudes[0] != 0) value = value + amplitudes[0] * mode.gaussian(first);
    if (amplitudes[1] != 0) value = value + amplitudes[1] * mode.gaussian(second);
    return value;
  }
};

template <typename AmplitudesAt>
void draw(Transform& transform, const Physics& physics, int field, bool momentum, const AmplitudesAt& amplitudes) {
  const std::string& seed = physics.start.seed;
  draw_sites(transform, physics, momentum ? physics.facts.momentum_noise : physics.facts.field_noise,
             TwoGaussians<AmplitudesAt>{amplitudes, RandomStream(seed, concat("scalar_", field)),
                                        RandomStream(seed, concat("pi_scalar_", field)), physics.geometry});
}

}  // namespace

void start_scalars(Singlets& fields, Transform& transform, const Physics& physics, double a, double a_dot) {
  const std::vector<double> masses_squared = physics.initial_masses_squared();
  const NetworkStart network = physics.start.singlet_network;
  for (int f = 0; f < physics.facts.content.singlets; ++f) {
    const auto& external = physics.start.external;
    const bool is_external = !external.empty() && external[f];
    if (physics.fluctuates(f) && !is_external && network == NetworkStart::none)
      warn_if_tachyonic(concat("scalar ", f), masses_squared[f]);
    for (const bool momentum : {false, true}) {
      const Block target = momentum ? fields.pi(f) : fields.phi(f);
      const double mean = momentum ? physics.initial_pi(f, a) : physics.initial_phi(f);
      if (!physics.fluctuates(f) || (momentum && network != NetworkStart::none)) {
        set_sites(target, mean);
        continue;
      }
      if (network != NetworkStart::none)
        draw_network(transform, physics, network, concat("scalar_", f), 1.0 / physics.facts.content.singlets);
      else if (is_external)
        draw(transform, physics, f, momentum,
             ExternalAmplitudes{Spline(external[f]->k, momentum ? external[f]->derivative : external[f]->field),
                                unit_variance(physics) * std::pow(a, momentum ? 3 : -3),
                                ModeCountFactor(physics, transform), momentum});
      else
        draw(transform, physics, f, momentum, vacuum_amplitudes(physics, a, a_dot, masses_squared[f], momentum));
      const bool in_vacuum = network == NetworkStart::none && !is_external;
      set_sites(target, mean, {{in_vacuum ? 1 / std::sqrt(physics.initial_metric(f)) : 1, transform.sites()}});
    }
  }
}

}  // namespace templat::detail
