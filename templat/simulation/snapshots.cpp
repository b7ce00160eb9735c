#include "templat/simulation/snapshots.hpp"

#include <algorithm>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/cosmology/extras/sector.hpp"
#include "templat/io/journal.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/file_format.hpp"

namespace templat::detail {
namespace {

std::string time_name(double t) {
  const std::string name = format_fixed(t, 10);
  return name.substr(0, name.find_last_not_of('0') + 1);
}

}  // namespace

std::string snapshot_file(const std::string& label, const std::string& suffix) {
  if (label.starts_with(observable_label)) return concat("snapshot_", label, ".h5");
  const auto& kinds = snapshot_kinds();
  return std::find_if(kinds.begin(), kinds.end(), [&](const auto& kind) { return kind.label == label; })->file +
         suffix + ".h5";
}

void write_snapshots(const OutputSettings& output, const std::vector<std::string>& labels, const std::string& suffix,
                     Matter& matter, const Moment& moment, double t) {
  for (const std::string& label : labels) {
    const std::string path = output.prefix + snapshot_file(label, suffix);
    matter.lattice().ranks.on_root([&] {
      begin_change(path);
      if (std::filesystem::exists(path)) return;
      Hdf5File file(path, Hdf5File::Mode::create);
      stamp_format(file, "templat snapshots");
      file.close();
    });
    matter.snapshot(label, moment, [&](const NamedBlock& array) {
      write_arrays(path, matter.lattice(), {{concat(array.name, "/", time_name(t)), array.block}},
                   output.snapshot_sites);
    });
    matter.lattice().ranks.on_root([&] { end_change(path); });
  }
}

void cut_back_snapshots(const OutputSettings& output, double t) {
  for (const std::string& label : output.snapshot_labels) {
    const std::string path = output.prefix + snapshot_file(label);
    undo_broken_change(path);
    if (!std::filesystem::exists(path)) continue;
    begin_change(path);
    Hdf5File file(path, Hdf5File::Mode::update);
    for (const std::string& group : file.members("/"))
      for (const std::string& name : file.members(group))
        if (parse_number(name) >= t) file.remove(concat(group, "/", name));
    file.close();
    end_change(path);
  }
}

}  // namespace templat::detail
