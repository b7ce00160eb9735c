#include "templat/physics/scalars/no_scalars.hpp"

#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {
namespace {

class NoKernels final : public SiteKernels {
 public:
  [[nodiscard]] std::string problem() const override { return ""; }
  [[nodiscard]] KickKernel kick(const ScalarFields& /*fields*/, const KernelPass& /*pass*/) const override {
    throw std::logic_error("a model without scalars has none to kick");
  }
  [[nodiscard]] bool can_drift(const ScalarFields& /*fields*/) const override { return false; }
  [[nodiscard]] SingletMoments moments(const ScalarFields& /*fields*/, double /*a*/) const override { return {}; }
  [[nodiscard]] std::vector<double> mean_masses_and_variables(const ScalarFields& /*fields*/,
                                                              double /*a*/) const override {
    return {};
  }
  void write_potential(const ScalarFields& /*fields*/, double /*a*/, double /*weight*/,
                       const Block& target) const override {
    set_sites(target, 0);
  }
};

class NoScalars final : public ScalarModel {
 public:
  [[nodiscard]] int terms() const override { return 0; }
  [[nodiscard]] HomogeneousPotential at(const std::vector<double>& /*arguments*/) const override { return {}; }
  [[nodiscard]] double largest_mass_squared(const std::vector<double>& /*curvatures*/) const override { return 0; }
  [[nodiscard]] std::shared_ptr<const SiteKernels> site_kernels(Precision /*precision*/) const override {
    return std::make_shared<NoKernels>();
  }
};

}  // namespace

std::shared_ptr<const ScalarModel> model_without_scalars() { return std::make_shared<NoScalars>(); }

}  // namespace templat::detail
