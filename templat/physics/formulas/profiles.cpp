#include "templat/physics/formulas/profiles.hpp"

#include "templat/core/log.hpp"
#include "templat/cosmology/measure/distribution.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/formulas/site_formula.hpp"

namespace templat::detail {
namespace {

/// The amplitudes of the modes are listed by r^2, or along a line by r.
KOKKOS_INLINE_FUNCTION std::int64_t place_in_list(double r, const Geometry& geometry) {
  return static_cast<std::int64_t>(std::rint(geometry.dimensions == 1 ? r : r * r));
}

std::int64_t listed_amplitudes(const Geometry& geometry) {
  const std::int64_t half = geometry.side / 2;
  return (geometry.dimensions == 1 ? half : geometry.dimensions * half * half) + 1;
}

Buffer amplitudes_for(const Geometry& geometry, const std::string& name,
                      const std::function<double(double)>& spectrum) {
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
  return Buffer::from_host("start.amplitudes", amplitudes);
}

struct ListedMode {
  const double* amplitudes;
  RandomStream stream;
  Geometry geometry;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double /*k*/, double r) const {
    return amplitudes[place_in_list(r, geometry)] * DrawingMode(n, geometry).gaussian(stream);
  }
};

/// The part along one axis of n (n.g) / n^2, or of (g - that) / sqrt(2), for a Gaussian vector g.
struct ProjectedMode {
  const double* amplitudes;
  Array<RandomStream, 3> streams;
  Geometry geometry;
  int axis;
  bool is_along;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double /*k*/, double r) const {
    Complex<double> along{};
    Complex<double> own{};
    for (int d = 0; d < 3; ++d) {
      if (2 * n[d] == geometry.side) return {};
      const Complex<double> part = DrawingMode(n, geometry).gaussian(streams[d]);
      along = along + static_cast<double>(n[d] * n[axis]) / (r * r) * part;
      if (d == axis) own = part;
    }
    return amplitudes[place_in_list(r, geometry)] * (is_along ? along : std::sqrt(0.5) * (own - along));
  }
};

/// A gauge field lies halfway along its link.
Formula at_midpoints(const Formula& formula, int axis, const Geometry& geometry) {
  if (axis < 0) return formula;
  const std::string name = coordinate_names(geometry)[axis];
  return substituted(formula,
                     {{name, {Formula::Kind::sum, 0, 0, "++", {name_formula(name), number_formula(geometry.dx / 2)}}}});
}

void add_transform_to(Matter& matter, const std::string& array) {
  FieldStorage& target = *matter.state.place_of(array).array();
  target.begin_writing();
  set_sites(target.owned(), 0, {{1, target.owned()}, {1, matter.bench().transform.sites()}});
}

}  // namespace

void declare_needs_of_starts(SectorSetup& setup, const std::vector<AddedStart>& starts) {
  bool lists_amplitudes = false;
  for (const AddedStart& added : starts) {
    setup.universe.character.has_shaped_start = true;
    if (added.temperature) setup.universe.character.is_thermal = true;
    if (!added.array_file.empty()) setup.outputs.files_read.push_back(added.array_file);
    lists_amplitudes = lists_amplitudes || added.spectrum || added.temperature;
  }
  // On a CPU, the list and the kernels' copy of it share one memory.
  if (lists_amplitudes)
    setup.state.passing_bytes.emplace_back([&geometry = setup.universe.geometry](double /*array_bytes*/) {
      return (on_gpu ? 1.0 : 2.0) * sizeof(double) * listed_amplitudes(geometry);
    });
}

void draw_spectrum(Workbench& bench, const std::string& name, const std::function<double(double)>& spectrum) {
  const Universe& universe = bench.universe;
  const Buffer listed = amplitudes_for(universe.geometry, name, spectrum);
  draw_sites(bench.transform, universe, 1,
             ListedMode{listed.data<double>(), RandomStream(universe.seed, name), universe.geometry}, false);
  fence();
}

void write_profile(Matter& matter, const AddedStart& added) {
  Workbench& bench = matter.bench();
  if (added.formula)
    write_formula(matter, at_midpoints(*added.formula, added.part.link_axis, matter.universe.geometry));
  else if (added.spectrum)
    draw_spectrum(bench, added.key("startSpectrum."), added.spectrum);
  else
    read_arrays(added.array_file, *bench.lattice, {{added.array_name, bench.transform.sites()}});
}

void require_finite_start(Workbench& bench, const AddedStart& added) {
  std::vector<Row> extremes;
  add_distribution("", "", bench.transform.sites(), true, 0, bench, extremes);
  if (std::any_of(extremes[0].quantities.begin(), extremes[0].quantities.end(),
                  [](const Quantity& each) { return !std::isfinite(each.value); }))
    throw InputError(added.key(added.formula ? "start." : "the start of "),
                     " is not finite at some sites. Make it finite from x = 0 to L.");
}

StartProfile::StartProfile(SectorSetup& setup, const std::string& name)
    : matter_(setup.matter), starts_(read_starts(setup, {{name}}, StartKinds::profiles)) {
  declare_needs_of_starts(setup, starts_);
}

void StartProfile::add_to(const std::string& array) const {
  for (const AddedStart& added : starts_) {
    write_profile(matter_, added);
    require_finite_start(matter_.bench(), added);
    add_transform_to(matter_, array);
  }
}

StartVector::StartVector(SectorSetup& setup, const std::string& along, const std::string& across)
    : matter_(setup.matter),
      name_(along),
      starts_{read_starts(setup, {{along}}, StartKinds::spectra), read_starts(setup, {{across}}, StartKinds::spectra)} {
  for (const std::vector<AddedStart>& each : starts_) declare_needs_of_starts(setup, each);
}

void StartVector::add_to(const std::array<std::string, 3>& arrays) const {
  const Universe& universe = matter_.universe;
  const Geometry& geometry = universe.geometry;
  ProjectedMode mode{nullptr, {}, geometry};
  for (int d = 0; d < 3; ++d) mode.streams[geometry.axis_of_part(d)] = {universe.seed, concat(name_, " ", d)};
  for (const bool is_along : {true, false}) {
    const std::vector<AddedStart>& starts = starts_[is_along ? 0 : 1];
    if (starts.empty()) continue;
    const Buffer listed = amplitudes_for(geometry, starts[0].key("startSpectrum."), [&](double k) {
      double variance = 0;
      for (const AddedStart& added : starts) variance += added.spectrum(k);
      return variance;
    });
    mode.amplitudes = listed.data<double>();
    mode.is_along = is_along;
    for (int d = 0; d < 3; ++d) {
      mode.axis = geometry.axis_of_part(d);
      draw_sites(matter_.bench().transform, universe, 1, mode, false);
      add_transform_to(matter_, arrays[d]);
    }
    fence();
  }
}

}  // namespace templat::detail
