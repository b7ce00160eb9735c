#pragma once

// The unprojected waves u and their momenta. A kick waits for the drift after it, and one pass does both. A CPU
// drifts in place, a plane behind the kick, and a GPU into spare arrays. Before the pass, those hold the stress of the
// sectors that are not singlets.

#include "templat/cosmology/sector.hpp"
#include "templat/cosmology/stress.hpp"
#include "templat/lattice/halo.hpp"

namespace templat::detail {

class WaveFields final : public Follower {
 public:
  /// `sources` must outlive this.
  WaveFields(const Workbench& bench, const Sectors& sources);

  [[nodiscard]] bool takes_whole_steps() const override { return physics_.waves->whole_steps; }
  void kick(const Kick& kick) override;
  void drift(const Drifts& drifts) override;
  void stage(const Stage& stage) override;

  /// The owned sites, to be changed or saved.
  Block u(int part);
  Block pi(int part);
  /// Free to use until the next drift.
  [[nodiscard]] const Block& spare(int part) const { return spare_[part]->owned(); }
  /// Writes the momenta at the time of the fields to the spare arrays. Collective.
  void write_level_momenta();

  /// The momenta are at the time of the fields, whatever those of the matter are.
  void start_level() { starts_level_ = true; }

 private:
  void settle();
  [[nodiscard]] std::string problem() const;
  void pass(const Kick& kick, const Drifts& drifts, bool moves, const Stage* stage = nullptr);
  void add_wide_laplacian(Stress& stress, double planck_factor);

  const Physics& physics_;
  const Decomposition& lattice_;
  const Sectors& sources_;
  std::vector<SharedStorage> u_;
  std::vector<SharedStorage> pi_;
  std::vector<SharedStorage> spare_;
  std::vector<SharedStorage> u_changes_;
  std::vector<SharedStorage> pi_changes_;
  SweepGrid grid_;
  Halo halo_;
  Kick waiting_;
  bool neighbours_current_ = false;
  bool starts_level_ = false;
};

}  // namespace templat::detail
