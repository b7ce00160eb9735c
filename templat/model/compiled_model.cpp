#include "templat/model/compiled_model.hpp"

#include "templat/io/parameters.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/scalars/no_scalars.hpp"

namespace templat::detail {

void state_fluid(const std::set<std::string>& words, int scalars, ModelSetup& setup) {
  setup.facts().statements = words;
  // The kernels of a model with fields take its place.
  setup.facts().part<ScalarFacts>().model = model_without_scalars();
  if (scalars > 0) setup.set("initial_amplitudes", join(std::vector<std::string>(scalars, "0"), " "));
}

void state_content(const GaugeContent& content, bool reads_start, ModelSetup& setup) {
  auto& gauge = setup.facts().part<GaugeFacts>();
  gauge.content = content;
  gauge.u1_couplings.assign(static_cast<std::size_t>(content.charged()) * content.u1_fields, 1);

  auto& scalars = setup.facts().part<ScalarFacts>();
  scalars.content = static_cast<const ScalarContent&>(content);
  scalars.is_alone = content.only_singlets();
  for (int k = 0; k < content.has_parts * content.complex_scalars; ++k) scalars.with_parts.push_back(k);
  if (reads_start) read_homogeneous_start(setup.parameters(), scalars);
}

}  // namespace templat::detail
