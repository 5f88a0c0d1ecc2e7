#include "server/lsp/folder.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "protocol/uri.h"
#include "server/report/graph_view.h"

namespace culprit::lsp {
namespace {

using protocol::ErrorCode;
using protocol::MessageType;

constexpr int run_niceness = 5;

/// The cause, and then the remedy.
std::string describe(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  if (error == nullptr || error->remedy().empty()) return failure.what();
  return failure.what() + ("\n" + error->remedy());
}

fs::path folder_path(const std::string& uri) {
  const std::optional<fs::path> path = protocol::to_path(uri);
  if (!path) throw Error(uri + " is not a folder on this machine");
  return *path;
}

}  // namespace

Folder::Folder(Session& session, std::string uri, std::function<void()> on_change)
    : session_(session),
      uri_(std::move(uri)),
      path_(folder_path(uri_)),
      project_(open_project(path_)),
      on_change_(std::move(on_change)) {}

bool Folder::contains(const fs::path& real_path) const {
  return std::ranges::mismatch(project_.root, real_path).in1 == project_.root.end() ||
         (snapshot_ && snapshot_->name_of(real_path) != nullptr);
}

protocol::StatusParams Folder::status() const {
  protocol::StatusParams status = {.root = uri_, .state = "unknown"};
  if (snapshot_) {
    status.failing = snapshot_->failing();
    status.state = status.failing > 0 ? "failing" : "passing";
    status.message = snapshot_->summary();
  }
  if (run_) {
    status.state = "running";
  } else if (run_error_ || load_error_) {
    status.state = "error";
    status.message = run_error_ ? *run_error_ : *load_error_;
  }
  return status;
}

bool Folder::reports_progress_as(const protocol::Token& token) const {
  return run_ && run_->progress.token() == token;
}

/// A function for a worker. It returns nothing if the stored state is as it was.
std::function<std::optional<Folder::Loaded>()> Folder::loader() const {
  return [project = project_, path = path_, known = revision_,
          focus = focus_]() -> std::optional<Loaded> {
    Loaded loaded = {.revision = state_revision(project)};
    if (loaded.revision == known) return std::nullopt;
    if (std::optional<Diagnosis> diagnosis = latest_diagnosis(project, {.focus = focus})) {
      loaded.snapshot = snapshot_of(std::move(*diagnosis), project, path);
    }
    return loaded;
  };
}

void Folder::poll() {
  if (run_ || std::exchange(polling_, true)) return;
  session_.workers.start([load = loader()](const std::stop_token&) { return load(); },
                         [this, self = shared_from_this(), generation = generation_](auto result) {
                           polling_ = false;
                           try {
                             const std::optional<Loaded> loaded = result.get();
                             if (loaded && generation == generation_) adopt(*loaded);
                           } catch (const std::exception& error) {
                             if (std::exchange(load_error_, describe(error)) == describe(error))
                               return;
                             session_.log(MessageType::error, *load_error_);
                             on_change_();
                           }
                         });
}

void Folder::adopt(const Loaded& loaded) {
  // A run elsewhere has succeeded since ours failed.
  if (revision_) run_error_.reset();
  load_error_.reset();
  show(loaded.snapshot);
  revision_ = loaded.revision;
  if (snapshot_ && !snapshot_->diagnosis().suspects.empty()) load_knowledge();
}

void Folder::show(std::shared_ptr<const Snapshot> snapshot) {
  snapshot_ = std::move(snapshot);
  knowledge_.reset();
  revision_.reset();
  ++generation_;
  on_change_();
}

void Folder::load_knowledge() {
  session_.workers.start(
      [project = project_](const std::stop_token&) { return latest_knowledge(project); },
      [this, self = shared_from_this(), generation = generation_](auto result) {
        try {
          if (generation == generation_) knowledge_ = result.get();
        } catch (const std::exception& error) {
          session_.log(MessageType::error, describe(error));
        }
      });
}

void Folder::run(RunRequest request) {
  waiting_.push_back(request.done);
  focus_ = request.focus;
  if (!run_) return start_run(request.progress_token);
  next_run_ = std::move(request);
  run_->stop.request_stop();
}

void Folder::stop() {
  next_run_.reset();
  if (run_) run_->stop.request_stop();
}

void Folder::start_run(const std::optional<protocol::Token>& progress_token) {
  RunOptions options;
  options.build.configure_arguments = session_.settings.configure_arguments;
  options.tests.timeout_seconds = session_.settings.timeout;
  options.budget_seconds = session_.settings.budget.value_or(options.budget_seconds);
  options.diagnosis.focus = focus_;

  // What the worker posts comes before its end does, so the run is still there to receive it.
  auto work = [this, &loop = session_.loop, options, project = project_,
               path = path_](const std::stop_token& stop) mutable {
    // This thread and its children alone, so that a build does not keep the editor waiting.
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + run_niceness);
    const Monitor monitor = {
        .progress =
            [&](const Progress& progress) {
              loop.post([this, progress] { run_->progress.report(progress); });
            },
        .note =
            [&](const std::string& note) {
              loop.post([this, note] { session_.log(MessageType::info, note); });
            },
        .stop = stop};
    options.on_verdicts = [&](const std::vector<TestCase>& tests) {
      loop.post([this, verdicts = snapshot_of_verdicts(tests, project, path)] { show(verdicts); });
    };
    return snapshot_of(run_pipeline(project, options, monitor), project, path);
  };
  auto done = [this, self = shared_from_this()](auto result) {
    Outcome outcome;
    try {
      outcome.snapshot = result.get();
    } catch (const std::exception& error) {
      if (!run_->stop.stop_requested()) outcome.error = describe(error);
    }
    finish_run(outcome);
  };

  const std::string own_token = "culprit/" + std::to_string(++session_.runs_started);
  run_.emplace(Run{session_.workers.start(std::move(work), done),
                   ProgressBar(session_, progress_token, own_token)});
  on_change_();
}

void Folder::finish_run(const Outcome& outcome) {
  run_->progress.end(outcome.snapshot ? outcome.snapshot->summary()
                     : outcome.error  ? "Could not run the tests"
                                      : "Stopped");
  run_.reset();
  run_error_ = outcome.error;
  if (outcome.error) session_.log(MessageType::error, *outcome.error);
  if (next_run_) return start_run(std::exchange(next_run_, std::nullopt)->progress_token);

  show(outcome.snapshot ? outcome.snapshot : snapshot_);
  for (const auto& done : std::exchange(waiting_, {})) done(outcome);
  poll();
}

void Folder::amend(const std::function<void(const Project&)>& change, const CommandReply& reply) {
  session_.workers.start(
      [change, project = project_, load = loader()](const std::stop_token&) {
        change(project);
        return load();
      },
      [this, self = shared_from_this(), reply, generation = generation_](auto result) {
        try {
          const std::optional<Loaded> loaded = result.get();
          if (loaded && generation == generation_) adopt(*loaded);
          reply(std::nullopt);
        } catch (const std::exception& error) {
          reply.fail(ErrorCode::request_failed, describe(error));
        }
      });
}

void Folder::draw_graph(const SourceLine& line, const protocol::Reply<protocol::Graph>& reply) {
  session_.workers.start(
      [line, project = project_, knowledge = knowledge_](const std::stop_token&) mutable {
        if (!knowledge) knowledge = latest_knowledge(project);
        const auto svg = knowledge ? dependence_svg(project, *knowledge, line) : std::nullopt;
        if (!svg) throw Error("no traced code is on that line");
        return protocol::Graph{*svg};
      },
      [reply](auto result) {
        try {
          reply(result.get());
        } catch (const std::exception& error) {
          reply.fail(ErrorCode::request_failed, describe(error));
        }
      });
}

}  // namespace culprit::lsp
