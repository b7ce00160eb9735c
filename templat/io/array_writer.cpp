#include "templat/io/array_writer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "templat/core/environment.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/machine.hpp"
#include "templat/io/files.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

/// The sites of an array that a selection takes, and where they go in the dataset.
struct SelectedSites {
  Block in_array;
  Shape first_in_file;
  Shape file_extents;
};

SelectedSites select_sites(const Block& array, const Selection& sites, const Decomposition& lattice) {
  SelectedSites selected{array, {}, sites.count};
  Block& block = selected.in_array;
  for (int d = 0; d < lattice.axes(); ++d) {
    const std::int64_t offset = lattice.origin[d] - sites.begin[d];
    const auto selected_before = [&](std::int64_t position) {
      return std::clamp<std::int64_t>(divide_up(position, sites.step[d]), 0, sites.count[d]);
    };
    const std::int64_t first = selected.first_in_file.emplace_back(selected_before(offset));
    block = block.slice(d, first * sites.step[d] - offset, selected_before(offset + array.extents[d]) - first);
    block.strides[d] *= sites.step[d];
  }
  // The last axis of a block is contiguous.
  if (sites.step.back() > 1) {
    for (Shape* shape : {&block.extents, &block.strides, &selected.file_extents}) shape->push_back(1);
    selected.first_in_file.push_back(0);
  }
  return selected;
}

}  // namespace

double room_for_copies(const Communicator& ranks) {
  double share = 0.5;  // The system needs room too, for what is not yet on disk.
  ranks.together([&] {
    const std::string given = environment_variable("TEMPLAT_BACKGROUND_SHARE");
    if (!given.empty()) share = parse_number(given).value_or(-1);
    if (share < 0 || share > 1)
      throw InputError("TEMPLAT_BACKGROUND_SHARE is ", quote(given), ". Give a number from 0 to 1, or unset it.");
  });
  constexpr double for_threads = 100e6;  // Their stacks and heaps count under ulimit -v.
  const double free_bytes = free_host_bytes_per_rank(ranks) - for_threads;
  return share > 0 && free_bytes > 0 ? share * free_bytes : 0;
}

class ArrayWriter::OpenFile {
 public:
  explicit OpenFile(std::string path) : path_(std::move(path)), descriptor_(open(path_.c_str(), O_WRONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_to_write(path_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Writes a packed block of host memory into the dataset at `offset`, from its element `first` on.
  void write(const Block& block, std::int64_t offset, const Shape& file_extents, const Shape& first) const {
    const Shape strides = Block::packed(nullptr, 0, file_extents).strides;
    // The axes from this one on are contiguous in the file too.
    std::size_t joined = block.extents.size() - 1;
    while (joined > 0 && block.extents[joined] == file_extents[joined]) --joined;
    const std::int64_t run_bytes = block.extents[joined] * block.strides[joined] * block.element_bytes;
    for (std::int64_t run = 0; run * run_bytes < block.bytes(); ++run) {
      std::int64_t element = std::inner_product(first.begin(), first.end(), strides.begin(), std::int64_t{0});
      for (std::int64_t d = static_cast<std::int64_t>(joined) - 1, rest = run; d >= 0; rest /= block.extents[d--])
        element += rest % block.extents[d] * strides[d];
      write_bytes(block.data + run * run_bytes, run_bytes, offset + element * block.element_bytes);
    }
  }

  /// A network file system may report a failed write only now.
  void close(bool is_durable) {
    if ((is_durable && !sync_open_file(descriptor_)) || ::close(std::exchange(descriptor_, -1)) != 0)
      fail_to_write(path_);
  }

 private:
  void write_bytes(const std::byte* data, std::int64_t bytes, std::int64_t offset) const {
    for (std::int64_t done = 0; done < bytes;) {
      const ssize_t written = pwrite(descriptor_, data + done, std::min(bytes - done, piece_bytes_), offset + done);
      if (written < 0 && errno != EINTR) fail_to_write(path_);
      done += std::max<ssize_t>(written, 0);
    }
  }

  std::string path_;
  int descriptor_;
  std::int64_t piece_bytes_ = transfer_piece_bytes();
};

ArrayWriter::~ArrayWriter() { give_up(); }

Buffer ArrayWriter::memory_for(std::int64_t bytes, bool may_allocate) {
  const auto unused = std::find_if(unused_copies_.begin(), unused_copies_.end(),
                                   [&](const Buffer& buffer) { return buffer.bytes() == bytes; });
  if (unused != unused_copies_.end()) {
    Buffer found = *unused;
    unused_copies_.erase(unused);
    return found;
  }
  if (!may_allocate || static_cast<double>(bytes) > room_) return {};
  room_ -= static_cast<double>(bytes);
  return {"file.copy", bytes, Memory::pinned};
}

void ArrayWriter::reserve(const std::vector<NamedBlock>& arrays) {
  ranks_.together([&] {
    std::vector<Buffer> reserved;
    for (const NamedBlock& array : arrays)
      if (const Buffer copy = memory_for(array.block.bytes(), true); copy.bytes() > 0) reserved.push_back(copy);
    unused_copies_.insert(unused_copies_.end(), reserved.begin(), reserved.end());
  });
}

void ArrayWriter::write_own_sites(const Decomposition& lattice, const Block& array, const Selection& sites,
                                  std::int64_t offset, bool at_once) {
  const SelectedSites selected = select_sites(array, sites, lattice);
  const Block& source = selected.in_array;
  if (source.bytes() == 0) return;
  if (const Buffer copy = memory_for(source.bytes(), !at_once); copy.bytes() > 0) {
    const Block packed = Block::packed(copies_.emplace_back(copy).data(), source.element_bytes, source.extents);
    copy_block(packed, source);
    writes_.emplace_back(
        [=, file = file_] { file->write(packed, offset, selected.file_extents, selected.first_in_file); });
    return fence();
  }
  Buffer staging;
  for (const auto& [begin, extents] : transfer_pieces(source.extents, source.element_bytes)) {
    const Block part = source.part(begin, extents);
    if (staging.bytes() < part.bytes()) staging = Buffer("file.staging", part.bytes(), Memory::pinned);
    const Block packed = Block::packed(staging.data(), source.element_bytes, extents);
    copy_block(packed, part);
    fence();
    Shape first = selected.first_in_file;
    std::transform(first.begin(), first.end(), begin.begin(), first.begin(), std::plus());
    file_->write(packed, offset, selected.file_extents, first);
  }
}

void ArrayWriter::write(const std::string& path, const Decomposition& lattice, const std::vector<NamedBlock>& arrays,
                        const Selection& sites, bool at_once) {
  if (freeing_.valid()) freeing_.get();
  try {
    std::vector<std::int64_t> offsets(arrays.size());
    ranks_.on_root([&] {
      Hdf5File file(path, Hdf5File::Mode::update);
      for (std::size_t i = 0; i < arrays.size(); ++i) {
        file.make_array(arrays[i].name, stored_extents(lattice, sites), arrays[i].block.element_bytes);
        offsets[i] = static_cast<std::int64_t>(file.place_of(arrays[i].name).first);
      }
      file.close();
    });
    ranks_.max(offsets);
    ranks_.together([&] {
      if (!file_ || file_->path() != path) file_ = std::make_shared<OpenFile>(path);
      for (std::size_t i = 0; i < arrays.size(); ++i)
        write_own_sites(lattice, arrays[i].block, sites, offsets[i], at_once);
    });
  } catch (const std::runtime_error&) {
    file_.reset();
    writes_.clear();
    for (const Buffer& copy : std::exchange(copies_, {})) unused_copies_.push_back(copy);
    throw;
  }
}

void ArrayWriter::submit(Ending ending) {
  auto work = [earlier = has_jobs() ? jobs_.back().written : std::shared_future<void>(),
               writes = std::exchange(writes_, {}), file = std::exchange(file_, {}), is_durable = ending.is_durable] {
    if (earlier.valid()) earlier.get();
    for (const auto& write : writes) write();
    if (file) file->close(is_durable);
  };
  // If no thread can be had, the work waits for `finish`.
  jobs_.push_back({std::async(std::launch::async | std::launch::deferred, std::move(work)), std::exchange(copies_, {}),
                   std::move(ending)});
}

bool ArrayWriter::is_busy() const {
  return has_jobs() && jobs_.back().written.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
}

void ArrayWriter::end_first_job() {
  unused_copies_.insert(unused_copies_.end(), jobs_.front().copies.begin(), jobs_.front().copies.end());
  jobs_.pop_front();
}

void ArrayWriter::finish() {
  try {
    for (; has_jobs(); end_first_job()) {
      ranks_.together([&] { jobs_.front().written.get(); });
      ranks_.on_root(jobs_.front().ending.commit);
    }
  } catch (const std::runtime_error&) {
    give_up();
    throw;
  }
}

void ArrayWriter::give_up() {
  for (; has_jobs(); end_first_job()) {
    const Job& job = jobs_.front();
    job.written.wait();
    if (ranks_.rank() == 0 && job.ending.discard) job.ending.discard();
  }
}

void ArrayWriter::replace(const std::string& path) {
  // The system frees a file when its last descriptor is closed, which takes long for gigabytes.
  std::shared_ptr<std::FILE> earlier(std::fopen(path.c_str(), "re"), [](std::FILE* file) {
    if (file != nullptr) std::fclose(file);
  });
  replace_atomically(path);
  sync_name(path);
  freeing_ =
      std::async(std::launch::async | std::launch::deferred, [held = std::move(earlier)]() mutable { held.reset(); });
}

}  // namespace templat::detail
