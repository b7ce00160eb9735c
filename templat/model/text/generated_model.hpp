#pragma once

// The base of the C++ that a text model becomes.

#include <algorithm>
#include <utility>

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
  Array<double, Coefficients> in_double{};
  /// The same numbers. A GPU would otherwise convert them at every site.
  Array<float, Coefficients> in_float{};
  Array<PotentialTable, Tables> tables{};
  const TextModelRun* run;
  Instant now;
  double core_factor = 1;

  explicit GeneratedModel(ModelSetup& setup) : run(TextModelRun::begin(setup, tables.values)) { at_time(0, 1, 0); }

  void at_time(double t, double a, double hubble) {
    now = {t, a, hubble};
    fill();
  }

  void at_core_factor(double factor) {
    if (std::exchange(core_factor, factor) != factor) fill();
  }

  void fill() {
    run->fill(in_double.values, tables.values, now, core_factor);
    std::copy_n(in_double.values, Coefficients, in_float.values);
  }

  template <typename Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const auto& coefficients() const {
    if constexpr (std::is_same_v<typename Real::Base, float>)
      return in_float;
    else
      return in_double;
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
