#pragma once

#include "templat/cosmology/general/fields.hpp"
#include "templat/cosmology/sector.hpp"

namespace templat::detail {

struct GaugeSectorKind {
  using Count = int Content::*;

  Count count;
  std::vector<SnapshotKind> snapshots;
  /// For the `index`th field of the kind.
  std::unique_ptr<Sector> (*make)(Workbench& bench, GeneralFields& fields, int index);
};

GaugeSectorKind complex_scalar_kind();
GaugeSectorKind doublet_kind();
GaugeSectorKind u1_kind();
GaugeSectorKind su2_kind();
GaugeSectorKind global_defect_kind();
GaugeSectorKind local_string_kind();

/// In the order of their outputs. Gauge fields come after the charges that their start needs.
inline std::vector<GaugeSectorKind> gauge_sector_kinds() {
  return {complex_scalar_kind(), doublet_kind(), u1_kind(), su2_kind(), global_defect_kind(), local_string_kind()};
}

}  // namespace templat::detail
