#pragma once

#include <algorithm>

#include "templat/lattice/reductions.hpp"
#include "templat/lattice/stencils.hpp"
#include "templat/parallel/view.hpp"

namespace templat {

/// A field's array for a kernel of your own. Indices are those of its Layout: they count from the first ghost.
template <typename T, int NDim>
class FieldView {
 public:
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(const Index<NDim>& site) const {
    return first_ghost_[detail::offset_of(site, strides_)];
  }

  /// The same array, with ghosts and padding, as a Kokkos view that is valid as long as this object.
  [[nodiscard]] NDView<T, NDim> kokkos_view() const {
    return detail::view_with_extents<NDView<T, NDim>>(first_ghost_, padded_, std::make_integer_sequence<int, NDim>());
  }

 private:
  friend class Field<std::remove_const_t<T>, NDim>;

  FieldView(const detail::FieldStorage& storage, const Layout<NDim>& layout)
      : first_ghost_(reinterpret_cast<T*>(storage.owned().data) - detail::offset_of(layout.ghosts, layout.strides())),
        strides_(layout.strides()),
        padded_(layout.padded()),
        writer_(std::is_const_v<T> ? detail::Buffer() : storage.buffer()) {}

  T* first_ghost_;
  Index<NDim> strides_;
  Index<NDim> padded_;
  detail::Buffer writer_;
};

/// A real number at each site of a lattice. Assignments run as one kernel and are collective.
template <typename T, int NDim>
class Field {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "a field holds float or double");

 public:
  /// Zero everywhere.
  explicit Field(const Lattice<NDim>& lattice, int ghost_width = 1)
      : lattice_(lattice),
        storage_(std::make_shared<detail::FieldStorage>(lattice.decomposition(), sizeof(T), ghost_width)) {}

  /// For the library's own use: a field on an array that exists already.
  Field(const Lattice<NDim>& lattice, detail::SharedStorage storage)
      : lattice_(lattice), storage_(std::move(storage)) {}

  Field(const Field& other) : Field(other.lattice_, other.ghost_width()) { *this = other; }
  Field(Field&&) noexcept = default;
  ~Field() = default;

  /// Copies the values; this field keeps its own ghost width.
  Field& operator=(const Field& other) {
    if (this == &other) return *this;
    detail::require_same_lattice(*lattice_.decomposition(), *other.lattice_.decomposition());
    if (!storage_) storage_ = Field(lattice_, other.ghost_width()).storage_;
    storage_->begin_writing();
    detail::copy_block(storage_->owned(), other.storage_->owned());
    return *this;
  }

  /// The right side may read this field at other sites, as in f = laplacian(f): that costs a temporary field.
  template <detail::ExpressionOrNumber Operand>
  Field& operator=(const Operand& operand) {
    const auto node = detail::as_node_beside<detail::FieldNode<T, NDim>>(operand);
    static_assert(decltype(node)::dimension == NDim, "these fields have different dimensions");
    auto needs = detail::needs_of(node);
    needs.add(lattice_.decomposition());
    if (std::count(needs.shifted_fields.begin(), needs.shifted_fields.end(), storage_) > 0) {
      const Field result(lattice_, 0);
      detail::evaluate<T>(result.storage_->owned(), node, needs);
      *this = result;
    } else {
      storage_->begin_writing();
      detail::evaluate<T>(storage_->owned(), node, needs);
    }
    return *this;
  }

  template <detail::ExpressionOrNumber Operand>
  Field& operator+=(const Operand& operand) {
    return *this = *this + operand;
  }
  template <detail::ExpressionOrNumber Operand>
  Field& operator-=(const Operand& operand) {
    return *this = *this - operand;
  }
  template <detail::ExpressionOrNumber Operand>
  Field& operator*=(const Operand& operand) {
    return *this = *this * operand;
  }
  template <detail::ExpressionOrNumber Operand>
  Field& operator/=(const Operand& operand) {
    return *this = *this / operand;
  }

  friend void swap(Field& first, Field& second) noexcept {
    std::swap(first.lattice_, second.lattice_);
    std::swap(first.storage_, second.storage_);
  }

  [[nodiscard]] const Lattice<NDim>& lattice() const { return lattice_; }
  [[nodiscard]] int ghost_width() const { return storage_->ghost_width(); }

  [[nodiscard]] Layout<NDim> layout() const {
    Layout<NDim> layout = lattice_.layout();
    layout.ghosts = detail::to_index<NDim>(storage_->ghosts());
    layout.row_multiple = storage_->row_multiple();
    return layout;
  }

  /// Brings the ghosts up to date. Valid until the field next changes. Collective.
  [[nodiscard]] FieldView<const T, NDim> read() const {
    detail::refresh_ghosts({storage_});
    return {*storage_, layout()};
  }

  /// For the owned sites. The ghosts count as stale for as long as a copy of the view lives.
  [[nodiscard]] FieldView<T, NDim> write() {
    storage_->begin_writing();
    return {*storage_, layout()};
  }

  /// For the library's own use.
  [[nodiscard]] const detail::SharedStorage& storage() const { return storage_; }

 private:
  Lattice<NDim> lattice_;
  detail::SharedStorage storage_;
};

}  // namespace templat
