#include "templat/cosmology/general/fields.hpp"

namespace templat::detail {
namespace {

Buffer in_precision(const std::string& label, std::vector<double> values, Precision precision) {
  values.push_back(0);  // Never empty.
  return precision == Precision::single ? Buffer::from_host(label, std::vector<float>(values.begin(), values.end()))
                                        : Buffer::from_host(label, values);
}

bool has_duration(const Drifts& drifts) { return drifts[0].duration != 0 || drifts[1].duration != 0; }

}  // namespace

GeneralFields::GeneralFields(const Physics& physics, std::shared_ptr<const Decomposition> lattice, bool spare_room)
    : physics_(physics),
      lattice_(std::move(lattice)),
      kernels_(physics.model->general_kernels(physics.precision)),
      equations_{kernels_},
      problem_(concat(tile_label(lattice_->largest_local()),
                      physics.precision == Precision::single ? " float" : " double", " radius ", physics.radius)),
      singlets_(make_singlets(*this)) {
  const Content& content = physics.facts.content;
  const auto make = [&](int count) {
    return FieldStorage::make_set(lattice_, bytes_of(physics.precision), physics.radius, count);
  };
  fields_ = make(content.field_arrays());
  momenta_ = make(content.momentum_arrays());
  if (physics.runge_kutta) {
    field_changes_ = make(content.momentum_arrays());
    momentum_changes_ = make(content.momentum_arrays());
  }
  if (on_gpu && spare_room && content.only_singlets()) {
    spare_fields_ = make(content.singlets);
    if (!physics.runge_kutta) spare_momenta_ = make(content.singlets);
  }
  if (content.has_metric > 0) metric_ = make(content.singlets);
  grid_ = grid_of(*fields_[0]);
  sites_ = peel_ranks(grid_, physics.radius);
  std::vector<double> phases = physics.facts.u1_couplings;
  for (double& phase : phases) phase *= physics.geometry.dx;
  phases_ = in_precision("general.phases", phases, physics.precision);
  std::vector<double> xis = physics.facts.xis;
  xis.resize(content.singlets);
  xis_ = in_precision("general.xis", xis, physics.precision);
}

Block GeneralFields::field(int array) {
  of_fields_ = Neighbours::stale;
  return fields_[array]->owned();
}

Block GeneralFields::momentum(int array) {
  of_momenta_ = Neighbours::stale;
  return momenta_[array]->owned();
}

void GeneralFields::start_exchange(bool with_momenta) {
  Storages travelling;
  const auto add = [&](const Storages& arrays, Neighbours& state) {
    for (const SharedStorage& array : arrays) {
      if (!on_gpu && state == Neighbours::stale) wrap_rows(*array);
      if (state != Neighbours::current) travelling.push_back(array);
    }
    state = Neighbours::current;
  };
  if (Neighbours of_metric = Neighbours::stale; !metric_.empty() && of_fields_ != Neighbours::current) {
    kernels_->write_metric(*this);
    add(metric_, of_metric);
  }
  add(fields_, of_fields_);
  if (with_momenta) add(momenta_, of_momenta_);
  halo_.start(travelling, Ghosts::rows_between_ranks);
}

void GeneralFields::observe() {
  start_exchange(false);
  halo_.finish();
}

void GeneralFields::observe(const Moment& moment) {
  if (moment.momentum_lead != paused_.momentum_lead)
    throw std::logic_error("the momenta are not at the time of the fields, so the state cannot be measured");
  start_exchange(!physics_.facts.content.only_singlets());
  halo_.finish();
}

EnergySums GeneralFields::kick(const Forcing& forcing) {
  const bool drifts = forcing.fused && forcing.stage == nullptr;
  start_exchange(drifts || physics_.facts.content.axions > 0);
  const std::string kind = concat(forcing.stage == nullptr ? "" : forcing.stage->kind(), forcing.fused ? " fused" : "");
  for (const auto& equations : equations_) {
    TuningContext tuning = begin_tuning(equations->label(), equations->problem() + kind);
    equations->kick({forcing, *this, sites_.interior, tuning, sums_.sink()});
    halo_.finish();
    for (const Box<3>& box : sites_.shell) equations->kick({forcing, *this, box, tuning, sums_.sink()});
  }
  of_momenta_ = Neighbours::stale;
  if (forcing.fused) {
    std::swap(fields_, spare_fields_);
    of_fields_ = Neighbours::stale;
  }
  if (drifts) std::swap(momenta_, spare_momenta_);
  std::vector<double> means = sums_.collect(lattice_->ranks);
  for (double& mean : means) mean /= physics_.geometry.sites();
  return {means[0], means[1], means[2], means[3], means[4]};
}

void GeneralFields::move(const Drifts& drifts) {
  if (const Moment rest = std::exchange(paused_, {}); rest.momentum_lead != 0)
    kick({rest.a, {0, 0, rest.momentum_lead}});
  if (!has_duration(drifts)) return;
  for (const auto& equations : equations_) equations->drift(*this, drifts);
  of_fields_ = Neighbours::in_rows;
}

EnergySums GeneralFields::sweep(const Drifts& drifts, const Kick& whole) {
  const bool fused = !spare_momenta_.empty() && has_duration(drifts);
  move(fused ? Drifts() : drifts);
  if (whole.observed) paused_ = {whole.a, whole.lead()};
  return kick(
      {whole.a, {whole.to_level(), whole.past_level, whole.observed ? 0 : whole.lead()}, nullptr, fused, drifts});
}

EnergySums GeneralFields::stage(const Stage& stage) {
  const bool fused = !spare_fields_.empty();
  const EnergySums sums = kick({.a = stage.a, .stage = &stage, .fused = fused});
  if (!fused) {
    for (const auto& equations : equations_) equations->update(*this, stage);
    of_fields_ = of_momenta_ = Neighbours::in_rows;
  }
  return sums;
}

void GeneralFields::continue_couplings_from(double a) {
  move({});  // A paused kick ends with the couplings that it began with.
  branch_a_ = a;
}

void GeneralFields::set_time(const Instant& now) {
  if (!physics_.facts.uses_time) return;
  move({});  // A paused kick ends with the potential that it began with.
  physics_.model->set_time(now);
}

void GeneralFields::flow(const Stage& stage) {
  kick({.stage = &stage});
  move({Drift{stage.advance}});
}

EnergySums GeneralFields::sums(const Moment& moment) {
  const double shift = paused_.momentum_lead - moment.momentum_lead;
  if (physics_.facts.xis.empty()) return kick({moment.a, {0, shift, 0}});
  observe();
  EnergySums sums = kernels_->coupled_sums(*this);
  if (shift != 0) sums.kinetic = kick({moment.a, {0, shift, 0}}).kinetic;
  return sums;
}

}  // namespace templat::detail
