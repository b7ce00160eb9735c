#pragma once

// The base of the C++ that a text model becomes.

#include "templat/cosmology/model_setup.hpp"
#include "templat/cosmology/stepping/dynamics.hpp"
#include "templat/numerics/dual.hpp"

namespace templat::detail {

struct TextModel;

/// Reads a text model's parameters, states its facts, and then fills the slots of its code.
class TextModelRun {
 public:
  /// The run's facts own the result.
  static const TextModelRun* begin(ModelSetup& setup, PotentialTable* tables);
  void fill(double* coefficients, PotentialTable* tables, const Instant& now, double core_factor) const;

 private:
  std::shared_ptr<const TextModel> model_;
  std::map<std::string, double> values_;
};

template <int Coefficients, int Tables>
struct GeneratedModel {
  Array<double, Coefficients> c{};
  Array<PotentialTable, Tables> tables{};
  const TextModelRun* run;
  Instant now;
  double core_factor = 1;

  explicit GeneratedModel(ModelSetup& setup) : run(TextModelRun::begin(setup, tables.values)) { at_time(0, 1, 0); }

  void at_time(double t, double a, double hubble) {
    run->fill(c.values, tables.values, now = {t, a, hubble}, core_factor);
  }

  void at_core_factor(double factor) {
    if (factor != core_factor) run->fill(c.values, tables.values, now, core_factor = factor);
  }

  /// x times factors that are 0, 1 or NaN. A 0 makes the product 0, whatever the rest.
  template <typename Real, int Count>
  KOKKOS_FORCEINLINE_FUNCTION static Real masked(const Real& x, const Array<Real, Count>& factors) {
    auto all = factors[0].plain();
    TEMPLAT_UNROLL
    for (int i = 1; i < Count; ++i) all = logic::both(all, factors[i].plain());
    return only_where(all != 0, x * all);
  }
};

}  // namespace templat::detail
