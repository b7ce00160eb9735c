#pragma once

#include "templat/simulation/start.hpp"

namespace templat::detail {

/// How often a run from `t` does each thing.
struct Workload {
  double steps;
  double averages;
  double spectra;
  double snapshots;
  double checkpoints;
  /// The mean number of sites in a step, and in a measurement, over those of the first lattice.
  double sites_in_step = 1;
  double sites_in_measurement = 1;
};

Workload workload_of(const RunSettings& settings, double t);

/// What one measurement holds.
struct MeasurementSize {
  double numbers_in_averages = 0;
  double series = 0;
  double columns_in_spectra = 0;  ///< Those that change with time.
  double spectrum_files = 0;
  double snapshot_arrays = 0;
};

/// For a run that has started, perhaps on a smaller lattice. Collective.
MeasurementSize measurement_size(const RunSettings& settings, const Moment& moment);

/// Of all ranks' copies for writing in the background, if there is room for them.
double background_bytes(const Plan& plan, const Workload& workload, const MeasurementSize& size);

/// At its peak, which is while a checkpoint is being replaced.
double disk_bytes(const Plan& plan, const Workload& workload, const MeasurementSize& size);

}  // namespace templat::detail
