#include "templat/lattice/exchange.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/core/stopwatch.hpp"

namespace templat::detail {
namespace {

/// The exchanges with messages that this thread has started and not finished.
thread_local std::vector<Exchange*> travelling_exchanges;

std::int64_t whole_lines(std::int64_t bytes) { return divide_up(bytes, Buffer::alignment) * Buffer::alignment; }

/// MPI_Startall may take any order, and messages between two ranks are matched by theirs.
void start_in_order(std::vector<MPI_Request>& requests) {
  for (MPI_Request& request : requests) MPI_Start(&request);
}

void wait_for(std::vector<MPI_Request>& requests) {
  if (!requests.empty()) MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void test(std::vector<MPI_Request>& requests) {
  int done = 0;
  if (!requests.empty()) MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
}

}  // namespace

std::string Transport::name() const {
  if (is_direct) return is_gpu_aware ? "direct+gpu-aware" : "direct";
  return is_gpu_aware ? "gpu-aware" : "staged";
}

std::int64_t room_for(const std::vector<Route>& routes) {
  std::int64_t room = 0;
  for (const Route& route : routes) room += whole_lines(route.room);
  return room;
}

Mailbox::Mailbox(const Communicator& ranks, Transport transport, std::int64_t room, int tag)
    : ranks_(ranks),
      nodes_(Nodes::of(ranks)),
      room_(whole_lines(room)),
      tag_(tag),
      stages_(on_gpu && !transport.is_gpu_aware) {
  try {
    if (transport.is_direct) shared_ = Nodes::of(ranks).lend(ranks, 2 * room_);
  } catch (const RunError& error) {
    if (std::string& told = Nodes::of(ranks).verdicts["large buffers"]; told.empty())
      warn(concat("the transport direct is dropped for large buffers: ", told = error.what(),
                  ". The ranks of a node send messages instead, which is slower and gives the same results."));
  }
  if (!shared_ && room_ > 0) outgoing_ = Buffer("mailbox.outgoing", room_);
}

bool Mailbox::reaches(int rank) const { return rank == ranks_.rank() || (shared_ && nodes_.place_of(rank) >= 0); }

std::byte* Mailbox::outgoing_of(int rank, int turn) const {
  if (!shared_) return outgoing_.data();
  return shared_->part_of(nodes_.place_of(rank)) + turn * (shared_->bytes() / 2);
}

void Mailbox::prepare_for_messages() {
  if (incoming_.bytes() > 0) return;
  incoming_ = Buffer("mailbox.incoming", room_);
  if (!stages_) return;
  staged_outgoing_ = Buffer("mailbox.staged_outgoing", room_, Memory::pinned);
  staged_incoming_ = Buffer("mailbox.staged_incoming", room_, Memory::pinned);
  stream_.emplace(tag_);
}

Exchange::Exchange(Mailbox& mailbox, const std::vector<Route>& routes, const ListCopies& list_copies)
    : mailbox_(mailbox) {
  std::vector<std::int64_t> offsets;
  std::int64_t offset = 0;
  for (const Route& route : routes) {
    plan_sending(route.to, {offset, route.sent_bytes});
    plan_receiving(route.from, {offset, route.received_bytes});
    offsets.push_back(std::exchange(offset, offset + whole_lines(route.room)));
  }
  for (int turn = 0; turn < (mailbox.shared_ ? 2 : 1); ++turn) {
    std::vector<std::byte*> outgoing;
    std::vector<std::byte*> incoming;
    for (std::size_t i = 0; i < routes.size(); ++i) {
      const int from = routes[i].from;
      outgoing.push_back(mailbox.outgoing_of(mailbox.ranks_.rank(), turn) + offsets[i]);
      std::byte* const arrivals = mailbox.reaches(from) ? mailbox.outgoing_of(from, turn) : mailbox.incoming_.data();
      incoming.push_back(routes[i].received_bytes > 0 ? arrivals + offsets[i] : nullptr);
    }
    const Copies copies = list_copies(outgoing, incoming);
    pack_[turn] = CopyList(copies.pack);
    unpack_[turn] = CopyList(copies.unpack);
  }
}

void Exchange::plan_sending(int rank, Span span) {
  Mailbox& box = mailbox_;
  if (rank == box.ranks_.rank()) return;
  if (box.reaches(rank)) {
    // Even with nothing to read, since the notice also tells that this rank has unpacked the exchange before.
    MPI_Send_init(nullptr, 0, MPI_BYTE, rank, box.tag_, box.ranks_.handle(), &notices_.emplace_back());
    return;
  }
  if (span.bytes == 0) return;
  box.prepare_for_messages();
  sent_.push_back(span);
  for (int turn = 0; turn < (box.shared_ ? 2 : 1); ++turn) {
    const std::byte* const data = box.stages_ ? box.staged_outgoing_.data() : box.outgoing_of(box.ranks_.rank(), turn);
    for (std::int64_t done = 0; done < span.bytes; done += transfer_piece_bytes())
      MPI_Send_init(data + span.offset + done, static_cast<int>(std::min(transfer_piece_bytes(), span.bytes - done)),
                    MPI_BYTE, rank, box.tag_, box.ranks_.handle(), &sends_[turn].emplace_back());
  }
}

void Exchange::plan_receiving(int rank, Span span) {
  Mailbox& box = mailbox_;
  if (rank == box.ranks_.rank()) return;
  if (box.reaches(rank)) {
    MPI_Recv_init(nullptr, 0, MPI_BYTE, rank, box.tag_, box.ranks_.handle(), &receives_.emplace_back());
    return;
  }
  if (span.bytes == 0) return;
  box.prepare_for_messages();
  received_.push_back(span);
  std::byte* const data = (box.stages_ ? box.staged_incoming_ : box.incoming_).data();
  for (std::int64_t done = 0; done < span.bytes; done += transfer_piece_bytes())
    MPI_Recv_init(data + span.offset + done, static_cast<int>(std::min(transfer_piece_bytes(), span.bytes - done)),
                  MPI_BYTE, rank, box.tag_, box.ranks_.handle(), &receives_.emplace_back());
}

Exchange::~Exchange() {
  std::erase(travelling_exchanges, this);
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized != 0) return;
  for (auto* requests : {&receives_, &notices_, &sends_.front(), &sends_.back()})
    for (MPI_Request& request : *requests) MPI_Request_free(&request);
}

void Exchange::start(std::int64_t shift) {
  Mailbox& box = mailbox_;
  if (box.shared_) box.turn_ = 1 - box.turn_;
  pack_[box.turn_].run(0, shift);
  phase_ = Phase::packed;
  if (receives_.empty() && notices_.empty() && sent_.empty()) return;

  fence();
  if (box.shared_) box.shared_->synchronise();
  start_in_order(receives_);
  start_in_order(notices_);
  if (!sent_.empty() || !received_.empty()) travelling_exchanges.push_back(this);
  if (!box.stream_) return send();
  for (const auto& [offset, bytes] : sent_)
    box.stream_->to_host(box.staged_outgoing_.data() + offset, box.outgoing_of(box.ranks_.rank(), box.turn_) + offset,
                         bytes);
}

void Exchange::send() {
  if (phase_ != Phase::packed) return;
  if (mailbox_.stream_) mailbox_.stream_->wait();
  start_in_order(sends_[mailbox_.turn_]);
  phase_ = Phase::sent;
}

void Exchange::receive() {
  send();
  if (phase_ != Phase::sent) return;
  Mailbox& box = mailbox_;
  wait_for(receives_);
  if (box.shared_) box.shared_->synchronise();
  if (box.stream_)
    for (const auto& [offset, bytes] : received_)
      box.stream_->to_device(box.incoming_.data() + offset, box.staged_incoming_.data() + offset, bytes);
  phase_ = Phase::received;
}

void Exchange::finish(std::int64_t shift) {
  receive();
  if (mailbox_.stream_) mailbox_.stream_->wait();
  unpack_[mailbox_.turn_].run(shift, 0);
  wait_for(notices_);
  wait_for(sends_[mailbox_.turn_]);
  std::erase(travelling_exchanges, this);
  phase_ = Phase::idle;
}

void Exchange::keep_moving() {
  if (travelling_exchanges.empty()) return;
  constexpr double seconds_between_calls = 5e-5;
  thread_local Stopwatch since_last;
  if (since_last.seconds() < seconds_between_calls) return;
  for (Exchange* exchange : travelling_exchanges) {
    test(exchange->receives_);
    test(exchange->sends_[exchange->mailbox_.turn_]);
  }
  since_last = {};
}

}  // namespace templat::detail
