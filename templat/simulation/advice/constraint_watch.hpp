#pragma once

#include <map>

#include "templat/cosmology/matter.hpp"

namespace templat::detail {

/// Watches the conservation of energy, the Friedmann equation and the Gauss laws. A violation is reported with its
/// likely cause, and again when it has grown tenfold.
class ConstraintWatch {
 public:
  ConstraintWatch(const Matter& matter, bool from_saved_state)
      : matter_(matter), universe_(matter.universe), is_at_saved_state_(from_saved_state) {}

  /// A warning has named a fault of the start, which a smaller step would not mend.
  void blame_start() { start_is_faulty_ = true; }
  /// The program has changed a field, which may break a Gauss law.
  void blame_edit() { was_edited_ = true; }

  /// Returns new warnings. `rows` are those of `now`.
  std::vector<std::string> look(const Measured& now, double first_energy, const std::vector<Row>& rows);

 private:
  /// As a share of the sizes of the terms, since those may cancel.
  [[nodiscard]] double energy_violation(const Measured& now, double first_energy) const;
  [[nodiscard]] std::string cure(bool of_gauss_law, double violation) const;

  const Matter& matter_;
  const Universe& universe_;
  bool is_at_saved_state_;
  bool start_is_faulty_ = false;
  bool was_edited_ = false;
  std::map<std::string, double> reported_;
};

}  // namespace templat::detail
