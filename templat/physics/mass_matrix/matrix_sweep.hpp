#pragma once

#include "templat/physics/scalars/scalar_model.hpp"

namespace templat::detail {

/// V = phi.M phi / 2 for any number of fields, with M symmetric and row-major. The force is a GEMM over sites.
/// With `vendor_gemm`, the tuner may pick CBLAS or cuBLAS, and the last bits then depend on its choice.
std::shared_ptr<const ScalarModel> make_mass_matrix_model(int fields, std::vector<double> matrix, bool vendor_gemm);

std::shared_ptr<const SiteKernels> matrix_site_kernels(int fields, const std::vector<double>& matrix,
                                                       Precision precision);

}  // namespace templat::detail
