#pragma once

// The fluid and the real scalars, whose free energy is V - A T^4. Each scalar feels the force
//   f = e / (3 a^4) dlnA/dphi - eta W (pi / a^3 + v.grad phi / a),
// and pi' += a^(3 + alpha) f, E' -= a^(1 + alpha) f pi, and S' += a^(3 + alpha) f grad phi.

#include "templat/physics/fluid/fluid.hpp"

namespace templat_fluid {

/// T = (e / (3 A a^4))^(1/4). Its term counts the sites where A is not positive.
template <typename T>
struct WriteTemperature {
  T factor;  ///< 1 / (3 a^4)
  bool has_radiation;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 1> operator()(const Site& site, const FluidSite<T>& fluid,
                                                            const SiteValue<T>& radiation,
                                                            const SiteWriter<T>& temperature) const {
    using V = Lanes<T>;
    const V factor_a = has_radiation ? radiation(site) : in_all_lanes<V>(1);
    temperature.store(site, square_root(square_root(factor * fluid.primitives[thermal] / factor_a)));
    return {factor_a > 0 ? V{} : in_all_lanes<V>(1)};
  }
};

/// For one scalar. Each of the three weights holds its power of a.
template <typename T>
struct ExchangeWithScalar {
  bool has_radiation;
  bool has_drag;
  T of_pressure;  ///< 1 / (3 a^4)
  T of_momentum;  ///< 1 / a^3
  T of_gradient;  ///< 1 / (2 a dx)
  T keep;
  T to_pi;
  T to_energy;
  T to_flow;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Site& site, const FluidSite<T>& fluid, const SiteReader<T>& phi,
                                              const SiteValue<T>& pi, const SiteValue<T>& radiation,
                                              const SiteValue<T>& its_slope, const SiteValue<T>& drag,
                                              const SiteWriter<T>& pi_rate, const SiteWriter<T>& energy,
                                              const SiteWriter<T>& s0, const SiteWriter<T>& s1,
                                              const SiteWriter<T>& s2) const {
    using V = Lanes<T>;
    const Primitives<V>& at = fluid.primitives;
    Array<V, 3> across;
    V along_z{};
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      across[axis] = phi.ahead(site, axis) - phi.behind(site, axis);
      along_z = multiply_add(at[first_z + axis], across[axis], along_z);
    }
    V force{};
    if (has_radiation) force = of_pressure * at[thermal] * its_slope(site) * reciprocal(radiation(site));
    if (has_drag) {
      // W is sqrt(h + z^2), and W v is z, each over sqrt(h).
      const V h = fluid.recovery.enthalpy(at);
      force -= drag(site) * inverse_root(h) *
               (of_momentum * square_root(h + z_squared(at)) * pi(site) + of_gradient * along_z);
    }
    const Array<V, 5> before{pi_rate(site), energy(site), s0(site), s1(site), s2(site)};
    pi_rate.store(site, add_scaled(to_pi, force, keep * before[0]));
    energy.store(site, add_scaled(to_energy, force * pi(site), before[1]));
    s0.store(site, add_scaled(to_flow, force * across[0], before[2]));
    s1.store(site, add_scaled(to_flow, force * across[1], before[3]));
    s2.store(site, add_scaled(to_flow, force * across[2], before[4]));
  }
};

/// Its work space holds T, then A, the slopes of A, and the drags.
template <typename T>
class ScalarCoupling {
 public:
  ScalarCoupling(SectorSetup& setup, Fluid<T>& fluid)
      : radiation(setup.model_function("radiation")), fluid_(fluid), drag_(setup.model_function("drag")) {
    for (const ModelScalar& scalar : setup.real_scalars()) names.push_back(scalar.name);
    if (!radiation && !drag_) return;
    for (const std::string& name : names) setup.state.act_on("pi_" + name);
    fluid.need_work_space(drag_at(count()));
    std::vector<double> arguments = initial_scalars(setup);
    arguments.push_back(fluid.keys.temperature);
    const std::vector<double> drags = drag_ ? (*drag_)(arguments) : std::vector<double>();
    for (std::size_t f = 0; f < drags.size(); ++f) {
      if (drags[f] < 0)
        throw InputError("the drag of ", names[f], " is ", drags[f],
                         " at the start, which would drive the field in place of slowing it. Make it 0 or more.");
      first_drag = std::max(first_drag, drags[f]);
    }
  }

  /// Writes A to that array of work space.
  void write_radiation(int work) const { radiation.value().write(fluid_.state, names, work_names(work, 1)); }

  /// Writes T, and with it A and its slopes. Returns the number of sites where A is not positive.
  double write_temperature(const Instant& now) const {
    if (radiation) radiation->write(fluid_.state, names, work_names(1, 1 + count()));
    const WriteTemperature<T> kernel{static_cast<T>(1 / (3 * std::pow(now.a, 4))), radiation.has_value()};
    return fluid_.sweep("fluid.temperature", now, kernel, pointwise(work(1)), written(work(0)))[0] *
           fluid_.universe.geometry.sites();
  }

  /// Of any scalar at any site.
  [[nodiscard]] double largest_drag(const Instant& now) const {
    if (!drag_) return 0;
    write_temperature(now);
    write_drags();
    double largest = 0;
    for (int f = 0; f < count(); ++f) largest = std::max(largest, max(work(drag_at(f))));
    return largest;
  }

  /// The fluid's own rates must have been added.
  void add_rates(const Instant& now, Rates& rates) const {
    if (!radiation && !drag_) return;
    if (const double sites = write_temperature(now); sites > 0) fail_for_radiation(now.t, sites);
    write_drags();
    const double a = now.a;
    const double dx = fluid_.universe.geometry.dx;
    const double of_force = std::pow(a, 3 + fluid_.universe.units.alpha);
    const std::vector<std::string> variables = fluid_.variables();
    std::array targets{rates.target<T>(variables[0]), rates.target<T>(variables[1]), rates.target<T>(variables[2]),
                       rates.target<T>(variables[3])};
    for (int f = 0; f < count(); ++f) {
      Rates::Target<T> pi = rates.target<T>("pi_" + names[f]);
      const ExchangeWithScalar<T> kernel{.has_radiation = radiation.has_value(),
                                         .has_drag = drag_.has_value(),
                                         .of_pressure = static_cast<T>(1 / (3 * std::pow(a, 4))),
                                         .of_momentum = static_cast<T>(std::pow(a, -3)),
                                         .of_gradient = static_cast<T>(1 / (2 * a * dx)),
                                         .keep = pi.keep,
                                         .to_pi = static_cast<T>(pi.weight * of_force),
                                         .to_energy = static_cast<T>(-targets[0].weight * of_force / (a * a)),
                                         .to_flow = static_cast<T>(targets[0].weight * of_force / (2 * dx))};
      fluid_.sweep("fluid.exchange", now, kernel, fluid_.field(names[f]), pointwise(fluid_.field("pi_" + names[f])),
                   pointwise(work(1)), pointwise(work(2 + f)), pointwise(work(drag_at(f))), written(pi.field),
                   written(targets[0].field), written(targets[1].field), written(targets[2].field),
                   written(targets[3].field));
    }
  }

  [[noreturn]] static void fail_for_radiation(double t, double sites) {
    throw RunError("at t = ", t, " the model's radiation A is not positive at ", sites,
                   " sites, so the fluid has no temperature there. Make A positive wherever the fields may go, or "
                   "lower dt if they have run away. What was written is kept.");
  }

  std::vector<std::string> names;
  const std::optional<ModelFunction> radiation;
  double first_drag = 0;  ///< The largest at the homogeneous start.

 private:
  [[nodiscard]] int count() const { return static_cast<int>(names.size()); }
  [[nodiscard]] int drag_at(int field) const { return 2 + count() + field; }
  [[nodiscard]] Field<T, 3>& work(int number) const { return fluid_.field(fluid_.work(number)); }
  [[nodiscard]] std::vector<std::string> work_names(int first, int how_many) const {
    std::vector<std::string> found(how_many);
    for (int k = 0; k < how_many; ++k) found[k] = fluid_.work(first + k);
    return found;
  }

  void write_drags() const {
    std::vector<std::string> arguments = names;
    arguments.push_back(fluid_.work(0));
    if (drag_) drag_->write(fluid_.state, arguments, work_names(drag_at(0), count()));
  }

  const Fluid<T>& fluid_;
  std::optional<ModelFunction> drag_;
};

}  // namespace templat_fluid
