#include "templat/tuning/cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "templat/core/environment.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/hash.hpp"
#include "templat/core/machine.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_bytes = 16 << 20;
constexpr std::string_view arrow = " => ";

/// A file that starts otherwise is another build's, or damaged.
const std::string& heading() {
  static const std::string text =
      concat("# templat tuning cache, format version 1: ", device_name(), ", ", backend_name(), ", ", host_threads(),
             " host threads, templat ", version(), ", Kokkos ", kokkos_version(), ", ", TEMPLAT_BUILD);
  return text;
}

/// From each key to the rest of its line.
std::map<std::string, std::string> read_entries(const std::string& path) {
  std::map<std::string, std::string> entries;
  std::error_code error;
  if (fs::file_size(path, error) > most_bytes) return entries;
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line) || line != heading()) return entries;
  while (std::getline(file, line))
    if (const std::size_t found = line.rfind(arrow); found != std::string::npos)
      entries[line.substr(0, found)] = line.substr(found + arrow.size());
  return entries;
}

}  // namespace

std::string tuning_cache_path() {
  const std::string directory = cache_directory();
  return directory.empty()
             ? ""
             : concat(directory, "/tuning-", backend_name(), "-", std::hex, hash_text(heading()) >> 32, ".txt");
}

std::optional<Setting> cached_setting(const std::string& key) {
  const auto entries = read_entries(tuning_cache_path());
  const auto found = entries.find(key);
  if (found == entries.end()) return std::nullopt;
  return parse_setting(found->second.substr(0, found->second.find('#')));
}

bool cache_setting(const std::string& key, const Setting& setting, const std::string& remark) {
  const std::string path = tuning_cache_path();
  if (path.empty()) return false;
  std::error_code error;
  fs::create_directories(fs::path(path).parent_path(), error);
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return false;
  fchmod(descriptor, 0644);
  close(descriptor);

  // Two jobs that get here together may lose one entry, which is then tuned again.
  auto entries = read_entries(path);
  entries[key] = concat(to_text(setting), "  # ", remark);
  std::ofstream file(draft);
  file << heading() << "\n";
  for (const auto& [name, rest] : entries) file << name << arrow << rest << "\n";
  file.close();
  if (file) fs::rename(draft, path, error);
  return !fs::remove(draft, error);
}

}  // namespace templat::detail
