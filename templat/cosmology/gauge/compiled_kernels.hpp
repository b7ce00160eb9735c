#pragma once

// The kernels for one model with charged scalars or gauge fields.

#include "templat/cosmology/gauge/kick.hpp"
#include "templat/cosmology/gauge/quantities.hpp"

namespace templat::detail {

/// Function{model}(variables) at each site.
template <typename Model, typename T, typename Function>
struct OfVariables {
  static constexpr int count = Function::count;
  static constexpr int spread = 0;

  Model model;
  ArraySet<T> fields;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, count> operator()(const Site& site) const {
    return lane_by_lane<T, count>(variables_at<Model>(fields, site), Function{model});
  }
};

template <typename Model, typename T>
struct PotentialTerms {
  static constexpr int count = term_count<Model>;

  const Model& model;

  KOKKOS_FORCEINLINE_FUNCTION Array<T, count> operator()(const Array<T, variable_count<Model>>& variables) const {
    return potential_at(model, variables).terms;
  }
};

template <typename Model, typename T>
struct MassesAndVariables {
  static constexpr int count = 2 * variable_count<Model>;

  const Model& model;

  KOKKOS_FORCEINLINE_FUNCTION Array<T, count> operator()(const Array<T, count / 2>& variables) const {
    Array<double, count / 2> exact;
    for (int f = 0; f < count / 2; ++f) exact[f] = variables[f];
    const auto slopes = potential_at(model, exact).gradient;
    const auto curvatures = curvatures_at(model, exact);
    Array<T, count> result;
    for (int f = 0; f < count / 2; ++f) {
      const bool charged = f >= content_of<Model>().singlets;
      result[f] = static_cast<T>(charged ? radial_mass_squared(exact[f], slopes[f], curvatures[f]) : curvatures[f]);
      result[count / 2 + f] = variables[f];
    }
    return result;
  }
};

template <typename Model, typename T>
class CompiledGaugeKernels final : public GaugeKernels {
 public:
  explicit CompiledGaugeKernels(const Model& model) : model_(model) {}

  [[nodiscard]] std::string label() const override { return "gauge.kick"; }
  [[nodiscard]] std::string problem() const override { return problem_of<Model>({}); }

  void kick(const GaugePass& pass) const override {
    sweep_sites<T>(pass.tuning, label(), pass.fields.grid(), pass.kicked, MatterKick<Model, T>(model_, pass),
                   pass.sink);
  }

  [[nodiscard]] std::vector<double> mean_terms(const GaugeFields& fields) const override {
    return means_of<PotentialTerms<Model, T>>(fields);
  }
  [[nodiscard]] std::vector<double> mean_masses_and_variables(const GaugeFields& fields) const override {
    return means_of<MassesAndVariables<Model, T>>(fields);
  }

  void write_potential(const GaugeFields& fields, double weight, const Block& target) const override {
    Weights weights(term_count<Model>);
    for (int j = 0; j < term_count<Model>; ++j) weights[j] = {j, weight};
    write_quantities<T>(fields, of_variables<PotentialTerms<Model, T>>(fields), weights, target);
  }

 private:
  template <typename Function>
  [[nodiscard]] OfVariables<Model, T, Function> of_variables(const GaugeFields& fields) const {
    return {model_, ArraySet<T>::of(fields.fields())};
  }

  template <typename Function>
  [[nodiscard]] std::vector<double> means_of(const GaugeFields& fields) const {
    std::vector<double> means;
    for (const Moments& moments : moments_of<T>(fields, of_variables<Function>(fields))) means.push_back(moments.mean);
    return means;
  }

  Model model_;
};

}  // namespace templat::detail
