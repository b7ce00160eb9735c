#pragma once

// Writes distributed arrays into HDF5 files while the run goes on. Rank 0 has HDF5 set aside the place of each dataset.
// Each rank then copies its sites to host memory, and a thread writes them to that place with plain system calls. So
// the thread calls neither HDF5 nor MPI, and the ranks write at the same time with any HDF5.

#include <deque>
#include <functional>
#include <future>

#include "templat/core/buffer.hpp"
#include "templat/io/field_file.hpp"

namespace templat::detail {

/// The bytes that a rank may spend on copies: TEMPLAT_BACKGROUND_SHARE of the host's free memory, or else half. Throws
/// an InputError if that variable is no share. Collective.
double room_for_copies(const Communicator& ranks);

/// All but the accessors is collective. A job is some calls of `write` for one file, and then one of `submit`.
class ArrayWriter {
 public:
  struct Ending {
    /// Whether the arrays must be on disk first.
    bool is_durable = true;
    /// Makes the arrays count, once every rank has written its part. Rank 0 runs it.
    std::function<void()> commit;
    /// Rank 0 runs this instead if the job fails, or is given up. It must not throw.
    std::function<void()> discard;
  };

  explicit ArrayWriter(Communicator ranks) : ranks_(std::move(ranks)) {}
  ArrayWriter(const ArrayWriter&) = delete;
  ArrayWriter& operator=(const ArrayWriter&) = delete;
  /// Gives up the jobs that were not finished. Not collective.
  ~ArrayWriter();

  /// Lets it keep copies of so many bytes. An array without room for a copy is written at once.
  void allow_copies(double bytes) { room_ = bytes; }
  /// Takes the memory for copies of these arrays now, as far as it is allowed. That takes longer than a copy does.
  void reserve(const std::vector<NamedBlock>& arrays);

  /// Adds the arrays, at `sites`, to the existing file. They may change as soon as this returns. With `at_once` it
  /// takes no further memory for copies.
  void write(const std::string& path, const Decomposition& lattice, const std::vector<NamedBlock>& arrays,
             const Selection& sites, bool at_once);
  void submit(Ending ending);

  [[nodiscard]] bool has_jobs() const { return !jobs_.empty(); }
  /// Whether this rank is still writing.
  [[nodiscard]] bool is_busy() const;
  /// Waits for the jobs, and commits them in their order. Throws the first failure as a RunError.
  void finish();

  /// For a commit: replace_atomically, which leaves it to a thread to free the space of the earlier file.
  void replace(const std::string& path);

 private:
  class OpenFile;
  struct Job {
    std::shared_future<void> written;
    std::vector<Buffer> copies;
    Ending ending;
  };

  /// Empty if there is no room.
  Buffer memory_for(std::int64_t bytes, bool may_allocate);
  void write_own_sites(const Decomposition& lattice, const Block& array, const Selection& sites, std::int64_t offset,
                       bool at_once);
  void end_first_job();
  void give_up();

  Communicator ranks_;
  double room_ = 0;
  std::vector<Buffer> unused_copies_;
  // The job that is being made.
  std::shared_ptr<OpenFile> file_;
  std::vector<std::function<void()>> writes_;
  std::vector<Buffer> copies_;

  std::deque<Job> jobs_;
  std::future<void> freeing_;
};

}  // namespace templat::detail
