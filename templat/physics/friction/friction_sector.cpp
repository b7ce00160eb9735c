// Friction and thermal noise on scalars without a charge, and a bath of radiation that takes up what the friction
// removes.

#include <algorithm>
#include <cmath>

#include "templat/io/text.hpp"
#include "templat/parallel/site_sums.hpp"
#include "templat/physics/formulas/site_formula.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

/// Its term is the kinetic sum that is lost.
template <typename T>
struct Damp : WritesSites {
  T* pi;
  Index<3> strides;
  Index<3> origin;
  Damping damping;

  KOKKOS_INLINE_FUNCTION Array<double, 1> operator()(const Index<3>& site) const {
    return {damping(pi[offset_of(site, strides)],
                    damping.noise_at({origin[0] + site[0], origin[1] + site[1], origin[2] + site[2]}))};
  }
};

/// The same for all parts of a field, with a rate for each site. Its second term counts the sites whose rate is
/// negative or not finite.
template <typename T>
struct DampAtRates : WritesSites {
  static constexpr int most_parts = 4;
  int parts;
  Index<3> strides;
  Index<3> origin;
  ArrayReader<T, 3> rates;
  double duration;  ///< In cosmic time.
  double variance;  ///< Of the momentum in equilibrium.
  Array<T*, most_parts> momenta{};
  Array<RandomStream, most_parts> streams{};

  KOKKOS_INLINE_FUNCTION Array<double, 2> operator()(const Index<3>& site) const {
    const double exponent = -duration * rates(site);
    if (!(exponent <= 0 && exponent > -HUGE_VAL)) return {0, 1};
    if (exponent == 0) return {};
    const double kept = std::exp(exponent);
    const double noise = variance == 0 ? 0 : std::sqrt(-variance * std::expm1(2 * exponent));
    double lost = 0;
    for (int part = 0; part < parts; ++part) {
      const Damping damping{kept, noise, streams[part]};
      lost += damping(momenta[part][offset_of(site, strides)],
                      damping.noise_at({origin[0] + site[0], origin[1] + site[1], origin[2] + site[2]}));
    }
    return {lost, 0};
  }
};

/// The key friction.NAME.
struct Rate {
  std::string name;
  Formula formula;
  int first_array;
  int parts;
  bool varies_in_space;
  bool is_static;  ///< It varies in space only, so it is worked out once.
  SharedStorage at_sites;

  /// The factor of each part's kinetic term.
  [[nodiscard]] double metric() const { return parts == 1 ? 1 : 2; }
};

/// Every run has this sector, since a saved state may bring a bath along. Without a friction it does nothing.
class Friction final : public UndemandingSector, public BetweenSteps {
 public:
  static void declare_keys(Keys& keys) {
    keys.add(
        "Friction",
        {{"friction.<field>", "",
          "The rate Γ of a friction on that scalar, which must have no gauge charge. It adds Γφ̇ to its equation in "
          "cosmic time. It is in units "
          "of "
          "ω⋆, and may be a [formula](formulas.md#friction-and-noise) in `t`, `a`, `H`, `rho_bath`, the coordinates "
          "and the values of the scalars."},
         {"bath", "false",
          "With `true`, the energy that friction takes becomes a bath of radiation, which counts in the expansion. "
          "Otherwise that energy is lost."},
         {"noiseTemperature", "",
          "The temperature, in units of ω⋆, of a Langevin noise on each field that has a friction. It may be a formula "
          "in "
          "`t`, `a`, `H` and `rho_bath`."}});
  }

  explicit Friction(SectorSetup& setup) : UndemandingSector(setup), scalars_(scalars_of(setup.matter)) {
    Input& input = setup.input;
    const ScalarPhysics& physics = scalars_.physics;
    FormulaNames& names = setup.universe.names;
    names.special.emplace_back("rho_bath");
    for (const KeyOfField& each : keys_of_fields(input.parameters(), physics.names, "friction", false))
      read_rate(setup, each);
    if (input.given("noiseTemperature"))
      temperature_ = names.read(input.parameters(), "noiseTemperature", uniform_names());
    if (input.boolean("bath")) bath_ = &setup.state.numbers["bath"];
    if (frictions_.empty() && (bath_ != nullptr || temperature_))
      input.reject(bath_ != nullptr ? "bath" : "noiseTemperature",
                   physics.names.empty()
                       ? "needs a friction on a scalar, and this model has none. Remove the key."
                       : concat("needs a friction. Give one, such as friction.", physics.names[0], "."));

    Character& run = setup.universe.character;
    if (!frictions_.empty()) run.is_predictable = false;
    for (const Rate& rate : frictions_) run.complications.emplace_back("friction." + rate.name, "");
    if (temperature_) run.is_stirred = run.is_thermal = true;

    // The sweep leaves its further sums right after its own.
    has_sums_ = !frictions_.empty() && Friction::is_known_ahead() && setup.state.sums.size() == scalar_sums &&
                std::none_of(frictions_.begin(), frictions_.end(), std::mem_fn(&Rate::varies_in_space));
    for (int k = 0; k < damped_sums && has_sums_; ++k) setup.state.add_sum({concat("damped ", k)});
  }

  /// Without a bath, the lost energy leaves the universe, whose expansion then slows to match.
  [[nodiscard]] Needs needs() const override {
    return {.follows_stencil_order = true,
            .conserves_energy = frictions_.empty() || bath_ != nullptr || !universe().expansion.is_prescribed()};
  }

  BetweenSteps* between_steps() override { return frictions_.empty() ? nullptr : this; }

  void act(const Instant& now, double duration, std::int64_t counter,
           const std::function<void(double)>& take_loss) override {
    for (Rate& rate : frictions_)
      if (rate.varies_in_space || rate.parts > 1) act_alone(rate, now, duration, counter, take_loss);
    // The others share their sum.
    ExactSums& sums = ExactSums::reusable(1);
    bool has_any = false;
    for (const Rate& rate : frictions_) {
      if (rate.varies_in_space || rate.parts > 1) continue;
      damp_uniformly(rate, rate.first_array, now, duration, counter, sums.sink());
      has_any = true;
    }
    if (!has_any) return;
    state().tally.add(sums, state().decomposition().ranks,
                      [this, take_loss, a = now.a](const std::vector<double>& lost) {
                        take_loss(pass_on(lost[0] / universe().geometry.sites(), a));
                      });
  }

  [[nodiscard]] bool is_known_ahead() const override {
    const auto waits = [&](const Formula& formula) {
      return (holds_name(formula, "H") && !universe().expansion.is_prescribed()) ||
             (holds_name(formula, "rho_bath") && bath_ != nullptr);
    };
    return !(temperature_ && waits(*temperature_)) &&
           std::none_of(frictions_.begin(), frictions_.end(), [&](const Rate& rate) { return waits(rate.formula); });
  }

  [[nodiscard]] bool keeps_losses() const override { return bath_ != nullptr; }

  [[nodiscard]] bool joins_sweeps() const override { return has_sums_ && scalars_.can_damp(); }

  void act_in_next_sweep(const Instant& now, double duration, std::int64_t counter) override {
    std::vector<Dampings>& dampings = scalars_.fields.dampings;
    dampings.resize(scalars_.physics.content.singlets);
    for (const Rate& rate : frictions_)
      dampings[rate.first_array][static_cast<int>(counter % 2)] =
          damping_of(rate, rate.first_array, now, duration, counter);
  }

  void leave_sweeps() override { scalars_.fields.dampings.clear(); }

  double take_loss(int half, double a, Sums& sums) override {
    sums.values[kinetic_sum] = sums.values[int{scalar_sums} + damped_pi_squared] / 2;
    return pass_on(sums.values[scalar_sums + (half == 0 ? int{first_loss} : second_loss)], a);
  }

  void add_mean_matter(const Sums& /*sums*/, double a, MeanMatter& matter) const override {
    if (bath_ != nullptr) matter.add(bath_density(a), 1.0 / 3);
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    if (bath_ != nullptr && !state().is_diffusing)
      averages.last_energies.push_back({"E_bath", energy_unit, bath_density(moment.a)});
  }

  void require_fitting(const SavedRun& saved) const override {
    if (saved.numbers.contains("bath") && saved.numbers.at("bath") != 0 && bath_ == nullptr &&
        !universe().expansion.is_prescribed())
      throw InputError(saved.path,
                       " has a bath, whose energy is part of its rate of expansion. Keep bath = true; a friction of 0 "
                       "stops feeding it.");
  }

  [[nodiscard]] std::string explain_failure(const Instant& now) const override {
    for (const Rate& rate : frictions_)
      if (!rate.varies_in_space && value_of(rate.formula, now) < 0)
        return concat("The friction of ", rate.name,
                      " is negative, and feeds that field without bound. Check its sign.");
    return "";
  }

 private:
  static std::vector<std::string> uniform_names() { return {"t", "a", "H", "rho_bath"}; }

  void read_rate(SectorSetup& setup, const KeyOfField& key) {
    const ScalarPhysics& physics = scalars_.physics;
    const FormulaNames& names = universe().names;
    std::vector<std::string> local = coordinate_names(universe().geometry);
    std::erase_if(local, [&](const std::string& name) { return names.is_taken(name); });  // The model's own come first.
    std::vector<std::string> changing = uniform_names();
    for (const auto& [name, variable] : names.variables) {
      if (!variable.is_value || name == "rho_bath") continue;
      local.push_back(name);
      changing.push_back(name);
    }
    std::vector<std::string> allowed = uniform_names();
    allowed.insert(allowed.end(), local.begin(), local.end());
    const int k = key.field - physics.content.singlets;
    Rate& rate = frictions_.emplace_back(
        Rate{physics.names[key.field], names.read(setup.input.parameters(), key.key, allowed),
             k < 0 ? key.field : physics.content.charged_array(k), k < 0 ? 1 : physics.content.parts_of_charged(k)});
    const auto is_held = [&](const std::string& name) { return holds_name(rate.formula, name); };
    rate.varies_in_space = std::any_of(local.begin(), local.end(), is_held);
    rate.is_static = rate.varies_in_space && std::none_of(changing.begin(), changing.end(), is_held);
    if (rate.is_static) setup.state.passing_bytes.emplace_back([](double array_bytes) { return array_bytes; });
    setup.state.need_passing_arrays(arrays_for_formulas({rate.formula}, names));
    if (rate.varies_in_space)
      setup.universe.character.has_shaped_start = setup.universe.character.has_unseen_modes = true;
    if (physics.is_charged[key.field])
      setup.input.reject(key.key,
                         "is for scalars without a gauge charge, since it would break the Gauss law. Remove it.");
    if (physics.content.has_metric > 0 || !physics.xis.empty())
      setup.input.reject(
          key.key,
          "cannot be combined with a field-space metric or a non-minimal coupling, whose energies it would "
          "misstate. Remove it.");
  }

  /// A rate that varies in space, or one of a field with several parts.
  void act_alone(Rate& rate, const Instant& now, double duration, std::int64_t counter,
                 const std::function<void(double)>& take_loss) {
    const Block rates = rate.varies_in_space ? rates_at_sites(rate, now) : Block();
    ExactSums& sums = ExactSums::reusable(2);
    if (rate.varies_in_space)
      damp_at_sites(rate, rates, now, duration, counter, sums.sink());
    else
      for (int array = rate.first_array; array < rate.first_array + rate.parts; ++array)
        damp_uniformly(rate, array, now, duration, counter, sums.sink());
    state().tally.add(
        sums, state().decomposition().ranks, [this, &rate, take_loss, now](const std::vector<double>& totals) {
          if (totals[1] > 0)
            throw RunError(
                "at t = ", now.t, " the friction of ", rate.name, " is negative or not finite at ",
                format_exactly(totals[1]),
                " sites. Keep its formula at 0 or above, for example with max(..., 0). What was written is kept.");
          take_loss(pass_on(rate.metric() * totals[0] / universe().geometry.sites(), now.a));
        });
  }

  template <typename T>
  T* momentum_to_change(int array) {
    FieldStorage& pi = *scalars_.fields.momenta()[array];
    pi.begin_writing();
    return reinterpret_cast<T*>(pi.owned().data);
  }

  void damp_uniformly(const Rate& rate, int array, const Instant& now, double duration, std::int64_t counter,
                      const ExactSink& sink) {
    const Damping damping = damping_of(rate, array, now, duration, counter);
    in_precision(universe().precision, [&]<typename T>(T /*type*/) {
      add_over_sites<1>("friction", state().sites().whole,
                        Damp<T>{{},
                                momentum_to_change<T>(array),
                                state().grid().strides,
                                to_index<3>(state().decomposition().origin),
                                damping},
                        sink);
    });
  }

  Block rates_at_sites(Rate& rate, const Instant& now) {
    if (rate.at_sites) return rate.at_sites->owned();
    if (rate.is_static) rate.at_sites = bench().borrow();
    Block rates = rate.is_static ? rate.at_sites->owned() : bench().transform.sites();
    SiteFormulas(matter(), {now.a, 0, now.t}).write(at_instant(rate.formula, now), rates);
    return rates;
  }

  void damp_at_sites(const Rate& rate, const Block& rates, const Instant& now, double duration, std::int64_t counter,
                     const ExactSink& sink) {
    const double variance = thermal_variance(rate, now);
    if (!(variance >= 0 && std::isfinite(variance))) fail(rate, now);
    in_precision(universe().precision, [&]<typename T>(T /*type*/) {
      DampAtRates<T> kernel{{},
                            rate.parts,
                            state().grid().strides,
                            to_index<3>(state().decomposition().origin),
                            {reinterpret_cast<const T*>(rates.data), to_index<3>(rates.strides)},
                            std::pow(now.a, universe().units.alpha) * duration,
                            variance};
      for (int part = 0; part < rate.parts; ++part) {
        kernel.momenta[part] = momentum_to_change<T>(rate.first_array + part);
        kernel.streams[part] = stream_of(rate.first_array + part, counter);
      }
      add_over_sites<2>("friction", state().sites().whole, kernel, sink);
    });
  }

  /// Of a momentum, with which each site has the kinetic energy T / 2.
  [[nodiscard]] double thermal_variance(const Rate& rate, const Instant& now) const {
    const Geometry& geometry = universe().geometry;
    const double temperature = temperature_ ? value_of(*temperature_, now) : 0;
    return std::pow(now.a, 3) * temperature / (universe().beta() * std::pow(geometry.dx, geometry.dimensions)) /
           rate.metric();
  }

  [[nodiscard]] RandomStream stream_of(int array, std::int64_t counter) const {
    return {universe().seed, concat("noise ", array, " ", counter)};
  }

  [[noreturn]] static void fail(const Rate& rate, const Instant& now) {
    throw RunError("at t = ", now.t, " the friction of ", rate.name,
                   " or the temperature is not finite, or with noise is negative. Check their formulas. What was "
                   "written is kept.");
  }

  [[nodiscard]] Damping damping_of(const Rate& rate, int array, const Instant& now, double duration,
                                   std::int64_t counter) const {
    const double variance = thermal_variance(rate, now);
    const double exponent = -value_of(rate.formula, now) * std::pow(now.a, universe().units.alpha) * duration;
    const double noise = variance == 0 ? 0 : std::sqrt(-variance * std::expm1(2 * exponent));
    if (!std::isfinite(exponent + noise)) fail(rate, now);
    return {std::exp(exponent), noise, stream_of(array, counter)};
  }

  /// Gives the kinetic sum that was lost to the bath. Without one, returns its energy density.
  double pass_on(double lost, double a) {
    if (bath_ == nullptr) return lost / std::pow(a, 6);
    *bath_ += lost / (a * a);
    return 0;
  }

  [[nodiscard]] double bath_density(double a) const { return bath_ == nullptr ? 0 : *bath_ / std::pow(a, 4); }
  [[nodiscard]] FormulaNames::Numbers numbers_at(const Instant& now) const {
    return {{"t", now.t}, {"a", now.a}, {"H", now.hubble}, {"rho_bath", bath_density(now.a)}};
  }

  [[nodiscard]] double value_of(const Formula& formula, const Instant& now) const {
    return universe().names.value_of(formula, numbers_at(now));
  }

  /// With numbers in place of all names that are the same at every site.
  [[nodiscard]] Formula at_instant(const Formula& formula, const Instant& now) const {
    std::map<std::string, Formula> numbers;
    for (const auto& [name, value] : universe().names.constants)
      if (!universe().names.variables.contains(name)) numbers[name] = number_formula(value);
    for (const auto& [name, value] : numbers_at(now)) numbers[name] = number_formula(value);
    return substituted(formula, numbers);
  }

  ScalarSector& scalars_;
  std::vector<Rate> frictions_;
  std::optional<Formula> temperature_;
  bool has_sums_ = false;   ///< It has declared the DampedSums.
  double* bath_ = nullptr;  ///< Its energy density times a^4.
};

const RegisterKind friction_kind({SectorKind::starts + 5, Friction::declare_keys,
                                  [](SectorSetup& setup) { setup.add<Friction>(); }});

}  // namespace

}  // namespace templat::detail
