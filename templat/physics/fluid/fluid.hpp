#pragma once

// The arrays of the fluid, and how its kernels get at them.

#include "templat/physics/fluid/fluid_keys.hpp"
#include "templat/physics/fluid/recovery.hpp"

namespace templat_fluid {

inline constexpr const char* energy_unit = "f_star^2 omega_star^2";

/// What a kernel is given of the fluid at its sites. The parts of S and z are those along the axes of the lattice.
template <typename T>
struct FluidSite {
  const Recovery<T>& recovery;
  Array<Lanes<T>, 5> state;  ///< E, S, and the time at which a wall arrives.
  Primitives<Lanes<T>> primitives;
};

template <typename T, typename Kernel>
struct WithFluid {
  Recovery<T> recovery;
  Kernel kernel;

  template <typename... Others>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Site& site, const SiteValue<T>& energy, const SiteValue<T>& first,
                                              const SiteValue<T>& second, const SiteValue<T>& third,
                                              const SiteValue<T>& arrival, const Others&... others) const {
    const Array<Lanes<T>, 5> state{energy(site), first(site), second(site), third(site), arrival(site)};
    return kernel(site, FluidSite<T>{recovery, state, recovery(state)}, others...);
  }
};

template <typename T>
class Fluid {
 public:
  static constexpr const char* energy = "fluid_E";
  static constexpr const char* arrival = "fluid_t_c";
  // Numbers that the start sets.
  static constexpr const char* least_energy = "fluid_least_energy";
  static constexpr const char* false_vacuum = "fluid_false_vacuum";
  static constexpr const char* wall_speed = "fluid_wall_speed";
  /// Bubbles count their times from this. A run that loads the state may have another t0.
  static constexpr const char* first_time = "fluid_first_time";

  /// Reads the keys, and declares the arrays.
  explicit Fluid(SectorSetup& setup) : keys(read_fluid_keys(setup)), state(setup.state), universe(setup.universe) {
    state.add_conserved(energy);
    for (int part = 0; part < 3; ++part) state.add_conserved(momentum(part));
    if (keys.is_higgsless) state.add_fixed(arrival);
    for (const char* number : {least_energy, false_vacuum, wall_speed, first_time}) state.add_number(number);
    need_work_space(3);
  }

  /// Its part x, y or z.
  static std::string momentum(int part) { return concat("fluid_S_", part); }
  static std::string work(int number) { return concat("fluid_work_", number); }
  void need_work_space(int count) {
    for (; work_arrays_ < count; ++work_arrays_) state.add_scratch(work(work_arrays_));
  }

  [[nodiscard]] Field<T, 3>& field(const std::string& name) const { return state.field<T>(name); }
  /// E, and then the parts of S along the axes of the lattice.
  [[nodiscard]] std::vector<std::string> variables() const {
    std::vector<std::string> names(4, energy);
    for (int part = 0; part < 3; ++part) names[1 + universe.geometry.axis_of_part(part)] = momentum(part);
    return names;
  }
  /// Without a vacuum energy, any array will do for the times of arrival.
  [[nodiscard]] std::string arrivals() const { return keys.is_higgsless ? arrival : energy; }

  [[nodiscard]] Recovery<T> recovery(const Instant& now) const {
    return {.w = static_cast<T>(keys.w),
            .least_energy = static_cast<T>(state.number(least_energy)),
            .false_vacuum = static_cast<T>(keys.is_higgsless ? std::pow(now.a, 4) * state.number(false_vacuum) : 0),
            .time = static_cast<T>(now.t - state.number(first_time)),
            .cells_per_time = static_cast<T>(state.number(wall_speed) / universe.geometry.dx)};
  }

  /// As sweep_sites, but the kernel takes a FluidSite after the Site, and the result is the means of its terms.
  template <typename Kernel, typename... Fields>
  std::vector<double> sweep(const std::string& label, const Instant& now, const Kernel& kernel,
                            const Fields&... fields) const {
    const std::vector<std::string> names = variables();
    const auto at = [&](int variable) { return pointwise(field(names[variable])); };
    std::vector<double> means = sweep_sites<T>(label, WithFluid<T, Kernel>{recovery(now), kernel}, at(0), at(1), at(2),
                                               at(3), pointwise(field(arrivals())), fields...);
    for (double& mean : means) mean /= universe.geometry.sites();
    return means;
  }

  const FluidKeys keys;
  State& state;
  const Universe& universe;

 private:
  int work_arrays_ = 0;
};

}  // namespace templat_fluid
