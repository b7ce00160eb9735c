// Measures the linear perturbations of spacetime in the spatially flat gauge. With s = <v_I> (phi_I - <phi_I>),
//   the curvature is R = -H s / <v>^2,  the lapse is A = gravity s / (2 H),  and the Newtonian potential obeys
//   k^2 Phi = -(gravity a^2 / 2) (rho - <rho> + (3 H - gravity <v>^2 / (2 H)) s).

#include <cmath>

#include "templat/cosmology/measure/distribution.hpp"
#include "templat/cosmology/measure/helicities.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/inflation/effective_k.hpp"
#include "templat/physics/inflation/inflation_keys.hpp"
#include "templat/physics/inflation/mean_fields.hpp"
#include "templat/physics/waves/wave_fields.hpp"
#include "templat/spectral/modes.hpp"

namespace templat::detail {
namespace {

constexpr double large_lapse = 1e-3;
/// Phi is a small difference of large terms, which the terms of second order spoil unless (k / a H)^2 is well above R.
constexpr double newtonian_margin = 10;

struct InvertLaplacian {
  EffectiveK k;
  double factor;

  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<double>& mode) const {
    mode *= n == Index<3>{} ? 0 : factor / k.squared(n);
  }
};

/// The sum over the fields of a weight times the excess over the mean.
struct Combination {
  ArraySet<double> fields;
  Index<3> strides;
  const double* weights_and_means;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Index<3>& site) const {
    const double* const here = fields.first + offset_of(site, strides);
    double sum = 0;
    for (int f = 0; f < count; ++f)
      sum += weights_and_means[f] * (here[f * fields.between] - weights_and_means[count + f]);
    return sum;
  }
};

struct PlusCombination {
  ArrayReader<double, 3> sites;
  double factor;  ///< 0 if the sites hold nothing yet.
  Combination combination;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Index<3>& site) const {
    return (factor == 0 ? 0 : factor * sites(site)) + combination(site);
  }
};

struct SquareOfSites {
  ArrayReader<double, 3> sites;

  KOKKOS_FORCEINLINE_FUNCTION Array<double, 1> operator()(const Index<3>& site) const {
    return {sites(site) * sites(site)};
  }
};

class CurvatureSector final : public UndemandingSector {
 public:
  CurvatureSector(SectorSetup& setup, bool with_curvature, bool with_potential)
      : UndemandingSector(setup),
        scalars_(scalars_of(setup.matter).fields),
        with_curvature_(with_curvature),
        with_potential_(with_potential),
        with_tensors_(with_curvature && setup.input.boolean("withGWs")) {
    OutputNames& names = setup.outputs;
    if (with_curvature) setup.add_output(names.series, "inflation", "curvature");
    if (with_curvature) setup.add_spectrum("curvature", "curvature");
    if (with_tensors_) setup.add_spectrum("tensor", "curvature");
    if (with_potential) setup.add_output(names.series, "newtonian", "newtonianPotential");
    if (with_potential) setup.add_spectrum("newtonian", "newtonianPotential");
  }

  [[nodiscard]] std::string against_regridding() const override {
    return with_curvature_ || with_potential_ ? "the bins of curvature and newtonianPotential depend on the lattice"
                                              : "";
  }

  void add_diagnostics(const Moment& moment, Averages& averages) override {
    const MeanFields means(matter(), moment, averages);
    if (with_curvature_) {
      const double along = rms_along_velocity(means);
      averages.rows.push_back(
          {"inflation",
           {{"efolds", "1", universe().expansion.counts_efolds ? moment.t : std::log(moment.a / universe().a0)},
            {"H", "omega_star", means.hubble},
            {"epsilon", "1", means.mean.epsilon()},
            {"rms(R)", "1", curvature_of(means, along)},
            {"rms(A)", "1", lapse_of(means, along)}}});
    }
    if (!with_potential_) return;
    find_potential(moment, means, 1 / universe().geometry.sites());
    bench().transform.backward();
    const Extremes<3> extremes = extremes_of_sites(bench());
    averages.rows.push_back(
        {"newtonian",
         {{"rms(Phi)", "1", rms_of_sites()}, {"min", "1", extremes.least}, {"max", "1", extremes.greatest}}});
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    if (!with_curvature_ && !with_potential_) return;
    if (!meter_) meter_.emplace(bench(), universe().spectra.bin_width);
    const EffectiveSpectra& meter = *meter_;
    const MeanFields means = MeanFields::of(matter(), now);
    if (with_curvature_) spectra.sets.push_back(meter.set_of("curvature", curvature_spectra(meter, means)));
    if (with_tensors_) {
      find_tensors();
      spectra.sets.push_back(meter.set_of(
          "tensor", {named(scaled(meter.measure(), std::pow(universe().units.gravity(), 2)), "P_t", "1")}));
    }
    if (!with_potential_) return;
    find_potential(now.moment, means, 1);
    spectra.sets.push_back(meter.set_of("newtonian", {named(meter.measure(), "P_Phi", "1")}));
  }

  void watch_averages(const Measured& now, Advice& advice) override {
    const MeanFields means = MeanFields::of(matter(), now);
    const double t = now.moment.t;
    const double horizon = means.a * means.hubble;
    const bool inflates =
        means.mean.epsilon() < 1 && horizon > std::exchange(greatest_horizon_, std::max(greatest_horizon_, horizon));
    const bool watches_lapse = universe().has_gravity_at(t) && !advice.has_reported("lapse");
    const bool watches_potential = with_potential_ && inflates && !advice.has_reported("newtonian");
    if (!watches_lapse && !watches_potential) return;
    const double along = rms_along_velocity(means);
    if (const double lapse = lapse_of(means, along); watches_lapse && lapse > large_lapse)
      advice.report(
          "lapse",
          concat(
              "at t = ", t, " the rms of the lapse A is ", format_number(lapse, 2),
              ", and linear gravity begins to miscount the energy. If the fields are fragmenting, set tGravityOff = ",
              t, " or earlier."));
    if (watches_potential &&
        std::pow(universe().geometry.k_ir / horizon, 2) < newtonian_margin * curvature_of(means, along))
      advice.report("newtonian",
                    concat("by t = ", t,
                           " the longest modes are so far outside the horizon that terms of second order spoil their "
                           "Newtonian potential. Use it only where (k / a H)^2 is well above the rms of R."));
  }

 private:
  static double curvature_of(const MeanFields& means, double along) {
    return means.speed_squared() == 0 ? NAN : means.hubble * along / means.speed_squared();
  }
  [[nodiscard]] double lapse_of(const MeanFields& means, double along) const {
    return universe().units.gravity() * along / (2 * means.hubble);
  }

  /// Sets the transform's sites to `factor` times themselves, plus the fields' excesses over their means times
  /// `weights`.
  void combine(const MeanFields& means, std::vector<double> weights, double factor = 0) {
    weights.insert(weights.end(), means.phi.begin(), means.phi.end());
    const Buffer listed = Buffer::from_host("curvature.weights", weights);
    const Block sites = bench().transform.sites();
    auto* const target = reinterpret_cast<double*>(sites.data);
    const Combination combination{ArraySet<double>::of(scalars_.fields()), state().grid().strides,
                                  listed.data<double>(), static_cast<int>(means.phi.size())};
    for_each_index(
        "curvature.combine", state().sites().whole,
        Store<double, 3, PlusCombination>{
            target, to_index<3>(sites.strides), {{target, to_index<3>(sites.strides)}, factor, combination}});
    fence();
  }

  double rms_of_sites() {
    const Block sites = bench().transform.sites();
    ExactSums& sums = ExactSums::reusable(1);
    add_over_sites<1>("curvature.rms", state().sites().whole,
                      SquareOfSites{{reinterpret_cast<const double*>(sites.data), to_index<3>(sites.strides)}},
                      sums.sink());
    return std::sqrt(sums.collect(state().decomposition().ranks)[0] / universe().geometry.sites());
  }

  double rms_along_velocity(const MeanFields& means) {
    combine(means, means.velocity);
    return rms_of_sites();
  }

  /// The isocurvature is the part of H (phi - <phi>) / |<v>| across <v>, summed over the fields. At rest both are NaN.
  std::vector<Spectrum> curvature_spectra(const EffectiveSpectra& meter, const MeanFields& means) {
    const auto count = static_cast<int>(means.phi.size());
    const double speed = std::sqrt(means.speed_squared());
    const Spectrum empty{.value = std::vector<double>(meter.bins().k_mean.size(), speed == 0 ? NAN : 0)};
    std::vector<Spectrum> both(2, empty);
    const auto write = [&](int part) {
      std::vector<double> weights(count);
      for (int f = 0; f < count; ++f) {
        const double along = means.velocity[f] / speed;
        weights[f] = means.hubble / speed *
                     (part == 0 ? along : (f == part - 1 ? 1 : 0) - along * means.velocity[part - 1] / speed);
      }
      combine(means, weights);
    };
    if (speed != 0)
      bench().transform.forward_each(count == 1 ? 1 : 1 + count, write,
                                     [&](int part) { add_values(both[std::min(part, 1)], meter.measure()); });
    return {named(both[0], "P_R", "1"), named(both[1], "P_S", "1")};
  }

  /// Leaves the modes of Phi in the transform, times `factor`.
  void find_potential(const Moment& moment, const MeanFields& means, double factor) {
    const double gravity = universe().units.gravity();
    Transform& transform = bench().transform;
    matter().snapshot(total_energy_label, moment, [](const NamedBlock& /*sites*/) {});
    set_sites(transform.sites(), -means.mean.density, {{1, transform.sites()}});
    std::vector<double> weights = means.velocity;
    for (double& weight : weights) weight *= 3 * means.hubble - gravity * means.speed_squared() / (2 * means.hubble);
    combine(means, weights, 1);
    transform.forward();
    for_each_mode<double, 3>(
        "newtonian", transform,
        InvertLaplacian{EffectiveK(universe().geometry), -factor * gravity * means.a * means.a / 2});
    fence();
  }

  /// Leaves the size of the transverse and traceless part of the waves in the transform's modes.
  void find_tensors() {
    const auto& waves = dynamic_cast<const WaveFields&>(*matter().follower());
    std::vector<Block> parts;
    for (int c = 0; c < tensor_parts; ++c)
      copy_block(parts.emplace_back(waves.group.scratch[c]->owned()), waves.group.fields[c]->owned());
    find_helicities(bench(), parts, waves.projector, true);
  }

  const ScalarFields& scalars_;
  bool with_curvature_;
  bool with_potential_;
  bool with_tensors_;
  std::optional<EffectiveSpectra> meter_;
  double greatest_horizon_ = 0;
};

void add_curvature(SectorSetup& setup) {
  Input& input = setup.input;
  const bool with_curvature =
      input.has("curvature") ? input.boolean("curvature") : setup.universe.expansion.counts_efolds;
  const bool with_potential = input.is_on("newtonianPotential");
  if (with_curvature || with_potential || setup.universe.character.has_gravity)
    setup.add<CurvatureSector>(with_curvature, with_potential);
}

const RegisterKind curvature_kind({SectorKind::observers + 4, [](Keys& /*keys*/) {}, add_curvature});

}  // namespace
}  // namespace templat::detail
