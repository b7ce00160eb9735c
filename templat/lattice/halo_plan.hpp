#pragma once

// The stored plans of a lattice's halo exchanges, and their mailboxes.

#include <list>
#include <map>

#include "templat/lattice/exchange.hpp"
#include "templat/lattice/storage.hpp"

namespace templat::detail {

class HaloPlans {
 public:
  /// They last as long as the lattice, or until Kokkos ends.
  static HaloPlans& of(const Decomposition& cut);

  /// Starts the exchange that fills `which` ghosts of the fields, at most `layers` deep. Collective, as is `finish`.
  Exchange& start(const std::vector<SharedStorage>& fields, Ghosts which, int layers);
  void finish(Exchange& exchange);

  /// Chosen at the first exchange.
  [[nodiscard]] const std::optional<Transport>& transport() const { return transport_; }

 private:
  /// Exchanges that travel at the same time each have one.
  struct Lane {
    std::optional<Mailbox> mailbox;
    std::map<std::vector<std::int64_t>, Exchange> plans;  ///< By the kind of ghosts and the places of the fields.
    Exchange* travelling = nullptr;
  };

  std::optional<Transport> transport_;
  std::list<Lane> lanes_;
};

}  // namespace templat::detail
