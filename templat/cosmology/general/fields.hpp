#pragma once

// The fields of any run but one of plain real scalars under leapfrog or Verlet. A stage takes two passes in place, one
// for the forces and one to move, or one pass where there are spare arrays. When the state is to be read, the kick
// pauses with the momenta at the time of the fields, so that nothing that measures needs a force.

#include "templat/cosmology/scalars/singlets.hpp"
#include "templat/cosmology/settings.hpp"
#include "templat/cosmology/stage_update.hpp"
#include "templat/lattice/halo.hpp"

namespace templat::detail {

class GeneralFields;

/// The first five of EnergySums, in its order.
inline constexpr int general_sums = 5;

/// What to do with the forces.
struct Forcing {
  double a = 1;
  /// The momenta move by the first duration. The sums are taken after the second, and they are stored after the third
  /// instead.
  std::array<double, 3> durations{};
  /// If set, the forces go into the registers, and the sums are of the state as it is.
  const Stage* stage = nullptr;
  /// The same pass also moves the fields into the spare arrays: by `drifts` first, or by the stage afterwards.
  bool fused = false;
  Drifts drifts{};
};

struct Pass : Forcing {
  const GeneralFields& fields;
  Box<3> kicked;
  TuningContext& tuning;
  ExactSink sink;
};

/// The equations of some of the fields.
class Equations {
 public:
  virtual ~Equations() = default;

  /// For the tuner: the kick's name, and what tells it from others of that name.
  [[nodiscard]] virtual std::string label() const = 0;
  [[nodiscard]] virtual std::string problem() const { return ""; }
  virtual void kick(const Pass& pass) const = 0;
  virtual void drift(const GeneralFields& fields, const Drifts& drifts) const = 0;
  /// After a kick into the registers.
  virtual void update(const GeneralFields& fields, const Stage& stage) const = 0;
};

/// What is compiled with a model: the equations of its scalars and U(1) fields, and its potential at scale factor `a`.
class GeneralKernels : public Equations {
 public:
  void drift(const GeneralFields& fields, const Drifts& drifts) const final;
  void update(const GeneralFields& fields, const Stage& stage) const final;

  [[nodiscard]] virtual std::vector<double> mean_terms(const GeneralFields& fields, double a) const = 0;
  /// The means of each variable's mass squared, and then of the variables.
  [[nodiscard]] virtual std::vector<double> mean_masses_and_variables(const GeneralFields& fields, double a) const = 0;
  virtual void write_potential(const GeneralFields& fields, double a, double weight, const Block& target) const = 0;
  virtual void write_metric(const GeneralFields& /*fields*/) const {}
  /// For a model of real scalars: all sums in one pass, those of the non-minimal coupling too.
  [[nodiscard]] virtual EnergySums coupled_sums(const GeneralFields& /*fields*/) const { return {}; }
};

class GeneralFields final : public StagedDynamics {
 public:
  using Storages = std::vector<SharedStorage>;

  /// `physics` must outlive this. `spare_room` allows a second copy of the state.
  GeneralFields(const Physics& physics, std::shared_ptr<const Decomposition> lattice, bool spare_room);

  void add(std::shared_ptr<const Equations> equations) { equations_.push_back(std::move(equations)); }

  EnergySums sweep(const Drifts& drifts, const Kick& kick) override;
  void drift(const Drift& drift) override { move({drift}); }
  void continue_couplings_from(double a) override;
  void set_time(const Instant& now) override;
  EnergySums stage(const Stage& stage) override;
  EnergySums sums(const Moment& moment) override;

  /// While this is on, the couplings are not stretched, there is no bias, and the momenta serve as registers.
  void set_diffusing(bool on) { diffusing_ = on; }
  [[nodiscard]] bool is_diffusing() const { return diffusing_; }
  /// A stage of the gradient flow, in which each field moves at the rate of its force.
  void flow(const Stage& stage);

  /// The owned sites of an array, to be changed or saved.
  Block field(int array);
  Block momentum(int array);

  /// Both bring the ghosts of the fields up to date; the second also those of the momenta, which must be at the time
  /// of the fields. Collective.
  void observe();
  void observe(const Moment& moment);

  Singlets& singlets() { return *singlets_; }
  [[nodiscard]] const GeneralKernels& kernels() const { return *kernels_; }
  [[nodiscard]] const Physics& physics() const { return physics_; }
  [[nodiscard]] const Decomposition& lattice() const { return *lattice_; }
  [[nodiscard]] const SweepGrid& grid() const { return grid_; }
  [[nodiscard]] const Box<3>& sites() const { return sites_.whole; }
  [[nodiscard]] const Storages& fields() const { return fields_; }
  [[nodiscard]] const Storages& momenta() const { return momenta_; }
  /// The factor of each kinetic term, if the model has them. It is as current as the ghosts of the fields.
  [[nodiscard]] const Storages& metric() const { return metric_; }
  [[nodiscard]] const Storages& spare_fields() const { return spare_fields_; }
  [[nodiscard]] const Storages& spare_momenta() const { return spare_momenta_; }
  [[nodiscard]] StageArrays stage_arrays() const {
    return {fields_, momenta_, field_changes_, diffusing_ ? momenta_ : momentum_changes_};
  }
  /// In the precision of the fields: e dx for each charged field and U(1) field, and xi for each real scalar.
  [[nodiscard]] const Buffer& phases() const { return phases_; }
  [[nodiscard]] const Buffer& xis() const { return xis_; }
  /// The factor of the couplings that keeps defects resolved.
  [[nodiscard]] double stretch(double a) const {
    return diffusing_ ? 1 : physics_.defects.stretch(a, branch_a_.value_or(a));
  }

  [[nodiscard]] TuningContext begin_tuning(const std::string& kernel, const std::string& problem = "") const {
    return {kernel, problem_ + problem, lattice_->ranks, lattice_->is_worth_tuning()};
  }

 private:
  enum class Neighbours { stale, in_rows, current };

  void move(const Drifts& drifts);
  EnergySums kick(const Forcing& forcing);
  /// Fills the ghosts at the ends of the rows, and sends those that other ranks need.
  void start_exchange(bool with_momenta);

  const Physics& physics_;
  std::shared_ptr<const Decomposition> lattice_;
  std::shared_ptr<const GeneralKernels> kernels_;
  std::vector<std::shared_ptr<const Equations>> equations_;
  Storages fields_;
  Storages momenta_;
  Storages metric_;
  Storages spare_fields_;
  Storages spare_momenta_;
  Storages field_changes_;
  Storages momentum_changes_;
  Buffer phases_;
  Buffer xis_;
  SweepGrid grid_{};
  Peeled<3> sites_;
  std::string problem_;
  std::unique_ptr<Singlets> singlets_;
  Halo halo_;
  ExactSums sums_{general_sums};
  Neighbours of_fields_ = Neighbours::stale;
  Neighbours of_momenta_ = Neighbours::stale;
  Moment paused_;  ///< The rest of the last kick, if it paused.
  bool diffusing_ = false;
  std::optional<double> branch_a_;
};

std::unique_ptr<Singlets> make_singlets(GeneralFields& fields);

}  // namespace templat::detail
