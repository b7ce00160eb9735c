#pragma once

// The one header for a file that adds a sector. It also has all that a model needs. See docs/extending.md.

// First, since it may be precompiled.
#include "templat/simulation/model.hpp"
// The rest.
#include "templat/core/log.hpp"
#include "templat/cosmology/measure/energy.hpp"
#include "templat/cosmology/measure/spectra_out.hpp"
#include "templat/cosmology/stepping/rates.hpp"
#include "templat/lattice/field_sweep.hpp"
#include "templat/lattice/random.hpp"
#include "templat/physics/formulas/profiles.hpp"

namespace templat {

// These names are public. They come into the namespace only here, so that they take none from an existing model.
using detail::Averages;
using detail::Energy;
using detail::Frequencies;
using detail::Geometry;
using detail::Input;
using detail::Instant;
using detail::Key;
using detail::KeyRole;
using detail::Keys;
using detail::MeanMatter;
using detail::ModelDefaults;
using detail::ModelFunction;
using detail::ModelScalar;
using detail::Moment;
using detail::Needs;
using detail::NumberRow;
using detail::Probe;
using detail::RandomStream;
using detail::Rates;
using detail::Sector;
using detail::SectorSetup;
using detail::Sign;
using detail::SpectraOut;
using detail::StartProfile;
using detail::StartVector;
using detail::State;
using detail::Stress;
using detail::Sums;
using detail::SumTerm;
using detail::Universe;

// For messages. `concat` joins text and numbers. The other two pass a line to the run's log, and to its warnings.
using detail::concat;
using detail::say;
using detail::warn;

// For kernels. These work on Lanes<T>, and on plain numbers.
using detail::absolute;
using detail::add_outer_product;
using detail::add_scaled;
using detail::any_lane;
using detail::ElementOf;
using detail::Faces;
using detail::in_all_lanes;
using detail::inverse_root;
using detail::larger;
using detail::multiply_add;
using detail::reciprocal;
using detail::smaller;
using detail::square_root;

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

  RegisterSector() {
    detail::SectorKind& kind = detail::sector_kinds().emplace_back();
    kind.declare_keys = Usual::declare_keys;
    kind.add_sectors = add;
    kind.set_defaults = Usual::set_defaults;
  }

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
