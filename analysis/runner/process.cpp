#include "analysis/runner/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <ranges>
#include <system_error>
#include <utility>

#include "analysis/runner/supervisor.h"
#include "analysis/support/error.h"

namespace culprit {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr off_t kept_in_file = off_t{32} << 20;
constexpr milliseconds file_poll_interval{20};

[[noreturn]] void fail(const std::string& what, int error = errno) {
  throw Error(what + ": " + std::generic_category().message(error));
}

class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  void reset(int number = -1) {
    if (number_ >= 0) close(number_);
    number_ = number;
  }
  void open(const fs::path& path, int flags) {
    reset(::open(path.c_str(), flags | O_CLOEXEC, 0600));
    if (number_ < 0) fail("cannot open " + path.string());
  }
  int get() const { return number_; }

 private:
  int number_ = -1;
};

/// The start and the end of a stream, in bounded memory.
class Excerpt {
 public:
  explicit Excerpt(std::size_t limit) : half_(limit / 2) {}

  void append(std::string_view bytes) {
    total_ += bytes.size();
    const std::size_t room = std::min(bytes.size(), half_ - start_.size());
    start_ += bytes.substr(0, room);
    end_ += bytes.substr(room);
    if (end_.size() > 2 * half_) end_.erase(0, end_.size() - half_);
  }

  std::string text() const {
    if (total_ <= 2 * half_) return start_ + end_;
    return start_ + "\n[" + std::to_string(total_ - 2 * half_) + " bytes left out]\n" +
           end_.substr(end_.size() - half_);
  }

 private:
  std::size_t half_;
  std::size_t total_ = 0;
  std::string start_;
  std::string end_;
};

/// A pipe or a file to which the command writes.
class Stream {
 public:
  Stream(const ProcessOptions& options, int number)
      : options_(options),
        number_(number),
        is_file_(number == STDOUT_FILENO && options.output_file),
        excerpt_(options.output_limit) {
    if (is_file_) {
      writer_.open(*options.output_file, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
      reader_.open(*options.output_file, O_RDWR);
    } else if (number == STDOUT_FILENO || options.separate_errors) {
      std::array<int, 2> ends{};
      if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe");
      reader_.reset(ends[0]);
      writer_.reset(ends[1]);
      fcntl(ends[0], F_SETFL, O_NONBLOCK);
    }
  }

  int writer() const { return writer_.get(); }
  void close_writer() { writer_.reset(); }
  int pollable() const { return is_file_ ? -1 : reader_.get(); }
  std::string text() const { return excerpt_.text(); }

  /// Takes one piece, so that a flood cannot hide the deadline. Returns false if there was none.
  bool read_some() {
    if (reader_.get() < 0) return false;
    std::array<char, 1 << 16> buffer;
    const ssize_t size = read(reader_.get(), buffer.data(), buffer.size());
    if (is_file_) {
      follow_file(size);
    } else if (size == 0) {
      reader_.reset();
    }
    if (size <= 0) return false;
    std::string_view bytes(buffer.data(), size);
    excerpt_.append(bytes);
    if (options_.on_output && number_ == STDOUT_FILENO) options_.on_output(bytes);
    while (options_.foreground && !bytes.empty()) {
      const ssize_t written = write(number_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) break;
      if (written > 0) bytes.remove_prefix(written);
    }
    return true;
  }

 private:
  void follow_file(ssize_t size_read) {
    struct stat status{};
    if (size_read > 0) {
      offset_ += size_read;
    } else if (fstat(reader_.get(), &status) == 0 && status.st_size < offset_) {
      offset_ = lseek(reader_.get(), 0, SEEK_SET);
      hole_end_ = kept_in_file;
    }
    const off_t spare = offset_ - kept_in_file - hole_end_;
    if (spare < kept_in_file / 4) return;
    fallocate(reader_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, hole_end_, spare);
    hole_end_ += spare;
  }

  const ProcessOptions& options_;
  int number_;
  bool is_file_;
  Descriptor reader_;
  Descriptor writer_;
  Excerpt excerpt_;
  off_t offset_ = 0;
  off_t hole_end_ = kept_in_file;
};

std::vector<std::string> environment_of(const Command& command) {
  std::map<std::string, std::string> set = command.environment;
  if (command.directory.is_absolute()) set.emplace("PWD", command.directory);
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (!set.contains(name) && std::ranges::count(command.unset, name) == 0) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : set) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// The process in supervisor.c. Destroying this ends all that runs below it.
class Supervisor {
 public:
  Supervisor(const Command& command, const ProcessOptions& options, int output, int errors) {
    static const fs::path program = installation_root() / "lib/culprit/culprit-supervisor";
    std::vector<std::string> words = {
        program, std::string(options.foreground ? "f" : "-") + (options.keep_survivors ? "k" : "-"),
        std::to_string(options.stack_bytes)};
    words.insert(words.end(), command.arguments.begin(), command.arguments.end());
    std::vector<std::string> environment = environment_of(command);

    Descriptor input;
    if (command.input || !options.foreground) {
      input.open(command.directory / command.input.value_or("/dev/null"), O_RDONLY);
    }
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      fail("cannot make a socket");
    }
    socket_.reset(ends[0]);
    Descriptor their_socket;
    their_socket.reset(ends[1]);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input.get() >= 0) posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, their_socket.get(), supervisor_socket);
    posix_spawn_file_actions_addclosefrom_np(&actions, supervisor_socket + 1);
    if (!command.directory.empty()) {
      posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGDEF | (options.foreground ? 0 : POSIX_SPAWN_SETSID));
    const int error = posix_spawn(&process_, program.c_str(), &actions, &attributes,
                                  pointers_to(words).data(), pointers_to(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error == 0) return;
    if (!fs::exists(program)) throw Error(program.string() + " is missing", "Reinstall Culprit.");
    fail("cannot run " + command.arguments[0] + " in " + command.directory.string(), error);
  }
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor() {
    stop();
    while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  int socket() const { return socket_.get(); }
  void stop() const { shutdown(socket(), SHUT_WR); }

  SupervisorReport receive() const {
    SupervisorReport report = {.start_error = 0, .wait_status = SIGKILL};
    while (recv(socket(), &report, sizeof report, MSG_WAITALL) < 0 && errno == EINTR) continue;
    return report;
  }

 private:
  Descriptor socket_;
  pid_t process_ = 0;
};

/// Reads output until the supervisor reports. Returns false if time ran out.
bool watch(const Supervisor& supervisor, const ProcessOptions& options, Stream& output,
           Stream& errors) {
  constexpr milliseconds long_wait = std::chrono::hours(1);
  auto deadline = options.timeout ? Clock::now() + *options.timeout : Clock::time_point::max();
  bool in_time = true;
  for (bool busy = false;;) {
    milliseconds wait = options.output_file ? file_poll_interval : long_wait;
    wait = std::min(wait, std::chrono::ceil<milliseconds>(deadline - Clock::now()));
    std::array<pollfd, 3> watched = {{{supervisor.socket(), POLLIN, 0},
                                      {output.pollable(), POLLIN, 0},
                                      {errors.pollable(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), busy ? 0 : std::max<int>(0, wait.count()));
    if (watched[0].revents != 0) return in_time;
    busy = output.read_some();
    busy |= errors.read_some();
    if (Clock::now() < deadline) continue;
    const milliseconds more = options.more_time ? options.more_time() : milliseconds{};
    in_time = more > milliseconds{};
    deadline = in_time ? Clock::now() + more : Clock::time_point::max();
    if (!in_time) supervisor.stop();
  }
}

}  // namespace

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string to_shell(const Command& command) {
  std::string line;
  if (!command.directory.empty()) line += "cd " + shell_word(command.directory.string()) + " && ";
  if (!command.unset.empty()) line += "env ";
  for (const std::string& name : command.unset) line += "-u " + shell_word(name) + " ";
  for (const auto& [name, value] : command.environment) {
    line += shell_word(name) + "=" + shell_word(value) + " ";
  }
  for (const std::string& argument : command.arguments) line += shell_word(argument) + " ";
  if (command.input) line += "< " + shell_word(command.input->string()) + " ";
  if (!line.empty()) line.pop_back();
  return line;
}

std::optional<fs::path> find_program(std::string_view name) {
  const char* search = std::getenv("PATH");
  for (const auto folder : std::views::split(std::string_view(search ? search : "/usr/bin"), ':')) {
    fs::path path = fs::path(folder.begin(), folder.end()) / name;
    if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return path;
  }
  return std::nullopt;
}

ProcessResult run_process(const Command& command, const ProcessOptions& options) {
  if (command.arguments.empty()) throw Error("cannot run an empty command");
  if (options.stop.stop_requested()) throw Cancelled();
  Stream output(options, STDOUT_FILENO);
  Stream errors(options, STDERR_FILENO);
  const auto supervisor = std::make_shared<Supervisor>(
      command, options, output.writer(), (options.separate_errors ? errors : output).writer());
  output.close_writer();
  errors.close_writer();

  const std::stop_callback on_stop(options.stop, [&] { supervisor->stop(); });
  const bool in_time = watch(*supervisor, options, output, errors);
  const SupervisorReport report = supervisor->receive();
  if (report.start_error != 0) fail("cannot run " + command.arguments[0], report.start_error);

  // Survivors may write for ever, so for them take no more than a pipe holds.
  for (int pieces = 0; !options.keep_survivors || pieces < 16; ++pieces) {
    if (options.stop.stop_requested()) throw Cancelled();
    if (!output.read_some() && !errors.read_some()) break;
  }

  ProcessResult result = {.output = output.text(), .errors = errors.text()};
  if (WIFEXITED(report.wait_status)) {
    result.code = WEXITSTATUS(report.wait_status);
  } else {
    result.end = in_time ? ProcessResult::End::signalled : ProcessResult::End::timed_out;
    result.code = WTERMSIG(report.wait_status);
  }
  if (options.keep_survivors) result.survivors = supervisor;
  return result;
}

}  // namespace culprit
