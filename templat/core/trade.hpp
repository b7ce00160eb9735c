#pragma once

// Messages of any length between ranks, for work that is done seldom. All but `exchange_parcels` are collective.

#include <vector>

#include "templat/core/communicator.hpp"

namespace templat::detail {

/// Host memory that goes to a rank, or comes from it.
struct Parcel {
  int rank;
  std::byte* data;
  std::int64_t bytes;
};

/// Returns when all have gone and come. The other ranks must name the matching parcels.
void exchange_parcels(const Communicator& ranks, const std::vector<Parcel>& sent, const std::vector<Parcel>& received);

/// Takes a number for each rank, and returns the one that each had for this rank.
std::vector<std::int64_t> trade_counts(const Communicator& ranks, const std::vector<std::int64_t>& counts);

/// Each rank's number.
inline std::vector<std::int64_t> from_all_ranks(const Communicator& ranks, std::int64_t own) {
  std::vector<std::int64_t> all(ranks.size());
  all[ranks.rank()] = own;
  ranks.sum(all);
  return all;
}

/// A list of plain values for each rank.
template <typename T>
using ByRank = std::vector<std::vector<T>>;

/// Gives each rank its list, and returns those that each had for this rank.
template <typename T>
ByRank<T> trade(const Communicator& ranks, ByRank<T> outgoing) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<std::int64_t> counts(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) counts[rank] = std::ssize(outgoing[rank]);
  counts = trade_counts(ranks, counts);
  ByRank<T> incoming(ranks.size());
  std::vector<Parcel> sent;
  std::vector<Parcel> received;
  const auto parcel_of = [](int rank, std::vector<T>& list) {
    return Parcel{rank, reinterpret_cast<std::byte*>(list.data()), static_cast<std::int64_t>(list.size() * sizeof(T))};
  };
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (rank == ranks.rank()) continue;
    incoming[rank].resize(counts[rank]);
    sent.push_back(parcel_of(rank, outgoing[rank]));
    received.push_back(parcel_of(rank, incoming[rank]));
  }
  exchange_parcels(ranks, sent, received);
  incoming[ranks.rank()] = std::move(outgoing[ranks.rank()]);
  return incoming;
}

/// The same, with the lists that arrive joined in the order of the ranks.
template <typename T>
std::vector<T> trade_and_join(const Communicator& ranks, ByRank<T> outgoing) {
  std::vector<T> all;
  for (std::vector<T>& list : trade(ranks, std::move(outgoing))) {
    if (all.empty())
      all = std::move(list);
    else
      all.insert(all.end(), list.begin(), list.end());
  }
  return all;
}

}  // namespace templat::detail
