// V = lambda (sum of phi^2 - v^2)^2 / 4 + qbias v phi^3, in conformal time. The number of fields is a run-time value,
// so this model uses the library's kernels.

#include "templat/cosmology/defects/global_model.hpp"
#include "templat/io/parameters.hpp"
#include "templat/simulation/registry.hpp"

namespace {

using namespace templat;
using namespace templat::detail;

constexpr int most_fields = 128;

[[maybe_unused]] const bool registered = [] {
  ModelEntry& entry = registered_models()["defects_ONGlobal"];
  entry.description = "global O(N) defects: walls, strings, monopoles or textures";
  entry.make = [](Parameters& parameters, ModelFacts& facts, const Communicator& /*ranks*/) {
    const auto fields = static_cast<int>(parameters.integer("nFields", 1, 1, most_fields));
    const double lambda = read_defect_facts(parameters, {.singlets = fields, .global_defects = 1}, facts);
    facts.bias = parameters.real("qbias", 0) / lambda;
    if (facts.bias != 0 && fields != 1) parameters.reject("qbias", "is for walls. Set it to 0, or nFields to 1.");
    return make_global_defect_model(fields, facts.bias);
  };
  return true;
}();

}  // namespace
