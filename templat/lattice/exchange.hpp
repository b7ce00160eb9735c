#pragma once

// How blocks travel between ranks, for halos and FFTs alike. One kernel packs them into a mailbox, a transport brings
// them to where the receiver's kernels can read them, and one kernel unpacks them.

#include <array>
#include <optional>

#include "templat/core/node_memory.hpp"
#include "templat/core/side_stream.hpp"
#include "templat/lattice/copy_list.hpp"

namespace templat::detail {

/// With neither flag, all data goes in MPI messages from host memory, through which a GPU stages it.
struct Transport {
  bool is_direct = false;     ///< The ranks of a node read each other's mailboxes, and send only word that they may.
  bool is_gpu_aware = false;  ///< Messages go from and to the memory of the GPU.

  [[nodiscard]] std::string name() const;
};

/// The receiver of a route's data has a route at the same position, on which it names the sender. Ranks that exchange
/// with each other have the same `room` there, and whoever reads from a rank also sends to it on some route.
struct Route {
  int to;
  int from;
  std::int64_t room;
  std::int64_t sent_bytes;
  std::int64_t received_bytes;
};

/// The bytes of a mailbox that these routes take.
std::int64_t room_for(const std::vector<Route>& routes);

/// The buffers for one exchange at a time.
class Mailbox {
 public:
  /// Mailboxes that are in use at once need different tags. If the ranks cannot share that much memory, this warns and
  /// sends messages. Collective.
  Mailbox(const Communicator& ranks, Transport transport, std::int64_t room, int tag);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  [[nodiscard]] std::int64_t room() const { return room_; }
  /// In the memory of kernels, with any transport.
  static double most_bytes(double room) { return 3 * room; }

 private:
  friend class Exchange;

  /// Whether data to and from that rank needs no message.
  [[nodiscard]] bool reaches(int rank) const;
  /// Where a rank that it reaches has packed its data.
  [[nodiscard]] std::byte* outgoing_of(int rank, int turn) const;
  void prepare_for_messages();

  Communicator ranks_;
  const Nodes& nodes_;
  std::int64_t room_;
  int tag_;
  bool stages_;
  /// Exchanges take its two halves in turn. So a rank may pack while a slower one still reads the last exchange.
  std::shared_ptr<const SharedBuffer> shared_;
  int turn_ = 0;
  Buffer outgoing_;  ///< Without shared memory.
  Buffer incoming_;
  Buffer staged_outgoing_;
  Buffer staged_incoming_;
  std::optional<SideStream> stream_;
};

/// A stored plan for one exchange, which can be run any number of times. It allocates nothing when it runs.
class Exchange {
 public:
  struct Copies {
    std::vector<Copy> pack;
    std::vector<Copy> unpack;
  };
  /// Is told where the data of each route is to be packed, and where it arrives.
  using ListCopies =
      std::function<Copies(const std::vector<std::byte*>& outgoing, const std::vector<std::byte*>& incoming)>;

  /// The mailbox must outlive it. Not collective.
  Exchange(Mailbox& mailbox, const std::vector<Route>& routes, const ListCopies& list_copies);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  // All ranks call these in this order. The middle two are optional, and let a staged transport begin its next leg
  // early. `shift` moves the blocks outside the mailbox by so many bytes.
  void start(std::int64_t shift = 0);
  void send();
  void receive();
  void finish(std::int64_t shift = 0);

  /// Most MPIs move a long message only while they are called. So a thread that works during an exchange calls this
  /// often. It does nothing on a thread that has started none.
  static void keep_moving();

 private:
  enum class Phase { idle, packed, sent, received };
  struct Span {
    std::int64_t offset;
    std::int64_t bytes;
  };

  void plan_sending(int rank, Span span);
  void plan_receiving(int rank, Span span);

  Mailbox& mailbox_;
  std::array<CopyList, 2> pack_;  ///< For each turn.
  std::array<CopyList, 2> unpack_;
  std::vector<Span> sent_;  ///< In messages, as is the next.
  std::vector<Span> received_;
  std::vector<MPI_Request> receives_;
  std::vector<MPI_Request> notices_;
  std::array<std::vector<MPI_Request>, 2> sends_;
  Phase phase_ = Phase::idle;
};

}  // namespace templat::detail
