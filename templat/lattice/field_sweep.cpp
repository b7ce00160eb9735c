#include "templat/lattice/field_sweep.hpp"

#include <algorithm>

namespace templat::detail {

void SweptFields::sweep(const std::string& label, const std::string& kernel_name,
                        const std::function<void(TuningContext&, const SweepGrid&, const Box<3>&)>& launch) const {
  const Decomposition& lattice = first().decomposition();
  for (const auto* fields : {&read_, &written_, &pointwise_})
    for (const SharedStorage& field : *fields) {
      require_same_lattice(lattice, field->decomposition());
      if (field->ghost_width() < reach_ || field->ghost_width() != first().ghost_width())
        throw InputError("The fields of the sweep ", label, " need equal ghost widths, of at least ", reach_,
                         ". Make them so.");
    }
  for (const SharedStorage& field : written_) {
    if (std::count(read_.begin(), read_.end(), field) > 0)
      throw InputError("The sweep ", label, " changes a field whose neighbours it may read. Write to another field.");
    field->begin_writing();
  }

  // A rank that did not change a field must still take part in its exchange.
  const std::vector<SharedStorage> stale = with_stale_ghosts(read_, Ghosts::rows_between_ranks);
  for (const SharedStorage& field : stale) field->begin_writing();
  Halo halo;
  halo.start_missing(stale, Ghosts::rows_between_ranks);

  const SweepGrid grid = grid_of(first());
  const Peeled<3> sites = peel_ranks(grid, read_.empty() ? 0 : reach_);
  TuningContext tuning(label, concat(tile_label(lattice.largest_local()), " ", kernel_name), lattice.ranks,
                       lattice.is_worth_tuning());
  launch(tuning, grid, sites.interior);
  halo.finish();
  for (const Box<3>& box : sites.shell) launch(tuning, grid, box);
}

}  // namespace templat::detail
