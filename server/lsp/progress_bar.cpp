#include "server/lsp/progress_bar.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace culprit::lsp {
namespace {

constexpr std::chrono::milliseconds report_interval{100};

}  // namespace

/// Outlives the bar for as long as a timer or the client's answer is due.
struct ProgressBar::State {
  void send(protocol::WorkDoneProgress value) const {
    session.client.send(protocol::method::progress, {token, std::move(value)});
  }

  void begin() {
    if (ended) return;
    begun = true;
    send({.kind = "begin", .title = "Culprit", .cancellable = true, .percentage = 0});
    flush();
  }

  void flush() {
    if (!begun || ended || !unsent) return;
    const Progress progress = *std::exchange(unsent, std::nullopt);
    protocol::WorkDoneProgress report = {.kind = "report", .message = progress.stage};
    if (progress.total > 0) {
      *report.message += fmt::format(" {}/{}", progress.done, progress.total);
      report.percentage = 100 * std::min(progress.done, progress.total) / progress.total;
    } else if (progress.done > 0) {
      *report.message += fmt::format(" {}", progress.done);
    }
    // Other stages' details are the user's names, which an editor might take for markup.
    if (progress.stage == "Experimenting") report.message = progress.stage + ": " + progress.detail;
    send(std::move(report));
  }

  Session& session;
  protocol::Token token;
  bool begun = false;
  bool ended = false;
  bool flush_due = false;
  std::string stage;
  std::optional<Progress> unsent;
};

ProgressBar::ProgressBar(Session& session, const std::optional<protocol::Token>& offered,
                         const std::string& own_token)
    : state_(std::make_shared<State>(
          State{.session = session, .token = offered.value_or(own_token)})) {
  if (offered) {
    state_->begin();
  } else if (session.capabilities.work_done_progress) {
    session.client.send(protocol::method::create_progress, {token()},
                        [state = state_] { state->begin(); });
  }
}

void ProgressBar::report(const Progress& progress) {
  state_->unsent = progress;
  if (std::exchange(state_->stage, progress.stage) != progress.stage) return state_->flush();
  if (std::exchange(state_->flush_due, true)) return;
  state_->session.loop.after(report_interval, [state = state_] {
    state->flush_due = false;
    state->flush();
  });
}

void ProgressBar::end(const std::string& message) {
  if (state_->begun && !state_->ended) state_->send({.kind = "end", .message = message});
  state_->ended = true;
}

const protocol::Token& ProgressBar::token() const { return state_->token; }

}  // namespace culprit::lsp
