#pragma once

// The fused sweep and its measurements, compiled for one model of real scalars.

#include <algorithm>

#include "templat/lattice/lattice.hpp"
#include "templat/physics/scalars/march_sweep.hpp"
#include "templat/physics/scalars/row_sweep.hpp"
#include "templat/physics/scalars/scalar_model.hpp"
#include "templat/physics/scalars/steps_sweep.hpp"
#include "templat/physics/scalars/sweep_measurements.hpp"
#include "templat/tuning/launchers.hpp"

namespace templat::detail {

/// `Damps` compiles the sweep with friction too.
template <typename Model, typename T, bool Marches, bool Damps>
class CompiledSweepKernels final : public SweepKernels {
 public:
  using ModelAt = std::function<Model(const ScalarFields&, double a)>;

  explicit CompiledSweepKernels(ModelAt model_at) : model_at_(std::move(model_at)) {}

  [[nodiscard]] std::string problem(const Tile& shape) const override { return problem_of<Model>(shape); }
  [[nodiscard]] std::any model_at(const ScalarFields& fields, double a) const override { return model_at_(fields, a); }
  [[nodiscard]] bool can_damp() const override { return Damps; }

  [[nodiscard]] KickKernel sweep(const SweepPass& pass) const override {
    const auto& model = std::any_cast<const Model&>(pass.model);
    if constexpr (Marches) {
      constexpr int wide = 16 / sizeof(T);
      if constexpr (Damps)
        if (!pass.dampings.empty()) return march_launcher<Model, T, 1, true>(model, pass);
      return march_width(pass.grid.extents[2], sizeof(T)) == wide ? march_launcher<Model, T, wide>(model, pass)
                                                                  : march_launcher<Model, T, 1>(model, pass);
    } else {
      if constexpr (Damps)
        if (!pass.dampings.empty()) return RowSweep<Model, T, RowStyle::damped>::stage(model, pass);
      using Split = RowSweep<Model, T, RowStyle::two_loops>;
      if constexpr (maths::is_vectorised)
        if (pass.calls_functions && pass.grid.extents[2] >= Split::batch) return Split::stage(model, pass);
      return pass.kick.past_level == 0 ? RowSweep<Model, T, RowStyle::plain>::stage(model, pass)
                                       : RowSweep<Model, T, RowStyle::general>::stage(model, pass);
    }
  }

  [[nodiscard]] std::vector<int> depths() const override {
    std::vector<int> all;
    for (const auto& [depth, is_there] : {std::pair{2, has_depth<2>}, {3, has_depth<3>}, {4, has_depth<4>}, {1, true}})
      if (is_there) all.push_back(depth);
    return all;
  }

  void sweep_steps(std::span<const SweepPass> passes, TuningContext& tuning, const Box<3>& sites) const override {
    launch_if<2>(passes, tuning, sites);
    launch_if<3>(passes, tuning, sites);
    launch_if<4>(passes, tuning, sites);
  }

 private:
  template <int Depth>
  static constexpr bool has_depth = Marches&& StepsSweep<Model, T, Depth>::is_possible;

  template <int Depth>
  static void launch_if([[maybe_unused]] std::span<const SweepPass> passes, [[maybe_unused]] TuningContext& tuning,
                        [[maybe_unused]] const Box<3>& sites) {
    if constexpr (has_depth<Depth>)
      if (passes.size() == Depth) StepsSweep<Model, T, Depth>::launch(passes, tuning, sites);
  }

  ModelAt model_at_;
};

template <typename Model, typename T>
class CompiledSweepMeasurements final : public SweepMeasurements {
 public:
  explicit CompiledSweepMeasurements(const Model& model) : model_(model) {}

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
