#pragma once

#include "templat/physics/scalars/scalar_model.hpp"

namespace templat::detail {

/// Stands in for the potential and the kernels of a model whose only matter is that of its sectors.
std::shared_ptr<const ScalarModel> model_without_scalars();

}  // namespace templat::detail
