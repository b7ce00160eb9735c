#pragma once

#include "templat/cosmology/model_facts.hpp"
#include "templat/cosmology/sector.hpp"
#include "templat/cosmology/stepping/engine.hpp"

namespace templat::detail {

inline constexpr const char* total_energy_label = "E";

struct SnapshotKind {
  std::string label;
  std::string file;  ///< Without prefix and ending.
};

/// What the measurements will return, so that the files can be checked first.
struct OutputNames {
  std::vector<std::string> series;
  std::vector<std::string> spectra;
  std::vector<std::string> listings;
  std::vector<std::string> tables;
  /// The lists of the state that go to files, with their columns.
  std::map<std::string, std::vector<std::string>> written_lists;
  std::map<std::string, int> quantities;  ///< Those of SectorSetup::add_quantity, with the positions of their sectors.
  std::vector<std::string> binned_spectra;  ///< Those that keep their bins under saveUnbinnedSpectra.
  std::vector<std::string> snapshots;       ///< The labels that a key may list.
  std::vector<std::string> own_snapshots;   ///< Labels that a sector's own keys have asked for.
  std::vector<std::string> last_snapshots;  ///< Labels that are written at the last step only.
  std::vector<std::string> for_conditions;  ///< The names that stopWhen and snapshotWhen may hold.
  std::vector<std::string> files_read;      ///< These must not be deleted with the outputs of an earlier run.
  /// What the figures call a field, by the name of its series, or a column, by SERIES/COLUMN.
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> units;  ///< Of the variables that users' sectors have declared.
};

/// A gradient flow before t0, in which the fields run down their energy.
struct Diffusion {
  Scheme scheme;
  double dt = 0;
  std::int64_t steps = 0;
  // The steps between its averages, and between its snapshots.
  std::int64_t averages = 1;
  std::int64_t snapshots = 1;
  std::vector<std::string> snapshot_labels;
  std::vector<std::string> series;  ///< Those of the run's that it records.
  double fastest_decay = 0;
};

/// A run does not fit in the memory.
class TooLarge : public InputError {
 public:
  using InputError::InputError;
};

/// How a run will use the ranks and their memory.
struct Footprint {
  Lattice<3> lattice;
  State::Counts arrays;
  double array_bytes;  ///< On the busiest rank, as is the next.
  double needed_bytes;
  double free_bytes;
  double spare_bytes;  ///< What it takes beyond that to go faster, if there is room.
  int ghost_width;     ///< More than the stencil needs, if a pass is to take several steps on several ranks.
};

/// All sectors of a run together, with their state. What touches the lattice is collective.
class Matter {
 public:
  Matter() = default;
  Matter(const Matter&) = delete;
  Matter& operator=(const Matter&) = delete;

  /// The first sector of that type, or null.
  template <typename Kind>
  [[nodiscard]] Kind* find() const {
    for (const auto& sector : sectors)
      if (auto* const found = dynamic_cast<Kind*>(sector.get())) return found;
    return nullptr;
  }

  // These need no arrays.
  /// Of the sectors and of the background.
  [[nodiscard]] std::vector<std::string> series() const;
  [[nodiscard]] std::vector<SpectrumName> spectrum_names() const;
  [[nodiscard]] bool reads_leading_momenta() const;
  [[nodiscard]] bool has_only_kernels() const;
  [[nodiscard]] bool may_end_run() const;
  /// The numbers of steps that a pass may hold.
  [[nodiscard]] std::vector<int> pass_depths() const;
  [[nodiscard]] MeanMatter homogeneous_matter(double a) const;
  /// The highest of all sectors'.
  [[nodiscard]] Frequencies frequencies(const Probe& probe) const;
  /// Throws a TooLarge that starts with `size_origin` if the run does not fit.
  /// `held_bytes` are free now, but will not be when it is allocated.
  [[nodiscard]] Footprint plan_footprint(const Communicator& ranks, const std::string& size_origin,
                                         double held_bytes = 0) const;

  /// The arrays start at zero.
  void allocate(const Footprint& footprint);
  /// In its place: goes on with the arrays of other matter, whose state is laid out alike.
  void take_over(Matter& other);
  /// Gives up the arrays that only steps and measurements need, and readies the fields for `take_regridded`.
  void prepare_regridding();
  /// Once allocated: takes the state of the same sectors on another lattice, whose momenta are at the time of the
  /// fields.
  void take_regridded(Matter& other, const Instant& now, bool adds_vacuum);
  Engine& engine() { return engine_.value(); }
  Workbench& bench() { return bench_.value(); }
  /// These two are null if no sector is one.
  [[nodiscard]] Follower* follower() const;
  [[nodiscard]] BetweenSteps* between_steps() const;

  void start(const Instant& now);
  void load(const SavedRun& saved);
  /// Throws an InputError that starts with `refusal` if a function of the fields that must be positive is not.
  void require_positive_functions(double a, const std::string& refusal);
  [[nodiscard]] bool has_event(double t) const;
  /// Lets each sector in turn apply its event, if it has one. Returns the energy density that they have added, or
  /// nothing if no field has changed.
  std::optional<double> apply_events(const Instant& now);
  /// Unlike the measurements below, this also takes a state whose momenta lag.
  MeanMatter mean_matter(const Moment& moment) { return engine().mean_matter(engine().sums(moment), moment.a); }

  /// `a_dot_for` gives a' from the sums. Without it, a' counts as 0.
  Measured measure(const Moment& moment, const std::function<double(const Sums&)>& a_dot_for = {});
  /// Adds the rows that the user asked for beyond the usual ones.
  void add_diagnostics(Measured& now);
  Spectra spectra(const Measured& now);
  /// The most that any sector needs for a record of its own.
  [[nodiscard]] Due due_at(const Tick& tick) const;
  /// Of the sectors that are due.
  Records record(const Tick& tick, const Moment& moment);
  /// Of any sector's label, or of the total energy.
  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take);

  Universe universe;
  ModelFacts model;
  State state{universe};
  OutputNames outputs;
  std::optional<Diffusion> diffusion;
  Sectors sectors;
  /// The Hubble rate in cosmic time at the last `measure`, if that was given a'. Diagnostics, spectra and snapshots are
  /// always of the moment that was measured last.
  std::optional<double> measured_hubble;

 private:
  /// Throws unless the rows from `first` on are declared, and have the columns that they had before.
  void check_rows(const std::vector<Row>& rows, std::size_t first = 0);
  /// Once the state has its arrays.
  void prepare();
  /// The bytes of a run whose arrays have this size, without the second copy.
  [[nodiscard]] double bytes_needed(const Decomposition& cut, double array_bytes) const;

  std::optional<Workbench> bench_;
  std::optional<Engine> engine_;
  std::map<std::string, Row> first_rows_;  ///< By series. Later rows must have their columns.
};

/// All rows of averages for the fields as they are, for the sake of their columns. Collective.
std::vector<Row> sample_rows(Matter& matter, const Moment& moment = {});

}  // namespace templat::detail
