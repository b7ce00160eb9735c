#include "templat/physics/gauge/coupling_passes.hpp"

#include "templat/cosmology/random_modes.hpp"
#include "templat/cosmology/stepping/kick_kernels.hpp"
#include "templat/cosmology/stepping/stage_update.hpp"
#include "templat/physics/gauge/gauge_site.hpp"
#include "templat/physics/scalars/force.hpp"

namespace templat::detail {
namespace {

/// A coupling on the links along one axis, or with a negative axis on the sites.
template <typename T>
struct CouplingOfArray {
  GaugeState<T> state;
  int coupling;
  int axis;

  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> operator()(const Site& site) const {
    return axis < 0 ? state.derived(coupling, site.offset) : state.on_link(coupling, 0, with_first_axis(axis, site));
  }
};

/// An array whose velocity is its momentum over a coupling.
template <typename T>
struct UpdateCoupledArray {
  using V = Lanes<T>;
  static constexpr int sums = 0;
  static constexpr int resident_teams = 4;

  StageUpdate<T> update;
  CouplingOfArray<T> coupling;
  int array;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    update.take(array, site, update.momenta(array, site.offset) * reciprocal(coupling(site)));
    return {};
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    update.prefetch_all(array, array + 1, offset);
  }
  void after_row(std::int64_t offset, std::int64_t length) const { update.wrap_rows(array, array + 1, offset, length); }
};

/// Multiplies or divides the sites of a block.
template <typename T>
struct ScaleByCoupling {
  static constexpr int sums = 0;

  CouplingOfArray<T> coupling;
  bool divides;
  T* target;
  Index<3> target_strides;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    T* const here = target + offset_of(site.index, target_strides);
    store_lanes(here, load_lanes(here, site.count) * (divides ? reciprocal(coupling(site)) : coupling(site)),
                site.count);
    return {};
  }
};

void scale_by_function(const GaugeFields& fields, int momentum, bool divides, const Block& sites) {
  const GaugeContent& content = fields.content;
  const bool is_colour = momentum >= content.link_momentum_array();
  const int field = is_colour ? content.su2() : (momentum - content.u1_array(0)) / 3;
  const int axis = is_colour ? (momentum - content.link_momentum_array()) / 3 : (momentum - content.u1_array(0)) % 3;
  if (!content.with_function.has(field)) return;
  fields.observe(false);
  const State& state = fields.state;
  in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
    sweep_sites<T>("couplings.scale", state.decomposition(), state.grid(), state.sites().whole,
                   ScaleByCoupling<T>{{GaugeState<T>(fields), content.function_of(field), axis},
                                      divides,
                                      reinterpret_cast<T*>(sites.data),
                                      to_index<3>(sites.strides)});
  });
}

std::vector<KickKernel> update_kernels(const GaugeFields& fields, const Stage& stage) {
  const GaugeContent& content = fields.content;
  const Universe& universe = fields.universe();
  std::vector<KickKernel> kernels;
  const auto add = [&](int array, int coupling, int axis, double rate) {
    in_precision(universe.precision, [&]<typename T>(T /*type*/) {
      kernels.push_back(at_sites<T>(
          couplings_kernel, fields.state.grid(),
          UpdateCoupledArray<T>{{fields.group, stage, rate}, {GaugeState<T>(fields), coupling, axis}, array}));
    });
  };
  for (int g = 0; g < content.u1_fields; ++g) {
    for (int axis = 0; axis < 3 && content.with_function.has(g); ++axis)
      add(content.u1_array(g, axis), content.function_of(g), axis, std::pow(stage.a, universe.units.alpha - 1));
    if (content.with_mass.has(g))
      add(content.theta_array(g), content.mass_of(g), -1, scalar_velocity(universe)(stage.a));
  }
  return kernels;
}

/// `problem` tells the kernel from the others for the tuner.
void launch(const GaugeFields& fields, const std::string& problem, const KickKernel& kernel) {
  const State& state = fields.state;
  TuningContext tuning = state.begin_tuning(couplings_kernel, concat(" ", fields.problem, " ", problem));
  if (const RowStage* const stage = std::get_if<RowStage>(&kernel))
    sweep_rows(couplings_kernel, state.grid(), state.sites().whole,
               rows_in_block(tuning, state.grid(), 24 * sizeof(double)), {*stage});
  else
    std::get<BoxLaunch>(kernel)(tuning, state.sites().whole);
}

/// The momenta that a split drift reads at neighbouring sites.
Storages momenta_with_functions(const GaugeFields& fields) {
  if (fields.content.with_function.count == 0) return {};
  return {fields.momenta().begin() + fields.content.u1_array(0), fields.momenta().end()};
}

}  // namespace

void write_couplings(const GaugeFields& fields) {
  launch(fields, "write", fields.coupling_kernel(fields, CouplingPass::write, {}));
  mark_changed(fields.coupling_arrays(), Ghosts::row_ends);
}

void drift_coupled_fields(const GaugeFields& fields, const Drifts& drifts) {
  for (const Drift& drift : drifts) {
    if (drift.duration == 0) continue;
    launch(fields, "begin", fields.coupling_kernel(fields, CouplingPass::begin_drift, drift));
    mark_changed(fields.coupling_arrays(), Ghosts::row_ends);
    if (Storages read = momenta_with_functions(fields); !read.empty()) {
      read.insert(read.end(), fields.group.scratch.begin(),
                  fields.group.scratch.begin() + fields.content.with_function.count);
      fields.state.refresh(read, Ghosts::faces_between_ranks);
    }
    launch(fields, "finish", fields.coupling_kernel(fields, CouplingPass::finish_drift, drift));
  }
  mark_changed(fields.fields(), Ghosts::row_ends);
  mark_changed({fields.momenta().begin(), fields.momenta().begin() + fields.content.singlets});
}

void update_coupled_fields(const GaugeFields& fields, const Stage& stage) {
  for (const KickKernel& kernel : update_kernels(fields, stage)) launch(fields, concat("update", stage.kind()), kernel);
}

std::vector<RowStage> coupling_stages(const GaugeFields& fields, const Pass& pass) {
  std::vector<RowStage> stages;
  const auto add = [&](const KickKernel& kernel) -> RowStage& {
    return stages.emplace_back(std::get<RowStage>(kernel));
  };
  if (pass.stage != nullptr) {
    for (const KickKernel& kernel : update_kernels(fields, *pass.stage)) add(kernel);
    return stages;
  }
  fields.state.refresh(momenta_with_functions(fields), Ghosts::row_ends);
  for (const Drift& drift : pass.drifts) {
    if (drift.duration == 0) continue;
    add(fields.coupling_kernel(fields, CouplingPass::begin_drift, drift));
    add(fields.coupling_kernel(fields, CouplingPass::finish_drift, drift)).radius =
        fields.content.with_function.count > 0 ? 1 : 0;
  }
  add(fields.coupling_kernel(fields, CouplingPass::write, {}));
  return stages;
}

void write_velocity(const GaugeFields& fields, int momentum, double factor, const Block& target) {
  const GaugeContent& content = fields.content;
  const int colour = momentum - content.link_momentum_array();
  const bool has_axion = colour >= 0 && content.su2_axions > 0;
  if (has_axion) fields.observe(true);
  const SharedStorage& source =
      has_axion ? fields.group.scratch[content.kinetic_momentum_array() + colour] : fields.momenta()[momentum];
  set_sites(target, 0, {{factor, source->owned()}});
  divide_by_function(fields, momentum, target);
}

void divide_by_function(const GaugeFields& fields, int momentum, const Block& sites) {
  scale_by_function(fields, momentum, true, sites);
}

void multiply_by_function(const GaugeFields& fields, int momentum, const Block& sites) {
  scale_by_function(fields, momentum, false, sites);
}

}  // namespace templat::detail
