#pragma once

#include "lattice/samples.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"
#include "templat/simulation/run_loop.hpp"

namespace templat::test {

/// A Simulation in three dimensions with no files, whose arrays a test can set and read as they are stored.
class Laboratory {
 public:
  /// `words` are separated by semicolons.
  /// `change` may alter the plan before the state is allocated.
  Laboratory(const std::string& model, const std::string& words, const Communicator& ranks = Communicator(),
             const std::function<void(detail::Plan&)>& change = {});

  // Whole arrays on the host, by their names in a save file without "(x)".
  [[nodiscard]] std::vector<std::string> array_names() const;
  [[nodiscard]] std::vector<double> gather(const detail::Block& array) const;
  [[nodiscard]] std::vector<double> values(const std::string& name) const { return gather(block(name)); }
  void set(const std::string& name, const std::vector<double>& values) const;
  void fill(const std::string& name, const std::function<double(int, int, int)>& at) const;
  /// Uniform noise up to `size` in all arrays but the waves'. The links stay in the group.
  void randomise(double size) const;

  /// In double. The arrays are phi_0, pi_0, phi_1, ...
  template <Expression Operand>
  void set(int array, const Operand& value) {
    Field<double, 3> field(lattice, 0);
    field = value;
    detail::copy_block(arrays()[array].block, field.storage()->owned());
  }

  Field<double, 3> get(int array) {
    Field<double, 3> field(lattice);
    field.storage()->begin_writing();
    detail::copy_block(field.storage()->owned(), arrays()[array].block);
    return field;
  }

  void evolve_to(double t) {
    const auto last = std::llround((t - evolver.clock().origin) / evolver.clock().dt);
    while (evolver.clock().step < last)
      evolver.step(evolver.clock().step + 1 == last ? detail::Then::measure : detail::Then::go_on);
  }

  enum Moment { phi, derivative, phi_squared, derivative_squared, rms_phi, rms_derivative };
  double average(int field, Moment moment) { return averages().rows[field].quantities[moment].value; }
  [[nodiscard]] double a() const { return evolver.moment().a; }
  detail::Measured measured() const { return measured_by(evolver); }
  detail::Measured measured_by(const detail::Evolver& other) const {
    return matter->measure(other.moment(), [&](const detail::Sums& sums) { return other.a_dot(sums); });
  }
  double a_dot() { return measured().a_dot; }
  detail::Averages averages() { return measured().averages; }
  double energy() { return measured().energy; }
  /// The a'^2 that the Friedmann equation gives.
  double constrained_a_dot_squared() { return universe.expansion.a_dot_squared_for(energy(), a()); }
  detail::Spectra all_spectra() { return matter->spectra(measured()); }
  std::vector<detail::SpectrumSet> spectra() { return all_spectra().sets; }

  /// The numbers of a series of averages, or of "energies" without their total.
  std::vector<double> row(const std::string& series);
  detail::SpectrumSet spectra(const std::string& name);

  [[nodiscard]] detail::ScalarSector& scalars() const { return detail::scalars_of(*matter); }
  [[nodiscard]] const detail::GaugeFields& gauge() const { return matter->find<detail::GaugeSector>()->fields; }

  Simulation simulation;
  const detail::Plan& plan = simulation.run().plan();
  detail::Matter* matter = &simulation.run().matter();
  const detail::Universe& universe = matter->universe;
  Lattice<3> lattice = simulation.lattice();
  detail::Evolver& evolver = simulation.run().evolver();

 private:
  [[nodiscard]] std::vector<detail::NamedBlock> arrays() const;
  [[nodiscard]] detail::Block block(const std::string& name) const;
};

/// Passes everything on to the engine, for a test that changes one call.
struct Relay : detail::Dynamics {
  Laboratory& lab;
  detail::Engine& engine = lab.matter->engine();

  explicit Relay(Laboratory& its_lab) : lab(its_lab) {}
  detail::Sums sweep(const detail::Drifts& drifts, const detail::Kick& kick) override {
    return engine.sweep(drifts, kick);
  }
  void drift(const detail::Drift& drift) override { engine.drift(drift); }
  detail::Sums stage(const detail::Stage& stage) override { return engine.stage(stage); }
  detail::Sums sums(const detail::Moment& moment) override { return engine.sums(moment); }
  [[nodiscard]] detail::MeanMatter mean_matter(const detail::Sums& sums, double a) const override {
    return engine.mean_matter(sums, a);
  }
  void continue_from(double a) override { engine.continue_from(a); }
  void set_time(const detail::Instant& now) override { engine.set_time(now); }
};

}  // namespace templat::test
