#include "templat/core/node_memory.hpp"

#include <algorithm>
#include <cstring>
#include <list>

#include "templat/core/errors.hpp"
#include "templat/core/machine.hpp"

namespace templat::detail {
namespace {

/// In the order in which they were made, which all ranks share. MPI may end after static objects are destroyed.
std::list<Nodes>& known_nodes() {
  static auto* const all = new std::list<Nodes>();
  return *all;
}

}  // namespace

#ifdef KOKKOS_ENABLE_CUDA

SharedBuffer::SharedBuffer(const Communicator& node, std::int64_t bytes)
    : node_(node), bytes_(bytes), parts_(node.size()) {
  const auto works = [&](cudaError_t result) {
    if (result != cudaSuccess && failure_.empty()) failure_ = concat("CUDA IPC reports: ", cudaGetErrorString(result));
    static_cast<void>(cudaGetLastError());  // Or the next launch would report it.
    return result == cudaSuccess;
  };
  void* own = nullptr;
  cudaIpcMemHandle_t handle{};
  if (works(cudaMalloc(&own, bytes))) works(cudaIpcGetMemHandle(&handle, own));
  parts_[node.rank()] = static_cast<std::byte*>(own);
  std::vector<cudaIpcMemHandle_t> handles(node.size());
  MPI_Allgather(&handle, sizeof(handle), MPI_BYTE, handles.data(), sizeof(handle), MPI_BYTE, node.handle());
  if (node.max(failure_.empty() ? 0 : 1) > 0) return;
  for (int place = 0; place < node.size(); ++place)
    if (void* other = nullptr;
        place != node.rank() && works(cudaIpcOpenMemHandle(&other, handles[place], cudaIpcMemLazyEnablePeerAccess)))
      parts_[place] = static_cast<std::byte*>(other);
}

void SharedBuffer::release() {
  for (int place = 0; place < node_.size(); ++place)
    if (place != node_.rank() && parts_[place] != nullptr) cudaIpcCloseMemHandle(parts_[place]);
  node_.barrier();
  cudaFree(parts_[node_.rank()]);
}

void SharedBuffer::synchronise() const {}

#else

SharedBuffer::SharedBuffer(const Communicator& node, std::int64_t bytes)
    : node_(node), bytes_(bytes), parts_(node.size()) {
  // An MPI that runs out of room for a window may hang, or end the program at the first write.
  if (node.max(2.0 * static_cast<double>(bytes) * node.size() > room_for_shared_memory() ? 1 : 0) > 0) {
    failure_ = "/dev/shm, or a limit of ulimit, leaves too little room for shared memory";
    return;
  }
  MPI_Info near_each_rank = MPI_INFO_NULL;
  MPI_Info_create(&near_each_rank);
  MPI_Info_set(near_each_rank, "alloc_shared_noncontig", "true");
  MPI_Comm_set_errhandler(node.handle(), MPI_ERRORS_RETURN);
  void* own = nullptr;
  const int result = MPI_Win_allocate_shared(bytes, 1, near_each_rank, node.handle(), &own, &window_);
  MPI_Comm_set_errhandler(node.handle(), MPI_ERRORS_ARE_FATAL);
  MPI_Info_free(&near_each_rank);
  if (node.max(result == MPI_SUCCESS ? 0 : 1) > 0) {
    window_ = MPI_WIN_NULL;
    failure_ = "MPI cannot make a shared window";
    return;
  }
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window_);
  std::memset(own, 0, bytes);
  for (int place = 0; place < node.size(); ++place) {
    MPI_Aint size = 0;
    int unit = 0;
    MPI_Win_shared_query(window_, place, &size, &unit, &parts_[place]);
  }
}

void SharedBuffer::release() {
  if (window_ == MPI_WIN_NULL) return;
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
}

void SharedBuffer::synchronise() const { MPI_Win_sync(window_); }

#endif

Nodes::Nodes(const Communicator& ranks) : node_(ranks.node()), members_(node_.size()) {
  MPI_Comm_group(ranks.handle(), &group_);
  const int own = ranks.rank();
  MPI_Allgather(&own, 1, MPI_INT, members_.data(), 1, MPI_INT, node_.handle());
  std::int64_t leaders = node_.rank() == 0 ? 1 : 0;
  ranks.sum(std::span(&leaders, 1));
  count_ = static_cast<int>(leaders);
}

Nodes& Nodes::of(const Communicator& ranks) {
  if (known_nodes().empty()) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release_all, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  }
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_group(ranks.handle(), &group);
  const auto found = std::find_if(known_nodes().begin(), known_nodes().end(), [&](const Nodes& known) {
    int likeness = MPI_UNEQUAL;
    MPI_Group_compare(group, known.group_, &likeness);
    return likeness == MPI_IDENT;
  });
  MPI_Group_free(&group);
  return found != known_nodes().end() ? *found : known_nodes().emplace_back(Nodes(ranks));
}

int Nodes::release_all(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  for (Nodes& nodes : known_nodes()) {
    for (const auto& buffer : nodes.buffers_) buffer->release();
    MPI_Group_free(&nodes.group_);
  }
  known_nodes().clear();
  return MPI_SUCCESS;
}

int Nodes::place_of(int rank) const {
  const auto found = std::find(members_.begin(), members_.end(), rank);
  return found == members_.end() ? -1 : static_cast<int>(found - members_.begin());
}

std::shared_ptr<const SharedBuffer> Nodes::lend(const Communicator& ranks, std::int64_t bytes) {
  // Past this all-reduce, no kernel of any rank still reads a buffer that all have dropped.
  fence();
  std::vector<std::int64_t> in_use;
  for (const auto& buffer : buffers_) in_use.push_back(buffer.use_count() > 1 ? 1 : 0);
  in_use.push_back(bytes);
  ranks.max(in_use);
  bytes = std::max<std::int64_t>(in_use.back(), 1024);

  std::shared_ptr<SharedBuffer> best;
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    if (in_use[i] == 0 && buffers_[i]->bytes() >= bytes && (!best || buffers_[i]->bytes() < best->bytes()))
      best = buffers_[i];
  if (best) return best;

  std::vector<std::shared_ptr<SharedBuffer>> kept;
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    in_use[i] == 0 ? buffers_[i]->release() : kept.push_back(buffers_[i]);
  buffers_ = std::move(kept);
  best = std::make_shared<SharedBuffer>(node_, bytes);
  try {
    ranks.together([&] {
      if (!best->failure().empty()) throw RunError(best->failure());
    });
  } catch (const RunError&) {
    best->release();
    throw;
  }
  return buffers_.emplace_back(best);
}

}  // namespace templat::detail
