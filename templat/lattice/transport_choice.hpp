#pragma once

#include "templat/lattice/decomposition.hpp"
#include "templat/lattice/exchange.hpp"

namespace templat::detail {

/// The name under which the transport is tuned and pinned.
inline constexpr const char* transport_kernel = "mpi";

/// Those that this build and its MPI offer, each after a blank.
std::string transport_names();

/// The transport that is pinned as mpi:transport, if one is. Throws an InputError if this build lacks it.
std::optional<Transport> pinned_transport();

/// The pinned transport, or else the one that the tuner finds fastest on scratch data along `routes`. One that fails
/// its start-up test is dropped with a warning, or if it is pinned is an InputError. Collective.
Transport choose_transport(const Decomposition& cut, const std::string& purpose, const std::vector<Route>& routes);

}  // namespace templat::detail
