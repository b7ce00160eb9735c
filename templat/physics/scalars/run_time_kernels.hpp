#pragma once

// The kernels of a potential with one term whose number of real scalars only the run knows. Beside what
// stencil_kick.hpp asks, it has at_time(fields, a), and what `at` returns has curvature(f, phi_f).

#include "templat/physics/scalars/singlet_quantities.hpp"
#include "templat/physics/scalars/stencil_kick.hpp"

namespace templat::detail {

template <typename Potential, typename T>
struct RunTimeQuantities {
  enum { value, curvature, variable };
  static constexpr int count = 3;
  static constexpr int spread = 0;

  Potential potential;
  ArraySet<T> fields;
  int field;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, count> operator()(const Site& site) const {
    const auto local = potential.at([&](int f) { return fields(f, site.offset); });
    return {local.value(), local.curvature(field, fields(field, site.offset)), fields(field, site.offset)};
  }
};

template <typename Potential, typename T>
class RunTimeKernels final : public SiteKernels {
  using Quantities = RunTimeQuantities<Potential, T>;

 public:
  /// `memory` is what the potential points to.
  explicit RunTimeKernels(const Potential& potential, Buffer memory = {})
      : potential_(potential), memory_(std::move(memory)) {}

  [[nodiscard]] std::string problem() const override { return problem_of<Potential>({potential_.fields()}); }

  [[nodiscard]] KickKernel kick(const ScalarFields& fields, const KernelPass& pass) const override {
    return kick_singlets<T, on_gpu>(potential_.at_time(fields, pass.kick.a), fields, pass);
  }
  [[nodiscard]] bool can_drift(const ScalarFields& fields) const override {
    return !on_gpu || can_stage_singlets<T, Potential>(fields);
  }

  [[nodiscard]] SingletMoments moments(const ScalarFields& fields, double a) const override {
    SetMoments all =
        moments_together<T>(fields.state, all_singlets<T>(fields), Several<Quantities>{quantities(fields, a, 0)});
    all.back() = {all.back()[Quantities::value]};
    return singlet_moments(all, potential_.fields(), 1);
  }

  [[nodiscard]] std::vector<double> mean_masses_and_variables(const ScalarFields& fields, double a) const override {
    const int count = potential_.fields();
    std::vector<double> means(2 * count);
    for (int f = 0; f < count; ++f) {
      const std::vector<Moments> own = moments_of<T>(fields.state, quantities(fields, a, f));
      means[f] = own[Quantities::curvature].mean;
      means[count + f] = own[Quantities::variable].mean;
    }
    return means;
  }

  void write_potential(const ScalarFields& fields, double a, double weight, const Block& target) const override {
    write_quantities<T>(fields.state, quantities(fields, a, 0), {{Quantities::value, weight}}, target);
  }

 private:
  [[nodiscard]] Quantities quantities(const ScalarFields& fields, double a, int field) const {
    return {potential_.at_time(fields, a), ArraySet<T>::of(fields.fields()), field};
  }

  Potential potential_;
  Buffer memory_;
};

}  // namespace templat::detail
