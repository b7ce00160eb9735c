#include "templat/lattice/halo.hpp"

#include <algorithm>

namespace templat::detail {
namespace {

/// The steps to the neighbouring ranks. Every rank lists them in the same order.
std::vector<Shape> directions(const Decomposition& cut, Ghosts which) {
  std::vector<Shape> found{Shape(cut.axes(), 0)};
  for (int d = 0; d < cut.axes(); ++d) {
    if (!cut.is_split(d)) continue;
    const std::size_t bases = which == Ghosts::faces_between_ranks ? 1 : found.size();
    for (std::size_t base = 0; base < bases; ++base)
      for (const int step : {-1, 1}) {
        found.push_back(found[base]);
        found.back()[d] = step;
      }
  }
  found.erase(found.begin());
  return found;
}

Block travelling(const FieldStorage& field, Ghosts which) {
  const Block& owned = field.owned();
  if (which != Ghosts::rows_between_ranks) return owned;
  const std::int64_t ends = field.ghosts().back();
  return owned.slice(field.decomposition().axes() - 1, -ends, owned.extents.back() + 2 * ends);
}

/// The owned sites that the neighbour in `direction` needs.
Block edge_towards(const FieldStorage& field, const Shape& direction, Ghosts which, int layers) {
  const std::int64_t depth = std::min(layers, field.ghost_width());
  Block block = travelling(field, which);
  for (int d = 0; d < field.decomposition().axes(); ++d)
    if (direction[d] != 0) block = block.slice(d, direction[d] < 0 ? 0 : block.extents[d] - depth, depth);
  return block;
}

/// The ghosts filled by a message that travels in `direction`.
Block ghosts_behind(const FieldStorage& field, const Shape& direction, Ghosts which, int layers) {
  const std::int64_t depth = std::min(layers, field.ghost_width());
  Block block = travelling(field, which);
  for (int d = 0; d < field.decomposition().axes(); ++d)
    if (direction[d] != 0) block = block.slice(d, direction[d] < 0 ? block.extents[d] : -depth, depth);
  return block;
}

/// Fills the ghosts of the axes that are not split, across the ghosts already filled, which makes the corners.
void wrap_locally(const FieldStorage& field) {
  const Decomposition& cut = field.decomposition();
  const Shape& ghosts = field.ghosts();
  Block filled = field.owned();
  const auto widen = [&](int d) { filled = filled.slice(d, -ghosts[d], cut.local[d] + 2 * ghosts[d]); };
  for (int d = 0; d < cut.axes(); ++d)
    if (cut.is_split(d)) widen(d);
  for (int d = cut.axes() - 1; d >= 0; --d) {
    if (cut.is_split(d)) continue;
    const std::int64_t period = cut.local[d];
    for (std::int64_t done = 0; done < ghosts[d]; done += period) {
      const std::int64_t layers = std::min(period, ghosts[d] - done);
      copy_block(filled.slice(d, period + done, layers), filled.slice(d, 0, layers));
      copy_block(filled.slice(d, -done - layers, layers), filled.slice(d, period - layers, layers));
    }
    widen(d);
  }
}

/// Fills the ghosts at the ends of the owned rows.
void wrap_rows(const FieldStorage& field) {
  const Block& owned = field.owned();
  const int last = field.decomposition().axes() - 1;
  const std::int64_t ends = field.ghosts().back();
  copy_block(owned.slice(last, owned.extents[last], ends), owned.slice(last, 0, ends));
  copy_block(owned.slice(last, -ends, ends), owned.slice(last, owned.extents[last] - ends, ends));
}

/// Keeps each field's part of a message aligned for any element type.
std::int64_t aligned(std::int64_t bytes) { return divide_up(bytes, 16) * 16; }

}  // namespace

double Halo::bytes_needed(const Decomposition& cut, int element_bytes, int layers) {
  double owned = 1;
  double with_ghosts = 1;
  for (int d = 0; d < cut.axes(); ++d) {
    const std::int64_t ends = d + 1 == cut.axes() && cut.extents[d] > 1 ? 2 * layers : 0;
    owned *= static_cast<double>(cut.local[d] + ends);
    with_ghosts *= static_cast<double>(cut.local[d] + (cut.is_split(d) ? 2 * layers : ends));
  }
  return 2 * (with_ghosts - owned) * element_bytes;
}

void Halo::start(std::vector<SharedStorage> fields, Ghosts which, int layers) {
  finish();
  if (fields.empty()) return;
  const Decomposition& cut = fields.front()->decomposition();
  for (const SharedStorage& field : fields) require_same_lattice(cut, field->decomposition());
  which_ = which;
  layers_ = layers;
  for (SharedStorage& field : fields) {
    if (std::find(fields_.begin(), fields_.end(), field) != fields_.end()) continue;
    field->begin_exchange();
    fields_.push_back(std::move(field));
  }

  const std::vector<Shape> neighbours = directions(cut, which);
  if (neighbours.empty()) return;
  std::int64_t bytes = 0;
  for (const Shape& direction : neighbours)
    for (const SharedStorage& field : fields_)
      bytes += aligned(edge_towards(*field, direction, which_, layers_).bytes());
  if (bytes > outgoing_.bytes()) {
    outgoing_ = Buffer("halo.outgoing", bytes, Memory::message);
    incoming_ = Buffer("halo.incoming", bytes, Memory::message);
  }
  std::int64_t used_bytes = 0;
  for (std::size_t i = 0; i < neighbours.size(); ++i) post(neighbours[i], static_cast<int>(i), used_bytes);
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

void Halo::post(const Shape& direction, int tag, std::int64_t& used_bytes) {
  const std::int64_t first = used_bytes;
  for (const SharedStorage& field : fields_) {
    const Block edge = edge_towards(*field, direction, which_, layers_);
    copy_block(Block::packed(outgoing_.data() + used_bytes, edge.element_bytes, edge.extents), edge);
    ghosts_and_messages_.emplace_back(ghosts_behind(*field, direction, which_, layers_),
                                      Block::packed(incoming_.data() + used_bytes, edge.element_bytes, edge.extents));
    used_bytes += aligned(edge.bytes());
  }
  fence();

  const Decomposition& cut = fields_.front()->decomposition();
  Shape opposite = direction;
  for (std::int64_t& step : opposite) step = -step;
  for (std::int64_t offset = first; offset < used_bytes; offset += transfer_piece_bytes()) {
    const auto count = static_cast<int>(std::min(transfer_piece_bytes(), used_bytes - offset));
    MPI_Irecv(incoming_.data() + offset, count, MPI_BYTE, cut.neighbour(opposite), tag, cut.ranks.handle(),
              &requests_.emplace_back());
    MPI_Isend(outgoing_.data() + offset, count, MPI_BYTE, cut.neighbour(direction), tag, cut.ranks.handle(),
              &requests_.emplace_back());
  }
}

void Halo::finish() {
  if (!requests_.empty()) MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  for (const auto& [ghosts, message] : ghosts_and_messages_) copy_block(ghosts, message);
  for (const SharedStorage& field : fields_) {
    if (which_ == Ghosts::all) wrap_locally(*field);
    field->end_exchange(which_);
  }
  requests_.clear();
  ghosts_and_messages_.clear();
  fields_.clear();
}

std::vector<SharedStorage> with_stale_ghosts(const std::vector<SharedStorage>& fields, Ghosts wanted) {
  if (fields.empty()) return {};
  // The ranks must agree even if only some of them wrote.
  std::vector<std::int64_t> stale(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) stale[i] = fields[i]->current_ghosts() < wanted ? 1 : 0;
  fields.front()->decomposition().ranks.max(stale);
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
