// The measurements of real scalars that are part of GeneralFields.

#include "templat/cosmology/general/quantities.hpp"
#include "templat/cosmology/stencil.hpp"
#include "templat/cosmology/stress.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct SingletQuantities {
  enum { phi, pi, pi_squared, gradient_squared };
  static constexpr int count = 4;
  static constexpr int spread = 2;

  ArraySet<T> fields;
  ArraySet<T> momenta;
  Stencil<T> stencil;
  int field;
  ArraySet<T> metric;  ///< Null if it is 1.
  Array<T, CentredWeights::most_radius> forward;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, count> operator()(const Site& site) const {
    const Lanes<T> momentum = momenta(field, site.offset);
    if (metric.first != nullptr) {
      Lanes<T> squares{};
      for (int side = 0; side < 6; ++side)
        squares += T(0.5) * difference(site, field, side / 2, side % 2 == 0 ? 1 : -1) *
                   difference(site, field, side / 2, side % 2 == 0 ? 1 : -1);
      const Lanes<T> factor = metric(field, site.offset);
      return {fields(field, site.offset), momentum, factor * momentum * momentum, factor * squares};
    }
    return {fields(field, site.offset), momentum, momentum * momentum, forward_gradient_squared(site)};
  }

  /// It has the mean of the gradient energy that the evolution conserves, and unlike that one is nowhere negative.
  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> forward_gradient_squared(const Site& site) const {
    Array<Lanes<T>, 3> ahead{};
    TEMPLAT_UNROLL
    for (int r = 1; r <= CentredWeights::most_radius; ++r) {
      if (r > 1 && r > stencil.weights.radius) break;
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        ahead[axis] = add_scaled(forward[r - 1], difference(site, field, axis, r), ahead[axis]);
    }
    return multiply_add(ahead[2], ahead[2], multiply_add(ahead[1], ahead[1], ahead[0] * ahead[0]));
  }

  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> difference(const Site& site, int f, int axis, int steps) const {
    return fields(f, stencil.at(site, axis, steps)) - fields(f, site.offset);
  }
  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> slope(const Site& site, int f, int axis) const {
    return metric.first == nullptr ? stencil.slope(site, fields, f, axis)
                                   : square_root(metric(f, site.offset)) * difference(site, f, axis, 1);
  }

  /// Of all fields up to this one: by centred differences, or with a metric by forward ones.
  KOKKOS_FORCEINLINE_FUNCTION void add_stress(const Site& site, const Array<T, 2>& weights,
                                              Array<Lanes<T>, wave_parts>& stress) const {
    for (int f = 0; f <= field; ++f)
      add_outer_product(stress, weights[0],
                        Array<Lanes<T>, 3>{slope(site, f, 0), slope(site, f, 1), slope(site, f, 2)});
  }
};

template <typename T>
class GeneralSinglets final : public Singlets {
  using Quantities = SingletQuantities<T>;

 public:
  explicit GeneralSinglets(GeneralFields& fields) : fields_(fields), count_(fields.physics().facts.content.singlets) {}

  Block phi(int field) override { return fields_.field(field); }
  Block pi(int field) override { return fields_.momentum(field); }
  [[nodiscard]] const Block& phi_to_read(int field) const override { return fields_.fields()[field]->owned(); }

  void add_stress(Stress& stress) override {
    fields_.observe();
    if (fields_.physics().radius == 1 && fields_.metric().empty()) {
      stress.gradients_of.assign(fields_.fields().begin(), fields_.fields().begin() + count_);
      return;
    }
    TuningContext tuning = fields_.begin_tuning("waves.stress", concat(" ", count_, " scalars"));
    add_stress_of<T>(tuning, quantities(count_ - 1), stress, std::pow(fields_.physics().geometry.dx, -2));
  }

  SingletMoments moments(const Moment& moment) override {
    fields_.observe(moment);
    SingletMoments all{{}, fields_.kernels().mean_terms(fields_, moment.a)};
    for (int f = 0; f < count_; ++f) {
      const std::vector<Moments> own = moments_of<T>(fields_, quantities(f));
      all.fields.push_back({own[Quantities::phi], own[Quantities::pi], own[Quantities::gradient_squared].mean,
                            own[Quantities::pi_squared].mean});
    }
    if (!fields_.physics().facts.xis.empty()) all.coupled = fields_.kernels().coupled_sums(fields_).coupled;
    return all;
  }

  std::vector<double> mean_curvatures(double a) override {
    std::vector<double> means = fields_.kernels().mean_masses_and_variables(fields_, a);
    const std::vector<double> variables(means.begin() + std::ssize(means) / 2, means.end());
    means.resize(variables.size());
    if (!fields_.physics().facts.content.only_singlets())
      means.push_back(fields_.stretch(a) * fields_.physics().vector_mass_squared(variables));
    return means;
  }

  void write(const Moment& moment, const Density& density, const Block& target) override {
    fields_.observe(moment);
    Writing writing = Writing::sets;
    if (density.potential != 0) {
      fields_.kernels().write_potential(fields_, moment.a, density.potential, target);
      writing = Writing::adds;
    }
    for (int f = 0; f < count_; ++f) {
      const Density::OfField& own = density.fields[f];
      if (own == Density::OfField()) continue;
      write_quantities<T>(fields_, quantities(f),
                          {{Quantities::phi, own.phi},
                           {Quantities::pi, own.pi},
                           {Quantities::pi_squared, own.pi_squared},
                           {Quantities::gradient_squared, own.gradient_squared}},
                          target, std::exchange(writing, Writing::adds));
    }
  }

 private:
  [[nodiscard]] Quantities quantities(int field) const {
    const Stencil<T> stencil(fields_.grid(), fields_.physics().radius);
    const auto forward = stencil.weights.forward();
    return {ArraySet<T>::of(fields_.fields()), ArraySet<T>::of(fields_.momenta()),           stencil, field,
            ArraySet<T>::of(fields_.metric()), {T(forward[0]), T(forward[1]), T(forward[2])}};
  }

  GeneralFields& fields_;
  int count_;
};

}  // namespace

std::unique_ptr<Singlets> make_singlets(GeneralFields& fields) {
  if (fields.physics().precision == Precision::single) return std::make_unique<GeneralSinglets<float>>(fields);
  return std::make_unique<GeneralSinglets<double>>(fields);
}

}  // namespace templat::detail
