#pragma once

// The fused sweep and its measurements, compiled for one model of real scalars.

#include <algorithm>

#include "templat/lattice/lattice.hpp"
#include "templat/physics/scalars/march_sweep.hpp"
#include "templat/physics/scalars/row_sweep.hpp"
#include "templat/physics/scalars/scalar_model.hpp"
#include "templat/physics/scalars/sweep_measurements.hpp"
#include "templat/tuning/launchers.hpp"

namespace templat::detail {

template <typename Model, typename T, bool Marches>
class CompiledSweepKernels final : public SweepKernels {
 public:
  explicit CompiledSweepKernels(const Model& model) : model_(model) {}

  [[nodiscard]] std::string problem(const Tile& shape) const override { return problem_of<Model>(shape); }

  void sweep(const SweepPass& pass) const override {
    if constexpr (Marches)
      launch_march<Model, T>(model_, pass);
    else
      RowSweep<Model, T>::launch(model_, pass);
  }

  void add_moments(TuningContext& tuning, const Observation& state, const Box<3>& sites,
                   const std::vector<double>& typical, const ExactSink& sink) const override {
    MomentTerms<Model, T> terms{{model_, state}, {}};
    std::copy(typical.begin(), typical.end(), terms.typical.values);
    add_over_sites<MomentTerms<Model, T>::count>(tuning, "scalars.moments", to_shape(state.grid.largest), sites, terms,
                                                 sink);
  }

  void write(TuningContext& tuning, const Observation& state, const Density& density,
             const Block& target) const override {
    WriteDensity<Model, T> kernel{
        {model_, state}, {}, density.potential, reinterpret_cast<T*>(target.data), to_index<3>(target.strides)};
    std::copy(density.fields.begin(), density.fields.end(), kernel.weights.values);
    const std::vector sites{Box<3>{{}, state.grid.extents}};
    if constexpr (on_gpu)
      launch_teams(tuning, "scalars.density", to_shape(state.grid.largest), sites, kernel);
    else
      launch_row_blocks(tuning, "scalars.density", to_shape(state.grid.largest), sites, kernel);
  }

 private:
  const Model& model_;
};

}  // namespace templat::detail
