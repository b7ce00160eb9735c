#include "templat/physics/gauge/gauge_fields.hpp"

#include "templat/physics/gauge/coupling_passes.hpp"
#include "templat/physics/gauge/su2_axion.hpp"

namespace templat::detail {

void GaugeFields::observe(bool with_momenta) const {
  Storages read = arrays(with_momenta);
  if (content.derived_arrays() > 0) {
    // The derived arrays count too, since a trial of other keys writes its own values there.
    const auto changes = [&] { return count_changes(arrays(content.su2_axions > 0)) + count_changes(group.scratch); };
    if (changes_when_derived != changes()) {
      if (content.couplings() > 0) write_couplings(*this);
      if (content.su2_axions > 0) {
        state.refresh(fields(), Ghosts::rows_between_ranks);
        write_kinetic_momenta(*this);
      }
      changes_when_derived = changes();
    }
    read.insert(read.end(), group.scratch.begin(), group.scratch.end());
  }
  state.refresh(read, Ghosts::rows_between_ranks);
}

}  // namespace templat::detail
