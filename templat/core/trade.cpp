#include "templat/core/trade.hpp"

#include "templat/core/buffer.hpp"

namespace templat::detail {

void exchange_parcels(const Communicator& ranks, const std::vector<Parcel>& sent, const std::vector<Parcel>& received) {
  constexpr int tag = 32767;  // The largest that MPI must allow, and none of a mailbox.
  const std::int64_t piece = transfer_piece_bytes();
  std::vector<MPI_Request> requests;
  for (const auto& [rank, data, bytes] : received)
    for (std::int64_t done = 0; done < bytes; done += piece)
      MPI_Irecv(data + done, static_cast<int>(std::min(piece, bytes - done)), MPI_BYTE, rank, tag, ranks.handle(),
                &requests.emplace_back());
  for (const auto& [rank, data, bytes] : sent)
    for (std::int64_t done = 0; done < bytes; done += piece)
      MPI_Isend(data + done, static_cast<int>(std::min(piece, bytes - done)), MPI_BYTE, rank, tag, ranks.handle(),
                &requests.emplace_back());
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

std::vector<std::int64_t> trade_counts(const Communicator& ranks, const std::vector<std::int64_t>& counts) {
  std::vector<std::int64_t> found(counts.size());
  MPI_Alltoall(counts.data(), 1, MPI_INT64_T, found.data(), 1, MPI_INT64_T, ranks.handle());
  return found;
}

}  // namespace templat::detail
