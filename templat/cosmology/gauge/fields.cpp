#include "templat/cosmology/gauge/fields.hpp"

#include "templat/cosmology/scalars/site.hpp"
#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct DriftArrays {
  static constexpr int sums = 0;
  static constexpr int resident_teams = 4;

  ArraySet<T> fields;
  ArraySet<T> momenta;
  int begin;
  int end;
  SiteDrift<T> drift;

  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> drifted(int array, const Site& site) const {
    return drift(fields(array, site.offset), momenta(array, site.offset));
  }

  /// In pairs, which doubles the loads in flight.
  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    for (int array = begin; array < end; array += 2) {
      const int partner = smaller(array + 1, end - 1);
      const Lanes<T> first = drifted(array, site);
      const Lanes<T> second = drifted(partner, site);
      fields.store(array, site, first);
      if (partner != array) fields.store(partner, site, second);
    }
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    fields.prefetch(begin, end, offset);
    momenta.prefetch(begin, end, offset);
  }
  void after_row(std::int64_t offset, std::int64_t length) const { fields.wrap_row(begin, end, offset, length); }
};

template <typename T>
void drift_arrays(const GaugeFields& state, int begin, int end, double power_of_a, const Drifts& drifts) {
  if (begin == end) return;
  const auto weight = [&](const Drift& drift) { return drift.duration * std::pow(drift.a, power_of_a); };
  TuningContext tuning = state.begin_tuning("gauge.drift", concat(" ", end - begin, " arrays"));
  sweep_sites<T>(tuning, "gauge.drift", state.grid(), state.sites(),
                 DriftArrays<T>{ArraySet<T>::of(state.fields()), ArraySet<T>::of(state.momenta()), begin, end,
                                SiteDrift<T>({weight(drifts[0]), weight(drifts[1])})});
}

}  // namespace

void GaugeKernels::drift(const GaugeFields& fields, const Drifts& drifts) const {
  const Physics& physics = fields.physics();
  const Content& content = physics.facts.content;
  const auto drift = physics.precision == Precision::single ? drift_arrays<float> : drift_arrays<double>;
  drift(fields, 0, content.u1_array(0), physics.facts.units.alpha - 3, drifts);
  drift(fields, content.u1_array(0), content.link_array(), physics.facts.units.alpha - 1, drifts);
}

GaugeFields::GaugeFields(const Physics& physics, std::shared_ptr<const Decomposition> lattice)
    : physics_(physics),
      lattice_(std::move(lattice)),
      kernels_(physics.model->gauge_kernels(physics.precision)),
      equations_{kernels_},
      fields_(FieldStorage::make_set(lattice_, bytes_of(physics.precision), 1, physics.facts.content.field_arrays())),
      momenta_(
          FieldStorage::make_set(lattice_, bytes_of(physics.precision), 1, physics.facts.content.momentum_arrays())),
      grid_(grid_of(*fields_[0])),
      sites_(peel_ranks(grid_)),
      problem_(tile_label(lattice_->largest_local()) + (physics.precision == Precision::single ? " float" : " double")),
      singlets_(make_singlets(*this)) {
  std::vector<double> phases = physics.facts.u1_couplings;
  for (double& phase : phases) phase *= physics.geometry.dx;
  phases.push_back(0);  // Never empty.
  phases_ = physics.precision == Precision::single
                ? Buffer::from_host("gauge.phases", std::vector<float>(phases.begin(), phases.end()))
                : Buffer::from_host("gauge.phases", phases);
}

Block GaugeFields::field(int array) {
  neighbours_ = Neighbours::stale;
  return fields_[array]->owned();
}

Block GaugeFields::momentum(int array) {
  momentum_neighbours_current_ = false;
  return momenta_[array]->owned();
}

void GaugeFields::start_exchange(const std::vector<SharedStorage>& arrays, bool rows_are_wrapped) {
  if (!on_gpu && !rows_are_wrapped)
    for (const SharedStorage& array : arrays) wrap_rows(*array);
  halo_.start(arrays, Ghosts::rows_between_ranks);
}

void GaugeFields::observe() {
  if (neighbours_ != Neighbours::current) start_exchange(fields_, neighbours_ == Neighbours::in_rows);
  halo_.finish();
  neighbours_ = Neighbours::current;
}

void GaugeFields::observe(const Moment& moment) {
  if (moment.momentum_lead != paused_.momentum_lead)
    throw std::logic_error("the momenta are not at the time of the fields, so the state cannot be measured");
  if (!std::exchange(momentum_neighbours_current_, true))
    start_exchange({momenta_.begin() + physics_.facts.content.u1_array(0), momenta_.end()}, false);
  observe();
}

EnergySums GaugeFields::kick(double a, const std::array<double, 3>& durations) {
  momentum_neighbours_current_ = false;
  if (neighbours_ != Neighbours::current) start_exchange(fields_, neighbours_ == Neighbours::in_rows);
  neighbours_ = Neighbours::current;
  for (const auto& equations : equations_) {
    TuningContext tuning = begin_tuning(equations->label(), equations->problem());
    equations->kick({*this, sites_.interior, a, durations, tuning, sums_.sink()});
    halo_.finish();
    for (const Box<3>& box : sites_.shell) equations->kick({*this, box, a, durations, tuning, sums_.sink()});
  }
  std::vector<double> means = sums_.collect(lattice_->ranks);
  for (double& mean : means) mean /= physics_.geometry.sites();
  return {means[0], means[1], means[2], means[3], means[4]};
}

void GaugeFields::move(const Drifts& drifts) {
  if (const Moment rest = std::exchange(paused_, {}); rest.momentum_lead != 0) kick(rest.a, {0, 0, rest.momentum_lead});
  if (drifts[0].duration == 0 && drifts[1].duration == 0) return;
  for (const auto& equations : equations_) equations->drift(*this, drifts);
  neighbours_ = Neighbours::in_rows;
}

EnergySums GaugeFields::sweep(const Drifts& drifts, const Kick& whole) {
  move(drifts);
  if (whole.observed) paused_ = {whole.a, whole.lead()};
  return kick(whole.a, {whole.to_level(), whole.past_level, whole.observed ? 0 : whole.lead()});
}

EnergySums GaugeFields::sums(const Moment& moment) {
  return kick(moment.a, {0, paused_.momentum_lead - moment.momentum_lead, 0});
}

}  // namespace templat::detail
