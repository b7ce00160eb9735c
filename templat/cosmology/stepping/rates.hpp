#pragma once

#include <set>

#include "templat/cosmology/state.hpp"
#include "templat/cosmology/stepping/dynamics.hpp"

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
    const auto [array, keep] = claim(name, sizeof(T));
    return {Field<T, 3>(state_.lattice(), array), static_cast<T>(keep), static_cast<T>(weight_)};
  }

  /// The time and the scale factor at which the rates are wanted.
  const struct {
    double t;
    double a;
  } now;
  /// In cosmic time. It changes as a momentum does, so a self-consistent run that asks for it needs Runge-Kutta.
  [[nodiscard]] double hubble() const;

  /// For the library's own use. Each variable's array of changes becomes keep * itself + weight * rate. With
  /// `after_kicks`, those of other sectors' variables have had their share of `keep` already.
  Rates(State& state, const Instant& at, double keep, double weight, bool after_kicks)
      : now{at.t, at.a}, hubble_(at.hubble), state_(state), keep_(keep), weight_(weight), after_kicks_(after_kicks) {}
  /// Treats the rates that nobody gave as 0.
  void finish();

 private:
  std::pair<SharedStorage, double> claim(const std::string& name, int element_bytes);

  double hubble_;
  State& state_;
  double keep_;
  double weight_;
  bool after_kicks_;
  std::set<const State::Place*> claimed_;
};

}  // namespace templat::detail
