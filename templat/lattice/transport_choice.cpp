#include "templat/lattice/transport_choice.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/core/machine.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::detail {
namespace {

constexpr const char* transport_variable = "transport";
constexpr int trial_tag = 1 << 13;  // Between those of halos and those of FFTs.

/// The default comes first. A GPU-aware MPI is late, since it can be the slowest by far.
std::vector<Transport> transports_of_build() {
  std::vector<Transport> all;
  for (const bool is_gpu_aware : {false, true})
    for (const bool is_direct : {true, false})
      if ((can_share_memory || !is_direct) && (!is_gpu_aware || mpi_reads_gpu_memory()))
        all.push_back({is_direct, is_gpu_aware});
  return all;
}

/// Sends the words of a buffer along each route, and puts those that arrive in their place.
class ScratchExchange {
 public:
  ScratchExchange(const Communicator& ranks, Transport transport, const std::vector<Route>& routes)
      : words("mailbox.scratch", room_for(routes)),
        mailbox_(ranks, transport, room_for(routes), trial_tag),
        exchange_(mailbox_, routes, [&](const auto& outgoing, const auto& incoming) {
          const auto block = [](std::byte* data, std::int64_t bytes) { return Block::packed(data, 8, {bytes / 8}); };
          Exchange::Copies copies;
          std::byte* own = words.data();
          for (std::size_t i = 0; i < routes.size(); own += room_for({routes[i++]})) {
            copies.pack.push_back({block(outgoing[i], routes[i].sent_bytes), block(own, routes[i].sent_bytes)});
            copies.unpack.push_back(
                {block(own, routes[i].received_bytes), block(incoming[i], routes[i].received_bytes)});
          }
          return copies;
        }) {}

  void run() {
    exchange_.start();
    exchange_.finish();
  }

  Buffer words;

 private:
  Mailbox mailbox_;
  Exchange exchange_;
};

/// Passes known numbers to the next and the previous rank, of the node and of all. Throws a RunError on every rank.
void test_transport(const Communicator& ranks, Transport transport) {
  constexpr std::int64_t count = 8192;  // Too many for MPI's short messages.
  constexpr std::int64_t bytes = count * sizeof(std::int64_t);
  Nodes& nodes = Nodes::of(ranks);
  const auto on_node = [&](int step) {
    const auto size = static_cast<int>(nodes.members().size());
    return nodes.members()[(nodes.place_of(ranks.rank()) + step + size) % size];
  };
  const auto of_all = [&](int step) { return (ranks.rank() + step + ranks.size()) % ranks.size(); };
  std::vector<Route> routes;
  for (const int step : {-1, 1}) {
    routes.push_back({on_node(step), on_node(-step), bytes, bytes, bytes});
    routes.push_back({of_all(step), of_all(-step), bytes, bytes, bytes});
  }
  if (transport.is_direct) nodes.lend(ranks, 2 * room_for(routes));

  ScratchExchange exchange(ranks, transport, routes);
  bool is_right = true;
  for (int round = 0; round < 2; ++round) {
    std::vector<std::int64_t> sent(routes.size() * count);
    const auto word = [&](int rank, std::int64_t i) { return (2 * rank + round) * std::ssize(sent) + i; };
    for (std::int64_t i = 0; i < std::ssize(sent); ++i) sent[i] = word(ranks.rank(), i);
    exchange.words.copy_from_host(sent.data());
    exchange.run();
    const std::vector<std::int64_t> arrived = exchange.words.to_host<std::int64_t>();
    for (std::int64_t i = 0; i < std::ssize(sent); ++i)
      is_right = is_right && arrived[i] == word(routes[i / count].from, i);
  }
  if (ranks.max(is_right ? 0 : 1) > 0) throw RunError("the numbers that arrived are not those that were sent");
}

/// Why it fails, or nothing. Each group of ranks tests a transport once.
std::string fault_of(const Communicator& ranks, Transport transport) {
  const auto [verdict, is_new] = Nodes::of(ranks).verdicts.try_emplace(transport.name());
  try {
    if (is_new) test_transport(ranks, transport);
  } catch (const RunError& error) {
    verdict->second = error.what();
  }
  return verdict->second;
}

/// With `only_first`, the later ones are not tested.
std::vector<Transport> working_transports(const Communicator& ranks, bool only_first) {
  const Nodes& nodes = Nodes::of(ranks);
  std::vector<Transport> working;
  for (const Transport& transport : transports_of_build()) {
    const bool shares_a_node = nodes.count() < ranks.size();
    if (transport.is_direct && (!shares_a_node || (transport.is_gpu_aware && nodes.count() == 1))) continue;
    const bool was_told = nodes.verdicts.contains(transport.name());
    const std::string fault = fault_of(ranks, transport);
    if (!fault.empty() && !was_told)
      warn(concat("the transport ", transport.name(), " has failed its start-up test, and is dropped: ", fault,
                  ". Another gives the same results."));
    if (fault.empty()) working.push_back(transport);
    if (fault.empty() && only_first) break;
  }
  if (working.empty()) throw RunError("no transport brings data from one rank to another. Check the MPI library.");
  return working;
}

std::vector<std::string> names_of(const std::vector<Transport>& transports) {
  std::vector<std::string> names(transports.size());
  std::transform(transports.begin(), transports.end(), names.begin(), std::mem_fn(&Transport::name));
  return names;
}

}  // namespace

std::string transport_names() {
  std::string names;
  for (const std::string& name : names_of(transports_of_build())) names += " " + name;
  return names;
}

std::optional<Transport> pinned_transport() {
  const std::optional<std::string> name = pinned_label(transport_kernel, transport_variable);
  if (!name) return std::nullopt;
  for (const Transport& transport : transports_of_build())
    if (transport.name() == *name) return transport;
  throw InputError(transport_kernel, " is pinned to ", transport_variable, "=", *name,
                   ", which is not a choice here. Pin one of", transport_names(), ".",
                   on_gpu && !mpi_reads_gpu_memory() ? " If MPI is GPU-aware, set TEMPLAT_GPU_AWARE_MPI=1." : "");
}

Transport choose_transport(const Decomposition& cut, const std::string& purpose, const std::vector<Route>& routes) {
  const Communicator& ranks = cut.ranks;
  const std::optional<Transport> pinned = pinned_transport();
  if (ranks.size() == 1) return {};
  if (pinned) {
    if (const std::string fault = fault_of(ranks, *pinned); !fault.empty())
      throw InputError("the transport ", pinned->name(), " is pinned, and has failed its start-up test: ", fault,
                       ". Remove the pin.");
    return *pinned;
  }
  const std::vector<Transport> candidates = working_transports(ranks, !is_tuning_on() || !cut.is_worth_tuning());
  const std::string problem =
      concat(purpose, " of ", room_for(routes), " bytes on ", Nodes::of(ranks).count(), " nodes");
  return candidates[fastest_in_trials(
      transport_kernel, problem, ranks, Choices::of_names(transport_variable, names_of(candidates)),
      [&](std::size_t candidate) -> std::function<void()> {
        return
            [exchange = std::make_shared<ScratchExchange>(ranks, candidates[candidate], routes)] { exchange->run(); };
      })];
}

}  // namespace templat::detail
