#pragma once

// How sectors become part of a run.

#include "templat/cosmology/keys/input.hpp"
#include "templat/cosmology/matter.hpp"
#include "templat/io/number_table.hpp"

namespace templat::detail {

/// What Sector::set_defaults is given.
class ModelDefaults {
 public:
  /// As in SectorSetup.
  [[nodiscard]] bool model_states(const std::string& word) const { return model_.statements.contains(word); }
  /// For a key that a model could set, unless this model has.
  void set(const std::string& key, const std::string& value);

  /// For the library's own use.
  ModelDefaults(Parameters& parameters, const ModelFacts& model) : parameters_(parameters), model_(model) {}

 private:
  Parameters& parameters_;
  const ModelFacts& model_;
};

/// What the constructor of a sector is given.
struct SectorSetup {
  Input& input;
  State& state;
  Universe& universe;

  /// Declares a row of Sector::add_averages, which goes to average_NAME.txt. A bad or taken name is an InputError.
  void add_series(const std::string& name);
  /// Declares a set of spectra of Sector::take_spectra, which goes to spectra_NAME.txt.
  void add_spectra(const std::string& name);
  /// Declares a quantity at the sites, which Sector::write_quantity works out. Formulas and snapshots know its name.
  void add_quantity(const std::string& name);
  /// Declares a list of the state whose rows hold a time and these columns, in the order of time. Each row goes to
  /// NAME.txt when the run gets to its time.
  void add_written_list(const std::string& name, const std::vector<std::string>& columns);
  /// Says what the figures call a variable, a term of the energy, or a column of a series, given as "SERIES/COLUMN".
  /// A variable may also get a `unit`, such as "f_star omega_star^2". A name that is not declared is an InputError.
  void set_label(const std::string& name, const std::string& label, const std::string& unit = "");

  /// The rows of the file that a key names, with these columns. A bad file is refused as a bad value is. The run
  /// records its digest. Collective.
  std::vector<NumberRow> read_table(const std::string& key, const std::vector<std::string>& columns);

  /// Whether the model has a statement such as `fluid`.
  [[nodiscard]] bool model_states(const std::string& word) const { return model.statements.contains(word); }
  /// Nothing if the model does not give it.
  [[nodiscard]] std::optional<ModelFunction> model_function(const std::string& name) const;
  [[nodiscard]] const std::vector<ModelScalar>& real_scalars() const { return model.real_scalars; }

  // The rest is for the library's own use.
  Matter& matter;
  OutputNames& outputs;
  ModelFacts& model;
  const Communicator& ranks;
  const SavedRun* saved;  ///< Null for a run from new initial conditions.
  bool resumes;

  template <typename Kind, typename... Arguments>
  Kind& add(Arguments&&... arguments) {
    state.declaring_sector = static_cast<int>(matter.sectors.size());
    auto sector = std::make_unique<Kind>(*this, std::forward<Arguments>(arguments)...);
    Kind& added = *sector;
    matter.sectors.push_back(std::move(sector));
    return added;
  }

  /// The same for a sector that is compiled for each precision.
  template <template <typename> typename Kind, typename... Arguments>
  void add_in_precision(Arguments&&... arguments) {
    in_precision(universe.precision, [&]<typename T>(T /*type*/) { add<Kind<T>>(arguments...); });
  }

  /// Declares a series or a spectrum that the key asks for, in that list of `outputs`. Refuses the key if the name is
  /// taken.
  void add_output(std::vector<std::string>& names, const std::string& name, const std::string& key);
  /// The same for a spectrum that keeps its bins under saveUnbinnedSpectra.
  void add_spectrum(const std::string& name, const std::string& key);
  /// Whether the run is from a saved state in which these keys had the values that they have been read with now. What
  /// a measurement has remembered holds only then.
  [[nodiscard]] bool continues(const std::vector<std::string>& keys) const;
  /// The time of the first step.
  [[nodiscard]] double first_time() const { return saved == nullptr ? universe.t0 : saved->t; }

  /// The labels that the key lists, of the snapshots that the sectors so far can take.
  std::vector<std::string> read_snapshot_labels(const std::string& key);
};

/// A kind of physics, as it is known before any run.
struct SectorKind {
  /// Places for the order of sectors. Within one, they go in the order in which they were registered.
  enum Place { first = 0, starts = 40, usual = 50, observers = 80, followers = 90 };

  /// Sectors are made, started and measured in rising order of this.
  int place = usual;
  void (*declare_keys)(Keys& keys) = nullptr;
  /// Adds its sectors to the run, if the model or the input asks for any.
  void (*add_sectors)(SectorSetup& setup) = nullptr;
  /// Those of its snapshots that are not in the file snapshot_LABEL.h5.
  std::vector<SnapshotKind> snapshots;
  /// If set, it adds to the facts of the model and to the universe what its keys imply, before the box and the
  /// expansion are read.
  void (*add_facts)(Input& input, Matter& matter, bool from_saved_state) = nullptr;
  void (*set_defaults)(ModelDefaults& defaults) = nullptr;
};

/// Those that every run is offered. Filled before `main` starts.
std::vector<SectorKind>& sector_kinds();

/// A constant of this type adds a kind to them.
struct RegisterKind {
  explicit RegisterKind(const SectorKind& kind) { sector_kinds().push_back(kind); }
};

/// Without its ending.
std::string snapshot_file_stem(const std::string& label);

/// Lets each kind add its sectors, and holds the run to what they need. Collective.
void add_sectors(std::vector<SectorKind> kinds, SectorSetup& setup);

}  // namespace templat::detail
