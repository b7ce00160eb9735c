#include "templat/cosmology/defects/global_model.hpp"

#include <numeric>

#include "templat/cosmology/defects/global_potential.hpp"
#include "templat/cosmology/general/run_time_kernels.hpp"

namespace templat::detail {
namespace {

class GlobalDefectModel final : public ScalarModel {
 public:
  GlobalDefectModel(int fields, double bias) : fields_(fields), bias_(bias) {}

  [[nodiscard]] int scalars() const override { return fields_; }
  [[nodiscard]] int terms() const override { return 1; }

  [[nodiscard]] HomogeneousPotential at(const std::vector<double>& phi) const override {
    const double excess = std::inner_product(phi.begin(), phi.end(), phi.begin(), -1.0);
    HomogeneousPotential potential{excess * excess / 4 + bias_ * std::pow(phi[0], 3)};
    for (const double value : phi) {
      potential.gradient.push_back((excess + 3 * bias_ * value) * value);
      potential.curvature.push_back(excess + 2 * value * value + 6 * bias_ * value);
    }
    return potential;
  }

  [[nodiscard]] std::shared_ptr<const GeneralKernels> general_kernels(Precision precision) const override {
    return precision == Precision::single ? kernels_as<float>() : kernels_as<double>();
  }

 private:
  template <typename T>
  [[nodiscard]] std::shared_ptr<const GeneralKernels> kernels_as() const {
    return std::make_shared<RunTimeKernels<GlobalPotential<T>, T>>(GlobalPotential<T>{fields_});
  }

  int fields_;
  double bias_;
};

}  // namespace

std::shared_ptr<const ScalarModel> make_global_defect_model(int fields, double bias) {
  return std::make_shared<GlobalDefectModel>(fields, bias);
}

}  // namespace templat::detail
