#pragma once

// What the sectors of charged scalars and of gauge fields share.

#include "templat/cosmology/gauge/quantities.hpp"
#include "templat/cosmology/gauge/sectors.hpp"
#include "templat/cosmology/stress.hpp"

namespace templat::detail {

/// `terms.add_stress(site, weights, stress)` gives a sector's part.
template <typename T, typename Terms>
struct AddStress {
  static constexpr int sums = 0;

  Terms terms;
  Array<T, 2> weights;
  ArraySet<T> parts;
  bool filled;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    Array<Lanes<T>, wave_parts> stress;
    TEMPLAT_UNROLL
    for (int c = 0; c < wave_parts; ++c) stress[c] = filled ? parts(c, site.offset) : Lanes<T>{};
    terms.add_stress(site, weights, stress);
    TEMPLAT_UNROLL
    for (int c = 0; c < wave_parts; ++c) parts.store(c, site, stress[c]);
    return {};
  }
};

/// `Quantities` are made from the state, the content, the index of the field and what `quantities` adds.
template <typename T, typename Quantities>
class GaugeSector : public Sector {
 protected:
  GaugeSector(Workbench& bench, GaugeFields& fields, int index, const Quantities& quantities)
      : Sector(bench), fields_(fields), content_(physics_.facts.content), index_(index), quantities_(quantities) {}

  std::vector<Moments> measure(const Moment& moment) {
    fields_.observe(moment);
    return moments_of<T>(fields_, quantities_);
  }

  /// To the sites of the transform, which it returns.
  Block write(const Moment& moment, const Weights& weights, Writing writing = Writing::sets) {
    fields_.observe(moment);
    write_quantities<T>(fields_, quantities_, weights, bench_.transform.sites(), writing);
    return bench_.transform.sites();
  }

  Spectrum spectrum_of(const Moment& moment, const Weights& weights) {
    write(moment, weights);
    return bench_.spectrum_of_sites();
  }

  /// The sum of the spectra of `count` arrays, times factor^2.
  Spectrum summed_spectrum(const std::vector<SharedStorage>& arrays, int first, int count, double factor) {
    Spectrum sum;
    for (int c = 0; c < count; ++c) add_values(sum, bench_.spectrum_of(arrays[first + c]->owned(), factor));
    return sum;
  }

  void add_own_stress(Stress& stress, double first_weight, double second_weight = 0) {
    fields_.observe();
    TuningContext tuning = fields_.begin_tuning("gauge.stress", problem_of<Quantities>({}));
    sweep_sites<T>(tuning, "gauge.stress", fields_.grid(), fields_.sites(),
                   AddStress<T, Quantities>{quantities_,
                                            {static_cast<T>(first_weight), static_cast<T>(second_weight)},
                                            ArraySet<T>::of(stress.parts),
                                            std::exchange(stress.filled, true)});
  }

  [[nodiscard]] double dx() const { return physics_.geometry.dx; }
  [[nodiscard]] double alpha() const { return physics_.facts.units.alpha; }
  [[nodiscard]] SpectrumName spectrum_name(const std::string& name) const { return {name, physics_.spectra.unbinned}; }

  GaugeFields& fields_;
  const Content& content_;
  int index_;

 private:
  Quantities quantities_;
};

template <template <typename> typename OfPrecision>
std::unique_ptr<Sector> make_sector(Workbench& bench, GaugeFields& fields, int index) {
  if (bench.physics.precision == Precision::single) return std::make_unique<OfPrecision<float>>(bench, fields, index);
  return std::make_unique<OfPrecision<double>>(bench, fields, index);
}

}  // namespace templat::detail
