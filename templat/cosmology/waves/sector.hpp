#pragma once

#include "templat/cosmology/waves/fields.hpp"

namespace templat::detail {

/// Gravitational waves, driven by the stress of `sources`.
class WaveSector final : public Sector {
 public:
  WaveSector(Workbench& bench, const Sectors& sources) : Sector(bench), fields_(bench, sources) {}

  Follower& follower() { return fields_; }

  void start(double /*a*/, double /*a_dot*/) override {}
  std::vector<NamedBlock> state() override;
  void load(const SavedFields& saved) override;

  void add_names(OutputNames& names) const override;
  void add_spectra(const Moment& moment, const Background& background, Spectra& spectra) override;

 private:
  WaveFields fields_;
};

}  // namespace templat::detail
