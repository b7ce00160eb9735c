#include "templat/core/log.hpp"
#include "templat/cosmology/extras/sector.hpp"
#include "templat/cosmology/extras/site_formula.hpp"
#include "templat/cosmology/scalars/diagnostics.hpp"
#include "templat/cosmology/vacuum.hpp"

namespace templat::detail {
namespace {

/// The amplitudes are listed by r^2, or along a line by r.
struct ListedMode {
  const double* amplitudes;
  RandomStream stream;
  Geometry geometry;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double /*k*/, double r) const {
    return amplitudes[static_cast<std::int64_t>(std::rint(geometry.dimensions == 1 ? r : r * r))] *
           DrawingMode(n, geometry).gaussian(stream);
  }
};

std::int64_t listed_amplitudes(const Geometry& geometry) {
  const std::int64_t half = geometry.side / 2;
  return (geometry.dimensions == 1 ? half : geometry.dimensions * half * half) + 1;
}

/// Leaves in the transform a Gaussian field with that variance per unit ln k, which kCutOff does not cut.
void draw_spectrum(Workbench& bench, const std::string& name, const std::function<double(double)>& spectrum) {
  Physics physics = bench.physics;
  physics.start.cutoff = HUGE_VAL;
  const Geometry& geometry = physics.geometry;
  const int d = geometry.dimensions;
  std::vector<double> amplitudes(listed_amplitudes(geometry));
  for (std::size_t i = 1; i < amplitudes.size(); ++i) {
    const double r = std::pow(static_cast<double>(i), d == 1 ? 1 : 0.5);
    const double variance = spectrum(geometry.k_ir * r);
    if (!(variance >= 0 && std::isfinite(variance)))
      throw InputError("the initial spectrum ", name, " is ", variance, " at k = ", geometry.k_ir * r,
                       ". Make it finite, and not negative.");
    amplitudes[i] =
        geometry.sites() * std::sqrt(variance / (2 * (d == 1 ? 2 : 2 * (d - 1) * std::numbers::pi) * std::pow(r, d)));
  }
  if (*std::max_element(amplitudes.begin(), amplitudes.end()) == 0)
    warn(concat("the initial spectrum ", name, " is 0 for every mode of the lattice, from k = ", geometry.k_ir, " to ",
                std::sqrt(d) * std::numbers::pi / geometry.dx,
                ". Give it power there, with k in units of omega_star."));
  const Buffer listed = Buffer::from_host("start.amplitudes", amplitudes);
  draw_sites(bench.transform, physics, 1,
             ListedMode{listed.data<double>(), RandomStream(physics.start.seed, name), geometry});
  fence();
}

/// The Bose-Einstein part of a free field's spectrum, or of its time derivative's.
std::function<double(double)> thermal_spectrum(const Physics& physics, const ExtraStart& extra, double a,
                                               bool derivative) {
  const double mass_squared = std::max(physics.initial_masses_squared()[extra.field], 0.0);
  const double scale = std::pow(a, derivative ? 2 * physics.facts.units.alpha - 4 : -2) /
                       (2 * std::pow(std::numbers::pi, 2) * physics.beta() * physics.initial_metric(extra.field));
  return [=, temperature = extra.temperature.value_or(0)](double k) {
    const double omega = std::sqrt(k * k + a * a * mass_squared);
    return scale * k * k * k * (derivative ? omega : 1 / omega) / std::expm1(omega / (a * temperature));
  };
}

struct Bubbles {
  const double* centres;
  int count;
  double radius;
  double width;
  double height;
  Index<3> origin;
  double dx;
  double length;

  KOKKOS_INLINE_FUNCTION double operator()(const Index<3>& site) const {
    double sum = 0;
    for (int bubble = 0; bubble < count; ++bubble) {
      double squared = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double apart = dx * static_cast<double>(origin[axis] + site[axis]) - centres[3 * bubble + axis];
        squared += std::pow(apart - length * std::rint(apart / length), 2);
      }
      sum += height / 2 * (1 - std::tanh((std::sqrt(squared) - radius) / width));
    }
    return sum;
  }
};

void write_bubbles(Workbench& bench, const ExtraStart& extra) {
  const Geometry& geometry = bench.physics.geometry;
  const auto count = static_cast<int>(extra.bubbles[0]);
  const double length = geometry.dx * static_cast<double>(geometry.side);
  const Buffer listed = Buffer::from_host("start.bubbles", bubble_centres(bench.physics, extra));
  const Bubbles bubbles{listed.data<double>(), count,
                        extra.bubbles[1],      extra.bubbles[2],
                        extra.bubbles[3],      to_index<3>(bench.lattice->origin),
                        geometry.dx,           length};
  const Block target = bench.transform.sites();
  const auto launch = [&]<typename T>(T /*type*/) {
    for_each_index("start.bubbles", Box<3>{{}, to_index<3>(target.extents)},
                   Store<T, 3, Bubbles>{reinterpret_cast<T*>(target.data), to_index<3>(target.strides), bubbles});
  };
  target.element_bytes == sizeof(float) ? launch(0.0F) : launch(0.0);
  fence();
}

}  // namespace

double start_bytes(const Physics& physics) {
  const std::vector<ExtraStart>& starts = physics.extras.starts;
  const bool lists_amplitudes = std::any_of(starts.begin(), starts.end(),
                                            [](const ExtraStart& each) { return each.spectrum || each.temperature; });
  // On a CPU, the list and the kernels' copy of it share one memory.
  return lists_amplitudes ? (on_gpu ? 1.0 : 2.0) * sizeof(double) * listed_amplitudes(physics.geometry) : 0;
}

std::vector<double> bubble_centres(const Physics& physics, const ExtraStart& extra) {
  const Geometry& geometry = physics.geometry;
  const auto count = static_cast<int>(extra.bubbles[0]);
  const double length = geometry.dx * static_cast<double>(geometry.side);
  const RandomStream random(physics.start.seed, concat("bubbles_", extra.field));
  std::vector<double> centres(3 * count);
  for (int at = 0; at < count * geometry.dimensions; ++at)
    centres[3 * (at / geometry.dimensions) + geometry.axis_of(at % geometry.dimensions)] =
        extra.bubbles.size() > 4 ? extra.bubbles[4 + at] : length * random.uniform(Index<1>{at})[0];
  return centres;
}

void add_to_start(Workbench& bench, Singlets& singlets, const ExtraStart& extra, double a) {
  const auto add = [&](bool derivative) {
    const Block target = derivative ? singlets.pi(extra.field) : singlets.phi(extra.field);
    set_sites(
        target, 0,
        {{1, target}, {derivative ? std::pow(a, 3 - bench.physics.facts.units.alpha) : 1, bench.transform.sites()}});
  };
  const auto name = [&](const char* kind, bool derivative) {
    return concat(kind, bench.physics.facts.names[extra.field], derivative ? "_dot" : "");
  };
  if (extra.temperature) {
    for (const bool derivative : {false, true}) {
      draw_spectrum(bench, name("startTemperature.", derivative),
                    thermal_spectrum(bench.physics, extra, a, derivative));
      add(derivative);
    }
    return;
  }
  if (extra.formula)
    write_formula(bench, *extra.formula);
  else if (extra.spectrum)
    draw_spectrum(bench, name("startSpectrum.", extra.derivative), extra.spectrum);
  else if (!extra.bubbles.empty())
    write_bubbles(bench, extra);
  else
    read_arrays(extra.array_file, *bench.lattice, {{extra.array_name, bench.transform.sites()}});
  std::vector<Row> extremes;
  add_distribution("", "", bench.transform.sites(), true, 0, bench.physics, *bench.lattice, extremes);
  if (std::any_of(extremes[0].quantities.begin(), extremes[0].quantities.end(),
                  [](const Quantity& each) { return !std::isfinite(each.value); }))
    throw InputError(name(extra.formula ? "start." : "the start of ", extra.derivative),
                     " is not finite at some sites. Make it finite from x = 0 to L.");
  add(extra.derivative);
}

}  // namespace templat::detail
