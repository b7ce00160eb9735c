#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace templat {

/// A group of MPI ranks. Every function but the first three is collective.
class Communicator {
 public:
  /// The caller keeps `handle` alive.
  explicit Communicator(MPI_Comm handle = MPI_COMM_WORLD);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] MPI_Comm handle() const { return *handle_; }

  /// The ranks that pass the same `group`, in their present order.
  [[nodiscard]] Communicator split(int group) const;
  /// The ranks that share this rank's memory.
  [[nodiscard]] Communicator node() const;

  void barrier() const;
  void sum(std::span<std::int64_t> values) const;
  void max(std::span<std::int64_t> values) const;
  [[nodiscard]] double max(double value) const;
  void broadcast(std::string& text, int root = 0) const;

  /// Runs `work` on every rank. If it throws on any, all throw the first such rank's error: an InputError
  /// as it is, anything else as a RunError. `work` must not communicate.
  void together(const std::function<void()>& work) const;
  /// As `together`, but only rank 0 runs `work`.
  void on_root(const std::function<void()>& work) const;
  /// As `on_root`, and all get its answer.
  [[nodiscard]] bool root_finds(const std::function<bool()>& look) const;

 private:
  static Communicator owning(MPI_Comm handle);

  std::shared_ptr<MPI_Comm> handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace templat
