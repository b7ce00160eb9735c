#include "templat/simulation/resonance.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr int wavenumbers = 240;
constexpr int most_steps_followed = 30000;
constexpr int most_fields = 8;
constexpr double least_exponent = 8;

/// The homogeneous fields, or for charged ones their signed norms, under velocity Verlet.
class Homogeneous {
 public:
  explicit Homogeneous(const RunSettings& settings) : physics_(settings.physics), t(settings.t0), a(settings.a0) {
    for (int f = 0; f < content().variables(); ++f) {
      phi.push_back(physics_.initial_phi(f));
      pi.push_back(physics_.initial_pi(f, a));
    }
    a_dot_ = physics_.expansion.constrained_a_dot(sums(), a);
  }

  void step(double dt) {
    kick(dt / 2);
    t += dt;
    const double before =
        std::exchange(a, physics_.expansion.is_prescribed() ? physics_.expansion.prescribed_a(t) : a + dt * a_dot_);
    for (std::size_t f = 0; f < phi.size(); ++f)
      phi[f] += dt * std::pow((before + a) / 2, physics_.facts.units.alpha - 3) * pi[f];
    kick(dt / 2);
  }

  /// In the order of Physics::initial_masses_squared.
  [[nodiscard]] std::vector<double> masses_squared() const {
    std::vector<double> masses = physics_.masses_squared(variables());
    for (std::size_t f = 0; f < physics_.facts.xis.size(); ++f)
      masses[f] += physics_.facts.xis[f] * physics_.expansion.ricci(sums(), a);
    return masses;
  }

 private:
  [[nodiscard]] const Content& content() const { return physics_.facts.content; }

  [[nodiscard]] std::vector<double> variables() const {
    std::vector<double> values = phi;
    for (int f = content().singlets; f < content().variables(); ++f) values[f] *= phi[f];
    return values;
  }

  [[nodiscard]] EnergySums sums() const {
    EnergySums all{.potential = physics_.model->at(variables()).value};
    for (int f = 0; f < content().variables(); ++f) all.kinetic += pi[f] * pi[f] / (f < content().singlets ? 2 : 1);
    return all;
  }

  void kick(double dt) {
    const std::vector<double> slopes = physics_.model->at(variables()).gradient;
    a_dot_ += dt / 2 * physics_.expansion.acceleration(sums(), a);
    for (int f = 0; f < content().variables(); ++f)
      pi[f] -= dt * std::pow(a, 3 + physics_.facts.units.alpha) * slopes[f] * (f < content().singlets ? 1 : phi[f]);
    a_dot_ += dt / 2 * physics_.expansion.acceleration(sums(), a);
  }

  const Physics& physics_;
  double a_dot_ = 0;

 public:
  double t;
  double a;
  std::vector<double> phi;
  std::vector<double> pi;
};

/// Two solutions of x' = p / inertia and p' = -inertia omega^2 x, which start as the vacuum.
struct Mode {
  std::array<double, 2> x{};
  std::array<double, 2> p{};

  /// Exact for constant coefficients, so that a mode too fast for dt stays stable.
  void step(double dt, double inertia, double omega_squared) {
    const double angle = std::max(std::sqrt(std::abs(omega_squared)) * dt, 1e-100);
    const double even = omega_squared >= 0 ? std::cos(angle) : std::cosh(angle);
    const double odd = dt * (omega_squared >= 0 ? std::sin(angle) : std::sinh(angle)) / angle;
    for (int s = 0; s < 2; ++s)
      p[s] = even * p[s] - inertia * omega_squared * odd * std::exchange(x[s], even * x[s] + odd * p[s] / inertia);
  }
  [[nodiscard]] double exponent(double impedance) const {
    return std::log((impedance * (x[0] * x[0] + x[1] * x[1]) + (p[0] * p[0] + p[1] * p[1]) / impedance) / 4);
  }
};

double highest_excited_k(const Physics& physics) {
  return std::min(physics.start.cutoff, std::numbers::pi / physics.geometry.dx);
}

bool is_on_lattice(double k, double spacing, const Physics& physics) {
  const double r = k / physics.geometry.k_ir;
  const double nearest = physics.geometry.dimensions == 1 ? std::round(r) : std::sqrt(std::round(r * r));
  return nearest >= 1 && std::abs(std::log(r / nearest)) <= spacing && k <= highest_excited_k(physics);
}

std::string field_name(const Content& content, int f) {
  if (f == content.variables()) return "the gauge fields";
  if (f < content.singlets) return concat("scalar ", f);
  const int k = f - content.singlets;
  return k < content.complex_scalars ? concat("complex scalar ", k) : concat("doublet ", k - content.complex_scalars);
}

}  // namespace

bool can_predict_resonance(const Physics& physics) {
  const Content& content = physics.facts.content;
  return !physics.facts.uses_time && content.has_metric == 0 && physics.extras.frictions.empty() &&
         !content.has_defects() && content.variables() <= most_fields && physics.has_fluctuations();
}

std::optional<Resonance> predict_resonance(const RunSettings& settings) {
  const Physics& physics = settings.physics;
  const Content& content = physics.facts.content;
  if (!can_predict_resonance(physics)) return std::nullopt;
  const double alpha = physics.facts.units.alpha;
  const double least_k = physics.geometry.k_ir / 16;
  const double spacing = std::log(4 * std::numbers::pi / physics.geometry.dx / least_k) / wavenumbers;
  const auto k_of = [&](int i) { return least_k * std::exp(spacing * i); };
  // Modes act back when their energy, n k^4 in units of omega_star, is that of the background.
  const double last_exponent = std::max(std::log(physics.beta()) - 4, 1.5 * least_exponent);

  Homogeneous background(settings);
  const int fields = content.variables() + (content.u1_fields + content.su2_fields > 0 ? 1 : 0);
  std::vector<Mode> modes(static_cast<std::size_t>(fields) * wavenumbers);
  std::vector<double> exponents(modes.size());
  for (int step = 0; step < most_steps_followed && background.t < settings.t_max; ++step) {
    const std::vector<double> masses = background.masses_squared();
    const double a = background.a;
    for (int f = 0; f < fields; ++f) {
      const bool vector = f == content.variables();
      const double inertia = std::pow(a, (vector ? 1 : 3) - alpha);
      const double to_program_time = std::pow(a, 2 * alpha - 2);
      const double chiral =
          vector && content.axions > 0 ? std::abs(physics.facts.axion.coupling * background.pi[0]) / (a * a) : 0;
      for (int i = 0; i < wavenumbers; ++i) {
        Mode& mode = modes[f * wavenumbers + i];
        const double k = k_of(i);
        const double impedance = inertia * std::sqrt(to_program_time * (k * k + a * a * std::max(masses[f], 0.0)));
        if (step == 0) mode = {{1 / std::sqrt(impedance), 0}, {0, std::sqrt(impedance)}};
        if (step % 16 == 0) exponents[f * wavenumbers + i] = mode.exponent(impedance);
        // Of an axion's two helicities, the one that is unstable at first.
        const double sign = content.axions > 0 && background.pi[0] * physics.initial_pi(0, 1) < 0 ? 1 : -1;
        mode.step(settings.dt, inertia, to_program_time * (k * k + a * a * masses[f] + sign * chiral * k));
      }
    }
    if (!(*std::max_element(exponents.begin(), exponents.end()) < last_exponent)) break;
    background.step(settings.dt);
  }

  const auto peak = static_cast<int>(std::max_element(exponents.begin(), exponents.end()) - exponents.begin());
  if (!(exponents[peak] > least_exponent) || !std::isfinite(exponents[peak])) return std::nullopt;
  const int field = peak / wavenumbers;
  Resonance found{field_name(content, field), background.t, k_of(peak % wavenumbers), exponents[peak], HUGE_VAL, 0, 0};
  for (int i = 0; i < wavenumbers; ++i) {
    const double exponent = exponents[field * wavenumbers + i];
    if (is_on_lattice(k_of(i), spacing, physics)) found.best_on_lattice = std::max(found.best_on_lattice, exponent);
    if (exponent < found.peak_exponent / 2) continue;
    found.least_k = std::min(found.least_k, i == 0 ? 0 : k_of(i));
    found.greatest_k = k_of(i);
  }
  return found;
}

std::optional<std::string> resonance_warning(const Resonance& resonance, const Physics& physics) {
  const std::string band =
      concat("the resonance of ", resonance.field, ", from k = ", format_number(resonance.least_k, 2), " to ",
             format_number(resonance.greatest_k, 2));
  const double highest = highest_excited_k(physics);
  if (resonance.greatest_k > highest)
    return concat(band, ", reaches past k = ", format_number(highest, 3),
                  highest == physics.start.cutoff ? ", where the fluctuations end. Raise kCutOff."
                                                  : ", where the lattice ends. Raise N or kIR.");
  if (resonance.best_on_lattice < resonance.peak_exponent / 2)
    return concat("the modes of this box miss ", band, ". Lower kIR.");
  return std::nullopt;
}

}  // namespace templat::detail
