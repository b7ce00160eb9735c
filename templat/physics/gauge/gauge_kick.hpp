#pragma once

// The kick of a model's scalars and U(1) fields. A scalar feels the force of force.hpp, with the covariant Laplacian if
// it is charged. A U(1) field has pi_i' = -a^(alpha - 1) (curl B)_i + 2 beta a^(1 + alpha) e Im(psi* D_i psi), summed
// over the charged fields psi. They share one kernel because they share their loads and phases.

#include "templat/physics/gauge/axion_forces.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/potential_at_sites.hpp"

namespace templat::detail {

template <typename Model, typename T>
class MatterKick {
  using V = Lanes<T>;
  static constexpr int arrays = content_of<Model>().link_array();

 public:
  static constexpr int sums = matter_sums;
  static constexpr int resident_teams = arrays <= 6 ? 2 : 1;

  static void launch(const Model& model, const GaugePass& pass) {
    sweep_sites<T>(pass.tuning, "general.kick", pass.fields.state.grid(), pass.kicked, MatterKick(model, pass),
                   pass.sink);
  }

  MatterKick(const Model& model, const GaugePass& pass)
      : model_(model), state_(pass.fields), kick_(pass, pass.fields.state, pass.fields.group), axion_(pass) {
    const Universe& universe = pass.fields.universe();
    const double alpha = universe.units.alpha;
    const double per_area = 1 / std::pow(universe.geometry.dx, 2);
    const double stretch = pass.fields.scalars.stretch(pass.kick.a);
    force_ = {universe, pass.kick.a, stretch};
    curl_weight_ = static_cast<T>(std::pow(pass.kick.a, alpha - 1) * per_area / stretch);
    current_weight_ = static_cast<T>(2 * universe.beta() * std::pow(pass.kick.a, 1 + alpha) * per_area);
    per_area_ = static_cast<T>(per_area);
    stretch_ = static_cast<T>(stretch);
    electric_weight_ = static_cast<T>(0.5 / universe.beta() * stretch);
    magnetic_weight_ = static_cast<T>(0.5 / universe.beta() * per_area / stretch);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    constexpr GaugeContent content = content_of<Model>();
    const auto slopes = lane_by_lane<T, content.variables() + 1>(variables_at<Model>(state_.fields, site),
                                                                 SlopesAndValue<Model, T>{model_});
    Forces forces;
    TEMPLAT_UNROLL
    for (int g = 0; g != content.u1_fields; ++g) {
      add_u1(content.u1_array(g), site, forces);
      if (content.axions > 0 && g == 0) forces.magnetic = axion_.energy_weight * forces.magnetic;
    }
    TEMPLAT_UNROLL
    for (int f = 0; f != content.singlets; ++f) add_singlet(f, slopes[f], site, forces);
    TEMPLAT_UNROLL
    for (int k = 0; k != content.complex_scalars; ++k)
      add_charged<Algebra::complex>(k, slopes[content.singlets + k], site, forces);
    TEMPLAT_UNROLL
    for (int k = 0; k != content.doublets; ++k)
      add_charged<Algebra::doublet>(content.complex_scalars + k, slopes[content.singlets + content.complex_scalars + k],
                                    site, forces);
    if constexpr (content.axions > 0) axion_.add(state_, content.u1_array(0), site, forces.on);

    const Array<V, arrays> momenta = kick_(0, site, forces.on);
    V kinetic{};
    V electric{};
    TEMPLAT_UNROLL
    for (int c = 0; c < arrays; ++c) {
      V& total = c < content.u1_array(0) ? kinetic : electric;
      total = multiply_add(c < content.singlets ? T(0.5) * momenta[c] : momenta[c], momenta[c], total);
      if (content.axions > 0 && c == content.u1_array(0, 2)) electric = axion_.energy_weight * electric;
    }
    return {kinetic, per_area_ * forces.gradient, stretch_ * slopes[content.variables()], electric_weight_ * electric,
            magnetic_weight_ * forces.magnetic};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    constexpr GaugeContent content = content_of<Model>();
    state_.fields.prefetch(0, arrays, offset + plane);
    if constexpr (content.doublets > 0) state_.fields.prefetch(arrays, content.field_arrays(), offset);
    kick_.prefetch(0, arrays, offset);
    if constexpr (content.axions > 0) state_.momenta.prefetch(0, arrays, offset + plane);
  }

 private:
  struct Forces {
    Array<V, arrays> on;
    V gradient{};
    V magnetic{};
  };

  KOKKOS_FORCEINLINE_FUNCTION void add_singlet(int f, V slope, const Site& site, Forces& forces) const {
    const V centre = state_.fields(f, site.offset);
    V laplacian{};
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const V ahead = state_.fields(f, site.offset + site.up[axis]) - centre;
      laplacian += ahead + (state_.fields(f, site.offset + site.down[axis]) - centre);
      forces.gradient = multiply_add(T(0.5) * ahead, ahead, forces.gradient);
    }
    forces.on[f] = force_(laplacian, slope);
  }

  /// Minus the backward curl of B.
  KOKKOS_FORCEINLINE_FUNCTION void add_u1(int first, const Site& site, Forces& forces) const {
    Array<V, 3> magnetic;
    TEMPLAT_UNROLL
    for (int k = 0; k < 3; ++k) {
      magnetic[k] = state_.magnetic(first, k, site);
      forces.magnetic = multiply_add(magnetic[k], magnetic[k], forces.magnetic);
    }
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const int k = (i + 2) % 3;
      forces.on[first + i] = curl_weight_ * ((magnetic[j] - state_.magnetic(first, j, site, true, false)) -
                                             (magnetic[k] - state_.magnetic(first, k, site, false, true)));
    }
  }

  /// Also adds its current to the U(1) fields.
  template <Algebra Which>
  KOKKOS_FORCEINLINE_FUNCTION void add_charged(int k, V slope, const Site& site, Forces& forces) const {
    constexpr GaugeContent content = content_of<Model>();
    const int first = content.charged_array(k);
    const auto psi = state_.fields.template multiplet<Which>(first, site.offset);
    const auto behind = state_.template differences<Which, false>(content, k, site);
    Multiplet<Which, V> laplacian = behind[0] + behind[1] + behind[2];
    const auto ahead = state_.template differences<Which>(content, k, site);
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      laplacian = laplacian + ahead[axis];
      forces.gradient += norm_squared(ahead[axis]);
      for (int g = 0; g != content.u1_fields; ++g) {
        V& force = forces.on[content.u1_array(g, axis)];
        force = add_scaled(current_weight_ * state_.phase(content, k, g), cross(psi, ahead[axis]), force);
      }
    }
    TEMPLAT_UNROLL
    for (int c = 0; c < psi.size; ++c) forces.on[first + c] = force_(laplacian[c], slope * psi[c]);
  }

  Model model_;
  GaugeState<T> state_;
  MomentumStep<T> kick_;
  AxionForces<T> axion_;
  ScalarForce<T> force_;
  T curl_weight_;
  T current_weight_;
  T per_area_;
  T stretch_;
  T electric_weight_;
  T magnetic_weight_;
};

}  // namespace templat::detail
