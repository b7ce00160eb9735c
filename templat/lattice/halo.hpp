#pragma once

#include <vector>

#include "templat/lattice/storage.hpp"

namespace templat {
namespace detail {

enum class Ghosts {
  all,
  /// Only those next to another rank's faces, for stencils that wrap the other axes by themselves.
  faces_between_ranks,
  /// Other ranks' faces and edges, as rows with the ghosts at their ends, which the caller has filled.
  rows_between_ranks,
};

/// Fills ghosts with one message to each neighbour for all fields together. Keeps its buffers between uses.
class Halo {
 public:
  Halo() = default;
  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;
  ~Halo() { finish(); }

  void start(std::vector<SharedStorage> fields, Ghosts which = Ghosts::all);
  void finish();

 private:
  void post(const Shape& direction, int tag, std::int64_t& used_bytes);

  std::vector<SharedStorage> fields_;
  Ghosts which_ = Ghosts::all;
  Buffer outgoing_;
  Buffer incoming_;
  std::vector<MPI_Request> requests_;
  std::vector<std::pair<Block, Block>> ghosts_and_messages_;
};

/// Those of `fields` whose ghosts are stale on any rank. Collective.
std::vector<SharedStorage> with_stale_ghosts(const std::vector<SharedStorage>& fields);

/// Fills the ghosts at the ends of the owned rows.
void wrap_rows(const FieldStorage& field);

void refresh_ghosts(const std::vector<SharedStorage>& fields);

}  // namespace detail

/// Fills the ghosts of several fields, corners included, while the caller works on the interior.
/// Expressions and Field::read do this by themselves when they need to. Both calls are collective.
class HaloExchange {
 public:
  /// Until `finish`, changing one of the fields or asking for its ghosts is an error.
  template <typename... Fields>
  void start(const Fields&... fields) {
    halo_.start({fields.storage()...});
  }
  void finish() { halo_.finish(); }

 private:
  detail::Halo halo_;
};

}  // namespace templat
