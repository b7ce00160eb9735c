#pragma once

#include "lattice/samples.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/start.hpp"

namespace templat::test {

/// A run in three dimensions with no files, whose fields a test can set and read.
class Laboratory {
 public:
  /// `words` are separated by semicolons.
  Laboratory(const std::string& model, const std::string& words, const Communicator& ranks = Communicator())
      : request_(detail::request_run(model, detail::split(words, ";"), ranks)),
        plan(detail::plan_run(request_, ranks)),
        matter(std::make_unique<detail::Matter>(plan.settings.physics, plan.footprint)),
        lattice(detail::to_index<3>(matter->lattice().extents), ranks),
        evolver(matter->dynamics(), plan.settings.physics.expansion, plan.settings.scheme,
                detail::start_state(request_, plan.settings, *matter).evolver, matter->follower(),
                matter->dissipation()) {}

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
    detail::copy_block(matter->state()[array].block, field.storage()->owned());
  }

  Field<double, 3> get(int array) {
    Field<double, 3> field(lattice);
    field.storage()->begin_writing();
    detail::copy_block(field.storage()->owned(), matter->state()[array].block);
    return field;
  }

  void evolve_to(double t) {
    const auto last = std::llround((t - evolver.clock().origin) / evolver.clock().dt);
    while (evolver.clock().step < last)
      evolver.step(evolver.clock().step + 1 == last ? detail::Then::measure : detail::Then::go_on);
  }

  enum Moment { phi, derivative, phi_squared, derivative_squared, rms_phi, rms_derivative };
  double average(int field, Moment moment) {
    return matter->averages(evolver.moment()).rows[field].quantities[moment].value;
  }
  [[nodiscard]] double a() const { return evolver.moment().a; }
  double a_dot() { return evolver.a_dot(matter->averages(evolver.moment()).sums); }
  detail::Averages averages() { return matter->averages(evolver.moment()); }
  double energy() { return plan.settings.physics.expansion.total_energy(averages().sums, a(), a_dot()); }
  detail::Spectra all_spectra() {
    return matter->spectra(evolver.moment(),
                           {a_dot(), energy(), plan.settings.physics.expansion.planck_factor(averages().sums)});
  }
  std::vector<detail::SpectrumSet> spectra() { return all_spectra().sets; }

  /// The numbers of a series of averages, or of "energies" without their total.
  std::vector<double> row(const std::string& series);
  detail::SpectrumSet spectra(const std::string& name);

 private:
  [[nodiscard]] detail::Block block(const std::string& name) const;

  detail::Request request_;

 public:
  detail::Plan plan;
  std::unique_ptr<detail::Matter> matter;
  Lattice<3> lattice;
  detail::Evolver evolver;
};

}  // namespace templat::test
