#pragma once

// The site kernels, compiled for one model.

#include "templat/physics/scalars/metric_kick.hpp"
#include "templat/physics/scalars/singlet_quantities.hpp"
#include "templat/physics/scalars/stencil_kick.hpp"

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

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    constexpr ScalarContent content = scalar_content_of<Model>();
    fields.prefetch(content.singlets, content.charged_array(content.charged()), offset);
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
  static constexpr int count = 2 * scalar_content_of<Model>().variables();
  const Model& model;

  KOKKOS_FORCEINLINE_FUNCTION Array<T, count> operator()(const Array<T, variable_count<Model>>& arguments) const {
    constexpr ScalarContent content = scalar_content_of<Model>();
    Array<double, variable_count<Model>> exact;
    for (int f = 0; f < variable_count<Model>; ++f) exact[f] = arguments[f];
    const auto slopes = potential_at(model, exact).gradient;
    const auto curvatures = curvatures_at(model, exact);
    Array<T, count> result;
    for (int f = 0; f < count / 2; ++f) {
      const int k = f - content.singlets;
      const int at = k < 0 ? f : content.argument_of(k);
      result[f] = static_cast<T>(mass_squared_of(content, f, exact, slopes, curvatures));
      result[count / 2 + f] =
          k >= 0 && content.passes_parts(k) ? pow<2>(arguments[at]) + pow<2>(arguments[at + 1]) : arguments[at];
    }
    return result;
  }
};

/// A model of real scalars as stencil_kick.hpp asks.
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

/// `IsAlone` says that the model has no field but real scalars. Otherwise another sector's kernel kicks them.
template <typename Model, typename T, bool IsAlone, bool Marches>
class CompiledSiteKernels final : public SiteKernels {
 public:
  explicit CompiledSiteKernels(const Model& model) : model_(model) {}

  [[nodiscard]] std::string problem() const override { return problem_of<Model>({}); }

  [[nodiscard]] KickKernel kick([[maybe_unused]] const ScalarFields& fields,
                                [[maybe_unused]] const KernelPass& pass) const override {
    if constexpr (HasMetric<Model>)
      return metric_kick<T, Marches>(model_, fields, pass);
    else if constexpr (IsAlone)
      return kick_singlets<T, Marches>(CompiledPotential<Model, T>{model_}, fields, pass);
    else
      return {};
  }

  [[nodiscard]] bool can_drift(const ScalarFields& fields) const override {
    return !Marches || can_stage_singlets<T, CompiledPotential<Model, T>>(fields);
  }

  void write_metric([[maybe_unused]] const ScalarFields& fields) const override {
    if constexpr (HasMetric<Model>)
      sweep_sites<T>("general.metric", fields.state.decomposition(), fields.state.grid(), fields.state.sites().whole,
                     WriteMetric<Model, T>{model_, ArraySet<T>::of(fields.fields()), ArraySet<T>::of(fields.metric()),
                                           fields.state.positivity.check()});
  }

  void add_coupled_sums([[maybe_unused]] const ScalarFields& fields, [[maybe_unused]] double weight,
                        [[maybe_unused]] const ExactSink& sink) const override {
    if constexpr (IsAlone) CoupledTerms<CompiledPotential<Model, T>, T>::launch({model_}, fields, weight, sink);
  }

  [[nodiscard]] SingletMoments moments([[maybe_unused]] const ScalarFields& fields,
                                       [[maybe_unused]] double a) const override {
    if constexpr (IsAlone) {
      using Terms = OfVariables<Model, T, PotentialTerms<Model, T>>;
      const SetMoments all = moments_together<T>(fields.state, all_singlets<T>(fields),
                                                 Several<Terms>{of_variables<PotentialTerms<Model, T>>(fields)});
      return singlet_moments(all, fields.physics.content.singlets, fields.physics.potential_factor(a));
    }
    return {};
  }

  [[nodiscard]] std::vector<double> mean_masses_and_variables(const ScalarFields& fields, double a) const override {
    std::vector<double> means;
    for (const Moments& moments : moments_of<T>(fields.state, of_variables<MassesAndVariables<Model, T>>(fields)))
      means.push_back(moments.mean * (std::ssize(means) < fields.physics.content.variables()
                                          ? fields.physics.potential_factor(a)
                                          : 1));
    return means;
  }

  void write_potential(const ScalarFields& fields, double a, double weight, const Block& target) const override {
    Weights weights(term_count<Model>);
    for (int j = 0; j < term_count<Model>; ++j) weights[j] = {j, weight * fields.physics.potential_factor(a)};
    write_quantities<T>(fields.state, of_variables<PotentialTerms<Model, T>>(fields), weights, target);
  }

 private:
  template <typename Function>
  [[nodiscard]] OfVariables<Model, T, Function> of_variables(const ScalarFields& fields) const {
    return {model_, ArraySet<T>::of(fields.fields())};
  }

  const Model& model_;
};

}  // namespace templat::detail
