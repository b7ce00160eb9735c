#include "templat/lattice/storage.hpp"

#include <atomic>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

/// A vector load at the last site must stay inside the allocation.
constexpr std::int64_t widest_load = 64;

std::int64_t row_multiple_for(const Shape& local, int element_bytes) {
  constexpr int cache_line = 64;
  return local.back() == 1 ? 1 : cache_line / element_bytes;
}

Shape ghosts_for(Shape extents, int ghost_width) {
  for (std::int64_t& extent : extents) extent = extent == 1 ? 0 : ghost_width;
  return extents;
}

Shape padded_extents(Shape local, const Shape& ghosts, std::int64_t row_multiple) {
  for (std::size_t d = 0; d < local.size(); ++d) local[d] += 2 * ghosts[d];
  local.back() = divide_up(local.back(), row_multiple) * row_multiple;
  return local;
}

}  // namespace

FieldStorage::FieldStorage(std::shared_ptr<const Decomposition> decomposition, int element_bytes, int ghost_width)
    : FieldStorage(std::move(decomposition), element_bytes, ghost_width, 1) {}

std::vector<SharedStorage> FieldStorage::make_set(const std::shared_ptr<const Decomposition>& decomposition,
                                                  int element_bytes, int ghost_width, int count) {
  FieldStorage field(decomposition, element_bytes, ghost_width, count);
  std::vector<SharedStorage> set;
  for (int f = 0; f < count; ++f, field.owned_.data += field.bytes_between_)
    set.push_back(std::make_shared<FieldStorage>(field));
  return set;
}

FieldStorage::FieldStorage(std::shared_ptr<const Decomposition> decomposition, int element_bytes, int ghost_width,
                           int set_size)
    : decomposition_(std::move(decomposition)),
      ghost_width_(ghost_width),
      ghosts_(ghosts_for(decomposition_->extents, ghost_width)),
      row_multiple_(row_multiple_for(decomposition_->local, element_bytes)),
      set_size_(set_size) {
  const Decomposition& cut = *decomposition_;
  if (ghost_width < 0) throw InputError("A field cannot have ", ghost_width, " ghost layers. Give it 0 or more.");
  for (int d = 0; d < cut.axes(); ++d)
    if (cut.is_split(d) && cut.extents[d] / cut.grid[d] < ghost_width)
      throw InputError(concat(ghost_width), " ghost layers do not fit: a rank owns only ", cut.extents[d] / cut.grid[d],
                       " sites along axis ", d, ". Use fewer ranks, or a larger lattice.");

  const Shape padded = padded_extents(cut.local, ghosts_, row_multiple_);
  const std::int64_t lead = (row_multiple_ - ghosts_.back() % row_multiple_) % row_multiple_;
  // An odd number of alignments apart, the fields of a set do not compete for the same cache sets.
  bytes_between_ =
      (divide_up((lead + product(padded)) * element_bytes + widest_load, Buffer::alignment) | 1) * Buffer::alignment;
  buffer_ = Buffer("field", set_size * bytes_between_);
  for_readers_ = std::make_shared<Buffer>(buffer_);
  owned_ = Block::packed(buffer_.data() + lead * element_bytes, element_bytes, padded).part(ghosts_, cut.local);
}

double FieldStorage::bytes_needed(const Shape& local, int element_bytes, int ghost_width) {
  double bytes = element_bytes;
  for (const std::int64_t extent :
       padded_extents(local, ghosts_for(local, ghost_width), row_multiple_for(local, element_bytes)))
    bytes *= static_cast<double>(extent);
  return bytes;
}

void FieldStorage::begin_writing(Ghosts kept) {
  if (in_exchange_) throw InputError("A field cannot change during its halo exchange. Call finish() first.");
  current_ghosts_ = filled_ghosts_ = kept;
  // All fields share one count, so that it also rises for a field that takes over the memory of a newer one.
  static std::atomic<std::uint64_t> latest_change = 0;
  changes_ = ++latest_change;
}

void FieldStorage::require_no_exchange() const {
  if (in_exchange_)
    throw InputError("The ghosts of a field are not ready during its halo exchange. Call finish() first.");
}

void FieldStorage::begin_exchange() {
  in_exchange_ = true;
  current_ghosts_ = filled_ghosts_ = Ghosts::none;
}

void FieldStorage::end_exchange(Ghosts filled) {
  in_exchange_ = false;
  filled_ghosts_ = filled;
  const bool has_writers = buffer_.owners() != set_size_ + 1;
  current_ghosts_ = has_writers ? std::min(filled, Ghosts::rows_between_ranks) : filled;
}

void require_same_lattice(const Decomposition& first, const Decomposition& second) {
  if (&first != &second &&
      (first.extents != second.extents || first.grid != second.grid || first.place != second.place))
    throw InputError("These fields live on different lattices. Make them all from one Lattice.");
}

}  // namespace templat::detail
