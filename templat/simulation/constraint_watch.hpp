#pragma once

#include <map>

#include "templat/simulation/measured.hpp"

namespace templat::detail {

/// Watches the conservation of energy, the Friedmann equation and the Gauss laws. A violation is reported with its
/// likely cause, and again when it has grown tenfold.
class ConstraintWatch {
 public:
  ConstraintWatch(const Physics& physics, bool from_saved_state)
      : physics_(physics), is_at_saved_state_(from_saved_state) {}

  /// A warning has named a fault of the start, which a smaller step would not mend.
  void blame_start() { start_is_faulty_ = true; }
  /// Returns new warnings. `rows` are those of `now`.
  std::vector<std::string> look(const Measured& now, double first_energy, const std::vector<Row>& rows);

 private:
  /// As a share of the sizes of the terms, since those may cancel.
  [[nodiscard]] double energy_violation(const Measured& now, double first_energy) const;
  [[nodiscard]] std::string cure(bool of_gauss_law, double violation) const;

  const Physics& physics_;
  bool is_at_saved_state_;
  bool start_is_faulty_ = false;
  /// The largest share of the energy that an axion's gauge field has held while the expansion ignored it.
  double ignored_share_ = 0;
  std::map<std::string, double> reported_;
};

}  // namespace templat::detail
