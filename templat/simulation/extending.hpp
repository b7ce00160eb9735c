#pragma once

// The one header for a file that adds a sector. It also has all that a model needs. See docs/extending.md.

// First, since it may be precompiled.
#include "templat/simulation/model.hpp"
// The rest.
#include "templat/cosmology/measure/energy.hpp"
#include "templat/cosmology/stepping/rates.hpp"
#include "templat/lattice/field_sweep.hpp"
#include "templat/lattice/random.hpp"

namespace templat {

// These names are public. They come into the namespace only here, so that they take none from an existing model.
using detail::Averages;
using detail::Energy;
using detail::Frequencies;
using detail::Input;
using detail::Instant;
using detail::Key;
using detail::KeyRole;
using detail::Keys;
using detail::MeanMatter;
using detail::Moment;
using detail::Needs;
using detail::Probe;
using detail::Rates;
using detail::Sector;
using detail::SectorSetup;
using detail::Sign;
using detail::State;
using detail::Stress;
using detail::Sums;
using detail::SumTerm;
using detail::Universe;

/// A constant of this type adds a sector. `Kind<T>` derives from Sector, where T is the run's float or double, and has
/// a constructor from SectorSetup&. In a model file the sector belongs to that file's model. In a program it is offered
/// to every run, and takes part where its `is_wanted` says so.
template <template <typename> typename Kind>
struct RegisterSector {
#ifdef TEMPLAT_ONLY_PRECISION
  using Usual = Kind<TEMPLAT_ONLY_PRECISION>;
#else
  using Usual = Kind<double>;
#endif
  static_assert(std::is_base_of_v<Sector, Usual> && std::is_constructible_v<Usual, SectorSetup&>,
                "a model's sector derives from Sector, and has a public constructor that takes SectorSetup&");

  RegisterSector() { detail::sector_kinds().push_back({.declare_keys = Usual::declare_keys, .add_sectors = add}); }

 private:
  static void add(SectorSetup& setup) {
    if (!Usual::is_wanted(setup)) return;
#ifdef TEMPLAT_ONLY_PRECISION
    setup.add<Usual>();
#else
    setup.add_in_precision<Kind>();
#endif
  }
};

}  // namespace templat
