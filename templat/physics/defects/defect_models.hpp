#pragma once

// Bases for models of defects. Their fields start from zero plus a network, in conformal time and in the units of their
// vacuum, which the keys lambda and vev give.

#include "templat/cosmology/model_setup.hpp"
#include "templat/cosmology/ready_made_model.hpp"

namespace templat {

/// 1 to 128 real scalars with V = lambda (sum of phi^2 - v^2)^2 / 4 + qbias v phi^3. It needs no potential of its own.
class GlobalDefectModel : public detail::ReadyMadeModel {
 public:
  explicit GlobalDefectModel(ModelSetup& setup);

  /// For the library's own use.
  static std::vector<detail::Key> keys();
};

/// A complex scalar and a U(1) field. The model's potential must be (|phi|^2 - 1/2)^2, which the measures assume.
class LocalStringModel : public detail::ReadyMadeModel {
 public:
  static constexpr int complex_scalars = 1;
  static constexpr int u1_fields = 1;

  explicit LocalStringModel(ModelSetup& setup);

  /// For the library's own use.
  static std::vector<detail::Key> keys();
};

}  // namespace templat
