#include "analysis/runner/launcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <utility>

#include "analysis/runner/spawn.h"
#include "analysis/runner/supervisor.h"
#include "analysis/support/descriptor.h"

namespace culprit {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr off_t kept_in_file = off_t{32} << 20;
constexpr milliseconds file_poll_interval{20};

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
      writer_ = Descriptor(*options.output_file, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
      reader_ = Descriptor(*options.output_file, O_RDWR);
    } else if (number == STDOUT_FILENO || options.separate_errors) {
      std::array<int, 2> ends{};
      if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("cannot make a pipe");
      reader_ = Descriptor(ends[0]);
      writer_ = Descriptor(ends[1]);
      fcntl(ends[0], F_SETFL, O_NONBLOCK);
    }
  }

  int writer() const { return writer_.get(); }
  void close_writer() { writer_ = Descriptor(); }
  int pollable() const { return is_file_ ? -1 : reader_.get(); }
  std::string text() const { return excerpt_.text(); }

  /// Takes one piece, so that a flood cannot hide the deadline. Returns false if there was none.
  bool read_some() {
    if (!reader_.is_open()) return false;
    std::array<char, 1 << 16> buffer;
    const ssize_t size = read(reader_.get(), buffer.data(), buffer.size());
    if (is_file_) {
      follow_file(size);
    } else if (size == 0) {
      reader_ = Descriptor();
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

/// A request and the strings that follow it.
std::string request_for(const Command& command, const ProcessOptions& options) {
  SupervisorRequest request = {.stack_bytes = options.stack_bytes,
                               .argument_count = static_cast<uint32_t>(command.arguments.size()),
                               .foreground = options.foreground,
                               .keep_survivors = options.keep_survivors};
  std::string bytes(sizeof request, '\0');
  const auto add = [&](const char* text) { bytes.append(text, std::strlen(text) + 1); };
  add((command.directory.empty() ? fs::current_path() : fs::absolute(command.directory)).c_str());
  for (const std::string& argument : command.arguments) add(argument.c_str());

  std::map<std::string_view, std::string_view> set(command.environment.begin(),
                                                   command.environment.end());
  if (command.directory.is_absolute()) set.emplace("PWD", command.directory.native());
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "="));
    if (set.contains(name) || std::ranges::count(command.unset, name) > 0) continue;
    add(*entry);
    ++request.variable_count;
  }
  for (const auto& [name, value] : set) add(std::string(name).append("=").append(value).c_str());
  request.variable_count += set.size();
  request.string_bytes = bytes.size() - sizeof request;
  std::memcpy(bytes.data(), &request, sizeof request);
  return bytes;
}

}  // namespace

/// The process in supervisor.c. Destroying this ends all that runs below it.
class Launcher::Supervisor {
 public:
  explicit Supervisor(bool foreground) {
    static const fs::path program = installation_root() / "lib/culprit/culprit-supervisor";
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw_system_error("cannot make a socket");
    }
    socket_ = Descriptor(ends[0]);
    const Descriptor their_socket(ends[1]);

    if (!fs::exists(program)) throw Error(program.string() + " is missing", "Reinstall Culprit.");
    std::vector<int> descriptors(supervisor_socket + 1, Spawn::nothing);
    descriptors[supervisor_socket] = their_socket.get();
    process_ =
        spawn({.arguments = {program}, .descriptors = descriptors, .has_own_session = !foreground});
  }
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor() {
    stop();
    while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  int socket() const { return socket_.get(); }
  bool can_go_on() const { return !stopped_; }

  void stop() {
    stopped_ = true;
    shutdown(socket(), SHUT_WR);
  }

  void start(std::string_view request, const std::array<int, supervisor_streams>& streams) const {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof streams)> control{};
    auto* rights = reinterpret_cast<cmsghdr*>(control.data());
    *rights = {
        .cmsg_len = CMSG_LEN(sizeof streams), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(rights), streams.data(), sizeof streams);
    for (std::size_t control_size = control.size(); !request.empty();) {
      iovec rest = {const_cast<char*>(request.data()), request.size()};
      const msghdr message = {.msg_iov = &rest,
                              .msg_iovlen = 1,
                              .msg_control = control.data(),
                              .msg_controllen = control_size};
      const ssize_t sent = sendmsg(socket(), &message, MSG_NOSIGNAL);
      if (sent < 0 && errno == EINTR) continue;
      if (sent < 0) throw_system_error("cannot start a command");
      request.remove_prefix(sent);
      control_size = 0;
    }
  }

  SupervisorReport receive() {
    SupervisorReport report = {.wait_status = SIGKILL};
    ssize_t size = 0;
    while ((size = recv(socket(), &report, sizeof report, MSG_WAITALL)) < 0 && errno == EINTR)
      continue;
    if (size != sizeof report) stop();
    return report;
  }

  /// Reads output until the supervisor reports. Returns false if time ran out.
  bool watch(const ProcessOptions& options, Stream& output, Stream& errors) {
    constexpr milliseconds long_wait = std::chrono::hours(1);
    auto deadline = options.timeout ? Clock::now() + *options.timeout : Clock::time_point::max();
    bool in_time = true;
    for (bool busy = false;;) {
      milliseconds wait = options.output_file ? file_poll_interval : long_wait;
      wait = std::min(wait, std::chrono::ceil<milliseconds>(deadline - Clock::now()));
      std::array<pollfd, 3> watched = {
          {{socket(), POLLIN, 0}, {output.pollable(), POLLIN, 0}, {errors.pollable(), POLLIN, 0}}};
      poll(watched.data(), watched.size(), busy ? 0 : std::max<int>(0, wait.count()));
      if (watched[0].revents != 0) return in_time;
      busy = output.read_some();
      busy |= errors.read_some();
      if (Clock::now() < deadline) continue;
      const milliseconds more = options.more_time ? options.more_time() : milliseconds{};
      in_time = more > milliseconds{};
      deadline = in_time ? Clock::now() + more : Clock::time_point::max();
      if (!in_time) stop();
    }
  }

 private:
  Descriptor socket_;
  pid_t process_ = 0;
  std::atomic<bool> stopped_ = false;
};

ProcessResult Launcher::run(const Command& command, const ProcessOptions& options) {
  if (command.arguments.empty()) throw Error("cannot run an empty command");
  if (options.stop.stop_requested()) throw Cancelled();
  Stream output(options, STDOUT_FILENO);
  Stream errors(options, STDERR_FILENO);
  const bool shares_input =
      options.foreground && !command.input && fcntl(STDIN_FILENO, F_GETFD) == 0;
  const Descriptor input =
      shares_input ? Descriptor()
                   : Descriptor(command.directory / command.input.value_or("/dev/null"), O_RDONLY);
  const auto supervisor = idle_ && !options.foreground
                              ? std::exchange(idle_, nullptr)
                              : std::make_shared<Supervisor>(options.foreground);
  supervisor->start(request_for(command, options),
                    {shares_input ? STDIN_FILENO : input.get(), output.writer(),
                     (options.separate_errors ? errors : output).writer()});
  output.close_writer();
  errors.close_writer();

  std::optional<std::stop_callback<std::function<void()>>> on_stop;
  on_stop.emplace(options.stop, [&] { supervisor->stop(); });
  const bool in_time = supervisor->watch(options, output, errors);
  const SupervisorReport report = supervisor->receive();
  on_stop.reset();
  if (supervisor->can_go_on() && !options.foreground && !options.keep_survivors) idle_ = supervisor;
  if (report.folder_error != 0) {
    throw_system_error("cannot run " + command.arguments[0] + " in " + command.directory.string(),
                       report.folder_error);
  }
  if (report.start_error != 0)
    throw_system_error("cannot run " + command.arguments[0], report.start_error);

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
