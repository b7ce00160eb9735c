#include "templat/model/model_compiler.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>

#include "templat/core/environment.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/hash.hpp"
#include "templat/core/machine.hpp"
#include "templat/io/file_lock.hpp"
#include "templat/io/files.hpp"
#include "templat/io/parameters.hpp"
#include "templat/io/text.hpp"
#include "templat/model/compiler_process.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

std::string contents_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// The file of the shared library that holds this code.
fs::path library_path() {
  static const fs::path path = [] {
    Dl_info place{};
    dladdr(reinterpret_cast<void*>(&data_directory), &place);
    return fs::weakly_canonical(place.dli_fname);
  }();
  return path;
}

/// The compiler and its arguments. A line that starts with @DATA@ is a path from the data directory.
std::vector<std::string> compiler_command() {
  const std::string path = data_directory() + "/model-command.txt";
  std::vector<std::string> words = split(contents_of(path), "\n");
  if (words.empty())
    throw InputError("cannot read ", path, ", which says how to compile a model. Install templat again.");
  return words;
}

/// One model's folder in the cache. It has a note for each kind of processor: the processor's features, then the user's
/// headers that the compiler read, a line each. A library is named after its note and the content of those headers.
class CachedModel {
 public:
  CachedModel(const ModelSource& source, Words command)
      : source_(source), beside_(fs::absolute(source.path).parent_path()), command_(std::move(command)) {
    if (cache_directory().empty())
      throw InputError("there is no place for compiled models. Set TEMPLAT_CACHE to a directory.");
    // A model must be compiled again for another build of the library.
    const auto built = static_cast<std::int64_t>(fs::last_write_time(library_path()).time_since_epoch().count());
    const std::string program = concat(fs::file_size(library_path()), " ", built);
    const std::string flags = join(command_, "\n");
    folder_ = fs::absolute(cache_directory()) / "models" / format_digest(hash_text(program + flags + source.code));
    if (flags.find("=native") != std::string::npos) features_ = processor_features();
    stem_ = folder_ / format_digest(hash_text(features_));
  }

  CompiledLibrary find_or_compile() {
    if (const auto found = find(note())) return *found;
    prepare_directory_for(stem_);
    const FileLock lock(stem_ + ".lock", FileLock::IfHeld::wait);
    try {
      for (;; compile())
        if (const auto found = find(note())) return *found;
    } catch (const NoCompiler& failure) {
      if (const auto found = find_for_lesser_processor()) return *found;
      throw InputError(failure.cause, ". Run `templat build` on a machine that has it, shares this one's cache, and ",
                       "has the same processor or an older one of its family.");
    }
  }

 private:
  [[nodiscard]] std::string note() const { return stem_ + ".txt"; }

  [[nodiscard]] CompiledLibrary library_of(const std::string& note_text) const {
    const Words lines = split_lines(note_text);
    std::uint64_t digest = empty_hash;
    for (std::size_t i = 1; i < lines.size(); ++i) digest = hash_text(contents_of(beside_ / lines[i]) + '\0', digest);
    return {folder_ / (format_digest(hash_text(note_text, digest)) + ".so"),
            lines.size() > 1 ? format_digest(digest) : ""};
  }

  [[nodiscard]] std::optional<CompiledLibrary> find(const std::string& note_path) const {
    const std::string text = contents_of(note_path);
    const CompiledLibrary library = library_of(text);
    return !text.empty() && fs::exists(library.path) ? std::optional(library) : std::nullopt;
  }

  /// A node without a compiler can use what a login node built, if it has all of that node's instructions.
  [[nodiscard]] std::optional<CompiledLibrary> find_for_lesser_processor() const {
    const Words own = split(features_, " ");
    const auto is_own = [&](const std::string& feature) { return std::count(own.begin(), own.end(), feature) > 0; };
    for (const fs::path& path : fs::directory_iterator(folder_)) {
      if (path.extension() != ".txt") continue;
      const std::string text = contents_of(path);
      const Words needed = split(text.substr(0, text.find('\n')), " ");
      if (auto found = find(path); found && std::all_of(needed.begin(), needed.end(), is_own)) return found;
    }
    return std::nullopt;
  }

  /// Those beside the model are named from there, so that the model can move with them.
  static Words own_headers(const std::string& rule, const Words& command, const std::string& copy,
                           const std::string& beside) {
    Words system_folders = split(TEMPLAT_SYSTEM_HEADERS, ":");
    for (std::size_t i = 1; i < command.size(); ++i)
      if (command[i - 1] == "-isystem") system_folders.push_back(command[i]);
    for (std::string& folder : system_folders) folder = fs::weakly_canonical(folder) / "";
    const auto is_system = [&](const std::string& path) {
      const std::string place = fs::weakly_canonical(path);
      return std::any_of(system_folders.begin(), system_folders.end(),
                         [&](const std::string& folder) { return place.starts_with(folder); });
    };
    Words headers;
    for (const std::string& path : prerequisites_in(rule))
      if (path.starts_with(beside + "/"))
        headers.push_back(path.substr(beside.size() + 1));
      else if (path != copy && !is_system(path))  // nvcc lists some of the system's headers too.
        headers.push_back(fs::absolute(path));
    return headers;
  }

  /// Keeps nothing if a header was edited meanwhile, since it is then unknown which version the compiler saw.
  void compile() const {
    std::error_code ignored;
    const std::string draft = concat(stem_, "-", getpid(), "-", gethostid());
    const std::string copy = draft + ".cpp";
    const std::string rule = draft + ".d";
    const std::string log = stem_ + ".log";
    // Through links, because nvcc's wrapper is a script that would read the user's paths as words.
    const std::string data = draft + "-data";
    const std::string beside = draft + "-beside";
    const std::shared_ptr<void> clean_up(nullptr, [&](void* /*nothing*/) {
      for (const std::string& path : {copy, rule, beside, data, draft + ".so"}) fs::remove(path, ignored);
    });
    TextFile(copy).write(source_.code);
    const fs::file_time_type begun = fs::last_write_time(copy);
    fs::create_directory_symlink(data_directory(), data, ignored);
    Words command = command_;
    for (std::string& word : command)
      if (word.starts_with("@DATA@")) word.replace(0, 6, data);
    if (!source_.is_generated) {
      fs::create_directory_symlink(beside_, beside, ignored);
      command.insert(command.end(), {"-I" + beside, "-MMD", "-MF", rule});
    }
    command.insert(command.end(), {copy, "-o", draft + ".so"});
    std::cerr << "Compiling " + source_.path + "\n";
    if (!compiler_succeeds(command, log))
      throw InputError(source_.path, " does not compile:\n  ", complaints_in(contents_of(log), copy, source_.path),
                       "\nThe compiler's whole answer is in ", log);

    const Words headers = own_headers(contents_of(rule), command, copy, beside);
    const std::string text = concat(features_, "\n", join(headers, "\n"));
    const std::string library = library_of(text).path;
    const fs::file_time_type ended = fs::last_write_time(draft + ".so");
    for (const std::string& header : headers)
      if (const auto edited = fs::last_write_time(beside_ / header, ignored); edited > begun && edited <= ended) return;
    fs::rename(draft + ".so", library);
    TextFile(draft + ".note").write(text);
    fs::rename(draft + ".note", note());
  }

  const ModelSource& source_;
  fs::path beside_;
  Words command_;
  std::string features_;  ///< Empty unless the flags ask for this machine's own instructions.
  fs::path folder_;
  std::string stem_;
};

}  // namespace

std::string data_directory() {
  const fs::path installed = library_path().parent_path() / TEMPLAT_DATA_FROM_LIBRARY;
  return fs::exists(installed / "model-command.txt") ? installed.lexically_normal().string() : TEMPLAT_DATA;
}

CompiledLibrary compile_model(const ModelSource& source, bool single_precision, const Communicator& ranks) {
  CompiledLibrary library;
  const Communicator node = ranks.node();
  ranks.together([&] {
    if (node.rank() != 0) return;
    Words command = compiler_command();
    command.push_back(concat("-DTEMPLAT_ONLY_PRECISION=", single_precision ? "float" : "double"));
    library = CachedModel(source, command).find_or_compile();
  });
  node.broadcast(library.path);
  ranks.broadcast(library.headers_digest);
  return library;
}

void load_library(const std::string& path, const Communicator& ranks) {
  ranks.together([&] {
    // A model finds the library by its symbols, which a host such as Python may have kept to itself.
    dlopen(library_path().c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    if (dlopen(path.c_str(), RTLD_NOW) == nullptr)
      throw InputError("cannot load the compiled model: ", dlerror(),
                       ". Define all that the model declares, or remove that file.");
  });
}

}  // namespace templat::detail
