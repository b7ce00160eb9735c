#pragma once

// The part of a sector's interface that only the library's own physics uses. It may change between releases.

#include <functional>
#include <set>

#include "templat/cosmology/keys/keys.hpp"
#include "templat/cosmology/measure/stress.hpp"
#include "templat/cosmology/measure/workbench.hpp"
#include "templat/cosmology/stepping/pass.hpp"

namespace templat::detail {

class Matter;

/// The situation in which the frequencies of a run are wanted.
struct Probe {
  double a = 1;
  /// The largest eigenvalue of minus the comoving Laplacian, or 0 while the whole state is homogeneous.
  double k_squared = 0;

  /// Whether the sector may read the fields for this answer, as for a mass that depends on them. It may once they have
  /// started, and from time to time during the run.
  [[nodiscard]] bool has_fields() const { return from == From::lattice; }
  /// Whether the answer may refuse a start, a saved state or a change of keys. Otherwise it can only warn.
  [[nodiscard]] bool checks_input() const { return now == nullptr; }

  // The rest is for the library's own use.
  enum class From {
    start,     ///< No field exists yet.
    lattice,   ///< The sector may take a pass over its fields.
    averages,  ///< The sector may only use its last averages.
  };
  From from = From::start;
  const Measured* now = nullptr;  ///< Null before the first step.
};

/// The fastest changes that the step must follow, as rates in program time.
struct Frequencies {
  double fastest = 0;  ///< The highest angular frequency of any mode.
  double decay = 0;    ///< The highest rate at which any mode decays.
  /// A limit of dt that the sector's method sets by itself, and the condition behind it, for the message.
  double longest_step = HUGE_VAL;
  const char* step_condition = "";

  // The rest is for the library's own use.
  double of_mass = 0;  ///< That of the longest modes of the heaviest field.
  /// The highest frequency of a Follower that takes leapfrog steps of its own. For messages, its name, and a way out
  /// other than a lower dt.
  double of_follower = 0;
  const char* follower = "";
  const char* follower_cure = "";
};

/// Gathers the warnings of a run. Each kind is given once.
class Advice {
 public:
  void report(const std::string& kind, const std::string& warning) {
    if (reported_.insert(kind).second) warnings_.push_back(warning);
  }
  [[nodiscard]] bool has_reported(const std::string& kind) const { return reported_.contains(kind); }
  /// Those since the last call.
  std::vector<std::string> take() { return std::exchange(warnings_, {}); }

 private:
  std::set<std::string> reported_;
  std::vector<std::string> warnings_;
};

/// Degrees of freedom that start with the energy omega / 2 in each mode.
struct VacuumModes {
  double count;
  double mass_squared;
};

/// What the sectors can tell about a new run before its first step.
struct Outlook {
  std::vector<VacuumModes> vacuum;
  double large_vacuum_share = 0.05;  ///< A vacuum with more of the energy is reported.
  std::vector<std::string> faults;   ///< Warnings about the initial state itself.
};

/// What they expect to happen in it.
struct Prediction {
  /// The limit of dt on a lattice with another spacing.
  std::function<double(double dx)> stable_step_with;
  std::vector<std::string> notes;  ///< For `templat check`.
  std::vector<std::string> warnings;
  double extra_steps = 0;  ///< Work beyond the steps of dt and the usual measurements, as a number of steps.
};

/// A checkpoint or a CosmoLattice save file.
struct SavedRun {
  std::string path;
  bool is_ours = true;
  KeyValues parameters;
  std::vector<std::string> arrays;
  std::map<std::string, double> numbers;
  std::map<std::string, std::vector<double>> lists;
  double t = 0;
  double a = 1;
  double dt = 0;
  double lag = 0;           ///< How far the momenta are behind the fields.
  double follower_lag = 0;  ///< The same for a Follower, if the file is ours.

  [[nodiscard]] std::string parameter(const std::string& key) const { return value_of(parameters, key); }
  [[nodiscard]] bool has(const std::string& array) const { return std::count(arrays.begin(), arrays.end(), array) > 0; }
};

/// Whether two lists differ in a word, or in a number by more than the six digits to which CosmoLattice saves some.
bool differs_from_saved(const std::string& ours, const std::string& saved);

/// A whole step of a run.
struct Tick {
  std::int64_t step;  ///< From the start of the outputs.
  double t;
  double dt;
  bool is_last;

  [[nodiscard]] bool is_multiple(std::int64_t interval) const { return step % interval == 0; }
  /// Whether this is the step nearest to that time, or a later one.
  [[nodiscard]] bool has_reached(double time) const { return time < t + dt / 2; }
};

/// What a sector needs at a step for a record of its own.
enum class Due { nothing, state, averages };

/// A run that moves to another lattice, whose arrays have been filled from the old ones.
struct Regridding {
  const State& before;
  Instant now;
  bool adds_vacuum;
  /// Fills an array of the new lattice from one of the old, as those were filled.
  std::function<void(const Block& old_sites, const Block& new_sites)> resample;
};

using TakeArray = std::function<void(const NamedBlock&)>;

/// Everything that touches the lattice is collective.
class SectorInternals {
 public:
  SectorInternals(const SectorInternals&) = delete;
  SectorInternals& operator=(const SectorInternals&) = delete;
  virtual ~SectorInternals() = default;

  /// Whether it can measure a state whose momenta lead the fields. If all sectors can, no kick ever pauses.
  [[nodiscard]] virtual bool reads_leading_momenta() const { return false; }
  /// Whether it is one of the library's, whose equations and stress are all kernels.
  [[nodiscard]] virtual bool has_only_kernels() const { return false; }
  /// The numbers of steps that it can take in a pass, given deep enough ghosts.
  [[nodiscard]] virtual std::vector<int> pass_depths() const { return {1}; }
  /// Whether its kick follows Pass::stress_at, with the stress of all the matter.
  [[nodiscard]] virtual bool leaves_stress() const { return false; }
  /// Called once the state is allocated.
  virtual void prepare() {}

  // Equations as kernels. The engine itself drifts and updates the fields that were declared with a velocity.
  virtual void kick(const Pass& /*pass*/) {}
  /// Takes the passes that it has put off.
  virtual void catch_up() {}
  virtual void move_fields(const Drifts& /*drifts*/) {}
  virtual void update_fields(const Stage& /*stage*/) {}
  /// Whether its kick can also do the drifts, or the update, of that pass.
  [[nodiscard]] virtual bool fuses(const Pass& /*pass*/) const { return false; }
  /// See Dynamics.
  virtual void continue_from(double /*a*/) {}
  virtual void set_time(const Instant& /*now*/) {}
  virtual Follower* follower() { return nullptr; }
  virtual BetweenSteps* between_steps() { return nullptr; }
  virtual SummedFirst* summed_first() { return nullptr; }
  /// The kernels that run only when the fields move, for the check of tuningPin.
  [[nodiscard]] virtual std::vector<std::string> moving_kernels() const { return {}; }
  /// Those that a released version used for this run. A pin that names one is ignored with a warning.
  [[nodiscard]] virtual std::vector<std::string> replaced_kernels() const { return {}; }

  // Measurements.
  virtual void add_spectra(const Measured& /*now*/, Spectra& /*spectra*/) {}
  /// Calls `take` with each array of the label in turn, named after its group, if the label is this sector's.
  virtual void snapshot(const std::string& /*label*/, const Moment& /*moment*/, const TakeArray& /*take*/) {}
  /// Adds its energy density to the sites of the transform. The first sector sets them.
  virtual void add_energy_density(const Moment& /*moment*/) {}
  /// One of its momenta at the time of the fields. Valid until the next measurement or step.
  virtual Block level_momentum(const State::Place& momentum, const Moment& /*moment*/) {
    return momentum.array()->owned();
  }

  // Records. Unlike the measurements above, they are made once, and may change the memos and lists of the state.
  [[nodiscard]] virtual Due due_at(const Tick& /*tick*/) const { return Due::nothing; }
  /// Before the run records its averages and spectra of that step.
  virtual void record(const Tick& /*tick*/, const Moment& /*moment*/, Records& /*records*/) {}
  /// Is given the spectra that the run has recorded.
  virtual void remember(const Spectra& /*spectra*/, const Moment& /*moment*/) {}

  /// Whether it is to be asked after every step if the run ends there.
  [[nodiscard]] virtual bool may_end_run() const { return false; }
  /// If the run is to end now, a sentence that says why.
  virtual std::string reason_to_end(const Moment& /*moment*/) { return ""; }

  // Regridding.

  /// On the old lattice, with the momenta at the time of the fields.
  virtual void prepare_regridding() {}
  /// On the new one. Its memos are still 0.
  virtual void finish_regridding(const Regridding& /*regridding*/) {}

  // Saved states.
  /// Throws an InputError if the saved state would mean something else in this run.
  virtual void require_fitting(const SavedRun& /*saved*/) const {}
  virtual void warn_of_changes(const SavedRun& /*saved*/, const KeyValues& /*ours*/) const {}
  virtual void load(const SavedRun& saved);

  // Advice.
  /// Adds its part at the homogeneous start, where that is known without a lattice.
  virtual void add_homogeneous_matter(double /*a*/, MeanMatter& /*matter*/) const {}
  virtual void add_outlook(Outlook& /*outlook*/) const {}
  virtual void predict(Prediction& /*prediction*/) const {}
  virtual void watch_step(const Frequencies& /*frequencies*/, Advice& /*advice*/) const {}
  virtual void watch_averages(const Measured& /*now*/, Advice& /*advice*/) {}
  virtual void watch_spectra(const Measured& /*now*/, Advice& /*advice*/) const {}
  /// Sentences with the cause and the cure, if it knows why the Friedmann equation is violated by that much, or why the
  /// state has stopped being finite. Otherwise empty.
  [[nodiscard]] virtual std::string explain_violation(double /*violation*/) const { return ""; }
  [[nodiscard]] virtual std::string explain_failure(const Instant& /*now*/) const { return ""; }

 protected:
  SectorInternals(Matter& its_matter, int its_position) : matter_(its_matter), position_(its_position) {}

  [[nodiscard]] Matter& matter() const { return matter_; }
  [[nodiscard]] int position() const { return position_; }
  /// Once the state is allocated.
  [[nodiscard]] Workbench& bench() const;

 private:
  Matter& matter_;
  int position_;
};

/// "Raise N to ... at the same kIR", for a lattice that is `factor` times as fine.
std::string raise_n(const Universe& universe, double factor);

}  // namespace templat::detail
