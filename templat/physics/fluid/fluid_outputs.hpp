#pragma once

// The rows, spectra and quantities at the sites that a run with a fluid writes.

#include "templat/physics/fluid/fluid_measures.hpp"
#include "templat/physics/fluid/scalar_coupling.hpp"
#include "templat/physics/fluid/transition.hpp"

namespace templat_fluid {

template <typename T>
class FluidOutputs {
 public:
  // The running totals in the state.
  static constexpr const char* repairs = "fluid_repairs";
  static constexpr const char* fallbacks = "fluid_fallbacks";

  /// `transition` is null without nucleation.
  FluidOutputs(SectorSetup& setup, const Fluid<T>& fluid, const ScalarCoupling<T>& coupling,
               const Transition* transition)
      : fluid_(fluid),
        state_(setup.state),
        coupling_(coupling),
        transition_(transition),
        has_efficiency_(transition != nullptr && fluid.keys.has_waves && !setup.universe.expands()) {
    for (const char* number : {repairs, fallbacks, added_energy}) state_.add_number(number);
    state_.add_list(history);
    setup.add_series("fluid");
    if (transition != nullptr) setup.add_series("transition");
    if (has_efficiency_) setup.add_series("wave_efficiency");
    setup.add_spectra("fluid");
    for (const char* name : {"e", "kinetic", "vx", "vy", "vz", "T", "broken"})
      setup.add_quantity(concat("fluid_", name));
  }

  /// Whether `note_step` needs the mean of z^2 at the start of each step.
  [[nodiscard]] bool follows_steps() const { return has_efficiency_; }
  void note_step(double t, double z_squared) const {
    state_.list_to_change(history) = {integral_until(t, z_squared), t, z_squared};
  }
  void note_bubbles(double energy_before, double energy_after) const {
    state_.set_number(added_energy, state_.number(added_energy) + (energy_after - energy_before));
    // The integral is later divided by the square of the new energy.
    if (std::vector<double>& last = state_.list_to_change(history); !last.empty()) {
      last[0] *= std::pow(energy_after / energy_before, 2);
      last[2] *= energy_after / energy_before;
    }
  }

  void add_rows(const Instant& now, Averages& averages) const {
    const std::vector<double> means = fluid_.sweep("fluid.averages", now, FlowTerms<T>{}, written(work(0)));
    const double scale = std::pow(now.a, 4);
    const auto momentum = [&](int part) { return means[3 + fluid_.universe.geometry.axis_of_part(part)]; };
    averages.rows.push_back({"fluid",
                             {{"e", energy_unit, means[0] / scale},
                              {"K", "1", means[1] / (scale * averages.energy)},
                              {"v_rms", "1", std::sqrt(means[2])},
                              {"U_f", "1", std::sqrt(means[1] / ((1 + fluid_.keys.w) * means[0]))},
                              {"v_max", "1", std::sqrt(max(work(0)))},
                              {"S_x", energy_unit, momentum(0)},
                              {"S_y", energy_unit, momentum(1)},
                              {"S_z", energy_unit, momentum(2)},
                              {"repairs", "1", state_.number(repairs)},
                              {"fallbacks", "1", state_.number(fallbacks)}}});
    if (transition_ == nullptr) return;
    const Transition::Walls walls = transition_->measure(now);
    averages.rows.push_back({"transition",
                             {{"broken", "1", walls.broken},
                              {"bubbles", "1", transition_->bubbles_until(now.t)},
                              {"wall_speed", "1", walls.speed},
                              {"E_added", energy_unit, state_.number(added_energy)}}});
  }

  void add_spectra(const Instant& now, SpectraOut& spectra) const {
    for (int part = 0; part < 3; ++part) write_velocity(now, part, part);
    const auto [along, across] =
        spectra.split({fluid_.work(0), fluid_.work(1), fluid_.work(2)}, {"compressional", "vortical"}, "1");
    write_quantity_of(fluid_, now, Quantity::thermal, 1 / write_quantity_of(fluid_, now, Quantity::thermal));
    spectra.add("fluid", {along, across, spectra.of(fluid_.work(0), "contrast", "1")});
    if (!has_efficiency_) return;

    const Universe& universe = fluid_.universe;
    const double integral = integral_until(now.t, write_quantity_of(fluid_, now, Quantity::kinetic));
    const double bubbles = transition_->bubbles_until(now.t);
    const double separation =
        universe.geometry.dx * static_cast<double>(universe.geometry.side) / std::cbrt(std::max(bubbles, 1.0));
    const double gravity = std::pow(universe.units.f_star / planck_mass, 2);
    const double waves = spectra.value("energies_gws", "rhoGW");
    spectra.add({"wave_efficiency",
                 {{"I", "1/omega_star", integral / std::pow(spectra.energy(), 2)},
                  {"R_star", "1/omega_star", separation},
                  {"Omega_tilde", "1", integral > 0 ? waves / (gravity * separation * integral) : 0}}});
  }

  /// To the first array of work space.
  void write(const Instant& now, const std::string& name) const {
    if (name == "fluid_e" || name == "fluid_kinetic")
      write_quantity_of(fluid_, now, name == "fluid_e" ? Quantity::thermal : Quantity::kinetic, std::pow(now.a, -4));
    else if (name == "fluid_T")
      coupling_.write_temperature(now);
    else if (name != "fluid_broken")
      write_velocity(now, name.back() - 'x', 0);
    else if (transition_ != nullptr)
      static_cast<void>(transition_->measure(now));
    else
      write_quantity_of(fluid_, now, Quantity::thermal, 0);
  }

 private:
  static constexpr const char* added_energy = "fluid_added_energy";
  /// The integral of the squared mean of z^2 up to the start of the last step, that time, and the mean there.
  static constexpr const char* history = "fluid_history";

  [[nodiscard]] Field<T, 3>& work(int number) const { return fluid_.field(fluid_.work(number)); }

  void write_velocity(const Instant& now, int part, int to_work) const {
    write_quantity_of(fluid_, now, Quantity::velocity, 1, to_work, fluid_.universe.geometry.axis_of_part(part));
  }

  [[nodiscard]] double integral_until(double t, double z_squared) const {
    const std::vector<double>& last = state_.list(history);
    return last.empty() ? 0 : last[0] + (t - last[1]) * (last[2] * last[2] + z_squared * z_squared) / 2;
  }

  const Fluid<T>& fluid_;
  State& state_;
  const ScalarCoupling<T>& coupling_;
  const Transition* transition_;
  bool has_efficiency_;
};

}  // namespace templat_fluid
