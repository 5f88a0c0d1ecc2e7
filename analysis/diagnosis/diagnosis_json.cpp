#include "analysis/diagnosis/diagnosis_json.h"

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

namespace culprit {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

/// Each type lists its members once, in a `members` function that serves both directions.
struct Writer {
  Json object = Json::object();

  void operator()(const char* key, const auto& value) { object[key] = write(value); }
  template <class T>
  void operator()(const char* key, const std::optional<T>& value) {
    if (value) object[key] = write(*value);
  }
  void derived(const char* key, const auto& compute) { object[key] = compute(); }

  template <class T>
  static Json write(const T& value);
};

struct Reader {
  const Json& object;

  void operator()(const char* key, auto& value) const { read(object.at(key), value); }
  template <class T>
  void operator()(const char* key, std::optional<T>& value) const {
    if (object.contains(key)) read(object.at(key), value.emplace());
  }
  static void derived(const char* /*key*/, const auto& /*compute*/) {}

  template <class T>
  static void read(const Json& json, T& value);
};

/// Hashes are written in hexadecimal, since JavaScript cannot hold them as numbers.
struct Hash {
  std::uint64_t value = 0;
};

void hash_member(auto& io, const char* key, std::uint64_t& value) {
  Hash hash{value};
  io(key, hash);
  value = hash.value;
}

/// JSON holds only UTF-8, so other text is also given exactly, in a member of its own.
void bytes_member(auto& io, const std::string& key, std::string& bytes) {
  io(key.c_str(), bytes);
  const auto dumped = [&](Json::error_handler_t bad) {
    return Json(bytes).dump(-1, ' ', false, bad);
  };
  std::optional<std::string> exact;
  if (dumped(Json::error_handler_t::replace) != dumped(Json::error_handler_t::ignore)) {
    exact = boost::algorithm::hex_lower(bytes);
  }
  io((key + "_hex").c_str(), exact);
  if (exact) bytes = boost::algorithm::unhex(*exact);
}

void members(auto& io, SourceLine& place) {
  io("file", place.file);
  io("line", place.line);
}

void members(auto& io, Location& location) {
  io("file", location.file);
  io("line", location.range.begin.line);
  io("column", location.range.begin.column);
  io("end_line", location.range.end.line);
  io("end_column", location.range.end.column);
}

void members(auto& io, Command& command) {
  io.derived("shell", [&] { return to_shell(command); });
  io("arguments", command.arguments);
  io("directory", command.directory);
  io("environment", command.environment);
  io("unset", command.unset);
  io("input", command.input);
}

void members(auto& io, TestCase& test) {
  io("name", test.name);
  io("verdict", test.verdict);
  io("command", test.command);
  io("message", test.message);
  io("failure", test.failure);
  io("definition", test.definition);
  io("reproduce", test.reproduce);
}

void members(auto& io, Behaviour& row) {
  io("state", row.state);
  io("context", row.context);
  io("failing_count", row.failing_count);
  io("passing_count", row.passing_count);
  io("probability", row.probability);
  io("suspicious", row.suspicious);
}

void members(auto& io, ShownValue& shown) {
  io("name", shown.name);
  io("value", shown.value);
}

void members(auto& io, ChainStep& step) {
  members(io, step.location);
  io("message", step.message);
}

void members(auto& io, Execution& execution) {
  io("test", execution.test);
  hash_member(io, "function", execution.observation.function);
  io("probe", execution.observation.probe);
  io("outcome", execution.observation.outcome);
  std::vector<Hash> key;
  key.reserve(execution.observation.key.size());
  for (const std::uint64_t word : execution.observation.key) key.push_back({word});
  io("key", key);
  execution.observation.key.resize(key.size());
  for (std::size_t i = 0; i < key.size(); ++i) execution.observation.key[i] = key[i].value;
}

void members(auto& io, Explanation& explanation) {
  io("sentences", explanation.sentences);
  io("behaviours", explanation.behaviours);
  io("values", explanation.values);
  io("chain", explanation.chain);
  io("origins", explanation.origins);
  io("execution", explanation.execution);
}

void members(auto& io, Weighing& weighing) {
  io("kind", weighing.kind);
  io("label", weighing.label);
  io("factor", weighing.factor);
}

void members(auto& io, Edit& edit) {
  io("offset", edit.offset);
  io("length", edit.length);
  bytes_member(io, "text", edit.text);
}

void members(auto& io, Fix& fix) {
  io("number", fix.number);
  bytes_member(io, "summary", fix.summary);
  bytes_member(io, "diff", fix.diff);
  io("verified", fix.verified);
  io("still_failing", fix.still_failing);
  bytes_member(io, "file", fix.file);
  hash_member(io, "file_hash", fix.file_hash);
  io("edits", fix.edits);
}

void members(auto& io, Suspect& suspect) {
  members(io, suspect.location);
  io("function", suspect.function);
  io("source", suspect.source);
  io("probability", suspect.probability);
  io("score", suspect.score);
  io("group", suspect.group);
  io("failing_tests", suspect.failing_tests);
  io("passing_tests", suspect.passing_tests);
  io.derived("explanation", [&] { return summary_of(suspect); });
  io("evidence", suspect.evidence);
  io("fixes", suspect.fixes);
  io("details", suspect.explanation);
}

void members(auto& io, FunctionSummary& function) {
  io("name", function.name);
  members(io, function.location);
  io("probability", function.probability);
  io("failing_tests", function.failing_tests);
  io("passing_tests", function.passing_tests);
}

void members(auto& io, Diagnosis& diagnosis) {
  io.derived("version", [] { return format_version; });
  io("method", diagnosis.method);
  io("tests", diagnosis.tests);
  io("groups", diagnosis.groups);
  io("suspects", diagnosis.suspects);
  io("functions", diagnosis.functions);
  io("notes", diagnosis.notes);
  io("experiments", diagnosis.experiments);
  std::map<std::string, Hash> sources;
  for (const auto& [path, hash] : diagnosis.sources) sources[path] = {hash};
  io("sources", sources);
  for (const auto& [path, hash] : sources) diagnosis.sources[path] = hash.value;
  io("stale_files", diagnosis.stale_files);
}

template <class T>
constexpr bool is_plain = std::is_arithmetic_v<T> || std::is_convertible_v<T, std::string>;

template <class T>
Json Writer::write(const T& value) {
  if constexpr (is_plain<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return to_string(value);
  } else if constexpr (std::is_same_v<T, Hash>) {
    return fmt::format("{:016x}", value.value);
  } else if constexpr (requires { typename T::mapped_type; }) {
    Json object = Json::object();
    auto& entries = object.get_ref<Json::object_t&>();
    for (const auto& [key, entry] : value) entries.emplace_back(key, write(entry));
    return object;
  } else if constexpr (requires { value.begin(); }) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(write(element));
    return array;
  } else {
    // to_json_text writes from a copy of its own, so nothing here is really constant.
    Writer writer;
    members(writer, const_cast<T&>(value));
    return std::move(writer.object);
  }
}

template <class T>
void Reader::read(const Json& json, T& value) {
  if constexpr (is_plain<T>) {
    json.get_to(value);
  } else if constexpr (std::is_enum_v<T>) {
    for (value = T{}; to_string(value) != json.get_ref<const std::string&>();) {
      if (value == T::last) throw Error("unknown word " + json.dump());
      value = static_cast<T>(static_cast<int>(value) + 1);
    }
  } else if constexpr (std::is_same_v<T, Hash>) {
    value.value = std::stoull(json.get<std::string>(), nullptr, 16);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const auto& [key, entry] : json.items()) read(entry, value[key]);
  } else if constexpr (requires { value.begin(); }) {
    for (const Json& element : json) read(element, value.emplace_back());
  } else {
    const Reader reader{json};
    members(reader, value);
  }
}

}  // namespace

std::string to_json_text(Diagnosis diagnosis, std::size_t top) {
  if (diagnosis.suspects.size() > top) diagnosis.suspects.resize(top);
  return Writer::write(diagnosis).dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Diagnosis diagnosis_from_json(std::string_view text) {
  try {
    Diagnosis diagnosis;
    Reader::read(Json::parse(text), diagnosis);
    return diagnosis;
  } catch (const std::exception& error) {
    throw Error(std::string("not a diagnosis: ") + error.what());
  }
}

}  // namespace culprit
