#pragma once

// The settings of a run whose keys change between two of its steps.

#include "templat/simulation/input/identity.hpp"

namespace templat::detail {

struct ChangedSettings {
  RunSettings settings;  ///< With sectors of their own, which have no arrays yet.
  std::vector<Change> changes;
};

/// `arguments` are key=value pairs. All other keys keep their values, but for those that the model itself works out
/// from its parameters. Throws an InputError unless the state of `present` can go on with the result. Collective.
ChangedSettings settings_with(const std::vector<std::string>& arguments, const Request& first_request,
                              const RunSettings& present, const EvolverState& now, const Communicator& ranks);

/// The same run on its next lattice. Its sectors have no arrays yet. Collective.
RunSettings settings_after_regrid(const Request& first_request, const RunSettings& present, const EvolverState& now,
                                  const Communicator& ranks);

}  // namespace templat::detail
