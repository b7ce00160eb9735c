#include "templat/lattice/halo_plan.hpp"

#include <algorithm>

#include "templat/lattice/transport_choice.hpp"

namespace templat::detail {
namespace {

/// The steps to the neighbouring ranks, those across edges and corners too. Every rank lists them in the same order.
std::vector<Shape> directions(const Decomposition& cut) {
  std::vector<Shape> found{Shape(cut.axes(), 0)};
  for (int d = 0; d < cut.axes(); ++d)
    for (std::size_t base = 0, bases = cut.is_split(d) ? found.size() : 0; base < bases; ++base)
      for (const int step : {-1, 1}) {
        found.push_back(found[base]);
        found.back()[d] = step;
      }
  found.erase(found.begin());
  return found;
}

/// Adds the copies that repeat `copy` in the ghosts of the axes that are not split, from `axis` on.
void add_images(const FieldStorage& field, const Copy& copy, int axis, std::vector<Copy>& copies) {
  const Decomposition& cut = field.decomposition();
  if (axis == cut.axes()) {
    if (copy.to.data != copy.from.data) copies.push_back(copy);
    return;
  }
  add_images(field, copy, axis + 1, copies);
  const std::int64_t period = cut.local[axis];
  const std::int64_t ghosts = cut.is_split(axis) ? 0 : field.ghosts()[axis];
  for (std::int64_t done = 0; done < ghosts; done += period) {
    const std::int64_t layers = std::min(period, ghosts - done);
    add_images(field, {copy.to.slice(axis, period + done, layers), copy.from.slice(axis, 0, layers)}, axis + 1, copies);
    add_images(field, {copy.to.slice(axis, -done - layers, layers), copy.from.slice(axis, period - layers, layers)},
               axis + 1, copies);
  }
}

/// Which sites of which fields go where.
class HaloShape {
 public:
  HaloShape(const std::vector<SharedStorage>& fields, Ghosts which, int layers)
      : fields_(fields),
        cut_(fields.front()->decomposition()),
        which_(which),
        layers_(layers),
        directions_(directions(cut_)) {}

  [[nodiscard]] std::vector<Route> routes() const {
    std::vector<Route> all;
    for (const Shape& direction : directions_) {
      Shape opposite = direction;
      for (std::int64_t& step : opposite) step = -step;
      Route& route = all.emplace_back(Route{cut_.neighbour(direction), cut_.neighbour(opposite)});
      for (const SharedStorage& field : fields_) {
        if (!travels(direction)) break;
        Block edge = edge_towards(*field, direction);
        route.received_bytes = route.sent_bytes += aligned(edge.bytes());
        for (int d = 0; d < cut_.axes(); ++d)
          if (direction[d] == 0) edge.extents[d] += divide_up(cut_.extents[d], cut_.grid[d]) - cut_.local[d];
        route.room += aligned(edge.bytes());
      }
    }
    return all;
  }

  [[nodiscard]] Exchange::Copies copies(const std::vector<std::byte*>& outgoing,
                                        const std::vector<std::byte*>& incoming) const {
    Exchange::Copies all;
    const auto fill = [&](const FieldStorage& field, const Copy& copy) {
      which_ == Ghosts::all ? add_images(field, copy, 0, all.unpack) : all.unpack.push_back(copy);
    };
    for (std::size_t i = 0; i < directions_.size(); ++i) {
      std::int64_t offset = 0;
      for (const SharedStorage& field : fields_) {
        if (!travels(directions_[i])) break;
        const Block edge = edge_towards(*field, directions_[i]);
        all.pack.push_back({Block::packed(outgoing[i] + offset, edge.element_bytes, edge.extents), edge});
        fill(*field, {ghosts_behind(*field, directions_[i]),
                      Block::packed(incoming[i] + offset, edge.element_bytes, edge.extents)});
        offset += aligned(edge.bytes());
      }
    }
    if (which_ == Ghosts::all)
      for (const SharedStorage& field : fields_) fill(*field, {field->owned(), field->owned()});
    return all;
  }

 private:
  /// Keeps each field's part of a message aligned for any element type.
  static std::int64_t aligned(std::int64_t bytes) { return divide_up(bytes, 16) * 16; }

  [[nodiscard]] bool travels(const Shape& direction) const {
    return which_ != Ghosts::faces_between_ranks ||
           std::count(direction.begin(), direction.end(), 0) == cut_.axes() - 1;
  }

  /// The owned sites, with the ends of their rows if those travel too.
  [[nodiscard]] Block rows_of(const FieldStorage& field) const {
    const Block& owned = field.owned();
    const std::int64_t ends = which_ == Ghosts::rows_between_ranks ? field.ghosts().back() : 0;
    return owned.slice(cut_.axes() - 1, -ends, owned.extents.back() + 2 * ends);
  }

  /// The owned sites that the neighbour in `direction` needs.
  [[nodiscard]] Block edge_towards(const FieldStorage& field, const Shape& direction) const {
    const std::int64_t depth = std::min(layers_, field.ghost_width());
    Block block = rows_of(field);
    for (int d = 0; d < cut_.axes(); ++d)
      if (direction[d] != 0) block = block.slice(d, direction[d] < 0 ? 0 : block.extents[d] - depth, depth);
    return block;
  }

  /// The ghosts filled by a message that travels in `direction`.
  [[nodiscard]] Block ghosts_behind(const FieldStorage& field, const Shape& direction) const {
    const std::int64_t depth = std::min(layers_, field.ghost_width());
    Block block = rows_of(field);
    for (int d = 0; d < cut_.axes(); ++d)
      if (direction[d] != 0) block = block.slice(d, direction[d] < 0 ? block.extents[d] : -depth, depth);
    return block;
  }

  const std::vector<SharedStorage>& fields_;
  const Decomposition& cut_;
  Ghosts which_;
  int layers_;
  std::vector<Shape> directions_;
};

}  // namespace

HaloPlans& HaloPlans::of(const Decomposition& cut) {
  if (cut.halo_plans) return *cut.halo_plans;
  // Unlike a field, a lattice may outlive Kokkos.
  static std::vector<std::weak_ptr<HaloPlans>> living;
  if (living.empty())
    Kokkos::push_finalize_hook([] {
      for (const auto& each : living)
        if (const auto plans = each.lock()) plans->lanes_.clear();
    });
  std::erase_if(living, [](const auto& each) { return each.expired(); });
  living.emplace_back(cut.halo_plans = std::make_shared<HaloPlans>());
  return *cut.halo_plans;
}

Exchange& HaloPlans::start(const std::vector<SharedStorage>& fields, Ghosts which, int layers) {
  std::vector<std::int64_t> key{static_cast<int>(which), layers};
  for (const SharedStorage& field : fields)
    key.insert(key.end(), {reinterpret_cast<std::intptr_t>(field->owned().data), field->owned().element_bytes,
                           field->ghost_width()});
  auto lane = std::find_if(lanes_.begin(), lanes_.end(), [](const Lane& each) { return each.travelling == nullptr; });
  if (lane == lanes_.end()) lane = lanes_.emplace(lane);

  auto plan = lane->plans.find(key);
  if (plan == lane->plans.end()) {
    const Decomposition& cut = fields.front()->decomposition();
    const HaloShape shape(fields, which, layers);
    const std::vector<Route> routes = shape.routes();
    // Temporary fields come and go at new addresses.
    constexpr std::size_t most_plans = 64;
    // The room is the same on all ranks, so all of them get here when a mailbox is too small.
    const bool is_too_small = !lane->mailbox || lane->mailbox->room() < room_for(routes);
    if (is_too_small || lane->plans.size() == most_plans) lane->plans.clear();
    if (is_too_small) {
      lane->mailbox.reset();
      if (!transport_ && room_for(routes) > 0) transport_ = choose_transport(cut, "halo", routes);
      lane->mailbox.emplace(cut.ranks, transport_.value_or(Transport()), room_for(routes),
                            static_cast<int>(std::distance(lanes_.begin(), lane)));
    }
    const auto list_copies = [&](const auto& outgoing, const auto& incoming) {
      return shape.copies(outgoing, incoming);
    };
    plan = lane->plans.try_emplace(key, lane->mailbox.value(), routes, list_copies).first;
  }
  lane->travelling = &plan->second;
  lane->travelling->start();
  return *lane->travelling;
}

void HaloPlans::finish(Exchange& exchange) {
  // The others then travel during this wait too.
  for (const Lane& lane : lanes_)
    if (lane.travelling != nullptr) lane.travelling->send();
  exchange.finish();
  for (Lane& lane : lanes_)
    if (lane.travelling == &exchange) lane.travelling = nullptr;
}

}  // namespace templat::detail
