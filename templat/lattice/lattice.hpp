#pragma once

#include <memory>

#include "templat/lattice/decomposition.hpp"
#include "templat/parallel/layout.hpp"

namespace templat {
namespace detail {

template <int NDim>
Shape to_shape(const Index<NDim>& index) {
  return {index.begin(), index.end()};
}

template <int NDim>
Index<NDim> to_index(const Shape& shape) {
  Index<NDim> index{};
  for (int d = 0; d < NDim; ++d) index[d] = shape[d];
  return index;
}

}  // namespace detail

/// A periodic lattice, shared between ranks. Copies are cheap. Lengths are in units of the spacing.
template <int NDim>
class Lattice {
  static_assert(1 <= NDim && NDim <= detail::most_axes, "a lattice has one to six dimensions");

 public:
  /// `rank_grid` is the number of ranks along each axis; all zeros lets the library choose. Collective.
  explicit Lattice(const Index<NDim>& extents, const Communicator& ranks = Communicator(),
                   const Index<NDim>& rank_grid = {})
      : decomposition_(std::make_shared<detail::Decomposition>(
            detail::to_shape(extents), ranks,
            rank_grid == Index<NDim>{} ? detail::Shape() : detail::to_shape(rank_grid))) {}

  [[nodiscard]] Index<NDim> extents() const { return detail::to_index<NDim>(decomposition_->extents); }
  [[nodiscard]] std::int64_t extent(int axis) const { return decomposition_->extents.at(axis); }
  [[nodiscard]] std::int64_t sites() const { return detail::product(decomposition_->extents); }
  [[nodiscard]] const Communicator& communicator() const { return decomposition_->ranks; }

  /// This rank's share, without ghosts.
  [[nodiscard]] Layout<NDim> layout() const {
    return {.extents = detail::to_index<NDim>(decomposition_->local),
            .origin = detail::to_index<NDim>(decomposition_->origin)};
  }

  /// For the library's own use.
  [[nodiscard]] const std::shared_ptr<const detail::Decomposition>& decomposition() const { return decomposition_; }

 private:
  std::shared_ptr<const detail::Decomposition> decomposition_;
};

}  // namespace templat
