#include "templat/simulation/model_compiler.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "templat/core/errors.hpp"
#include "templat/core/hash.hpp"
#include "templat/io/files.hpp"
#include "templat/io/text.hpp"
#include "templat/tuning/cache.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_complaints = 3;
constexpr std::size_t longest_complaint = 240;

std::string contents_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

fs::path program_path() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored);
}

/// The compiler and its arguments. A line that starts with @DATA@ is a path from the data directory.
std::vector<std::string> compiler_command() {
  const std::string path = data_directory() + "/model-command.txt";
  std::vector<std::string> words = split(contents_of(path), "\n");
  if (words.empty())
    throw InputError("cannot read ", path, ", which says how to compile a model. Install templat again.");
  return words;
}

/// Continues `hash` with the files beside the model that `code` includes.
std::uint64_t with_own_headers(const std::string& code, const fs::path& directory, std::uint64_t hash,
                               std::set<fs::path>& seen) {
  for (const std::string& line : split_lines(code)) {
    const std::vector<std::string> parts = split(line, "\"");
    if (parts.size() < 2 || join(split(parts[0], " \t"), "") != "#include") continue;
    const fs::path header = fs::weakly_canonical(directory / parts[1]);
    if (!fs::is_regular_file(header) || !seen.insert(header).second) continue;
    const std::string text = contents_of(header);
    hash = with_own_headers(text, header.parent_path(), hash_text(text, hash), seen);
  }
  return hash;
}

/// Holds a file locked, where the file system can.
class Lock {
 public:
  explicit Lock(const std::string& path) : descriptor_(open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666)) {
    flock(descriptor_, LOCK_EX);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { close(descriptor_); }

 private:
  int descriptor_;
};

/// With no shell between. All that it prints goes to `log`.
bool succeeds(std::vector<std::string> words, const std::string& log) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw InputError("cannot start the compiler ", words[0], ": ", std::strerror(error),
                     ". Run `templat build` on a machine that has it and shares this one's cache.");
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

/// The first errors, with our copy of the file and our number type under the names that the user knows.
std::string complaints_in(const std::string& log, const std::string& copy, const std::string& path) {
  std::vector<std::string> own;
  std::vector<std::string> others;
  for (std::string line : split_lines(contents_of(log))) {
    if (line.find("error") == std::string::npos ||
        (line.find("error:") == std::string::npos && line.find("error #") == std::string::npos))
      continue;
    for (std::size_t at = 0; (at = line.find("templat::detail::Dual<")) != std::string::npos;) {
      std::size_t end = line.find('<', at) + 1;
      for (int depth = 1; depth > 0 && end < line.size(); ++end)
        depth += (line[end] == '<' ? 1 : 0) - (line[end] == '>' ? 1 : 0);
      line.replace(at, end - at, "Real");
    }
    const bool is_own = line.starts_with(copy);
    line = (is_own ? replaced(line, copy, path) : concat(path, ": ", line.substr(line.find("error"))))
               .substr(0, longest_complaint + path.size());
    std::vector<std::string>& list = is_own || line.find("a model") != std::string::npos ? own : others;
    if (list.size() < most_complaints && std::count(list.begin(), list.end(), line) == 0) list.push_back(line);
  }
  // A potential that does not compile also fails the check of its form.
  if (own.size() > 1)
    std::erase_if(own, [](const std::string& line) { return line.find("a model needs") != std::string::npos; });
  if (!own.empty() && (own[0].find("Real") != std::string::npos || own[0].find("matches") != std::string::npos))
    own.emplace_back(
        "A field, of the type Real, takes only arithmetic and the functions of docs/models.md, without std::.");
  return join(own.empty() ? others : own, "\n  ");
}

void compile(const ModelSource& source, std::vector<std::string> command, const std::string& stem) {
  std::error_code ignored;
  const std::string draft = concat(stem, "-", getpid(), "-", gethostid());
  const std::string copy = draft + ".cpp";
  TextFile(copy).write(source.code);
  // Through links, because nvcc's wrapper is a script that would read the user's paths as words.
  const std::string data = draft + "-data";
  fs::create_directory_symlink(data_directory(), data, ignored);
  for (std::string& word : command)
    if (word.starts_with("@DATA@")) word.replace(0, 6, data);
  const std::string beside = draft + "-beside";
  if (!source.is_generated) fs::create_directory_symlink(fs::absolute(source.path).parent_path(), beside, ignored);
  command.insert(command.end(), {"-isystem", beside, copy, "-o", draft + ".so"});
  std::cerr << "Compiling " + source.path + "\n";
  const bool compiled = succeeds(command, stem + ".log");
  for (const std::string& path : {copy, beside, data}) fs::remove(path, ignored);
  if (!compiled)
    throw InputError(source.path, " does not compile:\n  ", complaints_in(stem + ".log", copy, source.path),
                     "\nThe compiler's whole answer is in ", stem, ".log");
  fs::rename(draft + ".so", stem + ".so");
}

}  // namespace

std::string data_directory() {
  const fs::path installed = program_path().parent_path() / TEMPLAT_DATA_FROM_BIN;
  return fs::exists(installed / "model-command.txt") ? installed.lexically_normal().string() : TEMPLAT_DATA;
}

std::string compile_model(const ModelSource& source, bool single_precision, const Communicator& ranks) {
  std::string stem;
  const Communicator node = ranks.node();
  ranks.together([&] {
    std::vector<std::string> command = compiler_command();
    command.push_back(concat("-DTEMPLAT_ONLY_PRECISION=", single_precision ? "float" : "double"));
    // A model must be compiled again for another build of the program.
    const std::string program =
        concat(fs::file_size(program_path()), " ", fs::last_write_time(program_path()).time_since_epoch().count());
    std::set<fs::path> seen;
    const std::uint64_t hash = with_own_headers(source.code, fs::absolute(source.path).parent_path(),
                                                hash_text(concat(program, join(command, "\n"), source.code)), seen);
    if (cache_directory().empty())
      throw InputError("there is no place for compiled models. Set TEMPLAT_CACHE to a directory.");
    stem = concat(fs::absolute(cache_directory()).string(), "/models/", std::hex, hash);
    if (node.rank() != 0 || fs::exists(stem + ".so")) return;
    prepare_directory_for(stem);
    const Lock lock(stem + ".lock");
    if (!fs::exists(stem + ".so")) compile(source, command, stem);
  });
  return stem + ".so";
}

void load_library(const std::string& path, const Communicator& ranks) {
  ranks.together([&] {
    if (dlopen(path.c_str(), RTLD_NOW) == nullptr)
      throw InputError("cannot load the compiled model: ", dlerror(),
                       ". Define all that the model declares, or remove that file.");
  });
}

}  // namespace templat::detail
