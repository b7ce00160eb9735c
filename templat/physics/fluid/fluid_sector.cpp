// A relativistic fluid, with or without a first-order transition. docs/fluids.md has its equations. This folder uses
// only what simulation/extending.hpp makes public, so it is also the largest example of a sector.

#include "templat/physics/fluid/fluid_outputs.hpp"
#include "templat/physics/fluid/fluid_start.hpp"
#include "templat/physics/fluid/fluxes.hpp"
#include "templat/physics/fluid/higgsless.hpp"
#include "templat/physics/fluid/scalar_bubbles.hpp"

namespace templat_fluid {
namespace {

constexpr const char* courant_condition = "the fluid needs a^(alpha - 1) (dt / dx) (1 + 3 fluidViscosity / dx) <= 0.4";
constexpr const char* drag_condition = "the drag eta needs a^alpha eta dt <= 1";

template <typename T>
class FluidSector final : public Sector {
 public:
  static void declare_keys(Keys& keys) { declare_fluid_keys(keys); }
  static bool is_wanted(SectorSetup& setup) { return setup.model_states("fluid"); }
  static void set_defaults(ModelDefaults& defaults) {
    if (!defaults.model_states("fluid")) return;
    defaults.set("evolver", "RK3_3");
    defaults.set("GWprojectorType", "1");  // Its stress lies on the sites.
    if (defaults.model_states("higgsless")) defaults.set("nucleation", "exponential");
  }

  explicit FluidSector(SectorSetup& setup)
      : Sector(setup),
        fluid_(setup),
        start_(setup),
        coupling_(setup, fluid_),
        transition_(transition_for(setup)),
        outputs_(setup, fluid_, coupling_, transition_.get()) {
    if (keys().viscosity > 0) fluid_.need_work_space(4);
    setup.state.add_energy("E_fluid", 4);
    setup.set_label("E_fluid", "fluid");
    if (keys().is_higgsless) {
      setup.state.add_energy("E_vacuum", 0);
      setup.set_label("E_vacuum", "vacuum");
    }
    if (!is_radiation()) setup.state.add_mean("fluid_thermal");
  }

  [[nodiscard]] Needs needs() const override {
    Needs needs;
    needs.runge_kutta = "no other evolver is stable with the fluid's fluxes";
    needs.runge_kutta_order = 3;
    needs.plain_scalars = "a fluid";
    return needs;
  }

  [[nodiscard]] std::string against_regridding() const override {
    return keys().is_higgsless ? "its walls are one cell thick, and interpolating them would add heat" : "";
  }

  Frequencies frequencies(const Probe& probe) override {
    Frequencies frequencies;
    frequencies.longest_step = longest_step(probe.a);
    frequencies.step_condition = courant_condition;
    frequencies.decay = std::pow(probe.a, universe().units.alpha) *
                        (probe.has_fields() ? coupling_.largest_drag(instant()) : coupling_.first_drag);
    // This limit leaves a margin, so that the drag may grow during the run.
    if (probe.checks_input() && frequencies.decay * frequencies.longest_step > 1) {
      frequencies.longest_step = 1 / frequencies.decay;
      frequencies.step_condition = drag_condition;
    }
    return frequencies;
  }

  void start(const Instant& now) override {
    state().set_number(fluid_.first_time, now.t);
    Field<T, 3>& energy = fluid_.field(fluid_.energy);
    if (coupling_.radiation) {
      coupling_.write_radiation(0);
      energy = 3 * std::pow(keys().temperature, 4) * work();
    } else {
      energy = keys().density;
    }
    start_.finish(fluid_, now.a);
    if (keys().is_higgsless) {
      state().set_number(fluid_.wall_speed, keys().nucleation.wall_speed);
      fluid_.field(fluid_.arrival) = never;
    }
    if (transition_) transition_->start(now);
    const double drag = std::pow(now.a, universe().units.alpha) * coupling_.largest_drag(now);
    if (drag * universe().dt > 1 + 1e-6)
      throw InputError("dt = ", universe().dt, " is too long: ", drag_condition,
                       " at every site of the start. Lower dt to ", 0.999 / drag, " or less.");
  }

  void rates(Rates& rates) override {
    const Instant now{rates.now.t, rates.now.a, rates.hubble()};
    const bool opens_step = rates.stage() == 0;
    if (opens_step && universe().dt > longest_step(now.a) * (1 + 1e-9))
      throw RunError("at t = ", now.t, ", where a = ", now.a, ", dt = ", universe().dt,
                     " has become too long: ", courant_condition,
                     ". Lower dt, or use conformal time. What was written is kept.");
    const bool notes_step = opens_step && outputs_.follows_steps();
    const StageReport report = add_ideal_rates(fluid_, now, rates, rates.wants_means() || notes_step);
    if (rates.stage()) count_repairs(report, now.t);
    if (notes_step) outputs_.note_step(now.t, report.z_squared);
    if (rates.wants_means()) {
      rates.set_mean("E_fluid", report.fluid_energy);
      if (keys().is_higgsless) rates.set_mean("E_vacuum", report.vacuum_energy / std::pow(now.a, 4));
      if (!is_radiation()) rates.set_mean("fluid_thermal", report.thermal_energy);
    }
    if (keys().viscosity > 0) add_viscous_rates(fluid_, now, rates);
    coupling_.add_rates(now, rates);
  }

  /// E_fluid is what is stored, whatever a repair makes of it, so that the total is conserved.
  void add_energy(Energy& energy) override {
    if (keys().is_higgsless) {
      const double scale = std::pow(instant().a, 4);
      write_quantity_of(fluid_, instant(), Quantity::vacuum, 1 / scale);
      energy.add("E_fluid", fluid_.field(fluid_.energy) - scale * work());
      energy.add("E_vacuum", work());
    } else {
      energy.add("E_fluid", fluid_.field(fluid_.energy));
    }
    if (is_radiation()) return;
    write_quantity_of(fluid_, instant(), Quantity::thermal);
    energy.add("fluid_thermal", work());
  }

  /// The pressure is z^2 / 3 + w e, of which the term E_fluid gives (z^2 + e) / 3.
  void add_mean_matter(const Sums& sums, double a, MeanMatter& matter) const override {
    matter.pressure += (keys().w - 1.0 / 3) * sums["fluid_thermal"] / std::pow(a, 4);
  }

  void add_stress(Stress& stress) override {
    Stress::Target<T> target = stress.target<T>();
    const auto part = [&](int number) { return written(target.parts[number]); };
    fluid_.sweep("fluid.stress", instant(), AddFluidStress<T>{static_cast<T>(1 / (stress.a * stress.a)), target.fresh},
                 part(0), part(1), part(2), part(3), part(4));
  }

  [[nodiscard]] bool has_event(double t) const override { return transition_ && transition_->is_due(t); }
  bool apply_event() override { return transition_->insert(instant()); }
  void after_event(double energy_before, double energy_after) override {
    outputs_.note_bubbles(energy_before, energy_after);
  }

  void add_diagnostics(const Moment& /*moment*/, Averages& averages) override {
    outputs_.add_rows(instant(), averages);
  }
  void take_spectra(SpectraOut& spectra) override { outputs_.add_spectra(instant(), spectra); }
  std::string write_quantity(const std::string& name) override {
    outputs_.write(instant(), name);
    return fluid_.work(0);
  }

  void conclude() override {
    const auto total = [&](const char* name) { return static_cast<std::int64_t>(state().number(name)); };
    if (total(outputs_.repairs) > 0)
      warn(concat("the fluid needed ", total(outputs_.repairs), " repairs in all, and ", total(outputs_.fallbacks),
                  " faces fell back to first order. average_fluid.txt shows when."));
    else if (total(outputs_.fallbacks) > 0)
      say(concat("The fluid needed no repair, and ", total(outputs_.fallbacks), " faces fell back to first order."));
  }

 private:
  [[nodiscard]] const FluidKeys& keys() const { return fluid_.keys; }
  [[nodiscard]] bool is_radiation() const { return keys().w == 1.0 / 3; }
  [[nodiscard]] Field<T, 3>& work() const { return fluid_.field(fluid_.work(0)); }

  std::unique_ptr<Transition> transition_for(SectorSetup& setup) const {
    if (keys().nucleation.kind == Nucleation::none) return nullptr;
    if (keys().is_higgsless) return std::make_unique<Higgsless<T>>(setup, fluid_);
    return std::make_unique<ScalarBubbles<T>>(setup, fluid_, coupling_);
  }

  [[nodiscard]] double longest_step(double a) const {
    const double dx = universe().geometry.dx;
    return 0.4 * dx / (std::pow(a, universe().units.alpha - 1) * (1 + 3 * keys().viscosity / dx));
  }

  void count_repairs(const StageReport& report, double t) {
    const double earlier = state().number(outputs_.repairs);
    state().set_number(outputs_.repairs, earlier + report.repairs);
    state().set_number(outputs_.fallbacks, state().number(outputs_.fallbacks) + report.fallbacks);
    if (report.repairs == 0) return;
    const std::string fault =
        concat("at t = ", t, " the fluid had to be repaired at ", static_cast<std::int64_t>(report.repairs),
               " sites, where it is nearly empty or nearly as fast as light");
    if (report.repairs > keys().repair_limit * universe().geometry.sites())
      throw RunError(fault, ". That is more than fluidRepairLimit = ", keys().repair_limit,
                     " of them. Choose a gentler start or transition, or raise that limit and distrust those regions. "
                     "What was written is kept.");
    if (earlier == 0)
      warn(fault +
           ". Energy and momentum stay conserved, but do not trust the flow there. average_fluid.txt counts "
           "the repairs.");
  }

  Fluid<T> fluid_;
  FluidStart<T> start_;
  ScalarCoupling<T> coupling_;
  std::unique_ptr<Transition> transition_;
  FluidOutputs<T> outputs_;
};

const RegisterSector<FluidSector> registration;

}  // namespace
}  // namespace templat_fluid
