#include "templat/physics/inflation/resonance.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/inflation/linear_modes.hpp"

namespace templat::detail {
namespace {

/// Of ln k. The narrowest band that matters, that of a quartic potential, is 7% wide.
constexpr double k_spacing = 0.02;
constexpr int most_steps_followed = 30000;
constexpr int most_fields = 8;
// Logarithms of the occupation number: of a mode that counts as amplified, of a band that is named, and of one that the
// lattice must not miss.
constexpr double amplified_exponent = 2;
constexpr double least_exponent = 4;
constexpr double important_exponent = 8;
/// The modes act back when they hold this share of the background's energy.
constexpr double backreaction_share = 0.1;

/// In the order of ScalarPhysics::masses_squared.
std::vector<double> masses_squared_at(const Homogeneous& background) {
  const ScalarPhysics& physics = background.physics();
  std::vector<double> masses = physics.masses_squared(background.variables());
  for (std::size_t f = 0; f < physics.xis.size(); ++f)
    masses[f] += physics.xis[f] * physics.universe.expansion.ricci(background.matter(), background.a());
  return masses;
}

/// The modes of one field in its own mass. They start as the vacuum.
class Modes {
 public:
  Modes(const std::vector<double>& k, bool is_vector, double a, double mass_squared)
      : solutions(1, k, is_vector ? 1 : 3),
        typical_mass_squared(std::abs(mass_squared)),
        first_a_(a),
        dilution_(is_vector ? 1 : 3) {
    for (std::size_t i = 0; i < k.size(); ++i) {
      const double root = std::sqrt(frequency(i, a, std::max(mass_squared, 0.0)));
      solutions.value(i, 0, 0) = 1 / root;
      solutions.velocity(i, 0, 1) = root;
      first_occupations_.push_back(occupation(i, a));
    }
  }

  /// The logarithm of the occupation number, which is 1/2 at the start.
  [[nodiscard]] double exponent(std::size_t i, double a) const {
    return std::log(occupation(i, a) / first_occupations_[i] / 2) + dilution_ * std::log(a / first_a_);
  }

  /// That a mode with this exponent holds per unit ln k, in units of omega_star^4.
  [[nodiscard]] double energy(std::size_t i, double a, double its_exponent) const {
    const double k = solutions.k()[i] / a;
    return std::exp(its_exponent) * k * k * k * frequency(i, a, typical_mass_squared) /
           (2 * std::pow(std::numbers::pi, 2));
  }

  LinearModes solutions;
  /// A mass that oscillates is averaged over about a period, so that the occupation numbers do not oscillate with it.
  double typical_mass_squared;

 private:
  [[nodiscard]] double frequency(std::size_t i, double a, double mass_squared) const {
    const double k = solutions.k()[i] / a;
    return std::sqrt(k * k + mass_squared);
  }

  /// Without its power of a.
  [[nodiscard]] double occupation(std::size_t i, double a) const {
    const double omega = frequency(i, a, typical_mass_squared);
    double sum = 0;
    for (const int solution : {0, 1})
      sum += omega * std::pow(solutions.value(i, 0, solution), 2) +
             std::pow(solutions.velocity(i, 0, solution), 2) / omega;
    return sum / 4;
  }

  double first_a_;
  int dilution_;
  std::vector<double> first_occupations_;
};

/// How far each mode of a field has grown. One that is not amplified has no energy.
struct Growth {
  std::vector<double> exponents;
  std::vector<double> energies;
  double total_energy = 0;
};

/// Outside the horizon the modes of a light field freeze, which raises their occupation number. That is no resonance,
/// so the growth of `steady` modes, whose mass neither oscillates nor is tachyonic, does not count.
Growth growth_of(const Modes& modes, const Modes& steady, std::size_t count, double a) {
  Growth growth;
  for (std::size_t i = 0; i < count; ++i) {
    const double frozen = std::max(steady.exponent(i, a) + std::numbers::ln2, 0.0);
    const double exponent = growth.exponents.emplace_back(modes.exponent(i, a) - frozen);
    growth.energies.push_back(exponent > amplified_exponent ? modes.energy(i, a, exponent) : 0);
    growth.total_energy += k_spacing * growth.energies.back();
  }
  return growth;
}

double highest_excited_k(const Universe& universe) {
  return std::min(universe.cutoff, std::numbers::pi / universe.geometry.dx);
}

bool is_on_lattice(double k, const Universe& universe) {
  const double r = k / universe.geometry.k_ir;
  const double nearest = universe.geometry.dimensions == 1 ? std::round(r) : std::sqrt(std::round(r * r));
  return nearest >= 1 && std::abs(std::log(r / nearest)) <= k_spacing && k <= highest_excited_k(universe);
}

std::string field_name(const ScalarContent& content, int f) {
  if (f == content.variables()) return "the gauge fields";
  if (f < content.singlets) return concat("scalar ", f);
  const int k = f - content.singlets;
  return k < content.complex_scalars ? concat("complex scalar ", k) : concat("doublet ", k - content.complex_scalars);
}

/// From well below the box to well above the lattice and the units, so that a band which those miss is found too.
std::vector<double> wavenumbers_of(const Universe& universe, double a) {
  const Geometry& geometry = universe.geometry;
  // Modes far outside the horizon of the time after inflation all grow alike.
  const double least = a > 1.001 * universe.a0 ? a / 256 : std::min(geometry.k_ir, a) / 16;
  const double greatest = std::max(2 * std::numbers::pi / geometry.dx, 8 * a);
  std::vector<double> k{least};
  while (k.back() < greatest) k.push_back(k.back() * std::exp(k_spacing));
  return k;
}

/// The run's t at that point of the background.
double time_of(const Homogeneous& background) {
  return background.physics().universe.expansion.counts_efolds ? background.efolds : background.t;
}

/// The modes of all fields on their way with the background.
class GrowingModes {
 public:
  GrowingModes(const Homogeneous& start, const std::vector<double>& k)
      : background(start), physics_(start.physics()), k_(k), masses_(masses_squared_at(start)) {
    const int variables = physics_.content.variables();
    for (int f = 0; f < variables + (physics_.has_vectors ? 1 : 0); ++f)
      fields_.emplace_back(k, f == variables, start.a(), masses_[f]);
    steady_ = fields_;
  }

  /// The step suits the modes, and not the run: a small dt would use up the steps, and a large one alias.
  void step() {
    const Universe& universe = physics_.universe;
    double heaviest = 0;
    for (std::size_t f = 0; f < fields_.size(); ++f)
      heaviest = std::max({heaviest, std::abs(masses_[f]), fields_[f].typical_mass_squared});
    const double pace = background.pace();
    const double rate = pace * std::abs(background.hubble);
    const double highest = std::sqrt(k_.back() * (k_.back() + std::abs(chiral_at(background)))) / background.a();
    const double dt =
        std::min({(universe.t_max - time_of(background)) / (universe.expansion.counts_efolds ? rate : 1),
                  2 / (pace * highest), 0.3 / (pace * std::sqrt(heaviest)), 0.03 / rate, std::max(universe.dt, 0.02)});
    const Homogeneous middle = background.after(dt / 2);
    const Homogeneous end = middle.after(dt / 2);
    const std::array<const Homogeneous*, 3> states{&background, &middle, &end};
    const std::array masses{masses_, masses_squared_at(middle), masses_squared_at(end)};
    const bool inflates = end.a() * end.hubble > background.a() * background.hubble;
    for (int f = 0; f < std::ssize(fields_); ++f) {
      const auto equations = [&](bool is_steady) {
        // While it inflates, a light field only follows the background outside the horizon.
        const bool is_light = inflates && std::abs(masses_[f]) < 3 * std::pow(background.hubble, 2);
        const auto at = [&](int j) {
          return ModeEquation(*states[j], {is_steady && !is_light ? fields_[f].typical_mass_squared : masses[j][f]},
                              !is_steady && f == physics_.content.variables() ? chiral_at(*states[j]) : 0);
        };
        return std::array{at(0), at(1), at(2)};
      };
      steady_[f].solutions.step(dt, equations(true));
      fields_[f].solutions.step(dt, equations(false));
      double& typical = fields_[f].typical_mass_squared;
      steady_[f].typical_mass_squared = typical += (std::abs(masses_[f]) - typical) * std::min(dt / 6, 1.0);
    }
    background = end;
    masses_ = masses.back();
  }

  [[nodiscard]] std::vector<Growth> growths() const {
    std::vector<Growth> all(fields_.size());
    for (std::size_t f = 0; f < all.size(); ++f) all[f] = growth_of(fields_[f], steady_[f], k_.size(), background.a());
    return all;
  }

  [[nodiscard]] bool act_back() const {
    double of_modes = 0;
    for (const Growth& growth : growths()) of_modes += growth.total_energy;
    // A field on a hilltop has about this much energy to release.
    const double of_hilltop = std::max(-*std::min_element(masses_.begin(), masses_.end()), 0.0) / 4;
    return !(of_modes < backreaction_share * physics_.universe.beta() * (background.matter().size() + of_hilltop));
  }

  Homogeneous background;

 private:
  /// Of an axion's two helicities, the one that is unstable at first.
  [[nodiscard]] double chiral_at(const Homogeneous& state) const {
    const double velocity = state.velocity[0];
    return (velocity * physics_.initial_pi(0, 1) < 0 ? 1 : -1) * std::abs(physics_.chiral_coupling * velocity) *
           state.a();
  }

  const ScalarPhysics& physics_;
  const std::vector<double>& k_;
  std::vector<double> masses_;
  std::vector<Modes> fields_;
  std::vector<Modes> steady_;
};

/// The start of the run, or for a run of inflation the end of that. Nothing if the run ends before.
std::optional<Homogeneous> start_of_resonance(const ScalarPhysics& physics) {
  const Universe& universe = physics.universe;
  Homogeneous start(physics, universe.expansion, Homogeneous::Clock::program_time);
  if (!universe.character.has_inflated || !(start.epsilon() < 1)) return start;
  for (int step = 0; start.epsilon() < 1; ++step)
    if (time_of(start) > universe.t_max || step == most_steps_followed ||
        std::isnan(start.advance(0.05 / (start.pace() * start.hubble))))
      return std::nullopt;
  return start;
}

/// The even N at which a lattice with that kIR has `k` under 3/4 of its cutoff.
double side_for(double k, double k_ir) { return 2 * std::ceil(k / 0.75 / k_ir); }

}  // namespace

bool can_predict_resonance(const ScalarPhysics& physics) {
  const Character& run = physics.universe.character;
  return run.is_predictable && run.has_vacuum && !run.depends_on_time && physics.content.has_metric == 0 &&
         physics.content.has_parts == 0 && physics.content.variables() <= most_fields;
}

std::optional<Resonance> predict_resonance(const ScalarPhysics& physics) {
  const Universe& universe = physics.universe;
  if (!can_predict_resonance(physics)) return std::nullopt;
  const std::optional<Homogeneous> start = start_of_resonance(physics);
  if (!start) return std::nullopt;
  const std::vector<double> k = wavenumbers_of(universe, start->a());
  GrowingModes modes(*start, k);
  for (int step = 1; step <= most_steps_followed && time_of(modes.background) < universe.t_max - universe.dt / 2;
       ++step) {
    modes.step();
    if (step % 32 == 0 && modes.act_back()) break;
  }
  const double until = time_of(modes.background);
  const std::vector<Growth> growths = modes.growths();
  const auto most = std::max_element(growths.begin(), growths.end(), [](const Growth& one, const Growth& other) {
    return one.total_energy < other.total_energy;
  });
  const auto peak = std::max_element(most->energies.begin(), most->energies.end()) - most->energies.begin();
  const double exponent = most->exponents[peak];
  if (!(exponent > least_exponent) || !std::isfinite(exponent)) return std::nullopt;
  // An occupation number of sinh^2(rate t) tends to exp(2 rate t) / 4.
  Resonance found{.field = field_name(physics.content, static_cast<int>(most - growths.begin())),
                  .until = until,
                  .peak_k = k[peak],
                  .peak_exponent = exponent,
                  .peak_rate = (exponent + 2 * std::numbers::ln2) / (2 * (until - time_of(*start))),
                  .least_k = HUGE_VAL,
                  .greatest_k = 0,
                  .best_on_lattice = 0};
  for (std::size_t i = 0; i < k.size(); ++i) {
    if (most->exponents[i] < exponent / 2 || most->energies[i] < most->energies[peak] * std::exp(-exponent / 2))
      continue;
    found.least_k = std::min(found.least_k, i == 0 ? 0 : k[i]);
    found.greatest_k = k[i];
    if (is_on_lattice(k[i], universe)) found.best_on_lattice = std::max(found.best_on_lattice, most->exponents[i]);
  }
  return found;
}

std::optional<std::string> resonance_warning(const Resonance& resonance, const Universe& universe,
                                             const std::function<double(double)>& stable_step_with) {
  if (resonance.peak_exponent < important_exponent) return std::nullopt;
  const Geometry& geometry = universe.geometry;
  const std::string band = concat("the resonance of ", resonance.field, ", from k = ", rounded(resonance.least_k, 2),
                                  " to ", rounded(resonance.greatest_k, 2));
  const double nyquist = std::numbers::pi / geometry.dx;
  const double cutoff = universe.cutoff;
  if (const double side = side_for(resonance.greatest_k, geometry.k_ir); resonance.greatest_k > nyquist) {
    const double safe_step = 0.7 * stable_step_with(2 * std::numbers::pi / (side * geometry.k_ir));
    return concat(band, ", reaches past k = ", rounded(nyquist, 3), ", where the lattice ends. Raise N to ", side,
                  " at the same kIR",
                  universe.dt < safe_step ? "." : concat(", with dt = ", rounded_down(safe_step), "."));
  }
  if (resonance.greatest_k > cutoff)
    return concat(band, ", reaches past k = ", rounded(cutoff, 3), ", where the fluctuations end. Raise kCutOff to ",
                  rounded(1.1 * resonance.greatest_k, 2), ".");
  if (resonance.best_on_lattice > 0) return std::nullopt;
  const double k_ir = rounded_down(resonance.peak_k / (geometry.dimensions == 1 ? 16 : 4));
  const double side = std::max(side_for(resonance.greatest_k, k_ir), static_cast<double>(geometry.side));
  return concat("the modes of this box miss ", band, ". Lower kIR to ", k_ir,
                side > static_cast<double>(geometry.side) ? concat(" and raise N to ", side) : "", ".");
}

}  // namespace templat::detail
