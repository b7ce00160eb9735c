#include "templat/physics/scalars/scalar_start.hpp"

#include "templat/core/errors.hpp"
#include "templat/cosmology/keys/tables.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

struct ExternalAmplitudes {
  Spline spectrum;
  double variance;
  ModeCountFactor mode_count;
  bool momentum;

  KOKKOS_INLINE_FUNCTION Amplitudes operator()(double k, double r) const {
    const double amplitude = std::sqrt(variance * larger(spectrum(k), 0.0) * mode_count(r) / 2);
    return {momentum ? 0 : amplitude, momentum ? amplitude : 0};
  }
};

template <typename AmplitudesAt>
struct TwoGaussians {
  AmplitudesAt amplitudes_at;
  RandomStream first;
  RandomStream second;
  Geometry geometry;
  bool fixed;
  std::int64_t known_side = 0;  ///< The modes of a lattice of this size are left out.

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double k, double r) const {
    if (is_mode_of(n, known_side)) return {};
    const Amplitudes amplitudes = amplitudes_at(k, r);
    const DrawingMode mode(n, geometry);
    if (fixed) {
      const Array<Complex<double>, 2> pair = mode.pair(first, second, true);
      return amplitudes[0] * pair[0] + amplitudes[1] * pair[1];
    }
    Complex<double> value{};
    if (amplitudes[0] != 0) value = value + amplitudes[0] * mode.gaussian(first);
    if (amplitudes[1] != 0) value = value + amplitudes[1] * mode.gaussian(second);
    return value;
  }
};

template <typename AmplitudesAt>
TwoGaussians<AmplitudesAt> gaussians_of(const ScalarFields& fields, int array, const AmplitudesAt& amplitudes) {
  const Universe& universe = fields.universe();
  return {amplitudes, RandomStream(universe.seed, fields.group.field_names[array]),
          RandomStream(universe.seed, fields.group.momentum_names[array]), universe.geometry,
          universe.fixes_amplitudes};
}

double noise_factor(const Universe& universe, bool momentum) {
  return momentum ? universe.momentum_noise : universe.field_noise;
}

/// Adds `weight` times the transform's sites to an array of the fields, or of the momenta.
void add_sites(const ScalarFields& fields, int array, bool momentum, double weight, Transform& transform) {
  FieldStorage& target = *(momentum ? fields.momenta() : fields.fields())[array];
  target.begin_writing();
  set_sites(target.owned(), 0, {{1, target.owned()}, {weight, transform.sites()}});
}

/// Its rows are in GeV. The spectrum keeps its first or last value beyond them, and is 0 where it would be negative.
void check_external_spectrum(Parameters& parameters, const std::string& key, const std::vector<NumberRow>& rows,
                             const Universe& universe) {
  const Geometry& geometry = universe.geometry;
  const double unit = universe.units.omega_star;
  const double least = unit * geometry.k_ir;
  const double greatest = unit * std::min(universe.cutoff, std::sqrt(3.0) * std::numbers::pi / geometry.dx);
  const double first = rows.front().values[0];
  const double last = rows.back().values[0];
  const std::string ranges = concat("has k from ", first, " to ", last, " GeV, and the modes of the lattice lie from ",
                                    least, " to ", greatest, " GeV");
  if (last < least * (1 - 1e-6) || first > greatest * (1 + 1e-6))
    parameters.warn(key, ranges + ", so they all take one row. Give k in GeV, over that range.");
  else if (first > least * (1 + 1e-6) || last < greatest * (1 - 1e-6))
    parameters.warn(key, ranges + ", so some take its first or last row. Extend it over that range.");

  for (const auto& [line, values] : rows)
    if (values[1] < 0 || values[2] < 0)
      return parameters.reject(key, concat("has a negative power in its line ", line, ". Correct it, or give 0."));
  for (const std::size_t column : {1, 2}) {
    const std::vector<Knot> knots = spline_through(rows, column);
    for (std::size_t i = 1; i < knots.size(); ++i)
      if (const double k = (knots[i - 1].x + knots[i].x) / 2; knots[i].x > least && knots[i - 1].x < greatest &&
                                                              knots[i - 1].y > 0 && knots[i].y > 0 &&
                                                              spline_at(knots.data(), std::ssize(knots) - 1, k) < 0)
        return parameters.warn(key, concat("falls so steeply that its spline is negative at k = ", k,
                                           " GeV, where the modes then get no power. Give more rows."));
  }
}

}  // namespace

void read_scalar_start(Input& input, ScalarPhysics& physics, bool from_saved_state, const Communicator& ranks) {
  enum { usual, with_matter, network, white_noise, homogeneous, bunch_davies };
  const int type = input.choice(
      "ICtype_S", {"Default", "RandomWithMatter", "DefectsNetwork", "DefectsWhiteNoise", "Homogeneous", "BunchDavies"});
  physics.has_bunch_davies = type == bunch_davies;
  physics.has_default_start = type == usual;
  physics.homogeneous = type == homogeneous;
  physics.network = type == network       ? NetworkStart::correlated
                    : type == white_noise ? NetworkStart::white
                                          : NetworkStart::none;
  if (type != usual && physics.content.singlets == 0 &&
      !(physics.declares_defects && physics.network != NetworkStart::none))
    input.warn_if_given("ICtype_S", "has no effect: this model has no real scalar.");

  Parameters& parameters = input.parameters();
  const Universe& universe = physics.universe;
  physics.external.resize(physics.content.singlets);
  for (std::size_t f = 0; f < physics.external.size(); ++f) {
    const std::string key = concat("ext_PS", f);
    if (lower_case(input.path(key)) == "none" || from_saved_state) continue;
    if (universe.geometry.dimensions != 3) parameters.reject(key, "needs three dimensions. Remove it.");
    if (physics.network != NetworkStart::none || physics.has_bunch_davies)
      parameters.reject(key, "cannot be used with this start. Set ICtype_S = RandomWithMatter, or remove it.");
    if (!parameters.all_good()) continue;
    const std::vector<NumberRow> rows = read_sorted_table(parameters, key, {{"k"}, {"F"}, {"G"}}, ranks);
    parameters.path(key);  // It is recorded as it was typed.
    if (!parameters.all_good()) continue;
    if (physics.fluctuates(static_cast<int>(f)))
      check_external_spectrum(parameters, key, rows, universe);
    else
      parameters.warn_if_given(key, "has no effect with ICtype_S = Homogeneous or kCutOff below kIR.");
    const double unit = universe.units.omega_star;
    ExternalSpectrum& spectrum = physics.external[f].emplace();
    for (const NumberRow& row : rows) {
      spectrum.k.push_back(row.values[0] / unit);
      spectrum.field.push_back(row.values[1] * unit);
      spectrum.derivative.push_back(row.values[2] / unit);
    }
  }
}

void draw_vacuum(const ScalarFields& fields, Transform& transform, int array, bool momentum, const Instant& now,
                 double mass_squared, std::int64_t known_side) {
  const Universe& universe = fields.universe();
  auto modes =
      gaussians_of(fields, array, vacuum_amplitudes(universe, now.a, a_dot_of(now, universe), mass_squared, momentum));
  modes.known_side = known_side;
  draw_sites(transform, universe, known_side > 0 ? 1 : noise_factor(universe, momentum), modes);
}

void add_new_vacuum(const ScalarFields& fields, Transform& transform, const Regridding& regridding, int array,
                    double mass_squared, double metric) {
  for (const bool momentum : {false, true}) {
    draw_vacuum(fields, transform, array, momentum, regridding.now, mass_squared,
                regridding.before.universe().geometry.side);
    add_sites(fields, array, momentum, 1 / std::sqrt(metric), transform);
  }
}

void add_normal_modes(const ScalarFields& fields, Transform& transform, const Eigensystem& modes, const Instant& now,
                      std::int64_t known_side) {
  const int count = fields.physics.content.singlets;
  for (int s = 0; s < count; ++s)
    for (const bool momentum : {false, true}) {
      draw_vacuum(fields, transform, s, momentum, now, modes.values[s], known_side);
      for (int f = 0; f < count; ++f)
        if (known_side > 0 || fields.physics.starts_in_vacuum(f))
          add_sites(fields, f, momentum, modes.vectors[s * count + f], transform);
    }
}

void start_scalars(const ScalarFields& fields, Transform& transform, const Instant& now) {
  const double a = now.a;
  const ScalarPhysics& physics = fields.physics;
  const Universe& universe = physics.universe;
  mark_changed(fields.fields());
  mark_changed(fields.momenta());
  const std::vector<double> masses_squared = physics.initial_masses_squared();
  const bool mixes = physics.content.has_full_metric > 0;
  for (int f = 0; f < physics.content.singlets; ++f) {
    const auto& external = physics.external;
    const bool is_external = !external.empty() && external[f];
    const bool is_network = physics.network_parts.contains(f);
    const bool in_vacuum = !is_network && !is_external;
    if (physics.fluctuates(f) && in_vacuum)
      warn_if_tachyonic(concat(mixes ? "normal mode " : "scalar ", f), masses_squared[f]);
    for (const bool momentum : {false, true}) {
      const Block target = (momentum ? fields.momenta() : fields.fields())[f]->owned();
      const double mean = momentum ? physics.initial_pi(f, a) : physics.initial_phi(f);
      if (is_network ? momentum : !physics.fluctuates(f) || (mixes && in_vacuum)) {
        set_sites(target, mean);
        continue;
      }
      if (is_network)
        physics.draw_network(transform, physics.network_parts.at(f), concat("scalar_", f));
      else if (is_external)
        draw_sites(transform, universe, noise_factor(universe, momentum),
                   gaussians_of(fields, f,
                                ExternalAmplitudes{
                                    Spline(external[f]->k, momentum ? external[f]->derivative : external[f]->field),
                                    unit_variance(universe) * std::pow(a, momentum ? 3 : -3),
                                    ModeCountFactor(universe, transform), momentum}));
      else
        draw_vacuum(fields, transform, f, momentum, now, masses_squared[f]);
      set_sites(target, mean, {{in_vacuum ? 1 / std::sqrt(physics.initial_metric(f)) : 1, transform.sites()}});
    }
  }
  if (mixes && physics.fluctuates(0))
    add_normal_modes(fields, transform, physics.normal_modes(physics.initial_variables()), now);
}

}  // namespace templat::detail
