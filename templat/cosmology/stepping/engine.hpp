#pragma once

// The one engine. It turns the sweeps and stages of an evolver into the passes of the sectors, in a fixed order: all
// fields drift, and then all momenta are kicked. A sector that is alone may do both in one fused pass.

#include "templat/cosmology/sector.hpp"

namespace templat::detail {

class Engine final : public Dynamics {
 public:
  /// The most sweeps that wait to be taken together.
  static constexpr int most_put_off = 8;

  /// With `pauses`, a kick stops with the momenta at the time of the fields whenever the state is to be read, and the
  /// next pass finishes it with the same bits. Without, every sector can measure momenta that lead.
  Engine(State& state, const Sectors& sectors, bool pauses);

  Sums sweep(const Drifts& drifts, const Kick& kick) override;
  void begin_sweep(const Drifts& drifts, const Kick& kick, const TakeSums& take) override;
  void settle() override { state_.tally.settle(state_.decomposition().ranks); }
  bool put_off(const Drifts& drifts, const Kick& kick) override;
  void drift(const Drift& drift) override;
  Sums stage(const Stage& stage) override;
  Sums sums(const Moment& moment) override;
  [[nodiscard]] MeanMatter mean_matter(const Sums& sums, double a) const override;
  [[nodiscard]] bool drift_changes_sums() const override;
  SummedFirst* summed_first() override;
  [[nodiscard]] bool leaves_stress() const override { return leaves_stress_; }
  [[nodiscard]] bool needs_observing_for_stress() const override { return !has_only_kernels_; }
  [[nodiscard]] bool reads_hubble() const override { return !has_only_kernels_; }
  void continue_from(double a) override;
  void set_time(const Instant& now) override;

  /// A stage of the gradient flow, in which each field moves at the rate of its force. See State::is_diffusing.
  void diffuse(const Stage& stage);
  /// Whether any sector gives rates or energies as field expressions.
  [[nodiscard]] bool has_expressions() const { return has_energies_ || !pushed_.empty(); }
  /// Leaves those rates in the arrays of changes, or in a stage adds them to the registers. Returns the means that the
  /// sectors have set on the way, by their positions among the sums.
  using GivenMeans = std::map<std::size_t, double>;
  GivenMeans find_rates(double a, const Stage* stage = nullptr);
  /// Adds the energies that sectors give as field expressions.
  void add_energies(Sums& sums);
  /// Throws unless the sectors can measure the state at that moment.
  void require_readable(const Moment& moment) const;
  /// The scale factor and the remaining duration of a kick that has paused.
  [[nodiscard]] const Moment& paused() const { return paused_; }
  /// For a state that was saved at `now`. The engine that saved it may have paused where this one does not, or the
  /// other way round, since that can depend on the device.
  void take_up(const Moment& paused, const Moment& now);
  /// The time of the fields. Only the start sets it in this way, which tells no sector.
  [[nodiscard]] const Instant& now() const { return now_; }
  void note_time(const Instant& now) { now_ = now; }
  [[nodiscard]] bool has_put_off() const { return put_off_ > 0; }

 private:
  void catch_up();
  void launch_kicks(const Pass& pass);
  /// Finishes a paused kick, and then drifts.
  void move(const Drifts& drifts);
  /// Sums that get their values when the tally is settled. Null if none are wanted.
  using LaterSums = std::shared_ptr<Sums>;
  LaterSums kick(Pass pass, bool wants_sums);
  void add_energies(const LaterSums& sums, const GivenMeans& given = {});
  Sums settled(const LaterSums& sums);
  /// Whether one sector does all of the pass.
  [[nodiscard]] bool can_fuse(const Pass& pass) const;
  /// Those that the momenta would give after a kick of that duration.
  LaterSums sums_ahead(double a, double duration);

  /// Moves the momenta by the rates that sectors give as field expressions.
  void push(double a, double duration);

  State& state_;
  const Sectors& sectors_;
  bool pauses_;
  std::vector<ArrayGroup*> moved_;
  std::vector<const State::Place*> pushed_;  ///< The arrays that take rates.
  bool has_energies_;
  bool has_only_kernels_;
  bool leaves_stress_;
  int put_off_ = 0;
  ExactSums totals_;
  Instant now_;
  Moment paused_;
};

}  // namespace templat::detail
