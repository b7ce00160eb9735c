#include "templat/lattice/halo.hpp"

#include <algorithm>
#include <utility>

#include "templat/lattice/halo_plan.hpp"

namespace templat::detail {
namespace {

/// Fills the ghosts at the ends of the owned rows.
void wrap_rows(const FieldStorage& field) {
  const Block& owned = field.owned();
  const int last = field.decomposition().axes() - 1;
  const std::int64_t ends = field.ghosts().back();
  copy_block(owned.slice(last, owned.extents[last], ends), owned.slice(last, 0, ends));
  copy_block(owned.slice(last, -ends, ends), owned.slice(last, owned.extents[last] - ends, ends));
}

thread_local bool is_in_step = false;

}  // namespace

double Halo::bytes_needed(const Decomposition& cut, int element_bytes, int layers) {
  double owned = 1;
  double with_ghosts = 1;
  for (int d = 0; d < cut.axes(); ++d) {
    const std::int64_t ends = d + 1 == cut.axes() && cut.extents[d] > 1 ? 2 * layers : 0;
    owned *= static_cast<double>(cut.local[d] + ends);
    with_ghosts *= static_cast<double>(cut.local[d] + (cut.is_split(d) ? 2 * layers : ends));
  }
  return Mailbox::most_bytes((with_ghosts - owned) * element_bytes);
}

void Halo::start(std::vector<SharedStorage> fields, Ghosts which, int layers) {
  finish();
  if (fields.empty()) return;
  const Decomposition& cut = fields.front()->decomposition();
  for (const SharedStorage& field : fields) require_same_lattice(cut, field->decomposition());
  std::vector<SharedStorage> distinct;
  for (SharedStorage& field : fields) {
    field->require_no_exchange();
    if (std::find(distinct.begin(), distinct.end(), field) == distinct.end()) distinct.push_back(std::move(field));
  }
  if (which == Ghosts::all || cut.ranks.size() > 1) exchange_ = &HaloPlans::of(cut).start(distinct, which, layers);
  for (const SharedStorage& field : distinct) field->begin_exchange();
  fields_ = std::move(distinct);
  which_ = which;
}

void Halo::start_missing(const std::vector<SharedStorage>& fields, Ghosts wanted, int layers) {
  finish();
  std::vector<SharedStorage> stale;
  for (const SharedStorage& field : fields) {
    if (!on_gpu && field->current_ghosts() == Ghosts::none) wrap_rows(*field);
    if (field->current_ghosts() < wanted) stale.push_back(field);
  }
  start(std::move(stale), wanted, layers);
}

void Halo::finish() {
  if (exchange_ != nullptr) HaloPlans::of(fields_.front()->decomposition()).finish(*std::exchange(exchange_, nullptr));
  for (const SharedStorage& field : fields_) field->end_exchange(which_);
  fields_.clear();
}

DuringStep::DuringStep() : was_in_step_(std::exchange(is_in_step, true)) {}

DuringStep::~DuringStep() { is_in_step = was_in_step_; }

std::vector<SharedStorage> with_stale_ghosts(const std::vector<SharedStorage>& fields, Ghosts wanted) {
  if (fields.empty()) return {};
  const Communicator& ranks = fields.front()->decomposition().ranks;
  const bool without_asking = is_in_step && ranks.size() > 1;
  std::vector<std::int64_t> stale(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i)
    stale[i] = (without_asking ? fields[i]->agreed_ghosts() : fields[i]->current_ghosts()) < wanted ? 1 : 0;
  // The ranks must agree even if only some of them wrote.
  if (!without_asking) ranks.max(stale);
  std::vector<SharedStorage> found;
  for (std::size_t i = 0; i < fields.size(); ++i)
    if (stale[i] != 0) found.push_back(fields[i]);
  return found;
}

void refresh_ghosts(const std::vector<SharedStorage>& fields) {
  Halo halo;
  halo.start(with_stale_ghosts(fields));
  halo.finish();
}

}  // namespace templat::detail
