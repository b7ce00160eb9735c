#include "templat/physics/defects/defect_models.hpp"
#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

/// V = lambda (sum of phi^2 - v^2)^2 / 4 + qbias v phi^3. The number of fields is a key, so the library has its
/// kernels.
const RegisterModel<GlobalDefectModel> registration("defects_ONGlobal",
                                                    "global O(N) defects: walls, strings, monopoles or textures");

}  // namespace
