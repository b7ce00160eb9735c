// What is worked out once, from the final state of a run of inflation: zeta by delta N, the waves that it induces, and
// the spectra of linear theory to compare with.

#include <cmath>

#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/inflation/delta_n.hpp"
#include "templat/physics/inflation/induced_waves.hpp"
#include "templat/physics/inflation/inflation_keys.hpp"
#include "templat/physics/inflation/linear_spectra.hpp"
#include "templat/physics/inflation/zeta.hpp"
#include "templat/physics/waves/today.hpp"

namespace templat::detail {
namespace {

constexpr const char* zeta_name = "zeta";
constexpr double latest_induced_end = 1000;
constexpr double most_induced_steps = 1e7;
constexpr int arrays_of_bispectra = 3;
/// The cost of linear theory grows as the cube of the number of fields.
constexpr int most_fields_compared = 8;

struct InducedSettings {
  double end;
  double phase_per_step;
  LaterHistory history;
  std::optional<double> lowest_frequency;
};

InducedSettings read_induced_waves(SectorSetup& setup) {
  Input& input = setup.input;
  const Universe& universe = setup.universe;
  InducedSettings settings{recorded_real(input, "inducedEnd", 20),
                           setup.model.part<InflationFacts>().phase_per_step,
                           read_later_history(input),
                           {}};
  if (input.has("kIRToday")) settings.lowest_frequency = input.positive("kIRToday");
  if (universe.geometry.radius == 1)
    input.reject("inducedGWs",
                 "needs laplacianOrder = 4 or 6, since the gradients of order 2 miss much of the source. Set that.");
  if (settings.end > latest_induced_end)
    input.reject("inducedEnd", concat("is past the limit of ", latest_induced_end, ". Lower it."));
  const double bound = scheme_named("RK4_5").stability_bound;
  const double steps =
      settings.end * std::sqrt(universe.largest_k_squared()) / (universe.geometry.k_ir * settings.phase_per_step);
  if (input.has("phasePerStep") && (settings.phase_per_step >= bound || steps > most_induced_steps))
    input.reject("phasePerStep", concat("must be below ", bound, " for the induced waves, and leave them at most ",
                                        most_induced_steps, " steps."));
  setup.add_spectrum("induced_gws", "inducedGWs");
  setup.state.passing_bytes.emplace_back([](double array_bytes) { return arrays_of_induced_waves * array_bytes; });
  return settings;
}

class FinalSector final : public UndemandingSector {
 public:
  FinalSector(SectorSetup& setup, bool with_delta_n, bool with_linear)
      : UndemandingSector(setup),
        scalars_(scalars_of(setup.matter).fields),
        facts_(setup.model.part<InflationFacts>()),
        with_linear_(with_linear) {
    Input& input = setup.input;
    OutputNames& names = setup.outputs;
    if (with_linear) setup.add_spectrum("linear", with_delta_n ? "deltaN" : "curvature");
    if (!with_delta_n) return;
    delta_n_.emplace(setup);
    bins_ = static_cast<int>(input.integer("observableBins", 1, 1000));
    with_bispectra_ = (!input.has("bispectrum") || input.boolean("bispectrum")) && universe().geometry.side >= 4;
    if (input.is_on("inducedGWs")) induced_ = read_induced_waves(setup);
    setup.add_output(names.series, zeta_name, "deltaN");
    setup.add_spectrum(zeta_name, "deltaN");
    setup.add_output(names.snapshots, zeta_name, "deltaN");
    names.last_snapshots.emplace_back(zeta_name);
    names.tables.emplace_back("pdf_zeta");
    if (with_bispectra_) names.tables.emplace_back("bispectrum_zeta");
    state().passing_bytes.emplace_back([](double array_bytes) { return array_bytes; });
    const int registers = universe().uses_runge_kutta() ? 2 * scalars_.physics.content.singlets : 0;
    if (with_bispectra_) state().need_passing_arrays(arrays_of_bispectra - registers);
  }

  [[nodiscard]] std::string against_regridding() const override {
    return "the bins of curvature and deltaN depend on the lattice";
  }
  [[nodiscard]] std::vector<std::string> moving_kernels() const override { return {"induced.stage"}; }

  /// The run then takes the results with its last spectra.
  [[nodiscard]] Due due_at(const Tick& tick) const override { return tick.is_last ? Due::averages : Due::nothing; }

  void record(const Tick& /*tick*/, const Moment& moment, Records& /*records*/) override {
    zeta_.reset();
    results_ = {};
    time_of_results_ = moment.t;
    const EffectiveSpectra meter(bench(), universe().spectra.bin_width);
    const MeanFields means = MeanFields::of(matter(), {moment});
    if (delta_n_) measure_zeta(*delta_n_, moment, means, meter);
    if (with_linear_) compare_with_linear_theory(meter, std::log(moment.a));
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    if (now.moment.t != time_of_results_) return;
    spectra.sets.insert(spectra.sets.end(), results_.sets.begin(), results_.sets.end());
    spectra.rows.insert(spectra.rows.end(), results_.rows.begin(), results_.rows.end());
    spectra.tables.insert(spectra.tables.end(), results_.tables.begin(), results_.tables.end());
  }

  void snapshot(const std::string& label, const Moment& /*moment*/, const TakeArray& take) override {
    if (label == zeta_name && zeta_) take({zeta_name, zeta_->sites()});
  }

  void predict(Prediction& prediction) const override {
    // Measured on a CPU, in Runge-Kutta steps of the fields.
    constexpr double cost_of_site_step = 0.4;
    constexpr double cost_of_wave_step = 4;
    if (delta_n_) prediction.extra_steps += cost_of_site_step * delta_n_->steps();
    if (induced_)
      prediction.extra_steps +=
          cost_of_wave_step *
          static_cast<double>(times_of_induced_waves(universe(), induced_->end, induced_->phase_per_step).size());
  }

 private:
  void measure_zeta(const DeltaN& delta_n, const Moment& moment, const MeanFields& means,
                    const EffectiveSpectra& meter) {
    SharedStorage array = bench().borrow();
    delta_n.count_efolds(moment, means, array->owned());
    const Zeta& zeta = zeta_.emplace(bench(), std::move(array));
    if (zeta.trapped_share > 0)
      warn(concat("deltaN: ", format_percent(zeta.trapped_share),
                  " of the sites are trapped, and have not reached the surface by deltaNMaxEfolds. They are left out "
                  "of the moments and the PDF, "
                  "and count as zeta = 0 in spectra. Raise deltaNMaxEfolds if they are only slow."));
    if (zeta.early_share > 0)
      warn(concat("deltaN: ", format_percent(zeta.early_share),
                  " of the sites are early: they start at or past the surface, or with no positive H^2. They are left "
                  "out of the moments and the PDF, "
                  "and count as zeta = 0 in spectra. Raise deltaNEfolds, or choose a later deltaNSurface."));
    results_.rows.push_back(zeta.moments());
    results_.tables.push_back(zeta.probability(bins_));
    if (with_bispectra_) results_.tables.push_back(zeta.bispectra(work_arrays()));
    zeta.transform();
    results_.sets.push_back(meter.set_of(zeta_name, {named(meter.measure(), "P_zeta", "1")}));
    if (induced_) measure_induced_waves(*induced_, means, meter);
  }

  /// The registers of Runge-Kutta hold nothing between steps, so they serve first.
  Storages work_arrays() {
    Storages arrays = scalars_.group.field_changes;
    arrays.insert(arrays.end(), scalars_.group.momentum_changes.begin(), scalars_.group.momentum_changes.end());
    while (arrays.size() < arrays_of_bispectra) arrays.push_back(bench().borrow());
    mark_changed(arrays);
    return arrays;
  }

  void measure_induced_waves(const InducedSettings& settings, const MeanFields& means, const EffectiveSpectra& meter) {
    const std::vector<double> times = times_of_induced_waves(universe(), settings.end, settings.phase_per_step);
    say(concat("Following the induced waves for ", times.size() - 1, " steps"));
    const Spectrum omega = induced_waves(state(), bench(), meter, times);
    const double hertz = settings.lowest_frequency ? *settings.lowest_frequency / universe().geometry.k_ir
                                                   : hertz_per_wavenumber(settings.history, means);
    results_.sets.push_back(meter.set_of(
        "induced_gws", {named(omega, "Omega_GW", "1"), named(scaled({.value = meter.bins().k_mean}, hertz), "f", "Hz"),
                        named(scaled(omega, h2_omega_of_radiation(settings.history)), "h2Omega_GW", "1")}));
  }

  /// The means go on homogeneously to the end of inflation, and the waves are redshifted from there.
  [[nodiscard]] double hertz_per_wavenumber(const LaterHistory& history, const MeanFields& means) const {
    if (means.mean.epsilon() >= 1)
      return redshift_to_today(history, universe().units, means.a, means.mean.density).hertz_per_wavenumber;
    if (const std::optional<EndOfInflation> end = end_of_inflation(means.as_universe(scalars_.physics)))
      return redshift_to_today(history, universe().units, end->state.a(), end->state.matter().density)
          .hertz_per_wavenumber;
    warn(concat("the mean fields do not reach the end of inflation within ", most_efolds_of_inflation,
                " e-folds, so the frequencies of the induced waves are NaN. Give kIRToday."));
    return NAN;
  }

  /// At the mean k of each bin. The spectrum of zeta is that of R where the mean site of delta N arrives.
  void compare_with_linear_theory(const EffectiveSpectra& meter, double efolds) {
    const std::vector<double>& k = meter.bins().k_mean;
    const std::optional<Homogeneous> first = first_background(scalars_.physics, facts_);
    const auto powers_at = [&](double end) {
      return first && std::isfinite(end) ? linear_spectra(*first, k, end).powers : std::vector<LinearPower>(k.size());
    };
    const std::vector<LinearPower> now = powers_at(efolds);
    const std::vector<LinearPower> later = powers_at(zeta_ ? efolds + zeta_->mean_efolds : NAN);
    std::vector<Spectrum> columns{named({}, "P_R", "1"), named({}, "P_S", "1"), named({}, "P_zeta", "1")};
    for (std::size_t bin = 0; bin < k.size(); ++bin) {
      columns[0].value.push_back(now[bin].curvature);
      columns[1].value.push_back(now[bin].isocurvature);
      columns[2].value.push_back(later[bin].curvature);
    }
    results_.sets.push_back(meter.set_of("linear", columns));
  }

  const ScalarFields& scalars_;
  const InflationFacts& facts_;
  bool with_linear_;
  bool with_bispectra_ = false;
  int bins_ = 0;
  std::optional<DeltaN> delta_n_;
  std::optional<InducedSettings> induced_;
  std::optional<Zeta> zeta_;
  Spectra results_;
  double time_of_results_ = NAN;
};

void add_final_sector(SectorSetup& setup) {
  Input& input = setup.input;
  Parameters& parameters = input.parameters();
  const bool with_delta_n = input.is_on("deltaN");
  const auto warn_of_idle = [&](bool is_used, std::initializer_list<const char*> keys, const char* owner) {
    for (const char* key : keys)
      if (!is_used && input.is_kept(key)) input.warn_if_given(key, concat("has no effect without ", owner, " = true."));
  };
  warn_of_idle(with_delta_n, {"deltaNSurface", "deltaNEfolds", "deltaNMaxEfolds", "deltaNStep"}, "deltaN");
  warn_of_idle(input.is_on("inducedGWs"), {"inducedEnd", "kIRToday"}, "inducedGWs");
  for (const char* key : {"bispectrum", "inducedGWs"})
    if (input.is_on(key) && !with_delta_n) input.reject(key, "needs deltaN = true. Set that, or set this to false.");

  const ScalarPhysics& physics = scalars_of(setup.matter).physics;
  const std::string loaded = lower_case(parameters.resolved("load_file"));
  const bool with_linear = physics.has_bunch_davies && setup.universe.allows_fluctuations() &&
                           (loaded.empty() || loaded == "none") && physics.content.singlets <= most_fields_compared &&
                           (with_delta_n || input.is_on("curvature"));
  if (with_delta_n || with_linear) setup.add<FinalSector>(with_delta_n, with_linear);
}

const RegisterKind final_kind(
    {SectorKind::observers + 5, [](Keys& /*keys*/) {}, add_final_sector, {{zeta_name, "snapshot_zeta"}}});

}  // namespace
}  // namespace templat::detail
