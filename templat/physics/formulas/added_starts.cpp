// What the keys start.<field>, startSpectrum.<field> and their like add to the start of the scalars and gauge fields.

#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/formulas/profiles.hpp"
#include "templat/physics/gauge/coupling_passes.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

/// The Bose-Einstein part of a free field's spectrum, or of its time derivative's.
std::function<double(double)> thermal_spectrum(const ScalarPhysics& physics, const AddedStart& added, double a,
                                               bool derivative) {
  const Universe& universe = physics.universe;
  const int f = added.part.scalar;
  const int k = f - physics.content.singlets;
  const double mass_squared =
      std::max(k < 0 ? physics.initial_masses_squared()[f]
                     : physics.initial_mass_squared(k, added.part.array - physics.content.charged_array(k)),
               0.0);
  const double scale = std::pow(a, derivative ? 2 * universe.units.alpha - 4 : -2) /
                       (2 * std::pow(std::numbers::pi, 2) * universe.beta() * (k < 0 ? physics.initial_metric(f) : 2));
  return [=, temperature = added.temperature.value_or(0)](double k) {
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

/// Three coordinates for each bubble, along the axes of the lattice.
std::vector<double> bubble_centres(const Universe& universe, const AddedStart& added) {
  const Geometry& geometry = universe.geometry;
  const auto count = static_cast<int>(added.bubbles[0]);
  const double length = geometry.dx * static_cast<double>(geometry.side);
  const RandomStream random(universe.seed, concat("bubbles_", added.part.momentum));
  std::vector<double> centres(3 * count);
  for (int at = 0; at < count * geometry.dimensions; ++at)
    centres[3 * (at / geometry.dimensions) + geometry.axis_of(at % geometry.dimensions)] =
        added.bubbles.size() > 4 ? added.bubbles[4 + at] : length * random.uniform(Index<1>{at})[0];
  return centres;
}

void write_bubbles(Workbench& bench, const AddedStart& added) {
  const Geometry& geometry = bench.universe.geometry;
  const auto count = static_cast<int>(added.bubbles[0]);
  const double length = geometry.dx * static_cast<double>(geometry.side);
  std::vector<double> centres = bubble_centres(bench.universe, added);
  for (int bubble = 0; bubble < count && added.part.link_axis >= 0; ++bubble)
    centres[3 * bubble + added.part.link_axis] -= geometry.dx / 2;
  const Buffer listed = Buffer::from_host("start.bubbles", centres);
  const Bubbles bubbles{listed.data<double>(), count,
                        added.bubbles[1],      added.bubbles[2],
                        added.bubbles[3],      to_index<3>(bench.lattice->origin),
                        geometry.dx,           length};
  const Block target = bench.transform.sites();
  const auto launch = [&]<typename T>(T /*type*/) {
    for_each_index("start.bubbles", Box<3>{{}, to_index<3>(target.extents)},
                   Store<T, 3, Bubbles>{reinterpret_cast<T*>(target.data), to_index<3>(target.strides), bubbles});
  };
  target.element_bytes == sizeof(float) ? launch(0.0F) : launch(0.0);
  fence();
}

/// The profiles of bubbles add up, so where two overlap the field overshoots the true vacuum.
std::optional<std::string> overlap_of_bubbles(const ScalarPhysics& physics, const AddedStart& added) {
  const Universe& universe = physics.universe;
  const std::vector<double> centres = bubble_centres(universe, added);
  const double length = universe.geometry.dx * static_cast<double>(universe.geometry.side);
  const double diameter = 2 * added.bubbles[1];
  for (std::size_t i = 0; i < centres.size(); i += 3)
    for (std::size_t j = 0; j < i; j += 3) {
      double squared = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double apart = centres[i + axis] - centres[j + axis];
        squared += std::pow(apart - length * std::rint(apart / length), 2);
      }
      if (squared >= diameter * diameter) continue;
      return concat("bubbles ", j / 3 + 1, " and ", i / 3 + 1, " of startBubbles.", added.part.name,
                    " overlap, since their centres are ", rounded(std::sqrt(squared), 3),
                    " apart. Their profiles add up there, to as much as twice the height. Give centres at least ",
                    diameter, " apart after the height", added.bubbles.size() > 4 ? "." : ", or try another baseSeed.");
    }
  return std::nullopt;
}

class AddedStarts final : public UndemandingSector {
 public:
  AddedStarts(SectorSetup& setup, std::vector<AddedStart> starts)
      : UndemandingSector(setup),
        scalars_(scalars_of(setup.matter)),
        gauge_(setup.matter.find<GaugeSector>()),
        starts_(std::move(starts)) {
    declare_needs_of_starts(setup, starts_);
    if (gauge_ == nullptr) return;
    GaugeFields& fields = gauge_->fields;
    fields.has_added_links = std::any_of(starts_.begin(), starts_.end(), [](const AddedStart& added) {
      return added.part.is_colour && !added.derivative;
    });
    fields.start_turns_links = fields.start_turns_links || fields.has_added_links;
    fields.start_needs_gauss_laws = fields.start_needs_gauss_laws || disturbs_gauss_laws();
    // The momentum that a gauge field's velocity gives may hold the scalars, so they come first.
    std::stable_partition(starts_.begin(), starts_.end(),
                          [](const AddedStart& added) { return added.part.scalar >= 0; });
  }

  void start(const Instant& now) override {
    for (const AddedStart& added : starts_) added.temperature ? add_thermal(added, now.a) : add_profile(added, now.a);
  }

  void add_outlook(Outlook& outlook) const override {
    for (const AddedStart& added : starts_) {
      if (const auto fault = added.bubbles.empty() ? std::nullopt : overlap_of_bubbles(scalars_.physics, added))
        outlook.faults.push_back(*fault);
      if (added.derivative && matter().diffusion)
        outlook.faults.push_back(concat("doDiffusion ends with all fields at rest, so the start of ", added.part.name,
                                        "_dot has no effect. Remove one of the two."));
    }
  }

 private:
  [[nodiscard]] bool disturbs_gauss_laws() const {
    return std::any_of(starts_.begin(), starts_.end(), [&](const AddedStart& added) {
      const int f = added.part.scalar;
      return f < 0 || scalars_.physics.is_charged[f] || (f == 0 && gauge_->fields.content.axions > 0);
    });
  }

  /// Adds the sites of the transform to a field, or to its time derivative.
  void add_sites(const FieldPart& part, bool derivative, double a) {
    if (derivative && part.scalar < 0) multiply_by_function(gauge_->fields, part.momentum, bench().transform.sites());
    FieldStorage& target =
        derivative ? *scalars_.fields.momenta()[part.momentum] : *scalars_.fields.fields()[part.array];
    const double to_momentum =
        part.scalar >= 0 ? std::pow(a, 3 - universe().units.alpha) : 1 / velocity_of(gauge_->fields, part, a);
    target.begin_writing();
    set_sites(target.owned(), 0, {{1, target.owned()}, {derivative ? to_momentum : 1, bench().transform.sites()}});
  }

  void add_thermal(const AddedStart& added, double a) {
    for (const bool derivative : {false, true}) {
      draw_spectrum(bench(), AddedStart{added.part, derivative}.key("startTemperature."),
                    thermal_spectrum(scalars_.physics, added, a, derivative));
      add_sites(added.part, derivative, a);
    }
  }

  void add_profile(const AddedStart& added, double a) {
    added.bubbles.empty() ? write_profile(matter(), added) : write_bubbles(bench(), added);
    require_finite_start(bench(), added);
    add_sites(added.part, added.derivative, a);
  }

  ScalarSector& scalars_;
  GaugeSector* gauge_;  ///< Null if the model has only real scalars.
  std::vector<AddedStart> starts_;
};

const RegisterKind start_kind({SectorKind::starts, declare_start_keys, [](SectorSetup& setup) {
                                 if (auto starts = read_added_starts(setup); !starts.empty())
                                   setup.add<AddedStarts>(std::move(starts));
                               }});

}  // namespace
}  // namespace templat::detail
