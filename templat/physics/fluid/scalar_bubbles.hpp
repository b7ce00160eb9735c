#pragma once

// A transition whose bubbles are put into a scalar, each as a stretched copy of the critical one.

#include "templat/physics/fluid/critical_bubble.hpp"
#include "templat/physics/fluid/scalar_coupling.hpp"
#include "templat/physics/fluid/transition.hpp"

namespace templat_fluid {

/// The broken share b of a cell rises from 0 in the false vacuum to 1 in the true one.
template <typename Real>
struct BrokenShare {
  Real false_vacuum;
  Real per_gap;

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION V operator()(V phi) const {
    return as_share(per_gap * (phi - false_vacuum));
  }
};

/// Writes b. Its terms are b, and b (1 - b) times pi and times the length of the centred differences.
template <typename T>
struct WallTerms {
  BrokenShare<T> broken;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 3> operator()(const Site& site, const SiteReader<T>& phi,
                                                            const SiteValue<T>& pi, const SiteWriter<T>& target) const {
    const Lanes<T> b = broken(phi(site));
    const auto across = [&](int axis) { return phi.ahead(site, axis) - phi.behind(site, axis); };
    target.store(site, b);
    return {b, b * (1 - b) * pi(site), b * (1 - b) * square_root(square_of(across(0), across(1), across(2)))};
  }
};

/// Marks the candidates whose nearest site is on this rank, and is broken already.
template <typename T>
struct MarkBroken {
  Kokkos::View<const double*, MemorySpace> sites;  ///< Three global indices for each.
  Kokkos::View<std::int64_t*, MemorySpace> marks;
  FieldView<const T, 3> phi;
  Layout<3> layout;
  BrokenShare<double> broken;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t candidate) const {
    Index<3> site;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t own = static_cast<std::int64_t>(sites(3 * candidate + axis)) - layout.origin[axis];
      if (own < 0 || own >= layout.extents[axis]) return;
      site[axis] = own + layout.ghosts[axis];
    }
    marks(candidate) = broken(static_cast<double>(phi(site))) > 0.05 ? 1 : 0;
  }
};

/// phi += (1 - b) profile(r), for one bubble after another.
template <typename T>
struct InsertBubbles {
  BubblesOnLattice bubbles;
  Kokkos::View<const double*, MemorySpace> profile;  ///< As CriticalBubble has it.
  double spacing;
  double stretch;
  FieldView<T, 3> phi;
  Layout<3> layout;
  BrokenShare<double> broken;

  /// The cubic with the values and slopes of the two nearest radii.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double height_at(double r) const {
    const double place = r / (stretch * spacing);
    if (2 * (place + 1) >= static_cast<double>(profile.extent(0))) return 0;
    const double s = place - std::floor(place);
    const double* const near = &profile(2 * static_cast<std::int64_t>(place));
    const double rise = near[2] - near[0];
    return near[0] + s * rise + s * (1 - s) * ((1 - s) * (spacing * near[1] - rise) - s * (spacing * near[3] - rise));
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& own) const {
    Index<3> global;
    Index<3> stored;
    for (int axis = 0; axis < 3; ++axis) {
      global[axis] = own[axis] + layout.origin[axis];
      stored[axis] = own[axis] + layout.ghosts[axis];
    }
    double value = phi(stored);
    for (int bubble = 0; bubble < bubbles.count(); ++bubble)
      value += (1 - broken(value)) * height_at(bubbles.distance(bubble, global));
    phi(stored) = static_cast<T>(value);
  }
};

/// Multiplies E and S by the new A over the old, which keeps T and v. Its term counts where A is not positive.
template <typename T>
struct KeepTemperature {
  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 1> operator()(const Site& site, const SiteValue<T>& before,
                                                            const SiteValue<T>& after, const SiteWriter<T>& energy,
                                                            const SiteWriter<T>& x, const SiteWriter<T>& y,
                                                            const SiteWriter<T>& z) const {
    using V = Lanes<T>;
    const V ratio = after(site) / before(site);
    energy.store(site, ratio * energy(site));
    x.store(site, ratio * x(site));
    y.store(site, ratio * y(site));
    z.store(site, ratio * z(site));
    return {before(site) > 0 && after(site) > 0 ? V{} : in_all_lanes<V>(1)};
  }
};

template <typename T>
class ScalarBubbles final : public Transition {
 public:
  ScalarBubbles(SectorSetup& setup, const Fluid<T>& fluid, const ScalarCoupling<T>& coupling)
      : Transition(setup),
        fluid_(fluid),
        coupling_(coupling),
        nucleation_(fluid.keys.nucleation),
        name_(coupling.names[nucleation_.field]) {
    setup.state.add_number(handled);
    if (const auto potential = setup.model_function("potential"); potential && setup.input.all_good())
      solve(setup, *potential);
  }

  void start(const Instant& now) override {
    say(concat("The critical bubble has ", name_, " = ", critical_.centre(), " at its centre, the radius ",
               critical_.radius, " and the action ", critical_.action, ". The vacua are at ", critical_.false_vacuum,
               " and ", critical_.true_vacuum, "."));
    if (is_due(now.t)) insert(now);
  }

  [[nodiscard]] bool is_due(double t) const override { return first_from(last_limit()) < first_from(limit_at(t)); }

  bool insert(const Instant& now) override {
    const auto end = first_from(limit_at(now.t));
    std::vector<Bubble> kept = in_false_vacuum({first_from(last_limit()), end});
    fluid_.state.set_number(handled, limit_at(now.t));
    for (Bubble& bubble : kept) bubble.t = now.t;
    keep(kept);
    if (!kept.empty()) put_in(kept, now);
    if (nucleation_.kind == Nucleation::exponential && end == candidates().end()) watch_last_candidate(now);
    return !kept.empty();
  }

  [[nodiscard]] Walls measure(const Instant& now) const override {
    const double gap = critical_.true_vacuum - critical_.false_vacuum;
    const std::vector<double> totals =
        sweep_sites<T>("fluid.walls", WallTerms<T>{broken<T>()}, fluid_.field(name_),
                       pointwise(fluid_.field("pi_" + name_)), written(fluid_.field(fluid_.work(0))));
    const Geometry& geometry = fluid_.universe.geometry;
    const double to_speed = std::copysign(2 * geometry.dx / (now.a * now.a), gap);
    return {totals[0] / geometry.sites(), totals[2] > 0 ? to_speed * totals[1] / totals[2] : 0};
  }

 private:
  /// The candidates before this time after t0 have had their turn. Unlike a count, it holds for any list of them.
  static constexpr const char* handled = "bubbles_handled_until";

  void solve(SectorSetup& setup, const ModelFunction& potential) {
    const Geometry& geometry = setup.universe.geometry;
    const int f = nucleation_.field;
    std::vector<double> fields = initial_scalars(setup);
    const double first = fields[f];
    const FreeEnergy free_energy = [&](double phi) {
      fields[f] = phi;
      const std::vector<double> v = potential(fields);
      if (!coupling_.radiation) return std::array{v[0], v[1 + f]};
      const std::vector<double> a = (*coupling_.radiation)(fields);
      const double t4 = std::pow(fluid_.keys.temperature, 4);
      return std::array{v[0] - a[0] * t4, v[1 + f] - a[1 + f] * t4};
    };
    critical_ = solve_critical_bubble(free_energy, first, nucleation_.broken_value, geometry.dimensions);
    const double length = geometry.dx * static_cast<double>(geometry.side);
    if (!critical_.fault.empty())
      setup.input.reject("nucleation", concat("finds no critical bubble of ", name_, ": ", critical_.fault, "."));
    else if (critical_.radius > length / 4)
      setup.input.reject("nucleation", concat("finds a critical bubble of the radius ", critical_.radius,
                                              ", which is over a quarter of the box. Raise lSide to ",
                                              std::ceil(4 * critical_.radius), " or more."));
    else if (critical_.radius < 3 * geometry.dx)
      setup.input.warn("nucleation", concat("finds a critical bubble of the radius ", critical_.radius,
                                            ", which is under 3 dx = ", 3 * geometry.dx,
                                            ", so the lattice does not resolve it. Raise N, or use a smaller box."));
  }

  template <typename Real>
  [[nodiscard]] BrokenShare<Real> broken() const {
    return {static_cast<Real>(critical_.false_vacuum),
            static_cast<Real>(1 / (critical_.true_vacuum - critical_.false_vacuum))};
  }

  [[nodiscard]] const std::vector<Bubble>& candidates() const {
    if (candidates_.empty()) candidates_ = candidates_of(nucleation_, fluid_.universe, t0());
    return candidates_;
  }
  [[nodiscard]] double t0() const { return fluid_.state.number(fluid_.first_time); }
  [[nodiscard]] double last_limit() const { return fluid_.state.number(handled); }
  [[nodiscard]] double limit_at(double t) const { return t - t0() + fluid_.universe.dt / 2; }
  [[nodiscard]] auto first_from(double limit) const {
    return std::partition_point(candidates().begin(), candidates().end(),
                                [&](const Bubble& bubble) { return bubble.t - t0() < limit; });
  }

  [[nodiscard]] std::vector<Bubble> in_false_vacuum(const std::vector<Bubble>& due) const {
    const Geometry& geometry = fluid_.universe.geometry;
    std::vector<double> sites(3 * due.size());
    for (std::size_t n = 0; n < due.size(); ++n)
      for (int d = 0; d < geometry.dimensions; ++d)
        sites[3 * n + geometry.axis_of(d)] =
            std::fmod(std::round(due[n].position[d] / geometry.dx), static_cast<double>(geometry.side));
    const Field<T, 3>& phi = fluid_.field(name_);
    const MarkBroken<T> kernel{for_kernels(sites), Kokkos::View<std::int64_t*, MemorySpace>("fluid.marks", due.size()),
                               phi.read(), phi.layout(), broken<double>()};
    Kokkos::parallel_for("fluid.marks", Kokkos::RangePolicy<ExecutionSpace>(0, due.size()), kernel);
    const auto marks = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), kernel.marks);
    phi.lattice().communicator().max({marks.data(), due.size()});
    std::vector<Bubble> kept;
    for (std::size_t n = 0; n < due.size(); ++n)
      if (marks(n) == 0) kept.push_back(due[n]);
    return kept;
  }

  void put_in(const std::vector<Bubble>& kept, const Instant& now) const {
    if (coupling_.radiation) coupling_.write_radiation(0);
    Field<T, 3>& phi = fluid_.field(name_);
    for_each_index("fluid.bubbles", Box<3>{{}, phi.layout().extents},
                   InsertBubbles<T>{{kept, fluid_.universe.geometry},
                                    for_kernels(critical_.profile),
                                    critical_.spacing,
                                    nucleation_.stretch,
                                    phi.write(),
                                    phi.layout(),
                                    broken<double>()});
    Kokkos::fence();
    if (!coupling_.radiation) return;
    coupling_.write_radiation(1);
    const auto variable = [&, names = fluid_.variables()](int number) { return written(fluid_.field(names[number])); };
    const double faults =
        sweep_sites<T>("fluid.keep_heat", KeepTemperature<T>{}, pointwise(fluid_.field(fluid_.work(0))),
                       pointwise(fluid_.field(fluid_.work(1))), variable(0), variable(1), variable(2), variable(3))[0];
    if (faults > 0) coupling_.fail_for_radiation(now.t, faults);
  }

  const Fluid<T>& fluid_;
  const ScalarCoupling<T>& coupling_;
  const Nucleation& nucleation_;
  std::string name_;
  CriticalBubble critical_;
  mutable std::vector<Bubble> candidates_;  ///< Drawn when they are first needed.
};

}  // namespace templat_fluid
