#pragma once

#include "templat/cosmology/general/compiled_kernels.hpp"
#include "templat/cosmology/scalars/compiled_kernels.hpp"

namespace templat::detail {

template <typename Model>
concept TakesTime = requires(Model& model) {
  model.at_time(0.0, 1.0);
};
template <typename Model>
concept TakesHubble = requires(Model& model) {
  model.at_time(0.0, 1.0, 0.0);
};

/// Compiles the kernels for one model. Tests set `Marches` to run the GPU's kernel for singlets on a CPU.
template <typename Model, bool Marches = on_gpu>
class CompiledModel final : public ScalarModel {
  static constexpr Content content = content_of<Model>();

  static_assert(content.variables() >= 1,
                "a model needs `static constexpr int scalars`, `complex_scalars` or `su2_doublets`, at least 1");
  static_assert(content.su2_fields == 0 || content.su2_fields == 1, "a model has at most one SU(2) field");
  static_assert(content.axions == 0 || (content.singlets > 0 && content.u1_fields > 0),
                "an axion needs a real scalar and a U(1) field");
  static_assert(content.has_metric == 0 || content.only_singlets(), "a model with a metric has only real scalars");
  static_assert(std::is_trivially_copyable_v<Model>,
                "a model is copied to the device: its members must be plain numbers");

 public:
  explicit CompiledModel(const Model& model, bool uses_time = false)
      : model_(std::make_shared<Model>(model)), uses_time_(uses_time) {}

  void set_time([[maybe_unused]] const Instant& now) const override {
    if constexpr (TakesHubble<Model>) {
      if (uses_time_) model_->at_time(now.t, now.a, now.hubble);
    } else if constexpr (TakesTime<Model>) {
      model_->at_time(now.t, now.a);
    }
  }

  [[nodiscard]] int scalars() const override { return content.singlets; }
  [[nodiscard]] int terms() const override { return term_count<Model>; }

  [[nodiscard]] HomogeneousPotential at(const std::vector<double>& variables) const override {
    Array<double, variable_count<Model>> values{};
    std::copy_n(variables.begin(), values.size(), values.values);
    const auto potential = potential_at(*model_, values);
    const auto curvatures = curvatures_at(*model_, values);
    HomogeneousPotential result{potential.value,
                                {potential.gradient.begin(), potential.gradient.end()},
                                {curvatures.begin(), curvatures.end()}};
    if constexpr (content.has_metric > 0)
      for (int f = 0; f < content.singlets; ++f)
        result.metric.push_back(MetricAndSlopes<Model, double>{*model_}(values)[f * (content.singlets + 1)]);
    return result;
  }

  [[nodiscard]] std::shared_ptr<const ScalarKernels> kernels([[maybe_unused]] Precision precision) const override {
    if constexpr (content.only_singlets() && content.has_metric == 0) return make<Plain, ScalarKernels>(precision);
    return nullptr;
  }

  [[nodiscard]] std::shared_ptr<const GeneralKernels> general_kernels(Precision precision) const override {
    return make<General, GeneralKernels>(precision);
  }

 private:
  template <template <typename> typename Kernels, typename Base>
  [[nodiscard]] std::shared_ptr<const Base> make([[maybe_unused]] Precision precision) const {
#ifdef TEMPLAT_ONLY_PRECISION
    if (bytes_of(precision) != sizeof(TEMPLAT_ONLY_PRECISION))
      throw InputError(
          "the model was compiled for another precision. Give `precision` in the parameter file or the command.");
    return std::make_shared<Kernels<TEMPLAT_ONLY_PRECISION>>(*model_);
#else
    if (precision == Precision::single) return std::make_shared<Kernels<float>>(*model_);
    return std::make_shared<Kernels<double>>(*model_);
#endif
  }

  template <typename T>
  using Plain = CompiledKernels<Model, T, Marches>;
  template <typename T>
  using General = CompiledGeneralKernels<Model, T>;

  std::shared_ptr<Model> model_;  ///< The kernels refer to it.
  bool uses_time_;
};

}  // namespace templat::detail
