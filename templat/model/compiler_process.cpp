#include "templat/model/compiler_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t most_complaints = 3;
constexpr std::size_t longest_complaint = 240;

}  // namespace

bool compiler_succeeds(std::vector<std::string> words, const std::string& log) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  // A batch system signals every process of a job. A request to stop is for the run, and must not fail the compiler.
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) sigaddset(&blocked, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  // A wrapper that is a shell script unblocks them again, so the compiler also gets a process group of its own.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw NoCompiler{concat("cannot start the compiler ", words[0], ": ", std::strerror(error))};
  int status = 0;
  while (waitpid(child, &status, 0) != child)
    if (errno != EINTR) return false;
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

std::string complaints_in(const std::string& answer, const std::string& copy, const std::string& path) {
  std::vector<std::string> own;
  std::vector<std::string> others;
  for (std::string line : split_lines(answer)) {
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

std::vector<std::string> prerequisites_in(const std::string& rule) {
  // A backslash joins two lines, or keeps a blank or a # in a name. A dollar is doubled.
  const std::string joined = replaced(replaced(replaced(rule, "\\\n", " "), "\\#", "#"), "$$", "$");
  std::vector<std::string> names;
  bool after_target = false;
  for (const std::string& word : split(replaced(joined, "\\ ", "\r"), " \t\n")) {
    if (after_target) names.push_back(replaced(word, "\r", " "));
    after_target = after_target || word.ends_with(':');
  }
  return names;
}

}  // namespace templat::detail
