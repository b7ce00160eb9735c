#pragma once

#include "templat/cosmology/scalars/model.hpp"

namespace templat::detail {

/// The O(N) potential, for any number of fields. `bias` must be that of the model's facts.
std::shared_ptr<const ScalarModel> make_global_defect_model(int fields, double bias);

}  // namespace templat::detail
