#pragma once

// The two passes of a stage with gravity. The first sums the fields. The second takes the stage with
//   v' = -3 H v + laplacian(phi) / a^2 - dV/dphi - M (phi - mean),
// and sums the new momenta for the next.
//
// They see the potential through a type `Slopes`, which has
//   static constexpr int batch, most_fields: these are equal unless only the run knows the number of fields;
//   int fields() const;
//   Array<V, batch + 1> operator()(int first, field_at) const: the slopes of a batch, and its share of the value;
//   V masses(field_at) const: the sum of the magnitudes of the squared masses.

#include "templat/numerics/row_neighbours.hpp"
#include "templat/physics/inflation/inflation_kernels.hpp"
#include "templat/physics/inflation/two_copy_stage.hpp"
#include "templat/physics/scalars/force.hpp"

namespace templat::detail {

template <typename Slopes, int Radius>
struct FieldSums {
  using V = Lanes<double>;
  static constexpr int batch = Slopes::batch;
  static constexpr int sums = SumsOfBatch{batch}.count_of_fields();

  Slopes slopes;
  Stencil<double> stencil;
  ArraySet<double> fields;
  int first = 0;
  RowNeighbours<Radius> row{};

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FieldSums numbered(int n) const {
    return {slopes, stencil, fields, batch == Slopes::most_fields ? 0 : n * batch};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FieldSums on_row(const Site& start) const {
    return {slopes, stencil, fields, first, {stencil, start}};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    fields.prefetch(first, first + batch, offset + row.to_row(0, Radius));
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    constexpr SumsOfBatch layout{batch};
    Array<V, sums> terms{};
    TEMPLAT_UNROLL
    for (int c = 0; c < batch; ++c) {
      const auto ahead = [&](int axis, int steps) { return fields(first + c, row.at(site, axis, steps)); };
      const V centre = terms[layout.values() + c] = fields(first + c, site.offset);
      terms[SumsOfBatch::gradients_squared] += stencil.template differences<Radius>(centre, ahead).gradient_squared;
    }
    const Array<V, batch + 1> potential = slopes(first, [&](int f) { return fields(f, site.offset); });
    terms[SumsOfBatch::potential] = potential[batch];
    TEMPLAT_UNROLL
    for (int c = 0; c < batch; ++c) terms[layout.slopes() + c] = potential[c];
    return terms;
  }
};

template <typename Slopes>
struct MassSum {
  static constexpr int sums = 1;

  Slopes slopes;
  ArraySet<double> fields;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<double>, 1> operator()(const Site& site) const {
    return {slopes.masses([&](int f) { return fields(f, site.offset); })};
  }
};

template <int Batch>
KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<double>, Batch + 1> momentum_terms(const Array<Lanes<double>, Batch>& momenta) {
  Array<Lanes<double>, Batch + 1> terms{};
  TEMPLAT_UNROLL
  for (int c = 0; c < Batch; ++c) {
    terms[SumsOfBatch::momenta_squared] = multiply_add(momenta[c], momenta[c], terms[SumsOfBatch::momenta_squared]);
    terms[SumsOfBatch::first_momentum + c] = momenta[c];
  }
  return terms;
}

template <int Batch>
struct MomentumSums {
  static constexpr int sums = Batch + 1;

  ArraySet<double> momenta;
  int first;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<double>, sums> operator()(const Site& site) const {
    return momentum_terms<Batch>(momenta.values<Batch>(first, site.offset));
  }
};

template <typename Slopes, int Radius>
class StageWithGravity {
  using V = Lanes<double>;
  static constexpr int batch = Slopes::batch;
  static constexpr bool has_one_batch = batch == Slopes::most_fields;

 public:
  static constexpr int sums = has_one_batch ? batch + 1 : 0;
  static constexpr int resident_teams = batch <= 2 ? 2 : 1;

  StageWithGravity(const Slopes& slopes, const GravityStage& given)
      : slopes_(slopes),
        stencil_(given.scalars.state.grid(), given.scalars.universe().geometry.radius),
        stage_(given.scalars.group, given.stage, scalar_velocity(given.scalars.universe())(given.stage.a)),
        force_(given.scalars.universe(), given.stage.a),
        friction_((given.scalars.universe().momentum_power() - 3) * given.stage.hubble) {
    std::copy(given.fields.begin(), given.fields.end(), gravity_.values);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    const auto field_at = [&](int f) { return stage_.fields(f, site.offset); };
    V along_velocity{};
    V along_pull{};
    for (int f = 0; f < slopes_.fields(); ++f) {
      const V excess = field_at(f) - gravity_[f].mean;
      along_velocity = add_scaled(gravity_[f].term.velocity, excess, along_velocity);
      along_pull = add_scaled(gravity_[f].term.pull, excess, along_pull);
    }
    Array<V, batch> momenta;
    for (int first = 0; first < slopes_.fields(); first += batch) {
      // Everything is loaded before the potential's functions branch, so that a GPU waits only once.
      Array<TwoCopyStage::Old, batch> old;
      Array<V, batch> centres;
      Array<V, batch> laplacians;
      TEMPLAT_UNROLL
      for (int c = 0; c < batch; ++c) {
        const auto around = [&](int axis, int steps) {
          return stage_.fields(first + c, stencil_.near(site, axis, steps));
        };
        old[c] = stage_.load(first + c, site);
        centres[c] = field_at(first + c);
        laplacians[c] = stencil_.template differences<Radius>(centres[c], around).laplacian;
      }
      const Array<V, batch + 1> potential = slopes_(first, field_at);
      TEMPLAT_UNROLL
      for (int c = 0; c < batch; ++c) {
        const GravityTerm& own = gravity_[first + c].term;
        const V slope = add_scaled(own.velocity, along_pull, add_scaled(own.pull, along_velocity, potential[c]));
        momenta[c] = stage_.store(first + c, site, centres[c], old[c],
                                  add_scaled(friction_, old[c].momentum, force_(laplacians[c], slope)));
      }
    }
    if constexpr (has_one_batch)
      return momentum_terms<batch>(momenta);
    else
      return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    stage_.prefetch(slopes_.fields(), offset, stencil_.weights.radius * plane);
  }
  void after_row(std::int64_t offset, std::int64_t length) const { stage_.wrap_row(slopes_.fields(), offset, length); }

 private:
  Slopes slopes_;
  Stencil<double> stencil_;
  TwoCopyStage stage_;
  ScalarForce<double> force_;
  double friction_;
  Array<GravitatingField, Slopes::most_fields> gravity_{};
};

}  // namespace templat::detail
