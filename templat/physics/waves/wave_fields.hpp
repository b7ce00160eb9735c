#pragma once

// The unprojected waves u and their momenta, with u' = a^(alpha - 3) pi and pi' = a^(1 + alpha) (laplacian(u) + 2
// stress). A kick waits for the drift after it, and one pass does both. A CPU drifts in place, a plane behind the kick,
// and a GPU into the scratch arrays. Before the pass, those hold the stress that the sectors have written out.

#include "templat/cosmology/sector.hpp"

namespace templat::detail {

class WaveFields final : public Follower {
 public:
  /// Declares the arrays. `sources` must outlive this.
  WaveFields(State& state, const Sectors& sources, bool whole_steps);

  [[nodiscard]] bool takes_whole_steps() const override { return !group.takes_stages; }
  void kick(const Kick& kick) override;
  void drift(const Drifts& drifts) override;
  void stage(const Stage& stage) override;
  Kick& waiting_kick() override { return waiting_; }

  /// Writes the momenta at the time of the fields to the scratch arrays. Collective.
  void write_level_momenta();
  /// The momenta are at the time of the fields, whatever those of the matter are.
  void start_level() { starts_level_ = true; }

  ArrayGroup& group;
  int projector = 1;  ///< As GWprojectorType, for whoever measures them.

 private:
  void pass(const Kick& kick, const Drifts& drifts, bool moves, const Stage* stage = nullptr);
  void add_wide_laplacian(Stress& stress, double planck_factor);

  State& state_;
  const Universe& universe_;
  const Sectors& sources_;
  Kick waiting_;
  bool starts_level_ = false;
  bool has_warned_ = false;
};

/// In a save file.
inline std::string wave_array_name(bool momentum, int part) { return concat(momentum ? "piGWs_" : "fldGWs_", part); }

}  // namespace templat::detail
