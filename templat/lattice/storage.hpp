#pragma once

#include <memory>

#include "templat/core/buffer.hpp"
#include "templat/lattice/decomposition.hpp"

namespace templat::detail {

/// A field's array and the state of its ghosts, for any dimension and element type.
class FieldStorage {
 public:
  FieldStorage(std::shared_ptr<const Decomposition> decomposition, int element_bytes, int ghost_width);

  /// Fields at equal distances in one allocation, so that together they form a matrix.
  static std::vector<std::shared_ptr<FieldStorage>> make_set(const std::shared_ptr<const Decomposition>& decomposition,
                                                             int element_bytes, int ghost_width, int count);

  [[nodiscard]] const Decomposition& decomposition() const { return *decomposition_; }
  /// An axis of one site has no ghosts: that site is its own neighbour.
  [[nodiscard]] const Shape& ghosts() const { return ghosts_; }
  [[nodiscard]] int ghost_width() const { return ghost_width_; }
  [[nodiscard]] std::int64_t row_multiple() const { return row_multiple_; }
  /// The owned sites. Each row of them starts on a cache line.
  [[nodiscard]] const Block& owned() const { return owned_; }
  /// Whoever holds a copy counts as a writer, and keeps the ghosts stale.
  [[nodiscard]] const Buffer& buffer() const { return buffer_; }

  [[nodiscard]] bool ghosts_are_current() const { return ghosts_current_; }
  /// Throws while the field is in a halo exchange.
  void begin_writing();
  void begin_exchange();
  void end_exchange(bool filled_all_ghosts);

  static double bytes_needed(const Shape& local, int element_bytes, int ghost_width);

 private:
  FieldStorage(std::shared_ptr<const Decomposition> decomposition, int element_bytes, int ghost_width, int set_size);

  std::shared_ptr<const Decomposition> decomposition_;
  int ghost_width_;
  Shape ghosts_;
  std::int64_t row_multiple_;
  Buffer buffer_;
  Block owned_;
  int set_size_;
  std::int64_t bytes_between_ = 0;
  bool ghosts_current_ = true;
  bool in_exchange_ = false;
};

using SharedStorage = std::shared_ptr<FieldStorage>;

/// Fields combine only if they are cut in the same way.
void require_same_lattice(const Decomposition& first, const Decomposition& second);

}  // namespace templat::detail
