// The vacuum of inflation. With Omega^2 = k^2 + a^2 (V_IJ + M_IJ - (2 - epsilon) H^2) and two sets of Gaussians,
//   phi = c Omega^(-1/2) g1,  v = c Omega^(1/2) g2 / a - H phi,  c^2 = (N / dx)^3 / (4 beta a^2).

#include <cmath>

#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/inflation/effective_k.hpp"
#include "templat/physics/inflation/inflation_keys.hpp"
#include "templat/physics/inflation/linear_spectra.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

constexpr double large_vacuum_share = 0.01;

/// A field's part in one eigenvector of the masses.
struct RandomPart {
  double share;
  RandomStream first;
  RandomStream second;
};

/// A mode of that eigenvector, or of its momentum.
struct VacuumMode {
  EffectiveK k;
  const RandomPart* parts;
  int count;
  Geometry geometry;
  bool fixed;
  double mass_squared;  ///< Times a^2.
  double of_first;
  double of_second;

  KOKKOS_INLINE_FUNCTION Complex<double> operator()(const Index<3>& n, double /*linear_k*/, double /*r*/) const {
    const double root = std::sqrt(std::sqrt(k.squared(n) + mass_squared));
    const DrawingMode mode(n, geometry);
    Complex<double> value{};
    for (const RandomPart* part = parts; part < parts + count; ++part) {
      const Array<Complex<double>, 2> pair = mode.pair(part->first, part->second, fixed);
      value = value + part->share * (of_first / root * pair[0] + of_second * root * pair[1]);
    }
    return value;
  }
};

class BunchDavies final : public UndemandingSector {
 public:
  explicit BunchDavies(SectorSetup& setup) : UndemandingSector(setup), scalars_(scalars_of(setup.matter)) {
    const Homogeneous start(scalars_.physics, universe().expansion, Homogeneous::Clock::efolds);
    if (!(start.hubble > 0)) {
      setup.input.reject("ICtype_S", "needs a positive energy density at the start. Check the initial values.");
      return;
    }
    masses_ = vacuum_masses(start);
    hubble_ = start.hubble;
    const double least = *std::min_element(masses_.values.begin(), masses_.values.end()) * std::pow(universe().a0, 2);
    if (!(effective_k_squared(universe().geometry, 1) + least > 0))
      setup.input.reject("ICtype_S", concat("has no vacuum for the modes below k = ", rounded(std::sqrt(-least), 3),
                                            ", whose squared frequency is negative, and the box has modes down to ",
                                            rounded(std::sqrt(effective_k_squared(universe().geometry, 1)), 3),
                                            ". Raise kIR, or kIROverH to ",
                                            std::ceil(std::max(2 * std::sqrt(-least) / horizon(), least_depth)), "."));
  }

  void start(const Instant& now) override {
    const ScalarPhysics& physics = scalars_.physics;
    const auto count = static_cast<int>(masses_.values.size());
    for (const bool momentum : {false, true}) {
      const Storages& arrays = momentum ? scalars_.fields.momenta() : scalars_.fields.fields();
      mark_changed(arrays);
      // The mean comes last, so that it rounds the fluctuations only once.
      for (const SharedStorage& array : arrays) set_sites(array->owned(), 0);
      for (int vector = 0; vector < count; ++vector) {
        draw(vector, momentum, now.a);
        for (int f = 0; f < count; ++f)
          if (const double share = masses_.vectors[vector * count + f]; share != 0)
            set_sites(arrays[f]->owned(), 0, {{1, arrays[f]->owned()}, {share, bench().transform.sites()}});
      }
      for (int f = 0; f < count; ++f)
        set_sites(arrays[f]->owned(), momentum ? physics.initial_pi(f, now.a) : physics.initial_phi(f),
                  {{1, arrays[f]->owned()}});
    }
  }

  void add_outlook(Outlook& outlook) const override {
    for (const double mass_squared : masses_.values) outlook.vacuum.push_back({1, mass_squared});
    outlook.large_vacuum_share = large_vacuum_share;
    if (const double depth = universe().geometry.k_ir / horizon(); depth < least_depth * (1 - 1e-9))
      outlook.faults.push_back(concat("the longest modes start at k = ", rounded(depth, 3),
                                      " a H, and their vacuum is off by about (a H / k)^3. Raise kIR, or kIROverH to ",
                                      least_depth, " or more, or do not use the lowest bins."));
  }

 private:
  [[nodiscard]] double horizon() const { return universe().a0 * hubble_; }

  /// Leaves one eigenvector's field or momentum in the transform's sites.
  void draw(int vector, bool momentum, double a) {
    const ArrayGroup& group = scalars_.fields.group;
    const std::size_t count = masses_.values.size();
    std::vector<RandomPart> parts;
    for (std::size_t f = 0; f < count; ++f)
      if (const double share = masses_.vectors[vector * count + f]; share != 0)
        parts.push_back({share, RandomStream(universe().seed, group.field_names[f]),
                         RandomStream(universe().seed, group.momentum_names[f])});
    const Buffer listed = Buffer::from_host("start.parts", parts);
    const double size = std::sqrt(unit_variance(universe()) / 4) / a;
    draw_sites(bench().transform, universe(),
               momentum ? universe().momentum_noise * size * a * a * a : universe().field_noise * size,
               VacuumMode{EffectiveK(universe().geometry), listed.data<RandomPart>(), static_cast<int>(parts.size()),
                          universe().geometry, universe().fixes_amplitudes, a * a * masses_.values[vector],
                          momentum ? -hubble_ : 1, momentum ? 1 / a : 0});
    fence();
  }

  ScalarSector& scalars_;
  Eigensystem masses_;
  double hubble_ = 0;
};

void add_bunch_davies(SectorSetup& setup) {
  Universe& universe = setup.universe;
  const bool is_asked_for = scalars_of(setup.matter).physics.has_bunch_davies;
  universe.character.has_inflated = is_asked_for || universe.expansion.counts_efolds;
  if (is_asked_for && setup.saved == nullptr && universe.allows_fluctuations() && setup.input.all_good() &&
      !universe.expansion.is_prescribed() && against_inflation(setup.model).empty())
    setup.add<BunchDavies>();
}

const RegisterKind bunch_davies_kind({SectorKind::first + 2, [](Keys& /*keys*/) {}, add_bunch_davies});

}  // namespace
}  // namespace templat::detail
