// The real scalars of a model that also has other fields.

#include "templat/cosmology/gauge/quantities.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct SingletQuantities {
  enum { phi, pi, pi_squared, gradient_squared };
  static constexpr int count = 4;
  static constexpr int spread = 2;

  GaugeState<T> state;
  int field;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, count> operator()(const Site& site) const {
    const Lanes<T> centre = state.fields(field, site.offset);
    const Lanes<T> momentum = state.momenta(field, site.offset);
    Lanes<T> gradient{};
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Lanes<T> ahead = state.fields(field, site.offset + site.up[axis]) - centre;
      gradient = multiply_add(ahead, ahead, gradient);
    }
    return {centre, momentum, momentum * momentum, gradient};
  }
};

template <typename T>
class GaugeSinglets final : public Singlets {
  using Quantities = SingletQuantities<T>;

 public:
  explicit GaugeSinglets(GaugeFields& fields) : fields_(fields), count_(fields.physics().facts.content.singlets) {}

  Block phi(int field) override { return fields_.field(field); }
  Block pi(int field) override { return fields_.momentum(field); }
  [[nodiscard]] const Block& phi_to_read(int field) const override { return fields_.fields()[field]->owned(); }

  std::vector<SharedStorage> with_neighbours() override {
    fields_.observe();
    return {fields_.fields().begin(), fields_.fields().begin() + count_};
  }

  SingletMoments moments(const Moment& moment) override {
    fields_.observe(moment);
    SingletMoments all{{}, fields_.kernels().mean_terms(fields_)};
    for (int f = 0; f < count_; ++f) {
      const std::vector<Moments> own = moments_of<T>(fields_, Quantities{GaugeState<T>(fields_), f});
      all.fields.push_back({own[Quantities::phi], own[Quantities::pi], own[Quantities::gradient_squared].mean});
    }
    return all;
  }

  std::vector<double> mean_curvatures() override {
    std::vector<double> means = fields_.kernels().mean_masses_and_variables(fields_);
    const std::vector<double> variables(means.begin() + std::ssize(means) / 2, means.end());
    means.resize(variables.size());
    means.push_back(fields_.physics().vector_mass_squared(variables));
    return means;
  }

  void write(const Moment& moment, const Density& density, const Block& target) override {
    fields_.observe(moment);
    Writing writing = Writing::sets;
    if (density.potential != 0) {
      fields_.kernels().write_potential(fields_, density.potential, target);
      writing = Writing::adds;
    }
    for (int f = 0; f < count_; ++f) {
      const Density::OfField& own = density.fields[f];
      if (own == Density::OfField()) continue;
      write_quantities<T>(fields_, Quantities{GaugeState<T>(fields_), f},
                          {{Quantities::phi, own.phi},
                           {Quantities::pi, own.pi},
                           {Quantities::pi_squared, own.pi_squared},
                           {Quantities::gradient_squared, own.gradient_squared}},
                          target, std::exchange(writing, Writing::adds));
    }
  }

 private:
  GaugeFields& fields_;
  int count_;
};

}  // namespace

std::unique_ptr<Singlets> make_singlets(GaugeFields& fields) {
  if (fields.physics().precision == Precision::single) return std::make_unique<GaugeSinglets<float>>(fields);
  return std::make_unique<GaugeSinglets<double>>(fields);
}

}  // namespace templat::detail
