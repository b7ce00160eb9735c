#pragma once

// Compiles a function of a model for the host and for the sites, so that sectors can call it.

#include "templat/cosmology/model_function.hpp"
#include "templat/cosmology/state.hpp"
#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {

/// Returns use(T()) for the type of that precision. A model file is compiled for one alone.
template <typename Use>
auto as_compiled(Precision precision, const Use& use) {
#ifdef TEMPLAT_ONLY_PRECISION
  if (bytes_of(precision) != sizeof(TEMPLAT_ONLY_PRECISION))
    throw InputError(
        "the model was compiled for another precision. Give `precision` in the parameter file or the command.");
  return use(TEMPLAT_ONLY_PRECISION{});
#else
  return precision == Precision::single ? use(0.0F) : use(0.0);
#endif
}

template <typename T, typename Function>
struct WriteFunction {
  static constexpr int sums = 0;

  Function function;
  ArrayList<T, Function::arguments> arguments;
  ArrayList<T, Function::results> results;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    Array<Lanes<T>, Function::arguments> values;
    TEMPLAT_UNROLL
    for (int k = 0; k < Function::arguments; ++k) values[k] = arguments(k, site.offset);
    const auto found = lane_by_lane<T, Function::results>(values, function);
    TEMPLAT_UNROLL
    for (int k = 0; k < Function::results; ++k)
      if (results.firsts[k] != nullptr) results.store(k, site, found[k]);
    return {};
  }
};

/// Function{model} takes an Array<T, Function::arguments>, and returns an Array<T, Function::results>.
template <typename Function, typename Model>
ModelFunction compile_function(const std::shared_ptr<const Model>& model) {
  const auto at_point = [model](const std::vector<double>& arguments) {
    Array<double, Function::arguments> values{};
    for (int k = 0; k < values.size(); ++k) values[k] = arguments.at(k);
    const Array<double, Function::results> results = Function{*model}(values);
    return std::vector<double>(results.begin(), results.end());
  };
  const auto at_sites = [model](const State& state, const Storages& arguments, const Storages& results) {
    as_compiled(state.universe().precision, [&]<typename T>(T /*type*/) {
      sweep_sites<T>("model.function", state.decomposition(), state.grid(), state.sites().whole,
                     WriteFunction<T, Function>{Function{*model}, ArrayList<T, Function::arguments>::of(arguments),
                                                ArrayList<T, Function::results>::of(results)});
    });
  };
  return {Function::arguments, Function::results, at_point, at_sites};
}

}  // namespace templat::detail
