// Tells `templat check` and every new run which modes will be amplified.

#include "templat/io/text.hpp"
#include "templat/physics/inflation/resonance.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

class ResonanceAdvice final : public UndemandingSector {
 public:
  explicit ResonanceAdvice(SectorSetup& setup) : UndemandingSector(setup), physics_(scalars_of(setup.matter).physics) {}

  void predict(Prediction& prediction) const override {
    const std::optional<Resonance> resonance = predict_resonance(physics_);
    if (!resonance) {
      prediction.notes.emplace_back(can_predict_resonance(physics_)
                                        ? "resonance: none found that grows by more than e^4"
                                        : "resonance: not predicted for this kind of run");
      return;
    }
    prediction.notes.push_back(
        concat("resonance: by t = ", rounded(resonance->until, 3), ", linear theory amplifies ", resonance->field,
               " from k = ", rounded(resonance->least_k, 2), " to ", rounded(resonance->greatest_k, 2), ", most at ",
               rounded(resonance->peak_k, 3), ", by e^", format_fixed(resonance->peak_exponent, 0),
               "; the amplitude there grows at a mean rate of ", rounded(resonance->peak_rate, 2)));
    if (const auto warning = resonance_warning(*resonance, universe(), prediction.stable_step_with))
      prediction.warnings.push_back(*warning);
  }

 private:
  const ScalarPhysics& physics_;
};

const RegisterKind resonance_kind({SectorKind::first + 1, [](Keys& /*keys*/) {},
                                   [](SectorSetup& setup) { setup.add<ResonanceAdvice>(); }});

}  // namespace
}  // namespace templat::detail
