#pragma once

#include "templat/cosmology/model_setup.hpp"
#include "templat/cosmology/ready_made_model.hpp"

namespace templat {

/// A base for a model of 2 to 128 real scalars with V = omega_star^2 phi.M phi / 2. It reads their number, their
/// initial values and the symmetric matrix M from keys. The model sets its units, and needs no potential of its own.
class MassMatrixModel : public detail::ReadyMadeModel {
 public:
  explicit MassMatrixModel(ModelSetup& setup);

  /// For the library's own use.
  static std::vector<detail::Key> keys();
};

}  // namespace templat
