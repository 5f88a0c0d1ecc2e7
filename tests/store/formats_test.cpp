// The store and the bundle on their own: versions, growth, limits and hostile content.
#include <gmock/gmock.h>
#include <zstd.h>

#include <array>

#include "analysis/pipeline/dismissals.h"
#include "analysis/store/bundle.h"
#include "analysis/store/schema.h"
#include "analysis/store/store.h"
#include "analysis/support/hash.h"
#include "tests/support/scratch.h"

namespace culprit::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr std::size_t mebibyte = bundle_limits::mebibyte;

auto is_refused(const std::string& why) { return ThrowsMessage<Error>(HasSubstr(why)); }

/// One test of one function, which is different in each version.
Snapshot version(std::uint64_t number, Verdict verdict, Catalog& catalog) {
  Snapshot snapshot;
  snapshot.program.functions[number] = std::make_shared<Function>(
      Function{.id = number, .name = "f", .file = "a.c", .probes = std::vector<Probe>(500)});
  snapshot.program.units[number] = {"a.c", {{"a.c", number, {}}}, {number}, {}};
  snapshot.manifest.files["a.c"] = number;
  snapshot.manifest.binaries["/home/someone/program"].units = {number};
  Trace trace;
  for (std::uint32_t probe = 0; probe < 500; ++probe) {
    trace.visits.push_back({catalog.intern({number, probe, 0, {}}), 0, number});
  }
  snapshot.tests["t"].result = {
      {.name = "t", .verdict = verdict}, pack(trace, Values::keep), {"/home/someone/program"}};
  return snapshot;
}

TEST(Store, StaysBoundedAndKeepsTheLastGreenTraceReadable) {
  const Scratch folder;
  const auto store = Store::create(folder.root());
  std::uintmax_t early_size = 0;
  for (std::uint64_t number = 1; number <= 60; ++number) {
    Catalog catalog;
    const Snapshot before = store->load(catalog);
    Snapshot after = version(number, number <= 2 ? Verdict::passed : Verdict::failed, catalog);
    keep_green_traces(after, green_traces(before), true);
    store->save(after, catalog, [](const SourceFile&) { return std::string(5000, 'x'); });
    const std::uintmax_t size = fs::file_size(folder.root() / "store.sqlite");
    if (number <= 10) early_size = std::max(early_size, size);
    ASSERT_LE(size, early_size) << number;
  }

  Catalog catalog;
  Snapshot last = store->load(catalog);
  const Trace green = unpack(last.green.at("t").trace, catalog.size());
  EXPECT_EQ(catalog[green.visits.at(7).observation], (Observation{2, 7, 0, {}}));
  EXPECT_NE(last.program.find(2), nullptr);
  EXPECT_EQ(last.program.find(1), nullptr);
  EXPECT_TRUE(store->source(60));
  EXPECT_FALSE(store->source(59));

  const auto earlier = green_traces(last);
  last.tests.clear();
  keep_green_traces(last, earlier, false);
  EXPECT_EQ(last.green.size(), 1);
  keep_green_traces(last, earlier, true);
  EXPECT_EQ(last.green.size(), 0);
}

TEST(Store, SavingWhatItHoldsChangesNothing) {
  const Scratch folder;
  const auto store = Store::create(folder.root());
  const auto no_source = [](const SourceFile&) { return std::nullopt; };
  Catalog catalog;
  store->save(version(1, Verdict::passed, catalog), catalog, no_source);
  const std::uint64_t revision = store->revision();
  store->save(version(1, Verdict::passed, catalog), catalog, no_source);
  EXPECT_EQ(store->revision(), revision);
  store->save(version(1, Verdict::failed, catalog), catalog, no_source);
  EXPECT_NE(store->revision(), revision);
}

TEST(Store, MigratesWhollyOrNotAtAllAndRefusesANewerFormat) {
  const Scratch folder;
  Store::create(folder.root())->add_dismissal({.file = "a.c"});
  const Database database(folder.root() / "store.sqlite", Database::Missing::fail);
  std::vector<const char*> steps(schema_steps().begin(), schema_steps().end());
  steps.push_back("ALTER TABLE dismissals RENAME TO renamed");
  steps.push_back("not SQL");
  EXPECT_THROW(migrate(database, steps), Error);
  EXPECT_EQ(Store::open(folder.root())->dismissals().size(), 1);

  steps.pop_back();
  migrate(database, steps);
  EXPECT_EQ(database.number("SELECT count(*) FROM renamed"), 1);
  EXPECT_THAT([&] { Store::open(folder.root()); }, is_refused("but this Culprit reads up to"));
  EXPECT_THAT([&] { Store::create(folder.root()); }, is_refused("but this Culprit reads up to"));
}

TEST(Dismissal, FollowsItsLineAndNotACopyOfIt) {
  const Dismissal second = *describe_line({"a.c", 4}, "a();\nreturn 0;\nb();\nreturn 0;\nc();\n");
  EXPECT_EQ(locate_line(second, "\r\nx();\r\nreturn 0;\r\ny();\r\n\treturn 0;\r\n"), 5);
  EXPECT_EQ(locate_line(second, "return 0;\na();\nreturn 0;\nb();\nreturn 0;\nc();\n"), 5);
  EXPECT_EQ(locate_line(second, "a();\nreturn 0;\nb();\nreturn 1;\nc();\n"), std::nullopt);
}

TEST(Bundle, HoldsNoCommandEnvironmentOrOutsidePath) {
  Catalog catalog;
  Snapshot snapshot = version(1, Verdict::failed, catalog);
  TestCase& test = snapshot.tests["t"].result.test;
  test.reproduce = {{"someone"}, "/home/someone", {{"KEY", "someone"}}, {}, {}};
  test.failure = {"/home/someone/check.h", 1};
  snapshot.program.units[1].source = "/home/someone/unity.c";
  EXPECT_THAT(pack_bundle(snapshot, catalog).index, Not(HasSubstr("someone")));
}

TEST(Bundle, IsRefusedIfAnyPathLeavesTheProject) {
  Catalog catalog;
  Snapshot snapshot = version(1, Verdict::failed, catalog);
  snapshot.tests["t"].result.test.failure = {"a.c", 1};
  const BundleParts honest = pack_bundle(snapshot, catalog);
  EXPECT_EQ(unpack_bundle(honest, catalog).tests.size(), 1);
  int places = 0;
  for (std::size_t at = 0; (at = honest.index.find("a.c", at)) != std::string::npos;
       ++at, ++places) {
    for (const std::string& path :
         {std::string("/ab"), std::string("../"), std::string("a\0c", 3)}) {
      BundleParts forged = honest;
      forged.index.replace(at, 3, path);
      EXPECT_THAT([&] { unpack_bundle(forged, catalog); }, is_refused("it names"));
    }
  }
  EXPECT_EQ(places, 5);
}

std::string compressed_zeros(std::size_t size) {
  std::string frame(mebibyte, '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), std::string(size, '\0').data(), size, 1));
  return frame;
}

/// Without the checks that join_bundle makes.
std::string forge(const std::string& index, const std::vector<std::string>& traces) {
  Encoder body;
  body(index, traces);
  const std::string bytes = body.take();
  Encoder whole;
  whole(1, content_hash(bytes), bytes);
  return "CULPRIT BUNDLE\n" + whole.take();
}

TEST(Bundle, IsRefusedPastItsLimits) {
  const std::string small = compressed_zeros(6);
  EXPECT_EQ(split_bundle(forge(small, {small})).traces.size(), 1);
  EXPECT_THAT([&] { split_bundle(forge(compressed_zeros(17 * mebibyte), {})); },
              is_refused("bytes of index when expanded, and the limit is"));
  EXPECT_THAT([&] { split_bundle(forge(small, {compressed_zeros(65 * mebibyte)})); },
              is_refused("bytes in one trace"));
  EXPECT_THAT(
      [&] { split_bundle(forge(small, std::vector(300, compressed_zeros(16 * mebibyte)))); },
      is_refused("bytes of traces"));
  Catalog catalog;
  EXPECT_THAT([&] { unpack_bundle({std::string(5, '\0') + encode(1'000'001), {}}, catalog); },
              is_refused("1000001 tests"));

  const Scratch project;
  const Output output = project.sh("truncate -s 2G huge; culprit import huge");
  EXPECT_EQ(output.status, 2);
  EXPECT_THAT(output.err, HasSubstr("cannot import huge: it has 2147483648 bytes"));
  EXPECT_THAT(project.sh("yes | culprit import /dev/stdin").err, HasSubstr("not a Culprit bundle"));
}

TEST(Bundle, IsRefusedIfDamagedOrOfAnotherFormat) {
  Catalog catalog;
  const std::string bytes = join_bundle(pack_bundle(version(1, Verdict::passed, catalog), catalog));
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_THROW(split_bundle(bytes.substr(0, at)), Error);
    EXPECT_THROW(split_bundle(std::string(bytes).replace(at, 1, 1, bytes[at] ^ 1)), Error);
  }
  EXPECT_THAT([] { split_bundle("CULPRIT BUNDLE\n\2"); }, is_refused("it has format 2"));
}

}  // namespace
}  // namespace culprit::test
