#pragma once

#include <vector>

#include "templat/lattice/storage.hpp"

namespace templat {
namespace detail {

class Exchange;

/// Fills the ghosts of several fields together, by a plan that their lattice keeps.
class Halo {
 public:
  static constexpr int all_layers = 1 << 30;

  Halo() = default;
  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;
  ~Halo() { finish(); }

  /// Of the buffers for each field that sends that many layers of whole rows.
  static double bytes_needed(const Decomposition& cut, int element_bytes, int layers);

  /// Unless `which` is all, the caller fills the ends of the rows, and may ask for fewer `layers` than the fields have.
  void start(std::vector<SharedStorage> fields, Ghosts which = Ghosts::all, int layers = all_layers);
  /// Starts for those of `fields` that lack the `wanted` ghosts. All ranks must have changed the same fields.
  void start_missing(const std::vector<SharedStorage>& fields, Ghosts wanted, int layers = all_layers);
  void finish();

 private:
  std::vector<SharedStorage> fields_;
  Ghosts which_ = Ghosts::all;
  Exchange* exchange_ = nullptr;
};

/// While one lives, the ranks spare the all-reduce that asks whose ghosts are stale, and go by
/// FieldStorage::agreed_ghosts.
class DuringStep {
 public:
  DuringStep();
  DuringStep(const DuringStep&) = delete;
  DuringStep& operator=(const DuringStep&) = delete;
  ~DuringStep();

 private:
  bool was_in_step_;
};

/// Those of `fields` that lack the `wanted` ghosts on any rank. Collective.
std::vector<SharedStorage> with_stale_ghosts(const std::vector<SharedStorage>& fields, Ghosts wanted = Ghosts::all);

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
