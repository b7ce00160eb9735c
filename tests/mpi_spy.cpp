#include "mpi_spy.hpp"

#include <cstring>

namespace templat::test {

MpiSpy& mpi_spy() {
  static MpiSpy spy;
  return spy;
}

Communicator reordered_ranks(int first, int step) {
  const Communicator all;
  MPI_Comm reordered = MPI_COMM_NULL;
  MPI_Comm_split(all.handle(), 0, (first + step * all.rank() + all.size()) % all.size(), &reordered);
  Communicator owned = Communicator(reordered).split(0);
  MPI_Comm_free(&reordered);
  return owned;
}

}  // namespace templat::test

using templat::test::mpi_spy;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Allreduce(const void* sent, void* received, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm ranks) {
  ++mpi_spy().collectives;
  return PMPI_Allreduce(sent, received, count, type, operation, ranks);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm ranks) {
  ++mpi_spy().collectives;
  return PMPI_Bcast(data, count, type, root, ranks);
}

int MPI_Barrier(MPI_Comm ranks) {
  ++mpi_spy().collectives;
  return PMPI_Barrier(ranks);
}

int MPI_Allgather(const void* sent, int count, MPI_Datatype type, void* received, int received_count,
                  MPI_Datatype received_type, MPI_Comm ranks) {
  ++mpi_spy().collectives;
  const int result = PMPI_Allgather(sent, count, type, received, received_count, received_type, ranks);
  constexpr int bytes_of_ipc_handle = 64;
  if (mpi_spy().spoils_shared_memory && count == bytes_of_ipc_handle) std::memset(received, 0, count);
  return result;
}

int MPI_Send_init(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
                  MPI_Request* request) {
  ++mpi_spy().requests_made;
  return PMPI_Send_init(data, count, type, to, tag, ranks, request);
}

int MPI_Comm_split_type(MPI_Comm ranks, int kind, int key, MPI_Info info, MPI_Comm* part) {
  ++mpi_spy().collectives;
  if (mpi_spy().ranks_on_node == 0) return PMPI_Comm_split_type(ranks, kind, key, info, part);
  return PMPI_Comm_split(ranks, key / mpi_spy().ranks_on_node, key, part);
}

int MPI_Win_shared_query(MPI_Win window, int rank, MPI_Aint* bytes, int* unit, void* address) {
  return PMPI_Win_shared_query(window, mpi_spy().spoils_shared_memory ? 0 : rank, bytes, unit, address);
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
