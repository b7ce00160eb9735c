// Follows the course of inflation: it rehearses the steps before the run, and ends the run with inflation if asked to.

#include "templat/physics/inflation/inflation_keys.hpp"
#include "templat/physics/inflation/substeps.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

constexpr const char* accelerates_number = "inflation.accelerates";

class CourseOfInflation final : public UndemandingSector {
 public:
  CourseOfInflation(SectorSetup& setup, bool stops_at_end)
      : UndemandingSector(setup),
        physics_(scalars_of(setup.matter).physics),
        phase_per_step_(setup.model.part<InflationFacts>().phase_per_step),
        stops_at_end_(stops_at_end) {
    state().numbers[accelerates_number] = 0;
  }

  void start(const Instant& now) override { note_acceleration(matter().homogeneous_matter(now.a)); }

  [[nodiscard]] bool may_end_run() const override { return stops_at_end_; }
  std::string reason_to_end(const Moment& moment) override {
    const bool has_accelerated = state().numbers[accelerates_number] != 0;
    return !note_acceleration(matter().mean_matter(moment)) && has_accelerated
               ? concat("Inflation has ended by t = ", moment.t, ".")
               : "";
  }

  void predict(Prediction& prediction) const override {
    if (universe().character.has_inflated) predict_steps(physics_, phase_per_step_, stops_at_end_, prediction);
  }

 private:
  bool note_acceleration(const MeanMatter& mean) {
    return (state().numbers[accelerates_number] = mean.epsilon() < 1 ? 1 : 0) != 0;
  }

  const ScalarPhysics& physics_;
  double phase_per_step_;
  bool stops_at_end_;
};

void add_course(SectorSetup& setup) {
  const bool stops_at_end = setup.input.is_on("stopAtEndOfInflation");
  if (stops_at_end || setup.universe.character.has_inflated) setup.add<CourseOfInflation>(stops_at_end);
}

const RegisterKind course_kind({SectorKind::observers + 3, [](Keys& /*keys*/) {}, add_course});

}  // namespace
}  // namespace templat::detail
