// What Culprit and the warden inside a sandbox say to each other.
#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/runtime/trial/trial_format.h"
#include "analysis/support/codec.h"

namespace culprit::sandbox {

/// Where the warden finds what bubblewrap has bound, and mounts its own.
inline constexpr const char* project_inside = "/.culprit/project";
inline constexpr const char* layers_inside = "/.culprit/layers";
inline constexpr const char* scratch_inside = "/.culprit/scratch";
inline constexpr const char* control_inside = "/.culprit/control";
inline constexpr std::size_t board_size = std::size_t{4} << 20;

struct Limits {
  std::uint64_t memory_bytes = std::uint64_t{2} << 30;
  /// For all that a run writes. Its output may take as much again.
  std::uint64_t disk_bytes = std::uint64_t{256} << 20;
  std::uint32_t processes = 256;
  std::uint32_t threads = 4096;

  CULPRIT_FIELDS(memory_bytes, disk_bytes, processes, threads)
};

/// Shown read-only at `path`, from `source` inside the sandbox.
struct View {
  std::string source;
  std::string path;

  CULPRIT_FIELDS(source, path)
};

/// The first message. The warden answers with the reason why it cannot work, or an empty one.
struct Layout {
  /// The paths at which the project appears. What is written there goes to scratch space.
  std::vector<std::string> project_paths;
  std::vector<std::string> empty_folders;
  std::vector<View> views;
  Limits limits;

  CULPRIT_FIELDS(project_paths, empty_folders, views, limits)
};

struct Call {
  std::vector<std::string> arguments;
  std::string directory;
  std::string input = "/dev/null";
  std::vector<std::string> environment{};  ///< NAME=VALUE sets a variable, and NAME unsets it.

  CULPRIT_FIELDS(arguments, directory, input, environment)
};

/// Has a struct of the runtime's travel as its bytes.
template <class Plain>
struct AsBytes : Plain {
  void fields(Encoder& encoder) const {
    encoder(std::string_view(reinterpret_cast<const char*>(this), sizeof(Plain)));
  }
  void fields(Decoder& decoder) {
    std::string_view bytes;
    decoder(bytes);
    Decoder::require(bytes.size() == sizeof(Plain));
    bytes.copy(reinterpret_cast<char*>(this), bytes.size());
  }
};

struct Job {
  std::string layer;  ///< A folder of files that take the place of the project's; may be empty.
  /// The files that the last job wrote stay, if it had the same layer.
  bool keeps_files = false;
  std::vector<Call> set_up;  ///< Fixtures. What they leave running lives until the job ends.
  Call call;
  /// Forks from a process that waits at this boundary, or for 0 at main.
  std::optional<std::uint32_t> fork_at;
  std::string board;  ///< As in runtime/board.h.
  AsBytes<CulpritOrders> orders{};
  bool drops_errors = false;  ///< Standard error is no part of the output.
  /// Time in which the run computes or sleeps counts. Time in which it waits for a core does not.
  std::uint32_t milliseconds = 1000;
  std::uint32_t output_limit = 1 << 16;

  CULPRIT_FIELDS(layer, keeps_files, set_up, call, fork_at, board, orders, drops_errors,
                 milliseconds, output_limit)
};

struct Report {
  enum class End {
    exited,
    signalled,
    stopped,  ///< At CulpritOrders::stop_at.
    out_of_fuel,
    out_of_time,
    over_limit,   ///< Of memory, processes or threads.
    not_started,  ///< The process never came to where it was to fork.
    last = not_started
  };

  End end = End::exited;
  int code = 0;  ///< The exit status or the signal.
  std::string output;
  AsBytes<CulpritProgress> progress{};
  std::vector<AsBytes<CulpritTrialEvent>> events;
  std::vector<std::uint32_t> census;
  std::uint32_t milliseconds = 0;

  CULPRIT_FIELDS(end, code, output, progress, events, census, milliseconds)
};

/// Returns false if the other side is gone.
bool send_message(int socket, const auto& message) {
  const std::string body = encode(message);
  const std::uint64_t size = body.size();
  const std::string bytes = std::string(reinterpret_cast<const char*>(&size), sizeof size) + body;
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) rest.remove_prefix(sent);
  }
  return true;
}

inline bool receive_bytes(int socket, void* buffer, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t got = recv(socket, static_cast<char*>(buffer) + done, size - done, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) done += got;
  }
  return true;
}

/// Absent if the other side is gone.
template <class Message>
std::optional<Message> receive_message(int socket) {
  std::uint64_t size = 0;
  if (!receive_bytes(socket, &size, sizeof size)) return std::nullopt;
  std::string body(size, '\0');
  if (!receive_bytes(socket, body.data(), size)) return std::nullopt;
  return decode<Message>(body);
}

}  // namespace culprit::sandbox
