#pragma once

// One model's kernels for GeneralFields.

#include "templat/cosmology/gauge/kick.hpp"
#include "templat/cosmology/general/metric_kick.hpp"
#include "templat/cosmology/general/singlet_kick.hpp"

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

/// A model of real scalars as singlet_kick.hpp asks.
template <typename Model, typename T>
struct CompiledPotential {
  static constexpr int batch = variable_count<Model>;

  Model model;

  struct Local {
    Array<Lanes<T>, batch + 1> slopes_and_value;

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes<T> value() const { return slopes_and_value[batch]; }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes<T> slope(int f, Lanes<T> /*phi*/) const {
      return slopes_and_value[f];
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int fields() { return batch; }

  template <typename FieldAt>
  KOKKOS_FORCEINLINE_FUNCTION Local at(const FieldAt& field_at) const {
    Array<Lanes<T>, batch> phi;
    TEMPLAT_UNROLL
    for (int f = 0; f < batch; ++f) phi[f] = field_at(f);
    return {lane_by_lane<T, batch + 1>(phi, SlopesAndValue<Model, T>{model})};
  }
};

template <typename Model, typename T>
class CompiledGeneralKernels final : public GeneralKernels {
 public:
  explicit CompiledGeneralKernels(const Model& model) : model_(model) {}

  [[nodiscard]] std::string label() const override { return "general.kick"; }
  [[nodiscard]] std::string problem() const override { return problem_of<Model>({}); }

  void kick(const Pass& pass) const override {
    if constexpr (HasMetric<Model>)
      MetricKick<Model, T>::launch(model_, pass);
    else if constexpr (content_of<Model>().only_singlets())
      kick_singlets<T>(CompiledPotential<Model, T>{model_}, pass);
    else
      sweep_sites<T>(pass.tuning, label(), pass.fields.grid(), pass.kicked, MatterKick<Model, T>(model_, pass),
                     pass.sink);
  }

  void write_metric([[maybe_unused]] const GeneralFields& fields) const override {
    if constexpr (HasMetric<Model>)
      sweep_sites<T>("general.metric", fields.lattice(), fields.grid(), fields.sites(),
                     WriteMetric<Model, T>{model_, ArraySet<T>::of(fields.fields()), ArraySet<T>::of(fields.metric())});
  }

  [[nodiscard]] EnergySums coupled_sums([[maybe_unused]] const GeneralFields& fields) const override {
    if constexpr (content_of<Model>().only_singlets())
      return coupled_sums_of<T>(CompiledPotential<Model, T>{model_}, fields);
    return {};
  }

  [[nodiscard]] std::vector<double> mean_terms(const GeneralFields& fields, double a) const override {
    return means_of<PotentialTerms<Model, T>>(fields, fields.stretch(a), term_count<Model>);
  }
  [[nodiscard]] std::vector<double> mean_masses_and_variables(const GeneralFields& fields, double a) const override {
    return means_of<MassesAndVariables<Model, T>>(fields, fields.stretch(a), variable_count<Model>);
  }

  void write_potential(const GeneralFields& fields, double a, double weight, const Block& target) const override {
    Weights weights(term_count<Model>);
    for (int j = 0; j < term_count<Model>; ++j) weights[j] = {j, weight * fields.stretch(a)};
    write_quantities<T>(fields, of_variables<PotentialTerms<Model, T>>(fields), weights, target);
  }

 private:
  template <typename Function>
  [[nodiscard]] OfVariables<Model, T, Function> of_variables(const GeneralFields& fields) const {
    return {model_, ArraySet<T>::of(fields.fields())};
  }

  /// The first `stretched` of them are times `stretch`.
  template <typename Function>
  [[nodiscard]] std::vector<double> means_of(const GeneralFields& fields, double stretch, int stretched) const {
    std::vector<double> means;
    for (const Moments& moments : moments_of<T>(fields, of_variables<Function>(fields)))
      means.push_back(moments.mean * (std::ssize(means) < stretched ? stretch : 1));
    return means;
  }

  const Model& model_;
};

}  // namespace templat::detail
