#include "templat/cosmology/matter.hpp"

#include "templat/core/errors.hpp"
#include "templat/core/machine.hpp"
#include "templat/cosmology/extras/sector.hpp"
#include "templat/cosmology/gauge/sectors.hpp"
#include "templat/cosmology/scalars/fields.hpp"
#include "templat/cosmology/scalars/sector.hpp"
#include "templat/cosmology/waves/sector.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

Shape extents_of(const Geometry& geometry) {
  Shape extents(3, 1);
  for (int d = 0; d < geometry.dimensions; ++d) extents[geometry.axis_of(d)] = geometry.side;
  return extents;
}

}  // namespace

std::vector<SnapshotKind> snapshot_kinds(const Content& content) {
  std::vector<SnapshotKind> kinds = scalar_snapshots(content);
  for (const GaugeSectorKind& sector : gauge_sector_kinds())
    if (content.*sector.count > 0) kinds.insert(kinds.end(), sector.snapshots.begin(), sector.snapshots.end());
  kinds.push_back({"E", "total_energy_snapshot"});
  return kinds;
}

const std::vector<SnapshotKind>& snapshot_kinds() {
  static const std::vector<SnapshotKind> all = snapshot_kinds({1, 1, 1, 1, 1, 1, 1, 1});
  return all;
}

Footprint plan_footprint(const Physics& physics, const Communicator& ranks, const std::string& size_origin) {
  std::shared_ptr<const Decomposition> lattice;
  try {
    lattice = std::make_shared<Decomposition>(extents_of(physics.geometry), ranks);
    if (const std::int64_t thinnest = physics.geometry.side / std::max(lattice->grid[0], lattice->grid[1]);
        thinnest < physics.radius)
      throw InputError("a rank has only ", thinnest, " sites along an axis, and this laplacianOrder needs ",
                       physics.radius, ". Raise N, or use fewer ranks.");
  } catch (const InputError& error) {
    throw InputError(size_origin, ": ", error.what());
  }
  const int real_bytes = bytes_of(physics.precision);
  const Content& content = physics.facts.content;
  const int of_matter = content.field_arrays() + content.momentum_arrays();
  const int wave_fields = physics.waves ? wave_parts : 0;
  const int of_waves = 2 * wave_fields;
  const int staged_waves = physics.waves && !physics.waves->whole_steps ? of_waves : 0;
  const int registers = physics.runge_kutta ? 2 * content.momentum_arrays() + staged_waves : 0;
  const double array = ranks.max(FieldStorage::bytes_needed(lattice->local, real_bytes, physics.radius));
  const double needed = (of_matter + of_waves + wave_fields + registers + content.has_metric * content.singlets +
                         std::max(physics.spectra.chiral ? 3 : 0, physics.extras.most_arrays)) *
                            array +
                        physics.model->scratch_bytes(2 * content.singlets * array) +
                        ranks.max(Transform::bytes_needed(*lattice, real_bytes)) +
                        SpectrumMeter::bytes_needed(physics.geometry, physics.spectra) + start_bytes(physics);
  const double available = free_bytes_per_rank(ranks);
  if (needed > available)
    throw InputError(size_origin, ": N = ", physics.geometry.side, " needs ", format_bytes(needed), " of ",
                     runs_on_gpu() ? "GPU " : "", "memory", ranks.size() > 1 ? " on each rank" : "", ", and ",
                     format_bytes(available), " is free. Lower N, or run on more ", runs_on_gpu() ? "GPUs" : "nodes",
                     physics.precision == Precision::single ? "." : ", or use precision = float.");
  const double spare = runs_on_gpu() && content.only_singlets() && content.has_metric == 0
                           ? (physics.runge_kutta ? 1 : 2) * content.singlets * array
                           : 0;
  return {lattice,
          of_matter + of_waves,
          physics.runge_kutta ? of_matter + staged_waves : 0,
          registers,
          array,
          needed,
          available,
          needed + spare < 0.95 * available ? spare : 0};
}

Matter::Matter(const Physics& physics, const Footprint& footprint) : bench_(physics, footprint.lattice) {
  const Content& content = physics.facts.content;
  const bool spare_room = footprint.spare_bytes > 0;
  if (physics.is_plain()) {
    auto fields = std::make_unique<ScalarFields>(*physics.model, physics.precision, footprint.lattice,
                                                 physics.geometry.dx, physics.facts.units.alpha, spare_room);
    singlets_ = fields.get();
    dynamics_ = std::move(fields);
  } else {
    auto fields = std::make_unique<GeneralFields>(bench_.physics, footprint.lattice, spare_room);
    singlets_ = &fields->singlets();
    for (const GaugeSectorKind& kind : gauge_sector_kinds())
      for (int index = 0; index < content.*kind.count; ++index) sectors_.push_back(kind.make(bench_, *fields, index));
    dynamics_ = std::move(fields);
  }
  sectors_.insert(sectors_.begin(), make_scalar_sector(bench_, *singlets_));
  sectors_.push_back(make_extras_sector(bench_, *singlets_, sectors_));
  dissipation_ = make_dissipation(bench_, *singlets_);
  if (!physics.waves) return;
  auto waves = std::make_unique<WaveSector>(bench_, sectors_);
  follower_ = &waves->follower();
  sectors_.push_back(std::move(waves));
}

Matter::~Matter() = default;

void Matter::start(double a, double a_dot) {
  for (const auto& sector : sectors_) sector->start(a, a_dot);
}

std::vector<NamedBlock> Matter::state() {
  std::vector<NamedBlock> arrays;
  for (const auto& sector : sectors_)
    for (NamedBlock& array : sector->state()) arrays.push_back(std::move(array));
  return arrays;
}

void Matter::load(const SavedFields& saved) {
  for (const auto& sector : sectors_) sector->load(saved);
}

std::vector<double> Matter::mean_curvatures(double a) { return singlets_->mean_curvatures(a); }

EnergySums Matter::sums(const Moment& moment) {
  if (auto* const staged = dynamic_cast<StagedDynamics*>(dynamics_.get())) return staged->sums(moment);
  return averages(moment).sums;
}

OutputNames Matter::names() const {
  OutputNames names;
  for (const auto& sector : sectors_) sector->add_names(names);
  return names;
}

Averages Matter::averages(const Moment& moment) {
  Averages averages;
  for (const auto& sector : sectors_) sector->add_averages(moment, averages);
  return averages;
}

std::vector<Row> Matter::diagnostics(const Averages& averages, const Moment& moment) {
  std::vector<Row> rows;
  for (const auto& sector : sectors_) sector->add_diagnostics(averages, moment, rows);
  return rows;
}

Spectra Matter::spectra(const Moment& moment, const Background& background) {
  Spectra spectra;
  for (const auto& sector : sectors_) sector->add_spectra(moment, background, spectra);
  return spectra;
}

void Matter::snapshot(const std::string& label, const Moment& moment, const TakeArray& take) {
  take_snapshot(bench_, sectors_, label, moment, take);
}

}  // namespace templat::detail
