#pragma once

// What the sectors of charged scalars and of gauge fields share.

#include "templat/cosmology/gauge/sectors.hpp"
#include "templat/cosmology/gauge/site.hpp"
#include "templat/cosmology/general/quantities.hpp"
#include "templat/cosmology/stress.hpp"

namespace templat::detail {

template <typename T, typename Quantities>
class GaugeSector : public Sector {
 protected:
  GaugeSector(Workbench& bench, GeneralFields& fields, int index, const Quantities& quantities)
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
    TuningContext tuning = fields_.begin_tuning("waves.stress", problem_of<Quantities>({}));
    add_stress_of<T>(tuning, quantities_, stress, first_weight, second_weight);
  }

  [[nodiscard]] double dx() const { return physics_.geometry.dx; }
  [[nodiscard]] double alpha() const { return physics_.facts.units.alpha; }
  [[nodiscard]] SpectrumName spectrum_name(const std::string& name) const { return {name, physics_.spectra.unbinned}; }

  GeneralFields& fields_;
  const Content& content_;
  int index_;

 private:
  Quantities quantities_;
};

template <template <typename> typename OfPrecision>
std::unique_ptr<Sector> make_sector(Workbench& bench, GeneralFields& fields, int index) {
  if (bench.physics.precision == Precision::single) return std::make_unique<OfPrecision<float>>(bench, fields, index);
  return std::make_unique<OfPrecision<double>>(bench, fields, index);
}

}  // namespace templat::detail
