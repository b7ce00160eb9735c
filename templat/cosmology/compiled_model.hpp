#pragma once

#include "templat/cosmology/general/compiled_kernels.hpp"
#include "templat/cosmology/scalars/compiled_kernels.hpp"

namespace templat::detail {

/// Compiles the kernels for one model. Tests set `Marches` to run the GPU's kernel for singlets on a CPU.
template <typename Model, bool Marches = on_gpu>
class CompiledModel final : public ScalarModel {
  static constexpr Content content = content_of<Model>();

  static_assert(content.variables() >= 1,
                "a model needs `static constexpr int scalars`, `complex_scalars` or `su2_doublets`, at least 1");
  static_assert(content.su2_fields == 0 || content.su2_fields == 1, "a model has at most one SU(2) field");
  static_assert(content.axions == 0 || (content.singlets > 0 && content.u1_fields > 0),
                "an axion needs a real scalar and a U(1) field");
  static_assert(std::is_trivially_copyable_v<Model>,
                "a model is copied to the device: its members must be plain numbers");

 public:
  explicit CompiledModel(const Model& model) : model_(model) {}

  [[nodiscard]] int scalars() const override { return content.singlets; }
  [[nodiscard]] int terms() const override { return term_count<Model>; }

  [[nodiscard]] HomogeneousPotential at(const std::vector<double>& variables) const override {
    Array<double, variable_count<Model>> values{};
    std::copy_n(variables.begin(), values.size(), values.values);
    const auto potential = potential_at(model_, values);
    const auto curvatures = curvatures_at(model_, values);
    return {potential.value,
            {potential.gradient.begin(), potential.gradient.end()},
            {curvatures.begin(), curvatures.end()}};
  }

  [[nodiscard]] std::shared_ptr<const ScalarKernels> kernels([[maybe_unused]] Precision precision) const override {
    if constexpr (content.only_singlets()) {
      if (precision == Precision::single) return std::make_shared<CompiledKernels<Model, float, Marches>>(model_);
      return std::make_shared<CompiledKernels<Model, double, Marches>>(model_);
    }
    return nullptr;
  }

  [[nodiscard]] std::shared_ptr<const GeneralKernels> general_kernels(Precision precision) const override {
    if (precision == Precision::single) return std::make_shared<CompiledGeneralKernels<Model, float>>(model_);
    return std::make_shared<CompiledGeneralKernels<Model, double>>(model_);
  }

 private:
  Model model_;
};

}  // namespace templat::detail
