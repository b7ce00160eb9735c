#pragma once

#include "templat/parallel/array.hpp"
#include "templat/spectral/transposition.hpp"

namespace templat::detail {

/// The component of the wavevector stored at `index`, in (-extent / 2, extent / 2].
KOKKOS_FORCEINLINE_FUNCTION std::int64_t signed_mode(std::int64_t index, std::int64_t extent) {
  return 2 * index > extent ? index - extent : index;
}

/// A distributed real FFT in one work space, with a second for the transposes under MPI. Neither direction is
/// normalised. It halves the last axis, and a one-dimensional lattice gets a last axis of one site for that.
///
/// Every axis but axis 0 is transformed within a plane. So chunks of planes go through those transforms and the
/// transposes between them as through a pipeline, and some travel while others are transformed.
class Transform {
 public:
  /// Collective.
  Transform(std::shared_ptr<const Decomposition> decomposition, int real_bytes);

  [[nodiscard]] const Communicator& ranks() const { return decomposition_->ranks; }
  /// Of the whole lattice.
  [[nodiscard]] const Shape& extents() const { return extents_; }

  /// This rank's sites: the input of `forward` and the output of `backward`.
  [[nodiscard]] Block sites() const;
  /// This rank's modes, packed, possibly none. Axis 0 is whole on every rank.
  [[nodiscard]] Block modes() const;
  [[nodiscard]] const Shape& first_mode() const { return first_mode_; }

  [[nodiscard]] const Transport& transport() const { return transport_; }

  // Collective. Each overwrites its input.
  void forward();
  void backward();
  /// Transforms `count` fields. write_sites(i) puts one in the sites, and read_modes(i) finds its modes, which it may
  /// change. The next fields may be written and on their way by then, so neither may touch the other's array.
  void forward_each(int count, const std::function<void(int)>& write_sites, const std::function<void(int)>& read_modes);

  static double bytes_needed(const Decomposition& decomposition, int real_bytes);

 private:
  struct Batch {
    std::shared_ptr<LocalFft> fft;
    std::int64_t count;  ///< For all of this rank's planes.
  };
  /// Where a chunk is between two transposes, and what is done to it there.
  struct Station {
    Buffer memory;
    ChunkedArray array;
    std::vector<Batch> batches;
  };

  void transform_chunk(const Station& station, std::int64_t chunk, Direction direction) const;
  /// Calls before(field) ahead of the first chunk of each field, and after(field) behind the last.
  void run_pipeline(int fields, Direction direction, const std::function<void(int)>& before,
                    const std::function<void(int)>& after);

  std::shared_ptr<const Decomposition> decomposition_;
  int real_bytes_;
  Shape extents_;
  Shape first_mode_;
  std::vector<Trade> trades_;
  Chunks chunks_;
  Transport transport_;
  std::vector<Station> stations_;  ///< The first holds the sites, and the last the modes.
  std::vector<std::unique_ptr<Transposition>> transpositions_;
  std::unique_ptr<LocalFft> across_planes_;  ///< Null if there is nothing left to do along axis 0.
};

}  // namespace templat::detail
