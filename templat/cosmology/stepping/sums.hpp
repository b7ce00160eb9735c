#pragma once

#include <optional>
#include <string>
#include <vector>

namespace templat::detail {

/// A lattice mean that a step needs, usually one term of the energy without its power of a.
struct SumTerm {
  enum class Of {
    fields,
    gradients,  ///< It vanishes for homogeneous fields.
    momenta,    ///< Leapfrog has it half a step before and after the fields, and takes the mean.
  };

  std::string name;
  /// The energy density is the mean over a^dilution, and its pressure is dilution / 3 - 1 times that. So dilution is 3
  /// for dust, 4 for radiation, and 6 for the square of a canonical momentum. Absent if the mean is no energy.
  std::optional<double> dilution;
  Of of = Of::fields;
  // The rest is for the library's own use.
  double factor = 1;        ///< It multiplies what the kernels add up.
  bool is_diluted = false;  ///< The mean is the energy density already.
};

/// The value of each SumTerm of a run.
class Sums {
 public:
  Sums() = default;
  /// All zero. `terms` must outlive this.
  explicit Sums(const std::vector<SumTerm>& terms) : values(terms.size()), terms_(&terms) {}

  /// 0 if the run has no such term.
  double operator[](const std::string& name) const {
    for (std::size_t i = 0; i < values.size(); ++i)
      if ((*terms_)[i].name == name) return values[i];
    return 0;
  }

  /// These sums, with those of the momenta halfway back to `before`.
  [[nodiscard]] Sums midway_from(const Sums& before) const {
    Sums midway = *this;
    for (std::size_t i = 0; i < before.values.size(); ++i)
      if ((*terms_)[i].of == SumTerm::Of::momenta) midway.values[i] = (before.values[i] + values[i]) / 2;
    return midway;
  }

  [[nodiscard]] bool has_gradients() const {
    for (std::size_t i = 0; i < values.size(); ++i)
      if ((*terms_)[i].of == SumTerm::Of::gradients && values[i] != 0) return true;
    return false;
  }

  std::vector<double> values;  ///< In the order in which the terms were declared.

 private:
  const std::vector<SumTerm>* terms_ = nullptr;
};

}  // namespace templat::detail
