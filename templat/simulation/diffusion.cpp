#include "templat/simulation/diffusion.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/cosmology/background/background_rows.hpp"
#include "templat/cosmology/random_modes.hpp"

namespace templat::detail {
namespace {

std::vector<Row> diffusion_rows(Matter& matter, const std::vector<std::string>& wanted) {
  std::vector<Row> rows = all_rows(matter.measure({}), matter.universe, 0);
  std::erase_if(rows, [&](const Row& row) { return std::count(wanted.begin(), wanted.end(), row.series) == 0; });
  for (Row& row : rows) row.series += diffusion_suffix;
  return rows;
}

void clear_momenta(State& state) {
  for (const ArrayGroup& group : state.groups) {
    mark_changed(group.momenta);
    for (const SharedStorage& momentum : group.momenta) set_sites(momentum->owned(), 0);
  }
}

}  // namespace

void require_stable_diffusion(const Diffusion& diffusion, const Geometry& geometry, const std::string& origin) {
  if (const double limit = diffusion.scheme.decay_bound / diffusion.fastest_decay; diffusion.dt >= limit)
    throw InputError(origin, ": dtdiff = ", diffusion.dt, " is unstable: with dx = ", geometry.dx, ", ",
                     diffusion.scheme.name, " needs dtdiff < ", limit, ". Lower it, or use a coarser lattice.");
}

void diffuse(const Diffusion& settings, Matter& matter, const DiffusionObserver& observe, const Instant& start) {
  matter.state.is_diffusing = true;
  matter.engine().set_time({start.t, 1, start.hubble});
  for (std::int64_t step = 0;; ++step) {
    const bool last = step == settings.steps;
    const bool averages = observe && (last || step % settings.averages == 0);
    const bool snapshots = observe && (last || step % settings.snapshots == 0);
    if (last || averages || snapshots) clear_momenta(matter.state);
    if (averages || snapshots)
      observe(static_cast<double>(step) * settings.dt,
              averages ? diffusion_rows(matter, settings.series) : std::vector<Row>(), snapshots);
    if (last) break;
    for (const RungeKuttaStage& stage : settings.scheme.stages)
      matter.engine().diffuse({.keep = stage.keep, .dt = settings.dt, .advance = stage.advance});
  }
  matter.state.is_diffusing = false;
  matter.engine().set_time(start);
}

}  // namespace templat::detail
