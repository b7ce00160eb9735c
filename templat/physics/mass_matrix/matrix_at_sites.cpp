// The mass matrix under Runge-Kutta or a wide stencil, or of a few fields on a GPU: each site multiplies by it for
// itself.

#include "templat/physics/mass_matrix/matrix_potential.hpp"
#include "templat/physics/mass_matrix/matrix_sweep.hpp"
#include "templat/physics/scalars/run_time_kernels.hpp"

namespace templat::detail {
namespace {

template <typename T>
std::shared_ptr<const SiteKernels> make_as(int fields, const std::vector<double>& matrix) {
  const Buffer memory = Buffer::from_host("mass_matrix", std::vector<T>(matrix.begin(), matrix.end()));
  return std::make_shared<RunTimeKernels<MatrixPotential<T>, T>>(MatrixPotential<T>{fields, memory.data<T>()}, memory);
}

}  // namespace

std::shared_ptr<const SiteKernels> matrix_site_kernels(int fields, const std::vector<double>& matrix,
                                                       Precision precision) {
  return (precision == Precision::single ? make_as<float> : make_as<double>)(fields, matrix);
}

}  // namespace templat::detail
