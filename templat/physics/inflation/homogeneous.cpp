#include "templat/physics/inflation/homogeneous.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace templat::detail {
namespace {

/// Of the velocity in one step, relative to its size.
constexpr double step_tolerance = 1e-10;
constexpr double longest_in_efolds = 0.05;
/// A step that must shrink below this share of the longest has met a kink, and is taken as it is.
constexpr double shortest_share = 1e-7;

double norm_of(const std::vector<double>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

}  // namespace

Homogeneous::Homogeneous(const ScalarPhysics& physics, const Expansion& expansion, Clock its_clock)
    : clock(its_clock),
      t(physics.universe.t0),
      efolds(std::log(physics.universe.a0)),
      physics_(&physics),
      expansion_(&expansion) {
  for (int f = 0; f < physics.content.variables(); ++f) {
    phi.push_back(physics.initial_phi(f));
    velocity.push_back(physics.initial_pi(f, 1));
  }
  settle();
}

void Homogeneous::settle() { evaluate(false); }

void Homogeneous::evaluate(bool keeps_hubble) {
  HomogeneousPotential potential = physics_->model->at(physics_->content.charged() == 0 ? phi : variables());
  potential_ = potential.value;
  slopes_ = std::move(potential.gradient);
  for (std::size_t f = physics_->content.singlets; f < phi.size(); ++f) slopes_[f] *= phi[f];
  if (expansion_->is_prescribed()) {
    const double given_a = expansion_->prescribed_a(t);
    efolds = std::log(given_a);
    hubble = expansion_->hubble(given_a, expansion_->prescribed_a_dot(t));
  } else if (!keeps_hubble) {
    hubble = std::sqrt(expansion_->units.gravity() * (kinetic() + potential_) / 3);
  }
}

Homogeneous Homogeneous::after(double length) const {
  static const std::vector<RungeKuttaStage>& stages = scheme_named("RK4_5").stages;
  // In time, H is evolved, so that it can pass through 0. In e-folds it cannot, and comes from the energy.
  const bool in_time = clock == Clock::program_time;
  const std::size_t count = phi.size();
  Homogeneous next = *this;
  std::vector<double> changes(2 * count + 3);
  for (const RungeKuttaStage& stage : stages) {
    const double lasts = length * next.pace();
    const double friction = 3 * next.hubble;
    auto change = changes.begin();
    const auto move = [&](double& value, double by) {
      *change = stage.keep * *change + by;
      value += stage.advance * *change++;
    };
    move(next.t, in_time ? length : 0);
    move(next.efolds, lasts * next.hubble);
    move(next.hubble, in_time ? -lasts * expansion_->units.gravity() * next.kinetic() : 0);
    for (std::size_t f = 0; f < count; ++f) {
      move(next.phi[f], lasts * next.velocity[f]);
      move(next.velocity[f], -lasts * (friction * next.velocity[f] + next.slopes_[f]));
    }
    if (&stage == &stages.back()) (in_time ? next.t : next.efolds) = now() + length;
    next.evaluate(in_time);
  }
  return next;
}

double Homogeneous::advance(double longest, Homogeneous* middle) {
  if (++steps_ > most_steps) return NAN;
  const double shortest =
      shortest_share * (clock == Clock::efolds ? longest_in_efolds : std::min(longest, next_length_));
  for (double length = std::min(longest, next_length_);;) {
    const Homogeneous halfway = after(length / 2);
    Homogeneous next = halfway.after(length / 2);
    std::vector<double> difference = after(length).velocity;
    for (std::size_t f = 0; f < difference.size(); ++f) difference[f] -= next.velocity[f];
    // The last term keeps the rounding of a field at rest from counting.
    const double allowed = step_tolerance * (speed() + next.speed() + 1e-4 * std::abs(hubble) * norm_of(phi));
    const double excess = norm_of(difference) == 0 ? 0 : norm_of(difference) / allowed;
    const double factor = std::isnan(excess) ? 0.2 : std::clamp(0.9 * std::pow(excess, -0.2), 0.2, 2.0);
    if (!(excess <= 1) && length > shortest) {
      length *= factor;
      continue;
    }
    if (!std::isfinite(next.potential_ + next.hubble + next.speed() + next.now())) return NAN;
    next.has_met_kink = has_met_kink || !(excess <= 1);
    // A step that was cut short to end somewhere says nothing of the next.
    if (length < longest || length * factor > next_length_) next.next_length_ = std::max(length * factor, shortest);
    if (middle != nullptr) *middle = halfway;
    *this = std::move(next);
    return length;
  }
}

bool Homogeneous::advance_to(double end) {
  const double longest = clock == Clock::efolds ? longest_in_efolds : HUGE_VAL;
  while (end - now() > 1e-12)
    if (std::isnan(advance(std::min(longest, end - now())))) return false;
  return true;
}

double Homogeneous::pace() const {
  const double alpha = expansion_->units.alpha;
  return clock == Clock::efolds ? 1 / hubble : alpha == 0 ? 1 : std::exp(alpha * efolds);
}

double Homogeneous::speed() const { return norm_of(velocity); }

double Homogeneous::kinetic() const {
  double sum = 0;
  for (int f = 0; f < std::ssize(velocity); ++f)
    sum += velocity[f] * velocity[f] / (f < physics_->content.singlets ? 2 : 1);
  return sum;
}

MeanMatter Homogeneous::matter() const {
  MeanMatter all;
  all.add(potential_, -1);
  all.add(kinetic(), 1);
  return all;
}

double Homogeneous::epsilon() const { return expansion_->units.gravity() * kinetic() / (hubble * hubble); }

std::vector<double> Homogeneous::variables() const {
  std::vector<double> values = phi;
  for (std::size_t f = physics_->content.singlets; f < phi.size(); ++f) values[f] *= phi[f];
  return values;
}

std::vector<double> Homogeneous::masses_with_gravity() const {
  const std::size_t count = phi.size();
  std::vector<double> matrix = physics_->model->second_derivatives(phi);
  std::vector<GravityTerm> terms(count);
  for (std::size_t f = 0; f < count; ++f)
    terms[f] = gravity_term(expansion_->units.gravity(), hubble, epsilon(), velocity[f], slopes_[f]);
  for (std::size_t i = 0; i < count; ++i)
    for (std::size_t j = 0; j < count; ++j)
      matrix[i * count + j] += terms[i].velocity * terms[j].pull + terms[i].pull * terms[j].velocity;
  return matrix;
}

std::optional<EndOfInflation> end_of_inflation(Homogeneous state, double most_efolds) {
  state.clock = Homogeneous::Clock::efolds;
  const double last = state.efolds + most_efolds;
  double onset = state.efolds;
  while (last - state.efolds > 1e-12) {
    const Homogeneous before = state;
    double long_enough = state.advance(std::min(longest_in_efolds, last - state.efolds));
    if (std::isnan(long_enough)) break;
    if (!(before.epsilon() < 1)) onset = state.efolds;
    if (!(before.epsilon() < 1 && state.epsilon() >= 1)) continue;
    for (double too_short = 0; long_enough - too_short > 1e-14;) {
      const double length = (too_short + long_enough) / 2;
      (before.after(length).epsilon() < 1 ? too_short : long_enough) = length;
    }
    state = before.after(long_enough);
    return EndOfInflation{state, state.efolds - onset};
  }
  return std::nullopt;
}

}  // namespace templat::detail
