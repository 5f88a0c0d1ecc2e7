// The first process of a sandbox. It runs the jobs that come on its standard input, one by one.
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>

#include "analysis/runtime/board.h"
#include "analysis/sandbox/warden/mounts.h"
#include "analysis/sandbox/warden/processes.h"

namespace culprit::sandbox {
namespace {

using End = Report::End;

constexpr std::size_t most_servers = 16;
/// Getting a program warm may take all that comes before one test in it.
constexpr std::uint32_t patience_for_warming = 20;

void* shared_file(const char* variable, const char* name, std::size_t size) {
  const fs::path path = fs::path(control_inside) / name;
  const Descriptor file(path, O_RDWR | O_CREAT);
  setenv(variable, path.c_str(), 1);
  void* memory = ftruncate(file.get(), size) == 0
                     ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) throw_system_error("cannot map " + path.string());
  return memory;
}

class Warden {
 public:
  explicit Warden(const Layout& layout)
      : limits_(layout.limits),
        mounts_(layout),
        trial_(*static_cast<CulpritTrial*>(shared_file("CULPRIT_TRIAL", "trial", sizeof trial_))),
        board_(static_cast<char*>(shared_file("CULPRIT_BOARD", "board", board_size))),
        output_(fs::path(control_inside) / "output", O_RDWR | O_CREAT | O_APPEND) {
    setenv("CULPRIT_ANCESTOR", CULPRIT_NO_ANCESTOR, 1);
  }

  Report run(const Job& job) {
    const bool is_same_layer = job.layer == mounts_.layer();
    if (!is_same_layer) end_all();
    if (!is_same_layer || !job.keeps_files) mounts_.prepare(job.layer);
    const Server* server = job.fork_at && fits(job.call) ? server_for(job) : nullptr;
    if (job.fork_at && server == nullptr) return {.end = End::not_started};

    const pid_t before = newest_process();
    Watch watch(limits_, job.milliseconds, idle_, trial_.progress);
    for (const Call& fixture : job.set_up) {
      reset(job, {.fuel = INT64_MAX});
      run_cold(fixture, job, watch);
    }
    reset(job, job.orders);
    Report report =
        server != nullptr ? run_warm(*server, job, watch) : run_cold(job.call, job, watch);
    // A process that has outlived its run may be making more, which only a general kill can stop.
    const bool has_lost_server = report.end == End::not_started;
    if (has_lost_server || (newest_process() != before + 1 && has_survivors())) end_all();
    if (has_lost_server) report = {.end = End::signalled, .code = SIGKILL};
    report.milliseconds = watch.milliseconds();
    gather(job, report);
    return report;
  }

 private:
  struct Server {
    pid_t process = 0;
    Descriptor socket;
  };

  void end_all() {
    end_all_processes();
    servers_.clear();
    idle_.clear();
  }

  bool has_survivors() {
    for (pid_t orphan = 0; (orphan = waitpid(-1, nullptr, WNOHANG)) > 0;) {
      if (idle_.contains(orphan)) return true;
    }
    return end_processes(idle_);
  }

  static std::string call_text(const Call& call) {
    std::string text = call.directory + '\0' + call.input + '\0';
    for (const std::string& word : call.arguments) text += word + '\0';
    return text;
  }

  static bool fits(const Call& call) {
    return call.arguments.size() + 2 <= culprit_most_call_words &&
           call_text(call).size() <= culprit_most_call_bytes;
  }

  void reset(const Job& job, const CulpritOrders& orders) {
    trial_.orders = orders;
    trial_.progress = {.fuel = orders.fuel};
    std::fill_n(trial_.census, std::min<std::size_t>(orders.census_slots, culprit_most_slots), 0);
    board_[job.board.copy(board_, board_size - 1)] = '\0';
    if (ftruncate(output_.get(), 0) != 0) throw_system_error("cannot empty the output");
  }

  static Report ending(int status, std::optional<End> overrun) {
    if (overrun) return {.end = *overrun};
    if (WIFEXITED(status)) return {.code = WEXITSTATUS(status)};
    return {.end = End::signalled, .code = WTERMSIG(status)};
  }

  Report run_cold(const Call& call, const Job& job, Watch& watch) {
    const pid_t child = start_process(call, {output_.get(), job.drops_errors}, limits_);
    const Descriptor exit(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
    const std::optional<End> overrun = watch.wait_for(exit.get());
    if (overrun) end_all();
    int status = 0;
    waitpid(child, &status, 0);
    return ending(status, overrun);
  }

  Report run_warm(const Server& server, const Job& job, Watch& watch) {
    const std::string call = call_text(job.call);
    trial_.call_size = call.copy(trial_.call, sizeof trial_.call);
    send(server.socket.get(), "", 1, MSG_NOSIGNAL);
    const std::optional<End> overrun = watch.wait_for(server.socket.get());
    // The program may have stopped its server, which then would never answer.
    if (overrun) {
      end_all();
      return ending(0, overrun);
    }
    int status = 0;
    const bool answered = receive_bytes(server.socket.get(), &status, sizeof status);
    return answered ? ending(status, std::nullopt) : Report{.end = End::not_started};
  }

  /// Null if the program does not come to the place.
  const Server* server_for(const Job& job) {
    Encoder key;
    key(job.fork_at, job.drops_errors, job.call.environment, job.call.directory);
    if (job.fork_at == 0) {
      key(job.call.arguments[0]);
    } else {
      key(job.call, job.board);
    }
    std::string name = key.take();
    if (const auto known = servers_.find(name); known != servers_.end()) return &known->second;
    if (servers_.size() >= most_servers) end_all();

    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return nullptr;
    Server server{.socket = Descriptor(ends[0])};
    Call call = job.call;
    call.environment.push_back("CULPRIT_FORK_AT=" + std::to_string(*job.fork_at));
    reset(job, {.fuel = INT64_MAX});
    server.process =
        start_process(call, {output_.get(), job.drops_errors, Descriptor(ends[1]).get()}, limits_);
    Watch watch(limits_, job.milliseconds * patience_for_warming, idle_, trial_.progress);
    int status = 0;
    if (watch.wait_for(ends[0]) || !receive_bytes(ends[0], &status, sizeof status)) {
      end_all();
      return nullptr;
    }
    idle_.insert(server.process);
    return &servers_.emplace(std::move(name), std::move(server)).first->second;
  }

  void gather(const Job& job, Report& report) const {
    report.progress = {trial_.progress};
    if (report.progress.fuel < 0)
      report = {.end = End::out_of_fuel,
                .progress = report.progress,
                .milliseconds = report.milliseconds};
    if (report.end == End::exited && report.progress.stopped != 0) report.end = End::stopped;
    const auto events =
        std::min<std::size_t>(report.progress.event_count, std::size(trial_.events));
    for (std::size_t i = 0; i < events; ++i) report.events.push_back({trial_.events[i]});
    report.census.assign(trial_.census, trial_.census + job.orders.census_slots);
    struct stat file{};
    fstat(output_.get(), &file);
    report.output.resize(std::min<std::size_t>(file.st_size, job.output_limit));
    const ssize_t size = pread(output_.get(), report.output.data(), report.output.size(), 0);
    report.output.resize(std::max<ssize_t>(size, 0));
  }

  Limits limits_;
  Mounts mounts_;
  CulpritTrial& trial_;
  char* board_;
  Descriptor output_;
  std::map<std::string, Server> servers_;
  std::set<pid_t> idle_;
};

int serve() {
  // It ends every process that it can see, which is safe only in a namespace of its own.
  if (getpid() != 1) return EXIT_FAILURE;
  const std::optional<Layout> layout = receive_message<Layout>(STDIN_FILENO);
  std::optional<Warden> warden;
  std::string trouble;
  try {
    warden.emplace(layout.value());
  } catch (const std::exception& error) {
    trouble = error.what();
  }
  send_message(STDIN_FILENO, trouble);
  while (const auto job = warden ? receive_message<Job>(STDIN_FILENO) : std::nullopt) {
    send_message(STDIN_FILENO, warden->run(*job));
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace culprit::sandbox

int main() { return culprit::sandbox::serve(); }
