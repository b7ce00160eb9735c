#pragma once

#include "templat/lattice/decomposition.hpp"
#include "templat/parallel/array.hpp"
#include "templat/spectral/local_fft.hpp"

namespace templat::detail {

/// The component of the wavevector stored at `index`, in (-extent / 2, extent / 2].
KOKKOS_FORCEINLINE_FUNCTION std::int64_t signed_mode(std::int64_t index, std::int64_t extent) {
  return 2 * index > extent ? index - extent : index;
}

/// A distributed real FFT in one work space, with a second for the transposes under MPI. Neither direction is
/// normalised. It halves the last axis, and a one-dimensional lattice gets a last axis of one site for that.
class Transform {
 public:
  Transform(std::shared_ptr<const Decomposition> decomposition, int real_bytes);

  [[nodiscard]] const Communicator& ranks() const { return decomposition_->ranks; }
  /// Of the whole lattice.
  [[nodiscard]] const Shape& extents() const { return extents_; }

  /// This rank's sites: the input of `forward` and the output of `backward`.
  [[nodiscard]] Block sites() const;
  /// This rank's modes, packed, possibly none. Axis 0 is whole on every rank.
  [[nodiscard]] Block modes() const;
  [[nodiscard]] const Shape& first_mode() const { return first_mode_; }

  // Collective. Each overwrites its input.
  void forward();
  void backward();

  static double bytes_needed(const Decomposition& decomposition, int real_bytes);

 private:
  /// Makes `axis` whole, at the price of splitting `traded`, and transforms along it.
  struct Stage {
    int axis;
    int traded;
    Shape before;  ///< Extents of the complex array.
    Shape after;
  };

  static std::vector<Stage> stages_for(const Decomposition& decomposition);
  static std::int64_t largest_array(const std::vector<Stage>& stages);
  void transpose(const Stage& stage, Direction direction);
  void exchange(const Block& outgoing, int to_rank, const Block& incoming, int from_rank) const;

  std::shared_ptr<const Decomposition> decomposition_;
  int real_bytes_;
  Shape extents_;
  Shape first_mode_;
  std::vector<Stage> stages_;
  std::unique_ptr<LocalFft> real_fft_;
  std::vector<std::unique_ptr<LocalFft>> stage_ffts_;  ///< Null where there is nothing to do.
  Buffer work_;
  Buffer spare_;
  Buffer outgoing_;
  Buffer incoming_;
};

}  // namespace templat::detail
