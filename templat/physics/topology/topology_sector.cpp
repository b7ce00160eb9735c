// The Chern-Simons number of SU(2), the winding number of each doublet and the helicity of each U(1) field.

#include "templat/core/log.hpp"
#include "templat/cosmology/keys/step_keys.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"
#include "templat/physics/topology/topological_numbers.hpp"

namespace templat::detail {
namespace {

constexpr const char* topology_key = "measureTopology";
constexpr const char* interval_key = "tTopologyFreq";

class Topology final : public LibrarySector {
 public:
  Topology(SectorSetup& setup, const GaugeFields& fields) : LibrarySector(setup), fields_(fields) {
    const GaugeContent& content = fields.content;
    for (int d = 0; d < content.doublets; ++d) setup.add_output(setup.outputs.series, winding_series(d), topology_key);
    for (int g = 0; g < content.u1_fields; ++g)
      setup.add_output(setup.outputs.series, helicity_series(g), topology_key);
    if (content.su2_fields == 0) return;
    setup.add_output(setup.outputs.series, "chern_simons", topology_key);
    setup.state.need_passing_arrays(arrays_for_chern_simons);
    last_ = &setup.state.lists["chern_simons.last"];
    if (setup.input.has(interval_key)) interval_ = read_interval(setup.input, interval_key, universe());
  }

  void load(const SavedRun& saved) override {
    if (last_ != nullptr && last_->empty() && saved.t > universe().t0 + universe().dt / 2)
      warn(concat(saved.path, " did not follow the Chern-Simons number, so it counts from 0 at t = ", saved.t, "."));
  }

  [[nodiscard]] Due due_at(const Tick& tick) const override {
    return last_ != nullptr && (last_->empty() || tick.is_multiple(interval_)) ? Due::state : Due::nothing;
  }

  void record(const Tick& /*tick*/, const Moment& moment, Records& /*records*/) override { *last_ = sample_at(moment); }

  void add_diagnostics(const Moment& moment, Averages& averages) override {
    for (int d = 0; d < fields_.content.doublets; ++d)
      averages.rows.push_back({winding_series(d), {{"N_W", "1", winding_number(fields_, d)}}});
    for (int g = 0; g < fields_.content.u1_fields; ++g)
      averages.rows.push_back({helicity_series(g), {{"helicity", "1", magnetic_helicity(fields_, g)}}});
    if (last_ == nullptr) return;
    const std::vector<double> now = sample_at(moment);
    averages.rows.push_back({"chern_simons",
                             {{"rate", "omega_star", now[rates]},
                              {"rate_improved", "omega_star", now[rates + 1]},
                              {"N_CS", "1", now[integrals]},
                              {"N_CS_improved", "1", now[integrals + 1]}}});
  }

 private:
  /// A sample holds its time, the plain and the improved rate, and their integrals.
  enum Place { time, rates, integrals = rates + 2 };

  static std::string winding_series(int doublet) { return concat("winding_SU2Doublet_", doublet); }
  static std::string helicity_series(int field) { return concat("helicity_U1_", field); }

  /// The last trapezoid reaches from the last sample that was recorded, so no other measurement changes the integrals.
  std::vector<double> sample_at(const Moment& moment) {
    const std::array<double, 2> found = chern_simons_rates(bench(), fields_, moment.a);
    std::vector<double> sample{moment.t, found[0], found[1], 0, 0};
    const std::vector<double>& last = *last_;
    for (int i = 0; i < 2 && !last.empty(); ++i)
      sample[integrals + i] = last[integrals + i] + (moment.t - last[time]) * (last[rates + i] + found.at(i)) / 2;
    return sample;
  }

  const GaugeFields& fields_;
  std::vector<double>* last_ = nullptr;  ///< Null without SU(2).
  std::int64_t interval_ = 1;
};

void declare_topology_keys(Keys& keys) {
  keys.add_giving_way(
      "Gauge fields",
      {{topology_key, "false",
        "If true, the averages include the [topological numbers](topology.md) that the model has: the Chern-Simons "
        "number of SU(2), the winding "
        "number of each doublet, and the magnetic helicity of each U(1) field.",
        KeyRole::measurement},
       {interval_key, "dt",
        "The rate of the Chern-Simons number is measured at this interval of program time, to integrate it.",
        KeyRole::schedule}});
}

void add_topology(SectorSetup& setup) {
  Input& input = setup.input;
  const GaugeSector* const gauge = setup.matter.find<GaugeSector>();
  const GaugeContent content = gauge == nullptr ? GaugeContent() : gauge->fields.content;
  const bool is_wanted = input.is_on(topology_key);
  if ((!is_wanted || content.su2_fields == 0) && input.has(interval_key))
    input.warn_if_given(interval_key, "has no effect without measureTopology = true and an SU(2) field.");
  if (!is_wanted) return;
  if (content.doublets + content.u1_fields + content.su2_fields == 0)
    return input.reject(topology_key, "needs a doublet or a gauge field, which this model lacks. Set it to false.");
  setup.add<Topology>(gauge->fields);
}

const RegisterKind topology_kind({SectorKind::observers + 2, declare_topology_keys, add_topology});

}  // namespace
}  // namespace templat::detail
