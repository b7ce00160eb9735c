#pragma once

// The test program stands between the library and MPI, through MPI's profiling interface.

#include "templat/core/communicator.hpp"

namespace templat::test {

struct MpiSpy {
  int collectives = 0;
  int requests_made = 0;
  /// If not 0, each so many ranks seem to have a node of their own.
  int ranks_on_node = 0;
  /// The ranks are given wrong addresses for each other's memory.
  bool spoils_shared_memory = false;
};

MpiSpy& mpi_spy();

/// All ranks in another order, which the library takes for a group that it has not met. Rank r becomes
/// (first + step r) modulo their number.
Communicator reordered_ranks(int first, int step);

}  // namespace templat::test
