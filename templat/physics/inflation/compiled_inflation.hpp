#pragma once

// The kernels of inflation, compiled for one potential.

#include "templat/lattice/row_sums.hpp"
#include "templat/lattice/site_sweep.hpp"
#include "templat/physics/inflation/delta_n_kernel.hpp"
#include "templat/physics/inflation/gravity_kernels.hpp"
#include "templat/physics/scalars/potential_at_sites.hpp"

namespace templat::detail {

/// A model of real scalars as gravity_kernels.hpp asks.
template <typename Model>
struct ModelSlopes {
  using V = Lanes<double>;
  static constexpr int batch = variable_count<Model>;
  static constexpr int most_fields = batch;

  Model model;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int fields() { return batch; }

  template <typename FieldAt>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, batch + 1> operator()(int /*first*/, const FieldAt& field_at) const {
    return lane_by_lane<double, batch + 1>(all_of(field_at), SlopesAndValue<Model, double>{model});
  }

  template <typename FieldAt>
  KOKKOS_FORCEINLINE_FUNCTION V masses(const FieldAt& field_at) const {
    return lane_by_lane<double, 1>(all_of(field_at), Masses{model})[0];
  }

 private:
  struct Masses {
    const Model& model;

    KOKKOS_FORCEINLINE_FUNCTION Array<double, 1> operator()(const Array<double, batch>& phi) const {
      const Array<double, batch> curvatures = curvatures_at(model, phi);
      double sum = 0;
      TEMPLAT_UNROLL
      for (int f = 0; f < batch; ++f) sum += std::fabs(curvatures[f]);
      return {sum};
    }
  };

  template <typename FieldAt>
  KOKKOS_FORCEINLINE_FUNCTION static Array<V, batch> all_of(const FieldAt& field_at) {
    Array<V, batch> phi;
    TEMPLAT_UNROLL
    for (int f = 0; f < batch; ++f) phi[f] = field_at(f);
    return phi;
  }
};

template <typename Slopes>
class KernelsOfInflation final : public InflationKernels {
  static constexpr int batch = Slopes::batch;

 public:
  /// `memory` is what the potential points to.
  KernelsOfInflation(const Slopes& slopes, std::string problem, Buffer memory = {})
      : slopes_(slopes), problem_(std::move(problem)), memory_(std::move(memory)) {}

  [[nodiscard]] std::string problem() const override { return problem_; }
  [[nodiscard]] SumsOfBatch layout() const override { return {batch}; }

  void add_field_sums(const ScalarFields& scalars, const Box<3>& sites, bool with_masses,
                      const ExactSink& sink) const override {
    const SweepGrid& grid = scalars.state.grid();
    const auto fields = ArraySet<double>::of(scalars.fields());
    const Stencil<double> stencil(grid, scalars.universe().geometry.radius);
    with_radius(scalars, [&]<int Radius>(std::integral_constant<int, Radius> /*radius*/) {
      sum_rows<double>("gravity.sums", grid, sites, sink,
                       Several<FieldSums<Slopes, Radius>>{{slopes_, stencil, fields}, slopes_.fields() / batch},
                       Several<MassSum<Slopes>>{{slopes_, fields}, with_masses ? 1 : 0});
    });
  }

  void add_momentum_sums(const ScalarFields& scalars, const ExactSink& sink) const override {
    const State& state = scalars.state;
    for (int first = 0; first < slopes_.fields(); first += batch)
      sweep_sites<double>("gravity.momenta", state.decomposition(), state.grid(), state.sites().whole,
                          MomentumSums<batch>{ArraySet<double>::of(scalars.momenta()), first},
                          sink.from(first / batch * layout().count_of_momenta()));
  }

  bool take_stage(TuningContext& tuning, const GravityStage& stage) const override {
    const State& state = stage.scalars.state;
    with_radius(stage.scalars, [&]<int Radius>(std::integral_constant<int, Radius> /*radius*/) {
      sweep_sites<double>(tuning, "gravity.stage", state.grid(), state.sites().whole,
                          StageWithGravity<Slopes, Radius>(slopes_, stage), stage.sink);
    });
    return StageWithGravity<Slopes, 1>::sums > 0;
  }

  void count_efolds(const SeparateUniverses& universes) const override {
    const CountEfolds<Slopes> kernel(slopes_, universes);
    Kokkos::parallel_for("delta_n", RangePolicy(0, kernel.items()), kernel);
  }

 private:
  /// A radius known at compile time lets a CPU vectorise the stencil, and a GPU have all loads in flight at once.
  template <typename Launch>
  static void with_radius(const ScalarFields& scalars, const Launch& launch) {
    const int radius = scalars.universe().geometry.radius;
    if (radius == 1) return launch(std::integral_constant<int, 1>());
    radius == 2 ? launch(std::integral_constant<int, 2>()) : launch(std::integral_constant<int, 3>());
  }

  Slopes slopes_;
  std::string problem_;
  Buffer memory_;
};

}  // namespace templat::detail
