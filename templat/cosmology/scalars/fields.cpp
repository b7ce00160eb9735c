#include "templat/cosmology/scalars/fields.hpp"

#include <algorithm>

#include "templat/cosmology/scalars/row_sweep.hpp"
#include "templat/cosmology/sector.hpp"
#include "templat/lattice/lattice.hpp"
#include "templat/parallel/lambdas.hpp"

namespace templat::detail {
namespace {

Arrays arrays_of(const std::vector<SharedStorage>& fields) {
  Arrays arrays(fields.size());
  std::transform(fields.begin(), fields.end(), arrays.begin(), [](const auto& field) { return field->owned().data; });
  return arrays;
}

template <typename T>
struct DriftSites {
  SiteDrift<T> drift;
  const T* phi;
  const T* pi;
  T* new_phi;
  Index<3> strides;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& site) const {
    const std::int64_t offset = offset_of(site, strides);
    new_phi[offset] = drift(phi[offset], pi[offset]);
  }
};

template <typename T>
void drift_boxes(const DriftSites<T>& sites, const std::vector<Box<3>>& boxes, bool by_rows) {
  if (!by_rows) {
    for (const Box<3>& box : boxes) for_each_index("scalars.drift", box, sites);
    return;
  }
  Kokkos::parallel_for("scalars.drift", HostRangePolicy(0, std::ssize(boxes)), [&](std::int64_t b) {
    const Box<3>& box = boxes[b];
    for (std::int64_t i = box.begin[0]; i < box.end[0]; ++i)
      for (std::int64_t j = box.begin[1]; j < box.end[1]; ++j) {
        const std::int64_t offset = offset_of<3>({i, j, 0}, sites.strides);
        drift_row(sites.drift, sites.new_phi + offset, sites.pi + offset, box.end[2]);
      }
  });
}

}  // namespace

ScalarFields::ScalarFields(const ScalarModel& model, Precision precision, std::shared_ptr<const Decomposition> lattice,
                           double dx, double alpha, bool second_copy)
    : model_(model),
      kernels_(model.kernels(precision)),
      lattice_(std::move(lattice)),
      real_bytes_(bytes_of(precision)),
      dx_(dx),
      alpha_(alpha) {
  std::vector<Storages*> sets{&phi_, &pi_};
  if (second_copy && kernels_->style() == SweepStyle::march) sets.insert(sets.end(), {&spare_phi_, &spare_pi_});
  for (Storages* set : sets) *set = FieldStorage::make_set(lattice_, real_bytes_, 1, model.scalars());
  grid_ = grid_of(*phi_[0]);
  sites_ = peel_ranks(grid_);
  problem_ = concat(kernels_->problem(lattice_->largest_local()), real_bytes_ == sizeof(float) ? " float" : " double",
                    spare_phi_.empty() ? "" : " two copies");
}

ForceWeights ScalarFields::force_at(double a) const {
  return {std::pow(a, 1 + alpha_) / (dx_ * dx_), std::pow(a, 3 + alpha_)};
}

double ScalarFields::weight_of(const Drift& drift) const { return drift.duration * std::pow(drift.a, alpha_ - 3); }

Block ScalarFields::phi(int field) {
  phi_[field]->begin_writing();
  neighbours_current_ = false;
  return phi_[field]->owned();
}

Block ScalarFields::pi(int field) { return pi_[field]->owned(); }

Observation ScalarFields::observe(const Moment& moment) {
  halo_.start(with_stale_ghosts(phi_));
  halo_.finish();
  return {grid_, arrays_of(phi_), arrays_of(pi_), force_at(moment.a), moment.momentum_lead};
}

void ScalarFields::drift_sites(const std::vector<Box<3>>& boxes, const std::array<double, 2>& weights,
                               const Storages& target) {
  const auto drift_as = [&]<typename T>(T /*type*/, int f) {
    const auto data = [f](const Storages& fields) { return reinterpret_cast<T*>(fields[f]->owned().data); };
    drift_boxes<T>({SiteDrift<T>(weights), data(phi_), data(pi_), data(target), grid_.strides}, boxes,
                   drifts_by_rows());
  };
  for (int f = 0; f < count(); ++f) {
    target[f]->begin_writing();
    real_bytes_ == sizeof(float) ? drift_as(0.0F, f) : drift_as(0.0, f);
  }
}

std::vector<Box<3>> ScalarFields::all_sites() const {
  if (!drifts_by_rows()) return {sites_.whole};
  std::vector<Box<3>> boxes;
  for (const Peeled<3>& tile : thread_tiles(grid_)) boxes.push_back(tile.whole);
  return boxes;
}

void ScalarFields::drift(const Drift& drift) {
  drift_sites(all_sites(), {weight_of(drift), 0}, phi_);
  neighbours_current_ = false;
}

void ScalarFields::add_stress(Stress& stress) {
  if (!std::exchange(neighbours_current_, true)) observe({});
  stress.gradients_of = phi_;
}

EnergySums ScalarFields::sweep(const Drifts& drifts, const Kick& kick) {
  TuningContext tuning = begin_tuning("scalars.sweep");
  const bool in_place = spare_phi_.empty();
  const Storages& new_phi = in_place ? phi_ : spare_phi_;
  SweepPass pass{.grid = grid_,
                 .phi = arrays_of(phi_),
                 .pi = arrays_of(pi_),
                 .new_phi = arrays_of(new_phi),
                 .new_pi = arrays_of(in_place ? pi_ : spare_pi_),
                 .kicked = sites_.interior,
                 .drifts = kernels_->style() == SweepStyle::rows || !in_place,
                 .drift_weights = {weight_of(drifts[0]), weight_of(drifts[1])},
                 .force = force_at(kick.a),
                 .kick_durations = {kick.first, kick.second},
                 .tuning = &tuning,
                 .sink = sums_.sink()};

  // What other ranks and threads need is drifted first, and travels while the interior is swept.
  std::vector<Box<3>> drifted_first;
  if (kernels_->style() != SweepStyle::rows)
    drifted_first = pass.drifts ? sites_.shell : all_sites();
  else
    for (const Peeled<3>& tile : thread_tiles(grid_))
      drifted_first.insert(drifted_first.end(), tile.shell.begin(), tile.shell.end());
  drift_sites(drifted_first, pass.drift_weights, new_phi);
  halo_.start(new_phi, Ghosts::faces_between_ranks);
  if (pass.kicked.size() > 0) kernels_->sweep(pass);
  halo_.finish();

  pass.phi = pass.new_phi;
  pass.drifts = false;
  for (const Box<3>& box : sites_.shell) {
    pass.kicked = box;
    kernels_->sweep(pass);
  }
  if (!in_place) {
    std::swap(phi_, spare_phi_);
    std::swap(pi_, spare_pi_);
  }
  neighbours_current_ = true;

  const std::vector<double> sums = sums_.collect(lattice_->ranks);
  const auto sites = static_cast<double>(product(lattice_->extents));
  return {sums[0] / (2 * sites), sums[1] / (2 * sites * dx_ * dx_), sums[2] / sites};
}

std::vector<double> ScalarFields::means_of(ExactSums& sums) const {
  std::vector<double> means = sums.collect(lattice_->ranks);
  for (double& mean : means) mean /= static_cast<double>(product(lattice_->extents));
  return means;
}

std::vector<double> ScalarFields::mean_curvatures(double /*a*/) {
  ExactSums& sums = ExactSums::reusable(count());
  kernels_->add_curvatures(observe({}), sums.sink());
  return means_of(sums);
}

SingletMoments ScalarFields::moments(const Moment& moment) {
  const Observation state = observe(moment);
  const std::size_t fields = count();
  ExactSums& sums = ExactSums::reusable(moment_sums * count() + model_.terms());
  std::vector<double> typical(2 * fields, 0);
  TuningContext tuning = begin_tuning("scalars.moments");

  kernels_->add_moments(tuning, state, lattice_->ranks.rank() == 0 ? Box<3>{{}, {1, 1, 1}} : Box<3>{}, typical,
                        sums.sink());
  const std::vector<double> at_origin = sums.collect(lattice_->ranks);
  for (std::size_t f = 0; f < fields; ++f) {
    typical[2 * f] = at_origin[moment_sums * f + sum_phi];
    typical[2 * f + 1] = at_origin[moment_sums * f + sum_pi];
  }
  kernels_->add_moments(tuning, state, sites_.whole, typical, sums.sink());
  const std::vector<double> means = means_of(sums);

  SingletMoments all{{}, {&means[moment_sums * fields], means.data() + means.size()}};
  for (std::size_t f = 0; f < fields; ++f) {
    const double* const own = &means[moment_sums * f];
    all.fields.push_back({Moments::about(typical[2 * f], own[sum_phi], own[sum_phi_squared]),
                          Moments::about(typical[2 * f + 1], own[sum_pi], own[sum_pi_squared]),
                          own[sum_gradient_squared]});
  }
  return all;
}

void ScalarFields::write(const Moment& moment, const Density& density, const Block& target) {
  const Observation state = observe(moment);
  TuningContext tuning = begin_tuning("scalars.density");
  kernels_->write(tuning, state, density, target);
}

}  // namespace templat::detail
