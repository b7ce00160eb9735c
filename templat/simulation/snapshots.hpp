#pragma once

#include "templat/cosmology/matter.hpp"
#include "templat/simulation/settings.hpp"

namespace templat::detail {

/// The file of a label, after the prefix.
std::string snapshot_file(const std::string& label, const std::string& suffix = "");

/// Adds a dataset named after `t` to each group of each label's file. Collective.
void write_snapshots(const OutputSettings& output, const std::vector<std::string>& labels, const std::string& suffix,
                     Matter& matter, const Moment& moment, double t);

/// Removes the datasets of time `t` and later. On one rank.
void cut_back_snapshots(const OutputSettings& output, double t);

}  // namespace templat::detail
