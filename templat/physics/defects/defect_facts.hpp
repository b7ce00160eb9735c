#pragma once

// What a model and its compiler know about defects.

#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

struct DefectFacts {
  /// Of the built-in models.
  enum class Kind { none, global, local_strings };
  Kind kind = Kind::none;
  double bias = 0;  ///< Of the walls' potential.
  /// If it was compiled with the model: moments_with_plain_cores.
  std::function<SetMoments(const GaugeFields&, const ScalarFields&, double vacuum)> fused_moments;
};

/// A model with this base is compiled with that pass. Its content must allow it.
struct MeasuresCores {};

/// Whether all scalars of a model together can form one kind of defect.
constexpr bool can_fuse_cores(const GaugeContent& content) {
  if (content.only_singlets()) return content.singlets <= 3 && content.has_metric == 0;
  return content.variables() == 1 && content.complex_scalars == 1 && content.u1_fields <= 1 &&
         content.su2_fields == 0 && content.couplings() == 0;
}

/// The stems of the keys that declare defects of the codimensions 1, 2 and 3.
inline constexpr std::array<const char*, 3> defect_stems{"walls", "strings", "monopoles"};

inline bool is_declaration_of_defects(const std::string& key) {
  return std::any_of(defect_stems.begin(), defect_stems.end(),
                     [&](const char* stem) { return key.starts_with(concat(stem, ".")); });
}

}  // namespace templat::detail
