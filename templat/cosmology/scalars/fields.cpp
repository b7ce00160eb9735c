#include "templat/cosmology/scalars/fields.hpp"

#include <algorithm>

#include "templat/cosmology/scalars/row_sweep.hpp"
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

std::vector<Peeled<3>> thread_tiles(const SweepGrid& grid) {
  const std::int64_t threads = host_concurrency();
  const auto cost = [&](std::int64_t slabs) {
    return (divide_up(grid.extents[0], slabs) + 1) * (divide_up(grid.extents[1], threads / slabs) + 1);
  };
  std::int64_t slabs = threads;
  for (std::int64_t fewer = threads - 1; fewer >= 1; --fewer)
    if (threads % fewer == 0 && cost(fewer) < cost(slabs)) slabs = fewer;

  std::vector<Peeled<3>> tiles;
  const std::int64_t strips = threads / slabs;
  for (std::int64_t tile = 0; tile < threads; ++tile) {
    const auto corner = [&](int past) {
      return Index<3>{share_begin(grid.extents[0], slabs, tile / strips + past),
                      share_begin(grid.extents[1], strips, tile % strips + past), past * grid.extents[2]};
    };
    tiles.push_back(peel<3>({corner(0), corner(1)}, {1, grid.step(1) == 0 ? 0 : 1, 0}));
  }
  return tiles;
}

ScalarFields::ScalarFields(const ScalarModel& model, Precision precision, std::shared_ptr<const Decomposition> lattice,
                           double dx, double alpha, bool second_copy)
    : kernels_(model.kernels(precision)),
      lattice_(std::move(lattice)),
      real_bytes_(bytes_of(precision)),
      dx_(dx),
      alpha_(alpha) {
  std::vector<Storages*> sets{&phi_, &pi_};
  if (second_copy && kernels_->style() == SweepStyle::march) sets.insert(sets.end(), {&spare_phi_, &spare_pi_});
  for (Storages* set : sets) *set = FieldStorage::make_set(lattice_, real_bytes_, 1, model.scalars());
  grid_ = {to_index<3>(lattice_->local),
           to_index<3>(phi_[0]->owned().strides),
           {lattice_->is_split(0), lattice_->is_split(1), false},
           to_index<3>(lattice_->largest_local())};
  sites_ = peel<3>({{}, grid_.extents}, {grid_.split[0] ? 1 : 0, grid_.split[1] ? 1 : 0, 0});
  problem_ = concat(kernels_->problem(lattice_->largest_local()), real_bytes_ == sizeof(float) ? " float" : " double",
                    spare_phi_.empty() ? "" : " two copies");
}

ForceWeights ScalarFields::force_at(double a) const {
  return {std::pow(a, 1 + alpha_) / (dx_ * dx_), std::pow(a, 3 + alpha_)};
}

double ScalarFields::weight_of(const Drift& drift) const { return drift.duration * std::pow(drift.a, alpha_ - 3); }

Block ScalarFields::phi(int field) {
  phi_[field]->begin_writing();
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

void ScalarFields::drift(const Drift& drift) { drift_sites(all_sites(), {weight_of(drift), 0}, phi_); }

EnergySums ScalarFields::sweep(const std::array<Drift, 2>& drifts, const Kick& kick) {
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

  const std::vector<double> sums = sums_.collect(lattice_->ranks);
  const auto sites = static_cast<double>(product(lattice_->extents));
  return {sums[0] / (2 * sites), sums[1] / (2 * sites * dx_ * dx_), sums[2] / sites};
}

}  // namespace templat::detail
