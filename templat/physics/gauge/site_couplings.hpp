#pragma once

// The kinetic functions and masses of a model's gauge fields at a site, with their slopes by the real scalars.

#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {

/// The couplings in the order of GaugeContent, and then the slopes of each.
template <typename Model, typename T>
struct CouplingsAndSlopes {
  static constexpr int singlets = content_of<Model>().singlets;
  static constexpr int arguments = singlets > 0 ? singlets : 1;  ///< A model may have constants alone.
  static constexpr int couplings = content_of<Model>().couplings();
  static constexpr int count = couplings * (1 + singlets);
  using Number = Dual<T, arguments>;

  const Model& model;

  template <bool OfMasses>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto terms(const Array<T, arguments>& phi) const {
    Array<Number, arguments> variables;
    TEMPLAT_UNROLL
    for (int f = 0; f < arguments; ++f) variables[f] = Number::variable(phi[f], f);
    return coupling_terms<OfMasses>(model, variables);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<T, count> operator()(const Array<T, arguments>& phi) const {
    constexpr GaugeContent content = content_of<Model>();
    Array<T, count> all;
    const auto take = [&]<int Terms>(const Array<Number, Terms>& given, const GaugeFieldSet& fields, int first) {
      TEMPLAT_UNROLL
      for (int field = 0; field != Terms; ++field) {
        if (!fields.has(field)) continue;
        const int coupling = first + fields.before(field);
        all[coupling] = given[field].value > 0 ? given[field].value : for_no_value(phi);
        TEMPLAT_UNROLL
        for (int f = 0; f != singlets; ++f) all[couplings + coupling * singlets + f] = given[field].slope[f];
      }
    };
    take(terms<false>(phi), content.with_function, 0);
    take(terms<true>(phi), content.with_mass, content.with_function.count);
    return all;
  }
};

template <typename Model, typename T>
struct SiteCouplings {
  using V = Lanes<T>;
  using Function = CouplingsAndSlopes<Model, T>;
  static constexpr int count = Function::count;

  Array<V, count> all;

  /// Where the first arrays of `fields` are the real scalars.
  KOKKOS_FORCEINLINE_FUNCTION static SiteCouplings at(const Model& model, const ArraySet<T>& fields,
                                                      std::int64_t offset) {
    if constexpr (count == 0)
      return {};
    else
      return {lane_by_lane<T, count>(fields.template values<Function::arguments>(0, offset), Function{model})};
  }

  /// With NaN for a coupling that is not positive. The check notes the owned sites of `site` where that is so.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION SiteCouplings checked(const PositivityCheck& check,
                                                                  const Site& site) const {
    SiteCouplings found = *this;
    TEMPLAT_UNROLL
    for (int c = 0; c != Function::couplings; ++c) found.all[c] = check(c, site, all[c]);
    return found;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V value(int coupling) const { return all[coupling]; }

  /// Adds `factor` times the slopes of a coupling to the first entries of `forces`.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void add_slopes(int coupling, V factor, Array<V, Count>& forces) const {
    TEMPLAT_UNROLL
    for (int f = 0; f != Function::singlets; ++f)
      forces[f] = multiply_add(factor, all[Function::couplings + coupling * Function::singlets + f], forces[f]);
  }
};

/// What the set-up of a run asks about the couplings at some values of the real scalars.
template <typename Model>
HomogeneousCouplings homogeneous_couplings(const Model& model, const std::vector<double>& scalars) {
  using Function = CouplingsAndSlopes<Model, double>;
  constexpr GaugeContent content = content_of<Model>();
  Array<double, Function::arguments> phi{};
  std::copy_n(scalars.begin(), content.singlets, phi.values);
  HomogeneousCouplings found(content);
  const auto varies = [](const auto& term) { return std::count(term.depends.begin(), term.depends.end(), true) > 0; };
  const auto functions = Function{model}.template terms<false>(phi);
  const auto masses = Function{model}.template terms<true>(phi);
  for (int field = 0; field != functions.size(); ++field) {
    found.functions[field] = functions[field].value;
    found.vary = found.vary || varies(functions[field]);
    if (!content.with_function.has(field) && (functions[field].value != 1 || varies(functions[field])))
      found.has_function_on_axion = true;
  }
  for (int field = 0; field != masses.size(); ++field) {
    found.masses_squared[field] = masses[field].value;
    found.vary = found.vary || varies(masses[field]);
  }
  return found;
}

}  // namespace templat::detail
