// What is left of the start of the gauge fields once all sectors and keys have added to it.

#include "templat/lattice/reductions.hpp"
#include "templat/physics/gauge/field_parts.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"
#include "templat/physics/gauge/gauss_laws.hpp"
#include "templat/physics/gauge/su2_axion.hpp"

namespace templat::detail {
namespace {

class FinishedStart final : public UndemandingSector {
 public:
  FinishedStart(SectorSetup& setup, const GaugeFields& fields) : UndemandingSector(setup), fields_(fields) {
    setup.state.need_passing_arrays(arrays_for_gauss_laws(fields.content));
  }

  void start(const Instant& now) override {
    if (fields_.start_turns_links) make_links_from_potentials(fields_);
    if (fields_.content.su2_axions > 0) {
      *fields_.initial_axion = in_precision(universe().precision, [&]<typename T>(T /*type*/) {
        return mean(Field<T, 3>(state().lattice(), fields_.fields()[0]));
      });
      make_momenta_canonical(fields_);
    }
    matter().require_positive_functions(now.a, "the start is not valid.");
    // Diffusion ends with all momenta at 0, which obey the laws.
    if (!matter().diffusion) solve_gauss_laws(bench(), fields_, !fields_.has_added_links);
  }

 private:
  const GaugeFields& fields_;
};

const RegisterKind finished_start_kind({SectorKind::starts + 1, [](Keys& /*keys*/) {},
                                        [](SectorSetup& setup) {
                                          const GaugeSector* const gauge = setup.matter.find<GaugeSector>();
                                          if (gauge != nullptr && gauge->fields.start_needs_gauss_laws &&
                                              setup.saved == nullptr)
                                            setup.add<FinishedStart>(gauge->fields);
                                        }});

}  // namespace
}  // namespace templat::detail
