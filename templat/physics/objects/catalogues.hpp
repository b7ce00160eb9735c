#pragma once

// The sectors that list objects and loops of string.

#include "templat/cosmology/sector_setup.hpp"

namespace templat::detail {

/// What they share: their times, and a listing with a series of the same name.
class Catalogue : public UndemandingSector {
 public:
  [[nodiscard]] Due due_at(const Tick& tick) const override {
    return tick.is_last || tick.is_multiple(interval_) ? Due::averages : Due::nothing;
  }

 protected:
  /// `key` asks for it.
  Catalogue(SectorSetup& setup, std::string name, const std::string& key);

  /// The sum over all ranks. Collective.
  [[nodiscard]] double total_of(std::int64_t own) const;

  std::string name_;

 private:
  std::int64_t interval_;
};

/// For the key objects.NAME.
void add_objects(SectorSetup& setup, const std::string& name);
/// For the key loops.NAME.
void add_loops(SectorSetup& setup, const std::string& name);

}  // namespace templat::detail
