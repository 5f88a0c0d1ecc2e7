#include "server/cli/interruption.h"

#include <semaphore.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

namespace culprit::cli {
namespace {

constexpr auto time_to_unwind = std::chrono::milliseconds(700);

sem_t interrupted;
volatile std::sig_atomic_t received = SIGINT;

void on_signal(int signal) {
  received = signal;
  sem_post(&interrupted);
}

}  // namespace

std::stop_token stop_on_interruption() {
  std::stop_source source;
  sem_init(&interrupted, 0, 0);
  std::thread([source] {
    while (sem_wait(&interrupted) != 0) {
    }
    source.request_stop();
    std::this_thread::sleep_for(time_to_unwind);
    _exit(interruption_status());
  }).detach();
  struct sigaction action = {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  return source.get_token();
}

int interruption_status() { return 128 + received; }

}  // namespace culprit::cli
