#pragma once

#include "templat/cosmology/matter.hpp"
#include "templat/cosmology/scalars/fields.hpp"
#include "templat/cosmology/spectra.hpp"

namespace templat::detail {

/// Real scalar fields and their observables.
class ScalarMatter final : public Matter {
 public:
  ScalarMatter(const Physics& physics, const std::shared_ptr<const Decomposition>& lattice, bool second_copy);

  Dynamics& dynamics() override { return fields_; }
  [[nodiscard]] const Decomposition& lattice() const override { return *lattice_; }

  void start(double a, double a_dot) override;
  std::vector<NamedBlock> state() override;
  std::vector<double> mean_curvatures() override;

  [[nodiscard]] std::vector<std::string> series_names() const override;
  [[nodiscard]] std::vector<SpectrumName> spectrum_names() const override;

  Averages averages(const Moment& moment) override;
  std::vector<Row> diagnostics(const Averages& averages) override;
  std::vector<SpectrumSet> spectra(const Moment& moment, double a_dot) override;
  void snapshot(const std::string& label, const Moment& moment,
                const std::function<void(const NamedBlock&)>& take) override;

 private:
  struct Moments {
    double mean;
    double variance;

    [[nodiscard]] double mean_square() const { return mean * mean + variance; }
  };

  struct FieldMoments {
    Moments phi;
    Moments pi;
    double gradient_squared;
  };

  struct AllMoments {
    std::vector<FieldMoments> fields;
    std::vector<double> terms;
  };

  AllMoments moments(const Moment& moment);
  void write(const Observation& state, const Density& density);
  /// Puts one field's part of a density into the transform's work space.
  void write(const Observation& state, int field, const Density::OfField& weights);
  Spectrum occupation_number(const Observation& state, int field, double a, double a_dot, double curvature);

  Physics physics_;
  std::shared_ptr<const Decomposition> lattice_;
  ScalarFields fields_;
  Transform transform_;
  SpectrumMeter meter_;
  std::optional<SpectrumMeter> unit_meter_;  ///< For occupation numbers, whose bins are one wide.
};

}  // namespace templat::detail
