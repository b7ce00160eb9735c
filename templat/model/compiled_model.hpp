#pragma once

#include "templat/cosmology/model_setup.hpp"
#include "templat/cosmology/ready_made_model.hpp"
#include "templat/model/fluid_statements.hpp"
#include "templat/physics/defects/defect_facts.hpp"
#include "templat/physics/defects/fused_moments.hpp"
#include "templat/physics/gauge/coupled_kick.hpp"
#include "templat/physics/gauge/gauge_moments.hpp"
#include "templat/physics/inflation/compiled_inflation.hpp"
#include "templat/physics/scalars/compiled_site_kernels.hpp"
#include "templat/physics/scalars/compiled_sweep_kernels.hpp"

namespace templat::detail {

template <typename Model>
concept TakesTime = requires(Model& model) {
  model.at_time(0.0, 1.0);
};
template <typename Model>
concept TakesHubble = requires(Model& model) {
  model.at_time(0.0, 1.0, 0.0);
};

template <typename Model>
concept TakesCoreFactor = requires(Model& model) {
  model.at_core_factor(1.0);
};

/// States which fields a model has. With `reads_start`, it also reads their homogeneous values.
void state_content(const GaugeContent& content, bool reads_start, ModelSetup& setup);
/// Before that: states that it has a fluid. Its scalars then start from 0 by default.
void state_fluid(const std::set<std::string>& words, int scalars, ModelSetup& setup);

#ifdef TEMPLAT_ONLY_PRECISION
constexpr bool is_compiled_in_double = sizeof(TEMPLAT_ONLY_PRECISION) == sizeof(double);
#else
constexpr bool is_compiled_in_double = true;
#endif

/// With the one pass that takes all averages and the measures of a declaration of all the model's fields.
template <typename Model>
void offer_fused_cores(const std::shared_ptr<const Model>& model, ModelFacts& facts) {
  facts.part<DefectFacts>().fused_moments = [model](const GaugeFields& fields, const ScalarFields& scalars,
                                                    double vacuum) {
    return as_compiled(fields.universe().precision, [&]<typename T>(T /*type*/) {
      return moments_with_plain_cores<T>(*model, fields, scalars, vacuum);
    });
  };
}

/// Compiles the kernels for one model. Tests set `Marches` to run the GPU's fused kernels on a CPU.
template <typename Model, bool Marches = on_gpu>
class CompiledModel final : public ScalarModel {
  static constexpr GaugeContent content = content_of<Model>();

  static_assert(content.variables() >= 1,
                "a model needs `static constexpr int scalars`, `complex_scalars` or `su2_doublets`, at least 1");
  static_assert(content.su2_fields == 0 || content.su2_fields == 1, "a model has at most one SU(2) field");
  static_assert(content.axions == 0 || (content.singlets > 0 && content.u1_fields > 0),
                "an axion needs a real scalar and a U(1) field");
  static_assert(content.su2_axions == 0 || (content.singlets > 0 && content.su2_fields > 0),
                "axion_su2 needs a real scalar and an SU(2) field");
  static_assert(content.axions + content.su2_axions < 2,
                "an axion couples to a U(1) field or to SU(2), and not to both");
  static_assert(content.has_metric == 0 || content.only_singlets(), "a model with a metric has only real scalars");
  static_assert(std::is_trivially_copyable_v<Model>,
                "a model is copied to the device: its members must be plain numbers");

 public:
  explicit CompiledModel(const Model& model, bool uses_time = false)
      : model_(std::make_shared<Model>(model)), uses_time_(uses_time) {}

  /// Hands the model's kernels to the sectors.
  static void state(const Model& model, ModelFacts& facts) {
    const auto compiled = std::make_shared<CompiledModel>(model, facts.uses_time);
    facts.part<ScalarFacts>().model = compiled;
    if (facts.uses_core_factor) compiled->set_core_factor(1);
    if constexpr (std::is_base_of_v<MeasuresCores, Model>) offer_fused_cores<Model>(compiled->model_, facts);
    if constexpr (HasFluid<Model> && content.only_singlets()) offer_fluid_functions<Model>(compiled->model_, facts);
    if constexpr (!content.only_singlets()) {
      auto& gauge = facts.part<GaugeFacts>();
      gauge.problem = problem_of<Model>({});
      gauge.kick = [compiled](const GaugeFields& fields, const KernelPass& pass) {
        return as_compiled(fields.universe().precision, [&]<typename T>(T /*type*/) {
          return gauge_kick<T, Marches>(*compiled->model_, fields, pass);
        });
      };
      gauge.moments = [compiled](const GaugeFields& fields, const ScalarFields& scalars) {
        return as_compiled(fields.universe().precision, [&]<typename T>(T /*type*/) {
          return gauge_moments<T>(*compiled->model_, fields, scalars);
        });
      };
    }
    if constexpr (HasGaugeFields<Model>) offer_couplings(compiled->model_, facts.part<GaugeFacts>());
  }

  void set_time([[maybe_unused]] const Instant& now) const override {
    if constexpr (TakesHubble<Model>) {
      if (uses_time_) model_->at_time(now.t, now.a, now.hubble);
    } else if constexpr (TakesTime<Model>) {
      model_->at_time(now.t, now.a);
    }
  }

  void set_core_factor([[maybe_unused]] double factor) const override {
    if constexpr (TakesCoreFactor<Model>) model_->at_core_factor(factor);
  }

  [[nodiscard]] int terms() const override { return term_count<Model>; }

  [[nodiscard]] HomogeneousPotential at(const std::vector<double>& arguments) const override {
    Array<double, variable_count<Model>> values{};
    std::copy_n(arguments.begin(), values.size(), values.values);
    const auto potential = potential_at(*model_, values);
    const auto curvatures = curvatures_at(*model_, values);
    HomogeneousPotential result{potential.value,
                                {potential.gradient.begin(), potential.gradient.end()},
                                {curvatures.begin(), curvatures.end()}};
    if constexpr (content.has_metric > 0)
      for (const double entry : MetricEntries<Model, double>{*model_}(values)) result.metric.push_back(entry);
    return result;
  }

  [[nodiscard]] bool marches() const override { return Marches; }
  [[nodiscard]] SweepStyle sweep_style() const override { return can_sweep ? SweepStyle::fused : SweepStyle::none; }

  [[nodiscard]] std::shared_ptr<const SweepKernels> sweep_kernels([[maybe_unused]] Precision precision) const override {
    if constexpr (can_sweep)
      return make<Sweeps, SweepKernels>(precision, [this](const ScalarFields&, double) { return *model_; });
    return nullptr;
  }

  [[nodiscard]] std::shared_ptr<const SweepMeasurements> sweep_measurements(
      [[maybe_unused]] Precision precision) const override {
    if constexpr (can_sweep) return make<Measurements, SweepMeasurements>(precision, *model_);
    return nullptr;
  }

  [[nodiscard]] std::shared_ptr<const SiteKernels> site_kernels(Precision precision) const override {
    return make<AtSites, SiteKernels>(precision, *model_);
  }
  [[nodiscard]] std::shared_ptr<const InflationKernels> inflation_kernels() const override {
    if constexpr (can_sweep && is_compiled_in_double)
      return std::make_shared<KernelsOfInflation<ModelSlopes<Model>>>(ModelSlopes<Model>{*model_},
                                                                      problem_of<Model>({}));
    return nullptr;
  }
  [[nodiscard]] std::vector<double> second_derivatives([[maybe_unused]] const std::vector<double>& phi) const override {
    std::vector<double> matrix;
    if constexpr (can_sweep || content.has_full_metric > 0) {
      constexpr int count = content.singlets;
      Array<double, count> values{};
      std::copy_n(phi.begin(), count, values.values);
      for (int i = 0; i < count; ++i)
        for (int j = 0; j < count; ++j)
          matrix.push_back(j < i ? matrix[j * count + i] : second_derivative_at(*model_, values, i, j));
    }
    return matrix;
  }

 private:
  /// With more, friction takes passes of its own, since its kernel would be slow to compile.
  static constexpr int most_damped_fields = 8;
  static constexpr bool can_sweep = content.only_singlets() && content.has_metric == 0;

  static void offer_couplings([[maybe_unused]] const std::shared_ptr<const Model>& model,
                              [[maybe_unused]] GaugeFacts& gauge) {
    constexpr int functions = coupling_term_count<false, Model>;
    constexpr int masses = coupling_term_count<true, Model>;
    static_assert(functions == 0 || functions == content.u1_fields + content.su2_fields,
                  "gauge_metric returns one term for each U(1) field, and then one for SU(2)");
    static_assert(masses <= content.u1_fields,
                  "gauge_mass_squared returns one term for each of the first U(1) fields. SU(2) cannot have a mass: "
                  "give it one through a doublet");
    if constexpr (functions + masses > 0)
      gauge.homogeneous_couplings = [model](const std::vector<double>& variables) {
        return homogeneous_couplings(*model, variables);
      };
    if constexpr (content.couplings() > 0)
      gauge.coupling_kernel = [model](const GaugeFields& fields, CouplingPass which, const Drift& drift) {
        return as_compiled(fields.universe().precision,
                           [&]<typename T>(T /*type*/) { return coupling_kernel<T>(*model, fields, which, drift); });
      };
  }

  template <template <typename> typename Kernels, typename Base, typename Argument>
  static std::shared_ptr<const Base> make(Precision precision, const Argument& argument) {
    return as_compiled(precision, [&]<typename T>(T /*type*/) {
      return std::shared_ptr<const Base>(std::make_shared<Kernels<T>>(argument));
    });
  }

  template <typename T>
  using Sweeps = CompiledSweepKernels<Model, T, Marches, (content.singlets <= most_damped_fields)>;
  template <typename T>
  using Measurements = CompiledSweepMeasurements<Model, T>;
  template <typename T>
  using AtSites = CompiledSiteKernels<Model, T, content.only_singlets(), Marches>;

  std::shared_ptr<Model> model_;  ///< The kernels refer to it.
  bool uses_time_;
};

template <typename Model>
concept HasPotential = requires(const Model& model, const Array<Dual<double, 1>, variable_count<Model>>& fields) {
  model.potential(fields).size();
};

/// A model needs fields, unless it has a fluid or brings its own kernels.
template <typename Model>
inline constexpr bool has_own_potential =
    variable_count<Model> != 0 || !(HasFluid<Model> || std::is_base_of_v<ReadyMadeModel, Model>);

/// Lets a model read its keys and state its facts. Collective.
template <typename Model, bool Marches = on_gpu>
void make_model(Parameters& parameters, ModelFacts& facts, const Communicator& ranks) {
  constexpr bool is_ready_made = std::is_base_of_v<ReadyMadeModel, Model>;
  facts.uses_hubble = TakesHubble<Model>;
  facts.uses_time = facts.uses_hubble || TakesTime<Model>;
  facts.uses_core_factor = TakesCoreFactor<Model>;
  ModelSetup setup(parameters, facts, ranks);
  if constexpr (HasFluid<Model>) state_fluid(fluid_statements_of<Model>(), content_of<Model>().singlets, setup);
  state_content(content_of<Model>(), !is_ready_made, setup);
  const Model model(setup);
  if constexpr (has_own_potential<Model>) CompiledModel<Model, Marches>::state(model, facts);
}

}  // namespace templat::detail
