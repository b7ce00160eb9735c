#pragma once

#include <set>

#include "templat/cosmology/state.hpp"
#include "templat/cosmology/stepping/dynamics.hpp"
#include "templat/lattice/flux_sweep.hpp"

namespace templat::detail {

/// Takes the right sides of a sector's equations: the derivatives, by program time, of momenta and of first-order
/// variables. Several calls for one variable add up, and a variable that gets none stays as it is.
class Rates {
 public:
  /// `rate` is a field expression, and T the precision of the run. Collective.
  template <typename T, Expression Operand>
  void add(const std::string& name, const Operand& rate) {
    Target<T> sum = target<T>(name);
    sum.field = sum.keep * sum.field + sum.weight * rate;
  }

  /// For a kernel of your own, which must set field = keep * field + weight * rate at every site.
  template <typename T>
  struct Target {
    Field<T, 3> field;
    T keep;
    T weight;
  };
  template <typename T>
  Target<T> target(const std::string& name) {
    const auto [array, keep, weight] = claim(name, sizeof(T));
    return {Field<T, 3>(state_.lattice(), array), static_cast<T>(keep), static_cast<T>(weight)};
  }

  /// Adds the rates of a conservation law, as lattice/flux_law.hpp describes one, in one pass. Its variables are those
  /// of State::add_conserved. Returns the law's counts, and then the means of its terms, which are 0 unless
  /// `with_means`. Give this before any other rate of those variables, or each takes one more pass. Collective.
  template <typename T, typename Law>
  std::vector<double> add_fluxes(const std::string& label, const Law& law, const std::vector<std::string>& variables,
                                 const std::vector<std::string>& given, bool with_means) {
    std::vector<double> totals = sweep_fluxes<T>(label, law, claim_for_fluxes(variables, given, sizeof(T), with_means));
    for (int k = 0; k < Law::sums; ++k) totals[Law::counts + k] /= static_cast<double>(state_.lattice().sites());
    return totals;
  }

  /// Whether the run needs the terms of the energy now. A sector whose kernel has their means at hand may then give all
  /// of its own with `set_mean`, and its add_energy is not called.
  [[nodiscard]] bool wants_means() const { return stage_ != nullptr && stage_->needs_sums; }
  void set_mean(const std::string& name, double value);

  /// In a Runge-Kutta step, the number of the stage, from 0. Each stage has exactly one such call, so the sector may
  /// keep running totals in the state's numbers. Any other call has no number.
  [[nodiscard]] std::optional<int> stage() const {
    return stage_ == nullptr ? std::nullopt : std::optional(stage_->position);
  }

  /// The time and the scale factor at which the rates are wanted.
  const struct {
    double t;
    double a;
  } now;
  /// In cosmic time. It changes as a momentum does, so a self-consistent run that asks for it needs Runge-Kutta.
  [[nodiscard]] double hubble() const;

  /// For the library's own use. In a stage the rates go into the registers, of which the kicks have begun those of the
  /// model's fields. Otherwise each variable's array of changes becomes its rate.
  Rates(State& state, const Instant& at, const Stage* stage)
      : now{at.t, at.a}, hubble_(at.hubble), state_(state), stage_(stage) {}
  /// Treats the rates that nobody gave as 0. Returns the means that were set, by their positions among the sums.
  std::map<std::size_t, double> finish();

 private:
  struct Claim {
    SharedStorage array;
    double keep;
    double weight;
  };
  const State::Place& place_with_rate(const std::string& name, int element_bytes);
  Claim claim(const std::string& name, int element_bytes);
  FluxArrays claim_for_fluxes(const std::vector<std::string>& variables, const std::vector<std::string>& given,
                              int element_bytes, bool with_means);

  [[nodiscard]] double keep() const { return stage_ == nullptr ? 0 : stage_->keep; }
  [[nodiscard]] double weight() const { return stage_ == nullptr ? 1 : stage_->dt; }
  /// For a variable that alternates, the factors of its last change and of its rate in its next one.
  [[nodiscard]] double carry() const { return keep() == 0 ? 0 : keep() * stage_->advance / stage_->earlier_advance; }
  [[nodiscard]] double advance() const { return stage_ == nullptr ? 1 : stage_->dt * stage_->advance; }
  /// Gives such a variable's register the values that it would next have without any rate, unless it is claimed.
  void coast(const State::Place& place);

  double hubble_;
  State& state_;
  const Stage* stage_;
  std::set<const State::Place*> claimed_;
  std::map<std::size_t, double> means_;
};

}  // namespace templat::detail
