#pragma once

// The fields of a model with charged scalars or gauge fields. A stage takes two passes in place: all drift, then all
// are kicked. When the state is to be read, the kick pauses with the momenta at the time of the fields, so that
// nothing that measures needs a force.

#include "templat/cosmology/scalars/singlets.hpp"
#include "templat/cosmology/settings.hpp"
#include "templat/lattice/halo.hpp"

namespace templat::detail {

class GaugeFields;

/// In the order of EnergySums.
inline constexpr int gauge_sums = 5;

struct GaugePass {
  const GaugeFields& fields;
  Box<3> kicked;
  double a;
  /// The momenta move by the first duration. The sums are taken after the second, and they are stored after the third
  /// instead.
  std::array<double, 3> durations;
  TuningContext& tuning;
  ExactSink sink;
};

/// The equations of some of the fields.
class GaugeEquations {
 public:
  virtual ~GaugeEquations() = default;

  /// For the tuner: the kick's name, and what tells it from others of that name.
  [[nodiscard]] virtual std::string label() const = 0;
  [[nodiscard]] virtual std::string problem() const { return ""; }
  virtual void drift(const GaugeFields& fields, const Drifts& drifts) const = 0;
  virtual void kick(const GaugePass& pass) const = 0;
};

/// What is compiled with a model: the equations of its scalars and U(1) fields, and its potential.
class GaugeKernels : public GaugeEquations {
 public:
  void drift(const GaugeFields& fields, const Drifts& drifts) const final;

  virtual std::vector<double> mean_terms(const GaugeFields& fields) const = 0;
  /// The means of each variable's mass squared, and then of the variables.
  virtual std::vector<double> mean_masses_and_variables(const GaugeFields& fields) const = 0;
  virtual void write_potential(const GaugeFields& fields, double weight, const Block& target) const = 0;
};

class GaugeFields final : public Dynamics {
 public:
  /// `physics` must outlive this.
  GaugeFields(const Physics& physics, std::shared_ptr<const Decomposition> lattice);

  void add(std::shared_ptr<const GaugeEquations> equations) { equations_.push_back(std::move(equations)); }

  EnergySums sweep(const Drifts& drifts, const Kick& kick) override;
  void drift(const Drift& drift) override { move({drift}); }
  /// At any lead. Changes nothing.
  EnergySums sums(const Moment& moment);

  /// The owned sites of an array, to be changed or saved.
  Block field(int array);
  Block momentum(int array);

  /// Both bring the ghosts of the fields up to date; the second also those of the gauge fields' momenta. The momenta
  /// must be at the time of the fields. Collective.
  void observe();
  void observe(const Moment& moment);

  Singlets& singlets() { return *singlets_; }
  [[nodiscard]] const GaugeKernels& kernels() const { return *kernels_; }
  [[nodiscard]] const Physics& physics() const { return physics_; }
  [[nodiscard]] const Decomposition& lattice() const { return *lattice_; }
  [[nodiscard]] const SweepGrid& grid() const { return grid_; }
  [[nodiscard]] const Box<3>& sites() const { return sites_.whole; }
  [[nodiscard]] const std::vector<SharedStorage>& fields() const { return fields_; }
  [[nodiscard]] const std::vector<SharedStorage>& momenta() const { return momenta_; }
  /// e dx for each charged field and U(1) field, in the precision of the fields.
  [[nodiscard]] const Buffer& phases() const { return phases_; }

  [[nodiscard]] TuningContext begin_tuning(const std::string& kernel, const std::string& problem = "") const {
    return {kernel, problem_ + problem, lattice_->ranks, lattice_->is_worth_tuning()};
  }

 private:
  void move(const Drifts& drifts);
  EnergySums kick(double a, const std::array<double, 3>& durations);
  /// Fills the ghosts at the ends of their rows, and sends those that other ranks need.
  void start_exchange(const std::vector<SharedStorage>& arrays, bool rows_are_wrapped);

  enum class Neighbours { stale, in_rows, current };

  const Physics& physics_;
  std::shared_ptr<const Decomposition> lattice_;
  std::shared_ptr<const GaugeKernels> kernels_;
  std::vector<std::shared_ptr<const GaugeEquations>> equations_;
  std::vector<SharedStorage> fields_;
  std::vector<SharedStorage> momenta_;
  Buffer phases_;
  SweepGrid grid_;
  Peeled<3> sites_;
  std::string problem_;
  std::unique_ptr<Singlets> singlets_;
  Halo halo_;
  ExactSums sums_{gauge_sums};
  Neighbours neighbours_ = Neighbours::stale;
  bool momentum_neighbours_current_ = false;
  Moment paused_;  ///< The rest of the last kick, if it paused.
};

std::unique_ptr<Singlets> make_singlets(GaugeFields& fields);

}  // namespace templat::detail
