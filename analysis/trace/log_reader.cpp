#include "analysis/trace/log_reader.h"

#include <algorithm>
#include <cstring>

#include "analysis/runtime/log_format.h"
#include "analysis/support/mapped_file.h"
#include "analysis/trace/events.h"
#include "analysis/trace/static_initialisers.h"

namespace culprit {
namespace {

constexpr std::size_t word_size = sizeof(std::uint64_t);
constexpr ObservationId no_observation = UINT32_MAX;

void require(bool holds) {
  if (!holds) throw Error("the trace is truncated or damaged");
}

template <class T>
T take(std::string_view& bytes) {
  require(bytes.size() >= sizeof(T));
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

std::string take_string(std::string_view& bytes) {
  const std::size_t end = bytes.find('\0');
  require(end != std::string_view::npos);
  std::string text(bytes.substr(0, end));
  bytes.remove_prefix(end + 1);
  return text;
}

void append_words(std::vector<std::uint64_t>& words, std::string_view bytes) {
  while (!bytes.empty()) words.push_back(take<std::uint64_t>(bytes));
}

Moment to_moment(const CulpritMoment& moment) { return {moment.nanoseconds, moment.output_size}; }

}  // namespace

class LogReader::Parser {
 public:
  Parser(const fs::path& log, Catalog& catalog) : file_(log), catalog_(catalog) {
    start(file_->bytes());
  }
  Parser(std::string_view bytes, Catalog& catalog) : catalog_(catalog) { start(bytes); }

  const ProcessInfo& process() const { return process_; }

  std::optional<Segment> next() {
    if (finished_) return std::nullopt;
    Segment segment{std::move(next_mark_), {}};
    segment_start_ = position_;
    if (file_) file_->release_before(segment_start_);
    while (true) {
      Trace piece = read_piece();
      const bool in_static = !finished_ && next_mark_->kind >= culprit_mark_static_begin;
      statics_.add(std::move(piece));
      if (!in_static) break;
      if (next_mark_->kind == culprit_mark_static_begin) {
        statics_.begin(next_mark_->number);
      } else {
        statics_.end();
      }
    }
    segment.trace = statics_.take_segment();
    return segment;
  }

 private:
  void start(std::string_view bytes) {
    log_ = bytes;
    const auto header = take<CulpritLogHeader>(bytes);
    require(header.magic == CULPRIT_LOG_MAGIC && header.used >= sizeof header &&
            header.allocated >= sizeof header && header.allocated <= log_.size());
    log_ = log_.substr(0, std::min(header.used, header.allocated) / word_size * word_size);
    base_ = header.base;
    position_ = sizeof header;
    process_.pid = header.pid;
    process_.parent_pid = header.parent_pid;
    process_.start = to_moment(header.start);
    process_.incomplete = header.incomplete != 0;
    if (header.exit_status_plus_one != 0) process_.exit_status = header.exit_status_plus_one - 1;
    require(header.observation_count <= log_.size() || process_.incomplete);
    observations_.assign(std::min<std::size_t>(header.observation_count, log_.size()) + 1,
                         no_observation);
    std::string_view record;
    const std::size_t first = position_;
    if (next_record(record) == culprit_record_process) read_process(record);
    position_ = first;
  }

  /// Skips the gaps that a process leaves when it dies while adding a record.
  std::optional<std::uint32_t> next_record(std::string_view& record) {
    while (position_ < log_.size()) {
      std::string_view rest = log_.substr(position_);
      const std::uint32_t head = take<CulpritRecord>(rest).size_and_kind;
      const std::size_t size = std::max<std::size_t>(head >> 8, 1) * word_size;
      require(size <= log_.size() - position_);
      record = log_.substr(position_, size);
      position_ += size;
      if ((head & 0xff) != culprit_record_unfinished) return head & 0xff;
    }
    return std::nullopt;
  }

  /// Reads up to the next mark of any kind.
  Trace read_piece() {
    Trace trace;
    std::string_view record;
    while (const auto kind = next_record(record)) {
      switch (*kind) {
        case culprit_record_visit:
          read_visit(record, trace);
          break;
        case culprit_record_observation:
        case culprit_record_read:
          read_observation(record, *kind == culprit_record_read);
          break;
        case culprit_record_thread:
          threads_last_.push_back(take<CulpritThreadRecord>(record).last);
          break;
        case culprit_record_binary:
          read_binary(record);
          break;
        case culprit_record_process:
          read_process(record);
          break;
        case culprit_record_event:
          read_event(record, trace);
          break;
        case culprit_record_mark: {
          const std::uint64_t last = read_mark(record);
          trace.last = observation_counted_at(last);
          if (next_mark_->kind == culprit_mark_failure) add_failure(trace, last);
          return trace;
        }
        default:
          require(false);
      }
    }
    // Of the threads that were still running, the youngest is the likeliest to have crashed.
    for (const std::uint64_t last : threads_last_) {
      if (const auto observation = observation_counted_at(last)) {
        trace.last = observation;
      }
    }
    finished_ = true;
    return trace;
  }

  void read_process(std::string_view record) {
    const std::uint32_t count = take<CulpritRecord>(record).number;
    process_.directory = take_string(record);
    process_.arguments.clear();
    for (std::uint32_t i = 1; i < count; ++i) process_.arguments.push_back(take_string(record));
  }

  void read_binary(std::string_view record) {
    take<CulpritRecord>(record);
    std::string path = take_string(record);
    if (std::ranges::find(process_.binaries, path) == process_.binaries.end()) {
      process_.binaries.push_back(std::move(path));
    }
  }

  void read_observation(std::string_view record, bool is_read) {
    const auto head = take<CulpritObservationRecord>(record);
    scratch_.function = head.function;
    scratch_.probe = head.probe;
    scratch_.outcome = head.outcome;
    scratch_.key.clear();
    if (!is_read) {
      append_words(scratch_.key, record);
    } else if (const auto writer = take<std::uint64_t>(record); writer != 0) {
      const Observation& write = catalog_[numbered(writer)];
      scratch_.key = {write.function, write.probe};
    }
    require(head.record.number < observations_.size());
    observations_[head.record.number] = catalog_.intern(scratch_);
    statics_.note(observations_[head.record.number], head.function);
    callers_.emplace_back(head.caller, observations_[head.record.number]);
  }

  void add_event(Trace& trace, Event event, const std::vector<ObservationId>& frames) {
    if (frames.empty()) return;
    Observation observation{catalog_[frames.front()].function, probe_of(event), 0, {}};
    for (const ObservationId frame : frames) {
      observation.key.insert(observation.key.end(),
                             {catalog_[frame].function, catalog_[frame].probe});
    }
    trace.visits.push_back({catalog_.intern(observation), 0, 1});
    statics_.note(trace.visits.back().observation, observation.function);
  }

  void add_failure(Trace& trace, std::uint64_t last) {
    const auto observation = observation_counted_at(last);
    if (observation) add_event(trace, Event::failure, {*observation});
  }

  /// A frame is at the nearest probe before it in its function, since a probe precedes each call.
  void read_event(std::string_view record, Trace& trace) {
    const auto head = take<CulpritEventRecord>(record);
    if (head.record.number == culprit_event_failure) return add_failure(trace, head.last);
    const auto address = &std::pair<std::uint64_t, ObservationId>::first;
    std::ranges::stable_sort(callers_, {}, address);
    std::vector<ObservationId> frames;
    while (!record.empty()) {
      const auto frame = take<CulpritFrameRecord>(record);
      const auto after = std::ranges::upper_bound(callers_, frame.address, {}, address);
      if (after != callers_.begin() && after[-1].first >= frame.function_start) {
        frames.push_back(after[-1].second);
      }
    }
    add_event(trace, head.record.number == culprit_event_crash ? Event::crash : Event::exception,
              frames);
  }

  void read_visit(std::string_view record, Trace& trace) const {
    const auto head = take<CulpritVisitRecord>(record);
    if (head.count == 0) return;
    trace.visits.push_back({numbered(head.record.number),
                            static_cast<std::uint32_t>(record.size() / word_size), head.count});
    append_words(trace.values, record);
  }

  /// Returns the address of the count that the marking thread raised last.
  std::uint64_t read_mark(std::string_view record) {
    const auto head = take<CulpritMarkRecord>(record);
    Mark& mark = next_mark_.emplace();
    mark.kind = head.kind;
    mark.name = take_string(record);
    mark.file = take_string(record);
    mark.text = take_string(record);
    mark.number = head.number;
    mark.pid = head.pid;
    mark.moment = to_moment(head.moment);
    return head.last;
  }

  ObservationId numbered(std::uint64_t number) const {
    require(number < observations_.size() && observations_[number] != no_observation);
    return observations_[number];
  }

  std::optional<ObservationId> observation_counted_at(std::uint64_t address) const {
    const std::uint64_t offset = address - base_ - offsetof(CulpritVisitRecord, count);
    if (offset < segment_start_ || offset >= position_) return std::nullopt;
    std::string_view record = log_.substr(offset);
    return numbered(take<CulpritRecord>(record).number);
  }

  std::optional<MappedFile> file_;
  Catalog& catalog_;
  std::string_view log_;
  std::size_t position_ = 0;
  std::uint64_t base_ = 0;
  ProcessInfo process_;
  std::vector<ObservationId> observations_;  ///< By the log's own numbers.
  std::vector<std::uint64_t> threads_last_;
  std::vector<std::pair<std::uint64_t, ObservationId>> callers_;
  std::size_t segment_start_ = 0;
  Observation scratch_;
  StaticInitialisers statics_;
  std::optional<Mark> next_mark_;
  bool finished_ = false;
};

LogReader::LogReader(const fs::path& log, Catalog& catalog)
    : parser_(std::make_unique<Parser>(log, catalog)) {}

LogReader::LogReader(std::string_view bytes, Catalog& catalog)
    : parser_(std::make_unique<Parser>(bytes, catalog)) {}

LogReader::~LogReader() = default;

const ProcessInfo& LogReader::process() const { return parser_->process(); }

std::optional<Segment> LogReader::next() { return parser_->next(); }

}  // namespace culprit
