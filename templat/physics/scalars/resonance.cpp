#include "templat/physics/scalars/resonance.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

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

/// The homogeneous fields, or for charged ones their signed norms, under velocity Verlet.
class Homogeneous {
 public:
  explicit Homogeneous(const ScalarPhysics& physics)
      : physics_(physics), expansion_(physics.universe.expansion), t(physics.universe.t0), a(physics.universe.a0) {
    for (int f = 0; f < content().variables(); ++f) {
      phi.push_back(physics_.initial_phi(f));
      pi.push_back(physics_.initial_pi(f, a));
    }
    a_dot_ = expansion_.constrained_a_dot(matter(), a);
  }

  void step(double dt) {
    kick(dt / 2);
    t += dt;
    const double before = std::exchange(a, expansion_.is_prescribed() ? expansion_.prescribed_a(t) : a + dt * a_dot_);
    for (std::size_t f = 0; f < phi.size(); ++f)
      phi[f] += dt * std::pow((before + a) / 2, expansion_.units.alpha - 3) * pi[f];
    kick(dt / 2);
  }

  /// In the order of ScalarPhysics::masses_squared.
  [[nodiscard]] std::vector<double> masses_squared() const {
    std::vector<double> masses = physics_.masses_squared(variables());
    for (std::size_t f = 0; f < physics_.xis.size(); ++f) masses[f] += physics_.xis[f] * expansion_.ricci(matter(), a);
    return masses;
  }

  /// The magnitude of a'/a.
  [[nodiscard]] double rate() const {
    return std::abs(expansion_.is_prescribed() ? expansion_.prescribed_a_dot(t) : a_dot_) / a;
  }

  /// The kinetic energy and the magnitude of the potential.
  [[nodiscard]] double energy() const { return matter().size(); }

 private:
  [[nodiscard]] const ScalarContent& content() const { return physics_.content; }

  [[nodiscard]] std::vector<double> variables() const {
    std::vector<double> values = phi;
    for (int f = content().singlets; f < content().variables(); ++f) values[f] *= phi[f];
    return values;
  }

  [[nodiscard]] MeanMatter matter() const {
    MeanMatter all;
    all.add(physics_.model->at(variables()).value, -1);
    for (int f = 0; f < content().variables(); ++f)
      all.add(pi[f] * pi[f] / (f < content().singlets ? 2 : 1) / std::pow(a, 6), 1);
    return all;
  }

  void kick(double dt) {
    const std::vector<double> slopes = physics_.model->at(variables()).gradient;
    a_dot_ += dt / 2 * expansion_.acceleration(matter(), a);
    for (int f = 0; f < content().variables(); ++f)
      pi[f] -= dt * std::pow(a, 3 + expansion_.units.alpha) * slopes[f] * (f < content().singlets ? 1 : phi[f]);
    a_dot_ += dt / 2 * expansion_.acceleration(matter(), a);
  }

  const ScalarPhysics& physics_;
  const Expansion& expansion_;
  double a_dot_ = 0;

 public:
  double t;
  double a;
  std::vector<double> phi;
  std::vector<double> pi;
};

/// The modes of one field. Each has two solutions of x' = p / inertia and p' = -inertia omega^2 x, which start as the
/// vacuum. In program time, omega^2 = a^(2 alpha - 2) (k^2 + a^2 m^2 + chiral k).
class Modes {
 public:
  Modes(const std::vector<double>& k, double alpha, bool is_vector, double a, double mass_squared)
      : k_(k), alpha_(alpha), is_vector_(is_vector), typical_mass_squared_(std::abs(mass_squared)) {
    for (std::size_t i = 0; i < k.size(); ++i) {
      const double impedance = impedance_of(k[i], a, std::max(mass_squared, 0.0));
      states_.push_back({1 / std::sqrt(impedance), 0, 0, std::sqrt(impedance)});
      first_occupations_.push_back(occupation(i, a));
    }
  }

  /// Exact for constant coefficients, while |omega dt| is below 3.
  void step(double dt, double a, double mass_squared, double chiral) {
    const double inertia = inertia_at(a);
    const double to_phase = std::pow(a, 2 * alpha_ - 2) * dt * dt;
    for (std::size_t i = 0; i < k_.size(); ++i) {
      const double phase_squared = to_phase * (k_[i] * (k_[i] + chiral) + a * a * mass_squared);
      // The series of cos(phase) and sin(phase) / phase also hold for an unstable mode.
      double even = 1;
      double odd = 1;
      TEMPLAT_UNROLL
      for (int n = 22; n > 0; n -= 2) {
        even = 1 - even * phase_squared * (1.0 / (n * (n - 1)));
        odd = 1 - odd * phase_squared * (1.0 / (n * (n + 1)));
      }
      const double drift = odd * (dt / inertia);
      const double kick = odd * phase_squared * (inertia / dt);
      const auto [x0, p0, x1, p1] = states_[i];
      states_[i] = {even * x0 + drift * p0, even * p0 - kick * x0, even * x1 + drift * p1, even * p1 - kick * x1};
    }
    // A mass that oscillates is averaged over about a period, so that the occupation numbers do not oscillate with it.
    typical_mass_squared_ += (std::abs(mass_squared) - typical_mass_squared_) * std::min(dt / 6, 1.0);
  }

  [[nodiscard]] double typical_mass_squared() const { return typical_mass_squared_; }

  /// The logarithm of the occupation number, which is 1/2 at the start.
  [[nodiscard]] double exponent(std::size_t i, double a) const {
    return std::log(occupation(i, a) / first_occupations_[i] / 2);
  }
  /// That a mode with this exponent holds per unit ln k, in units of omega_star^4.
  [[nodiscard]] double energy(std::size_t i, double a, double its_exponent) const {
    const double k = k_[i] / a;
    return std::exp(its_exponent) * k * k * k * std::sqrt(k * k + typical_mass_squared_) /
           (2 * std::pow(std::numbers::pi, 2));
  }

 private:
  [[nodiscard]] double inertia_at(double a) const { return std::pow(a, (is_vector_ ? 1 : 3) - alpha_); }
  [[nodiscard]] double impedance_of(double k, double a, double mass_squared) const {
    return (is_vector_ ? 1 : a * a) * std::sqrt(k * k + a * a * mass_squared);
  }
  [[nodiscard]] double occupation(std::size_t i, double a) const {
    const double impedance = impedance_of(k_[i], a, typical_mass_squared_);
    const auto [x0, p0, x1, p1] = states_[i];
    return (impedance * (x0 * x0 + x1 * x1) + (p0 * p0 + p1 * p1) / impedance) / 4;
  }

  const std::vector<double>& k_;
  double alpha_;
  bool is_vector_;
  double typical_mass_squared_;
  std::vector<std::array<double, 4>> states_;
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
std::vector<double> wavenumbers_of(const Universe& universe) {
  const Geometry& geometry = universe.geometry;
  const double greatest = std::max(2 * std::numbers::pi / geometry.dx, 8 * universe.a0);
  std::vector<double> k{std::min(geometry.k_ir, universe.a0) / 16};
  while (k.back() < greatest) k.push_back(k.back() * std::exp(k_spacing));
  return k;
}

/// Follows the modes until tMax or until they act back, and returns each field's growth then.
std::vector<Growth> follow_modes(const ScalarPhysics& physics, const std::vector<double>& k, Homogeneous& background) {
  const Universe& universe = physics.universe;
  const ScalarContent& content = physics.content;
  const double alpha = universe.units.alpha;
  std::vector<double> masses = background.masses_squared();
  const int count = content.variables() + (physics.has_vectors ? 1 : 0);
  std::vector<Modes> fields;
  fields.reserve(count);
  for (int f = 0; f < count; ++f) fields.emplace_back(k, alpha, f == content.variables(), background.a, masses[f]);
  std::vector<Modes> steady = fields;
  const auto growths = [&] {
    std::vector<Growth> all;
    all.reserve(count);
    for (int f = 0; f < count; ++f) all.push_back(growth_of(fields[f], steady[f], k.size(), background.a));
    return all;
  };

  const double first_velocity = physics.initial_pi(0, 1);
  for (int step = 1; step <= most_steps_followed && background.t < universe.t_max - universe.dt / 2; ++step) {
    const double a = background.a;
    double heaviest = 0;
    for (std::size_t f = 0; f < fields.size(); ++f)
      heaviest = std::max({heaviest, std::abs(masses[f]), fields[f].typical_mass_squared()});
    // Of an axion's two helicities, the one that is unstable at first.
    const double chiral = (background.pi[0] * first_velocity < 0 ? 1 : -1) *
                          std::abs(physics.chiral_coupling * background.pi[0]) / (a * a);
    // The step suits the modes, and not the run: a small dt would use up the steps, and a large one alias.
    const double to_program_time = std::pow(a, alpha);
    const double dt = std::min(
        {universe.t_max - background.t, 2 / (to_program_time * std::sqrt(k.back() * (k.back() + std::abs(chiral))) / a),
         0.3 / (to_program_time * std::sqrt(heaviest)), 0.03 / background.rate(), std::max(universe.dt, 0.02)});
    for (int f = 0; f < std::ssize(fields); ++f) {
      steady[f].step(dt, a, fields[f].typical_mass_squared(), 0);
      fields[f].step(dt, a, masses[f], f == content.variables() ? chiral : 0);
    }
    background.step(dt);
    masses = background.masses_squared();
    if (step % 32 != 0) continue;
    double of_modes = 0;
    for (const Growth& growth : growths()) of_modes += growth.total_energy;
    // A field on a hilltop has about this much energy to release.
    const double of_hilltop = std::max(-*std::min_element(masses.begin(), masses.end()), 0.0) / 4;
    if (!(of_modes < backreaction_share * universe.beta() * (background.energy() + of_hilltop))) break;
  }
  return growths();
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
  const std::vector<double> k = wavenumbers_of(universe);
  Homogeneous background(physics);
  const std::vector<Growth> growths = follow_modes(physics, k, background);
  const auto most = std::max_element(growths.begin(), growths.end(), [](const Growth& one, const Growth& other) {
    return one.total_energy < other.total_energy;
  });
  const auto peak = std::max_element(most->energies.begin(), most->energies.end()) - most->energies.begin();
  const double exponent = most->exponents[peak];
  if (!(exponent > least_exponent) || !std::isfinite(exponent)) return std::nullopt;
  // An occupation number of sinh^2(rate t) tends to exp(2 rate t) / 4.
  Resonance found{.field = field_name(physics.content, static_cast<int>(most - growths.begin())),
                  .until = background.t,
                  .peak_k = k[peak],
                  .peak_exponent = exponent,
                  .peak_rate = (exponent + 2 * std::numbers::ln2) / (2 * (background.t - universe.t0)),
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
