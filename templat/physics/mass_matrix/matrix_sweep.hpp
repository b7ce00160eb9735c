#pragma once

#include "templat/physics/scalars/scalar_model.hpp"

namespace templat::detail {

inline constexpr int most_matrix_fields = 128;

/// V = phi.M phi / 2 for any number of fields, with M symmetric and row-major. For many fields the force is a GEMM
/// over sites. With `vendor_gemm` it always is. The tuner may then pick CBLAS or cuBLAS, and the last bits depend on
/// its choice.
std::shared_ptr<const ScalarModel> make_mass_matrix_model(int fields, std::vector<double> matrix, bool vendor_gemm);

std::shared_ptr<const SiteKernels> matrix_site_kernels(int fields, const std::vector<double>& matrix,
                                                       Precision precision);
std::shared_ptr<const InflationKernels> matrix_inflation_kernels(int fields, const std::vector<double>& matrix);

}  // namespace templat::detail
