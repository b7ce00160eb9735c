#pragma once

// Memory that the ranks of one node read from each other: MPI's shared windows on a CPU, and CUDA IPC on a GPU.

#include <map>
#include <memory>
#include <vector>

#include "templat/core/communicator.hpp"
#include "templat/core/kokkos.hpp"

namespace templat::detail {

#ifdef KOKKOS_ENABLE_CUDA
inline constexpr bool can_share_memory = true;
#else
inline constexpr bool can_share_memory = !on_gpu;
#endif

/// As many bytes on each rank of a node. The kernels of each may read them all.
class SharedBuffer {
 public:
  /// Collective. If it fails on this rank, `failure` says why.
  SharedBuffer(const Communicator& node, std::int64_t bytes);
  /// Collective, and so not left to the destructor, which an exception may run on one rank alone.
  void release();

  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  [[nodiscard]] std::byte* part_of(int place) const { return parts_[place]; }
  /// The writer calls this before it tells a reader, and the reader once it has been told.
  void synchronise() const;

 private:
  Communicator node_;
  std::int64_t bytes_;
  std::vector<std::byte*> parts_;
  MPI_Win window_ = MPI_WIN_NULL;
  std::string failure_;
};

/// How a group of ranks lies on its nodes. All communicators of that group have the same one, until MPI ends.
class Nodes {
 public:
  /// Collective, as is `lend`.
  static Nodes& of(const Communicator& ranks);

  /// The position of a rank on this rank's node, or -1 if it is on another.
  [[nodiscard]] int place_of(int rank) const;
  /// The ranks of this rank's node.
  [[nodiscard]] const std::vector<int>& members() const { return members_; }
  [[nodiscard]] int count() const { return count_; }

  /// A buffer that holds the most `bytes` that any rank asks for. It is lent again once every rank has dropped it.
  /// Throws a RunError on all `ranks` if a node cannot make it.
  std::shared_ptr<const SharedBuffer> lend(const Communicator& ranks, std::int64_t bytes);

  /// Why each transport that was tested has failed, or nothing if it has passed.
  std::map<std::string, std::string> verdicts;

 private:
  explicit Nodes(const Communicator& ranks);
  /// MPI calls this as it ends.
  static int release_all(MPI_Comm self, int key, void* value, void* extra);

  MPI_Group group_ = MPI_GROUP_NULL;
  Communicator node_;
  std::vector<int> members_;
  int count_ = 0;
  std::vector<std::shared_ptr<SharedBuffer>> buffers_;
};

}  // namespace templat::detail
