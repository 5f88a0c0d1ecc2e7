// A workspace folder: its project, what is known of it, and the jobs under way.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/pipeline/pipeline.h"
#include "server/lsp/progress_bar.h"
#include "server/lsp/session.h"

namespace culprit::lsp {

using CommandReply = protocol::Reply<std::optional<protocol::RunResult>>;

/// How a job ended. With neither member, it was stopped.
struct Outcome {
  std::shared_ptr<const Snapshot> snapshot;
  std::optional<std::string> error;
};

struct RunRequest {
  std::vector<std::string> focus;  ///< The tests to explain; all failing ones if empty.
  std::optional<protocol::Token> progress_token;
  std::function<void(const Outcome&)> done;
};

/// Lives on the strand, where no member waits for the disk or a process. Jobs keep it alive.
class Folder : public std::enable_shared_from_this<Folder> {
 public:
  /// Throws Error if there is no such folder. `on_change` runs when there is more to show.
  Folder(Session& session, std::string uri, std::function<void()> on_change);

  const std::string& uri() const { return uri_; }
  const Project& project() const { return project_; }
  bool contains(const fs::path& real_path) const;
  /// Null before the first run.
  const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
  const std::vector<std::string>& focus() const { return focus_; }
  protocol::StatusParams status() const;
  bool reports_progress_as(const protocol::Token& token) const;

  /// Takes in what any process has stored since the last look. It runs nothing of the user's.
  void poll();
  /// Replaces a run that is under way, whose requester then gets this one's outcome.
  void run(RunRequest request);
  void stop();

  /// Changes the stored state, and answers once the new ranking is shown.
  void amend(const std::function<void(const Project&)>& change, const CommandReply& reply);
  void draw_graph(const SourceLine& line, const protocol::Reply<protocol::Graph>& reply);

 private:
  struct Loaded {
    std::uint64_t revision = 0;
    std::shared_ptr<const Snapshot> snapshot;
  };

  /// Work that runs the user's code.
  struct Job {
    std::stop_source stop;
    ProgressBar progress;
  };

  std::function<std::optional<Loaded>()> loader() const;
  void adopt(const Loaded& loaded);
  void show(std::shared_ptr<const Snapshot> snapshot);
  void load_knowledge();
  std::shared_ptr<Job> start_job(const std::optional<protocol::Token>& progress_token,
                                 const std::function<Outcome(const Monitor&)>& work,
                                 const std::function<void(Job&, const Outcome&)>& done);
  void start_run(const std::optional<protocol::Token>& progress_token);
  void finish_run(const Outcome& outcome);
  void start_verifying();
  void stop_verifying();

  Session& session_;
  std::string uri_;
  fs::path path_;  ///< As the editor names it.
  Project project_;
  std::function<void()> on_change_;

  std::shared_ptr<const Snapshot> snapshot_;
  std::shared_ptr<const Knowledge> knowledge_;  ///< Null until loaded for this snapshot.
  std::optional<std::uint64_t> revision_;
  /// Counts snapshots, so that a slow job does not put an older one in a newer one's place.
  std::uint64_t generation_ = 0;
  bool polling_ = false;
  std::optional<std::string> run_error_;
  std::optional<std::string> load_error_;

  std::vector<std::string> focus_;
  std::shared_ptr<Job> run_;
  bool run_has_ranking_ = false;
  std::optional<RunRequest> next_run_;
  std::vector<std::function<void(const Outcome&)>> waiting_;

  /// Checks the fixes that a run has left unverified. It makes way for any process's run.
  std::shared_ptr<Job> verification_;
  std::uint64_t waiting_stamp_ = 0;
};

}  // namespace culprit::lsp
