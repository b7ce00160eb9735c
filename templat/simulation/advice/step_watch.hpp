#pragma once

#include "templat/simulation/advice/stability.hpp"

namespace templat::detail {

/// Watches whether dt stays stable and accurate as the masses and the scale factor change. Each function returns new
/// warnings, and each kind is reported once.
class StepWatch {
 public:
  explicit StepWatch(const Matter& matter) : matter_(matter), universe_(matter.universe) {}

  /// Whether the masses at the fields' root mean squares have risen to a new peak, which a look should not miss.
  bool has_new_peak(const Measured& now);
  /// Takes a pass over the lattice for the mean masses. Throws a RunError once an instability has swamped the results.
  /// Collective.
  std::vector<std::string> look(const Measured& now);
  /// For frequencies that are known without a lattice. `rate` is a'/a.
  std::vector<std::string> judge(const Frequencies& frequencies, double t, double rate);
  /// Whether it has warned that the step itself makes short modes grow.
  [[nodiscard]] bool has_reported_growth() const {
    return advice_.has_reported("stability") || advice_.has_reported("amplification");
  }

 private:
  void follow_instability(const Frequencies& frequencies, const Measured& now);
  std::optional<std::string> of_amplification(const Frequencies& frequencies, double t, double rate);
  [[nodiscard]] std::optional<std::string> of_accuracy(const Frequencies& frequencies, double t, double rate) const;

  const Matter& matter_;
  const Universe& universe_;
  Advice advice_;
  std::optional<double> last_t_;
  double peak_frequency_ = 0;
  double amplification_ = 0;  ///< The exponent by which RK2 has amplified the fastest mode.
  // Since the step became unstable.
  std::optional<double> size_at_onset_;
  double follower_exponent_ = 0;
};

}  // namespace templat::detail
