#pragma once

// Whether a run's rows may follow those that are in the files already. On rank 0.

#include "templat/cosmology/measure/results.hpp"
#include "templat/simulation/input/settings.hpp"
#include "templat/simulation/output/run_record.hpp"

namespace templat::detail {

/// The keys that define the observables of all runs of the record.
KeyValues observables_of(const RunRecord& record, const Keys& keys);

/// For appendToFiles. Throws an InputError if the model, the units, the lattice, the bins or the meaning of a column
/// differ from the earlier run's. Warns if its physics does.
void require_appendable(const RunRecord& earlier, const RunSettings& settings, bool from_saved_state);

/// Throws an InputError if a series of `rows` exists with other columns. Without an `earlier` record, as beside
/// CosmoLattice's files, the text files are counted.
void require_same_columns(const std::optional<RunRecord>& earlier, const RunSettings& settings,
                          const std::vector<Row>& rows);

}  // namespace templat::detail
