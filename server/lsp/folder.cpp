#include "server/lsp/folder.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "analysis/pipeline/run_lock.h"
#include "protocol/uri.h"
#include "server/report/graph_view.h"

namespace culprit::lsp {
namespace {

using protocol::ErrorCode;
using protocol::MessageType;

constexpr int job_niceness = 5;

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
    status.state = run_has_ranking_ ? "experimenting" : "running";
  } else if (run_error_ || load_error_) {
    status.state = "error";
    status.message = run_error_ ? *run_error_ : *load_error_;
  }
  return status;
}

bool Folder::reports_progress_as(const protocol::Token& token) const {
  const auto has_token = [&](const auto& job) { return job && job->progress.token() == token; };
  return has_token(run_) || has_token(verification_);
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
  if (verification_ && RunLock::waiting_stamp(project_) != waiting_stamp_) stop_verifying();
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
  stop_verifying();
  waiting_.push_back(request.done);
  focus_ = request.focus;
  if (!run_) return start_run(request.progress_token);
  next_run_ = std::move(request);
  run_->stop.request_stop();
}

void Folder::stop() {
  next_run_.reset();
  if (run_) run_->stop.request_stop();
  stop_verifying();
}

std::shared_ptr<Folder::Job> Folder::start_job(
    const std::optional<protocol::Token>& progress_token,
    const std::function<Outcome(const Monitor&)>& work,
    const std::function<void(Job&, const Outcome&)>& done) {
  const std::string own_token = "culprit/" + std::to_string(++session_.jobs_started);
  auto job = std::make_shared<Job>(Job{.progress = {session_, progress_token, own_token}});
  // What the worker posts comes before its end does, which keeps the folder alive until then.
  auto monitored = [this, &loop = session_.loop, job, work](const std::stop_token& stop) {
    // This thread and its children alone, so that a build does not keep the editor waiting.
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + job_niceness);
    return work({.progress =
                     [&](const Progress& progress) {
                       loop.post([job, progress] { job->progress.report(progress); });
                     },
                 .note =
                     [&](const std::string& note) {
                       loop.post([this, note] { session_.log(MessageType::info, note); });
                     },
                 .stop = stop});
  };
  job->stop =
      session_.workers.start(monitored, [self = shared_from_this(), job, done](auto result) {
        Outcome outcome;
        try {
          outcome = result.get();
        } catch (const std::exception& error) {
          if (!job->stop.stop_requested()) outcome.error = describe(error);
        }
        if (outcome.error) self->session_.log(MessageType::error, *outcome.error);
        done(*job, outcome);
      });
  return job;
}

void Folder::start_run(const std::optional<protocol::Token>& progress_token) {
  RunOptions options;
  options.build.configure_arguments = session_.settings.configure_arguments;
  options.tests.timeout_seconds = session_.settings.timeout;
  options.budget_seconds = session_.settings.budget.value_or(options.budget_seconds);
  options.diagnosis.focus = focus_;
  options.on_verdicts = [this, &loop = session_.loop, project = project_,
                         path = path_](const std::vector<TestCase>& tests) {
    loop.post([this, verdicts = snapshot_of_verdicts(tests, project, path)] { show(verdicts); });
  };
  options.on_ranking = [this, &loop = session_.loop, project = project_,
                        path = path_](const Diagnosis& diagnosis) {
    loop.post([this, ranking = snapshot_of(diagnosis, project, path)] {
      run_has_ranking_ = true;
      show(ranking);
    });
  };
  const auto work = [options, project = project_, path = path_](const Monitor& monitor) {
    return Outcome{.snapshot = snapshot_of(run_pipeline(project, options, monitor), project, path)};
  };
  run_has_ranking_ = false;
  run_ = start_job(progress_token, work,
                   [this](Job&, const Outcome& outcome) { finish_run(outcome); });
  on_change_();
}

void Folder::finish_run(const Outcome& outcome) {
  run_->progress.end(outcome.snapshot ? outcome.snapshot->summary()
                     : outcome.error  ? "Could not run the tests"
                                      : "Stopped");
  const bool goes_on = outcome.snapshot && !run_->stop.stop_requested() &&
                       session_.settings.budget != 0 &&
                       report::awaits_verification(outcome.snapshot->diagnosis());
  run_.reset();
  run_error_ = outcome.error;
  if (next_run_) return start_run(std::exchange(next_run_, std::nullopt)->progress_token);

  show(outcome.snapshot ? outcome.snapshot : snapshot_);
  for (const auto& done : std::exchange(waiting_, {})) done(outcome);
  if (goes_on) start_verifying();
  poll();
}

/// Its results come through the store, as those of any other process do.
void Folder::start_verifying() {
  waiting_stamp_ = RunLock::waiting_stamp(project_);
  const auto work = [project = project_](const Monitor& monitor) {
    verify_fixes(project, monitor);
    return Outcome();
  };
  verification_ = start_job(std::nullopt, work, [this](Job& job, const Outcome& outcome) {
    job.progress.end(outcome.error || job.stop.stop_requested() ? "Stopped checking fixes"
                                                                : "Checked the fixes");
    if (verification_.get() == &job) verification_.reset();
    poll();
  });
}

void Folder::stop_verifying() {
  if (verification_) verification_->stop.request_stop();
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
        report::Pictures pictures;
        if (knowledge)
          pictures = report::dependence_pictures(*knowledge, tested_sources(project), {line});
        if (pictures.empty()) throw Error("no traced code is on that line");
        return protocol::Graph{pictures.at(line)};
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
