#include "templat/simulation/diffusion.hpp"

#include "templat/cosmology/general/fields.hpp"
#include "templat/cosmology/vacuum.hpp"
#include "templat/simulation/background_rows.hpp"
#include "templat/simulation/stability.hpp"

namespace templat::detail {
namespace {

std::vector<Row> diffusion_rows(Matter& matter, const Physics& physics) {
  const std::vector<std::string> wanted = diffusion_series(physics.facts.content);
  std::vector<Row> rows;
  for (Row& row : all_rows({.averages = matter.averages({})}, physics, 0)) {
    row.series += diffusion_suffix;
    if (std::count(wanted.begin(), wanted.end(), row.series) > 0) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

std::vector<std::string> diffusion_series(const Content& content) {
  std::vector<std::string> names{"energies", "norm"};
  if (content.local_strings > 0)
    names = {"energies", "Re_cmplx_scalar_0", "Im_cmplx_scalar_0", "norm_cmplx_scalar_0", "norm_U1_0"};
  for (std::string& name : names) name += diffusion_suffix;
  return names;
}

void require_stable_diffusion(const RunSettings& settings, const std::string& origin) {
  const DiffusionSettings& diffusion = *settings.diffusion;
  const double rate = largest_k_squared(settings.physics) +
                      settings.physics.model->largest_mass_squared(settings.physics.initial_masses_squared());
  if (const double limit = diffusion.scheme.decay_bound / rate; diffusion.dt >= limit)
    throw InputError(origin, ": dtdiff = ", diffusion.dt, " is unstable: with dx = ", settings.physics.geometry.dx,
                     ", ", diffusion.scheme.name, " needs dtdiff < ", limit, ". Lower it, or use a coarser lattice.");
}

void diffuse(const DiffusionSettings& settings, Matter& matter, const DiffusionObserver& observe) {
  auto& fields = dynamic_cast<GeneralFields&>(matter.dynamics());
  const Content& content = fields.physics().facts.content;
  fields.set_diffusing(true);
  for (std::int64_t step = 0;; ++step) {
    const bool last = step == settings.steps;
    const bool averages = observe && (last || step % settings.averages == 0);
    const bool snapshots = observe && (last || step % settings.snapshots == 0);
    for (int array = 0; array < content.momentum_arrays() && (last || averages || snapshots); ++array)
      set_sites(fields.momentum(array), 0);
    if (averages || snapshots)
      observe(static_cast<double>(step) * settings.dt,
              averages ? diffusion_rows(matter, fields.physics()) : std::vector<Row>(), snapshots);
    if (last) break;
    for (const RungeKuttaStage& stage : settings.scheme.stages)
      fields.flow({.keep = stage.keep, .dt = settings.dt, .advance = stage.advance});
  }
  fields.set_diffusing(false);
}

}  // namespace templat::detail
