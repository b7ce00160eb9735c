#include "templat/simulation/advice/forecast.hpp"

#include <cmath>

namespace templat::detail {

namespace {

void allow_for_regridding(const RunSettings& settings, double t, Workload& work) {
  const Universe& universe = settings.universe();
  std::vector<Regrid> lattices{{t, universe.geometry.side, universe.dt}};
  lattices.insert(lattices.end(), settings.regrids.begin() + settings.regrids_done, settings.regrids.end());
  work.steps = work.sites_in_step = work.sites_in_measurement = 0;
  for (std::size_t i = 0; i < lattices.size(); ++i) {
    const double end = i + 1 < lattices.size() ? std::min(lattices[i + 1].t, universe.t_max) : universe.t_max;
    const double duration = std::max(end - lattices[i].t, 0.0);
    const double sites = std::pow(static_cast<double>(lattices[i].side) / static_cast<double>(lattices[0].side),
                                  universe.geometry.dimensions);
    const double steps = std::round(duration / lattices[i].dt);
    work.steps += steps;
    work.sites_in_step += sites * steps;
    work.sites_in_measurement += sites * duration / (universe.t_max - t);
  }
  work.sites_in_step /= std::max(work.steps, 1.0);
}

}  // namespace

Workload workload_of(const RunSettings& settings, double t) {
  const double steps = std::max(std::ceil((settings.universe().t_max - t) / settings.universe().dt - 0.5), 0.0);
  const auto times = [&](std::int64_t interval) { return std::ceil(steps / static_cast<double>(interval)) + 1; };
  const Schedule& schedule = settings.schedule;
  Workload work{steps, times(schedule.averages), times(schedule.spectra), times(schedule.snapshots),
                schedule.backups > 0 ? std::floor(steps / static_cast<double>(schedule.backups)) : 0};
  if (settings.next_regrid() != nullptr && steps > 0) allow_for_regridding(settings, t, work);
  return work;
}

MeasurementSize measurement_size(const RunSettings& settings, const Moment& moment) {
  Matter& matter = *settings.matter;
  MeasurementSize size;
  for (const Row& row : sample_rows(matter, moment)) {
    size.numbers_in_averages += static_cast<double>(row.quantities.size()) + 1;
    ++size.series;
  }
  for (const SpectrumSet& set : matter.spectra({moment}).sets) {
    size.columns_in_spectra +=
        static_cast<double>(set.spectra.size()) * (settings.universe().spectra.with_spread ? 4 : 1);
    ++size.spectrum_files;
  }
  for (const std::string& label : settings.output.snapshot_labels)
    matter.snapshot(label, moment, [&](const NamedBlock& /*array*/) { ++size.snapshot_arrays; });
  return size;
}

double background_bytes(const Plan& plan, const Workload& workload, const MeasurementSize& size) {
  const RunSettings& settings = plan.settings;
  const bool saves_on_the_way =
      workload.checkpoints > 0 && workload.steps > static_cast<double>(settings.schedule.backups);
  const double sites = (saves_on_the_way ? plan.footprint.arrays.state * settings.universe().geometry.sites() : 0) +
                       size.snapshot_arrays * static_cast<double>(product(settings.output.snapshot_sites.count));
  return sites * bytes_of(settings.universe().precision);
}

double disk_bytes(const Plan& plan, const Workload& workload, const MeasurementSize& size) {
  // A number takes about this much in text, and a dataset before it holds any.
  constexpr double in_text = 21;
  constexpr double per_dataset = 5000;
  const RunSettings& settings = plan.settings;
  const Universe& universe = settings.universe();
  const OutputSettings& output = settings.output;
  const auto twice = [&](bool hdf5) { return sizeof(double) + (hdf5 ? sizeof(double) : in_text); };
  const double bins = SpectrumMeter::bins_expected(universe.geometry, universe.spectra);
  const double averages = size.numbers_in_averages * (per_dataset + workload.averages * twice(output.hdf5_averages));
  const double spectra = (size.columns_in_spectra + 7 * size.spectrum_files) * per_dataset +
                         workload.spectra * bins *
                             (size.columns_in_spectra * twice(output.hdf5_spectra || universe.spectra.unbinned) +
                              10 * size.spectrum_files);
  const double word = bytes_of(universe.precision);
  const double snapshots =
      workload.snapshots * size.snapshot_arrays * static_cast<double>(product(output.snapshot_sites.count)) * word;
  const double states =
      std::min(workload.checkpoints, 2.0) + (output.save_prefix.empty() || workload.checkpoints >= 2 ? 0 : 1);
  Geometry finest = universe.geometry;
  for (const Regrid& regrid : settings.regrids) finest.side = std::max(finest.side, regrid.side);
  const State::Counts& arrays = plan.footprint.arrays;
  return averages + spectra * static_cast<double>(finest.side) / static_cast<double>(universe.geometry.side) +
         snapshots * workload.sites_in_measurement + states * (arrays.state + arrays.memos) * finest.sites() * word;
}

}  // namespace templat::detail
