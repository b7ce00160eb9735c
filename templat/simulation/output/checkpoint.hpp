#pragma once

// A checkpoint is a CosmoLattice save file, plus attributes that let a run continue bit for bit.

#include "templat/cosmology/matter.hpp"
#include "templat/cosmology/stepping/evolver.hpp"
#include "templat/io/array_writer.hpp"
#include "templat/io/parameters.hpp"

namespace templat::detail {

/// What a run knows beyond its fields and parameters.
struct RunState {
  EvolverState evolver;
  std::int64_t first_step = 0;  ///< The output intervals count from here.
  double first_energy = 0;      ///< What energy conservation is measured against.
  std::string ledger;           ///< How long each output file was.
  /// The step at which the run ends because stopWhen has held, or 0.
  std::int64_t stop_step = 0;
  std::int64_t regrids = 0;               ///< How many of its moves to other lattices it has made.
  std::map<std::string, double> numbers;  ///< Of the sectors, as are the lists.
  std::map<std::string, std::vector<double>> lists;
  /// If it was saved between steps that were under way, what it takes to go on bit for bit: see unfinished_step.hpp.
  /// `evolver` then describes the arrays as they are, for a run that starts anew from them.
  std::vector<double> unfinished_step;
  bool is_recorded = false;  ///< The outputs hold the measurements of this step already.
};

struct Checkpoint {
  std::string path;
  std::string model;  ///< Empty for CosmoLattice's files.
  KeyValues parameters;
  RunState state;
  /// Where the run was started, and where it wrote this file, as absolute paths.
  std::string working_directory;
  std::string directory;
  std::optional<ProgramUnits> units;  ///< CosmoLattice does not save them.
  std::vector<std::string> arrays;

  std::string checksums;  ///< A line "ARRAY BYTES CHECKSUM" for each array, or nothing.

  [[nodiscard]] std::string parameter(const std::string& key) const { return value_of(parameters, key); }
  /// Its momenta are then derivatives by cosmic time.
  [[nodiscard]] bool counts_efolds() const { return parameter("clock") == "efolds"; }
  /// A Simulation may have run without any.
  [[nodiscard]] bool has_outputs() const { return !state.ledger.empty(); }
  [[nodiscard]] SavedRun for_sectors() const;
};

/// All but the fields. Throws an InputError for a file that is not a whole checkpoint. Collective.
Checkpoint read_checkpoint(const std::string& path, const Communicator& ranks);

/// Of all that it holds, its fields included. Collective.
std::uint64_t content_digest(const Checkpoint& checkpoint, const Communicator& ranks);

/// Throws an InputError if an array that was loaded is not what was saved. Collective.
void require_undamaged(const Checkpoint& checkpoint, Matter& matter);

/// Leaves a job with the writer, which replaces `path` once the new file is whole. With `at_once` it takes no memory
/// for a copy. Collective.
void write_checkpoint(const std::string& path, const std::string& model, const KeyValues& parameters,
                      const RunState& state, Matter& matter, ArrayWriter& writer, bool at_once);

}  // namespace templat::detail
