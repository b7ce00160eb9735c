#pragma once

// The evolvers as the equations state them, one field expression a line. Slow, and the reference for every fast
// path: it shares no stepping code with them.

#include "templat/cosmology/background/expansion.hpp"
#include "templat/lattice/field.hpp"
#include "templat/numerics/scheme.hpp"
#include "templat/physics/scalars/potential_at.hpp"

namespace templat::detail {

/// dV/dphi[field], or V itself if `field` is negative.
template <typename Model, typename T, int NDim>
struct PotentialNode {
  using value_type = T;
  static constexpr int dimension = NDim;

  struct Bound {
    Model model;
    Array<ArrayReader<T, NDim>, Model::scalars> phi;
    int field;

    KOKKOS_INLINE_FUNCTION T operator()(const Index<NDim>& site) const {
      Array<T, Model::scalars> values{};
      for (int f = 0; f < Model::scalars; ++f) values[f] = phi[f](site);
      const auto potential = potential_at(model, values);
      return field < 0 ? potential.value : potential.gradient[field];
    }
  };

  Model model;
  const std::vector<Field<T, NDim>>* phi;
  int field;

  void visit(Reads<NDim>& needs, const Reach<NDim>& reach) const {
    for (const auto& each : *phi) as_node(each).visit(needs, reach);
  }
  [[nodiscard]] Bound bind() const {
    Bound bound{model, {}, field};
    for (int f = 0; f < Model::scalars; ++f) bound.phi[f] = as_node((*phi)[f]).bind();
    return bound;
  }
};

template <typename Model, typename T, int NDim>
class PlainEvolver {
 public:
  PlainEvolver(const Model& model, const Lattice<NDim>& lattice, double dx, Expansion expansion)
      : phi(Model::scalars, Field<T, NDim>(lattice)),
        pi(phi),
        model_(model),
        dx_(dx),
        expansion_(std::move(expansion)) {}

  /// Starts and ends with the momenta and a_dot at the time of the fields.
  void evolve(const Scheme& scheme, double dt, int steps) {
    if (scheme.family == Scheme::Family::leapfrog) return leapfrog(dt, steps);
    for (int step = 0; step < steps; ++step)
      for (const double weight : scheme.weights)
        scheme.family == Scheme::Family::velocity_verlet ? velocity_verlet(weight * dt) : position_verlet(weight * dt);
  }

  struct Sums {
    double kinetic = 0;
    double gradient = 0;
    double potential = 0;
  };

  [[nodiscard]] Sums sums() const {
    Sums sums{.potential = mean(potential(-1))};
    for (int f = 0; f < Model::scalars; ++f) {
      sums.kinetic += mean(square(pi[f])) / 2;
      for (int d = 0; d < NDim; ++d) sums.gradient += mean(square(forward_difference(phi[f], d))) / (2 * dx_ * dx_);
    }
    return sums;
  }

  std::vector<Field<T, NDim>> phi;
  std::vector<Field<T, NDim>> pi;
  double t = 0;
  double a = 1;
  double a_dot = 0;

 private:
  [[nodiscard]] PotentialNode<Model, T, NDim> potential(int field) const { return {model_, &phi, field}; }

  [[nodiscard]] double acceleration(const Sums& of) const {
    if (expansion_.is_prescribed()) return 0;
    const double alpha = expansion_.units.alpha;
    return std::pow(expansion_.units.f_star / planck_mass, 2) * std::pow(a, 2 * alpha + 1) / 3 *
           ((alpha - 2) * of.kinetic / std::pow(a, 6) + alpha * of.gradient / (a * a) + (alpha + 1) * of.potential);
  }

  void kick(double h) {
    const double alpha = expansion_.units.alpha;
    for (int f = 0; f < Model::scalars; ++f)
      pi[f] += h * (std::pow(a, 1 + alpha) / (dx_ * dx_) * laplacian(phi[f]) - std::pow(a, 3 + alpha) * potential(f));
  }

  void drift(double h, double at_a) {
    for (int f = 0; f < Model::scalars; ++f) phi[f] += h * std::pow(at_a, expansion_.units.alpha - 3) * pi[f];
  }

  /// Returns the scale factor halfway.
  double expand(double h) {
    t += h;
    const double before = std::exchange(a, expansion_.is_prescribed() ? expansion_.prescribed_a(t) : a + h * a_dot);
    return expansion_.is_prescribed() ? expansion_.prescribed_a(t - h / 2) : (before + a) / 2;
  }

  /// Kicks the momenta for `h`, and a_dot for `a_dot_h` with the mean of the kinetic energy before and after.
  void kick_both(double h, double a_dot_h) {
    const double before = sums().kinetic;
    kick(h);
    Sums midway = sums();
    midway.kinetic = (before + midway.kinetic) / 2;
    a_dot += a_dot_h * acceleration(midway);
  }

  void leapfrog(double dt, int steps) {
    a_dot -= dt / 2 * acceleration(sums());
    for (int step = 0; step < steps; ++step) {
      kick_both(step == 0 ? dt / 2 : dt, dt);
      drift(dt, expand(dt));
    }
    kick(dt / 2);
    a_dot += dt / 2 * acceleration(sums());
  }

  void velocity_verlet(double h) {
    a_dot += h / 2 * acceleration(sums());
    kick(h / 2);
    drift(h, expand(h));
    kick(h / 2);
    a_dot += h / 2 * acceleration(sums());
  }

  void position_verlet(double h) {
    drift(h / 2, a);
    expand(h / 2);
    kick_both(h, h);
    expand(h / 2);
    drift(h / 2, a);
  }

  Model model_;
  double dx_;
  Expansion expansion_;
};

}  // namespace templat::detail
