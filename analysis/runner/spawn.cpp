#include "analysis/runner/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>

#include "analysis/support/arguments.h"
#include "analysis/support/descriptor.h"

namespace culprit {

pid_t spawn(const Spawn& request) {
  const std::vector<int>& descriptors = request.descriptors;
  const auto count = static_cast<int>(descriptors.size());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Copies come first, since /dev/null may take the number that one of them has now.
  for (int number = 0; number < count; ++number) {
    if (descriptors[number] == Spawn::nothing) continue;
    posix_spawn_file_actions_adddup2(&actions, descriptors[number], number);
  }
  for (int number = 0; number < count; ++number) {
    if (descriptors[number] != Spawn::nothing) continue;
    posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, count);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(
      &attributes, POSIX_SPAWN_SETSIGDEF | (request.has_own_session ? POSIX_SPAWN_SETSID : 0));

  const std::vector<char*> arguments = pointers_to(request.arguments);
  char* const* environment = request.keeps_environment ? environ : &arguments.back();
  pid_t process = 0;
  const int error =
      posix_spawn(&process, arguments[0], &actions, &attributes, arguments.data(), environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw_system_error("cannot run " + request.arguments[0], error);
  return process;
}

}  // namespace culprit
