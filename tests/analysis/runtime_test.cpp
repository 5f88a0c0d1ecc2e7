// Instrumented programs behave as before, and their traces survive whatever they do.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "analysis/evidence/spectrum.h"
#include "tests/analysis/traced.h"

namespace culprit::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Pair;
using testing::StartsWith;

std::uint32_t line_of(Traced& traced, VertexId vertex) {
  return traced.decoder.lines[traced.decoder.vertices[vertex].line].line;
}

std::set<std::uint32_t> lines_of(Traced& traced, const Trace& trace) {
  std::set<std::uint32_t> lines;
  for (const Visit& visit : trace.visits) {
    for_each_fact(traced.decoder.meaning(visit.observation), traced.decoder,
                  [&](Fact kind, std::uint32_t id) {
                    if (kind == Fact::vertex) lines.insert(line_of(traced, id));
                  });
  }
  return lines;
}

std::vector<std::string> flows_of(Traced& traced, const Trace& trace) {
  std::vector<std::string> flows;
  for (const Visit& visit : trace.visits) {
    const auto id = traced.decoder.meaning(visit.observation).flow;
    if (!id) continue;
    const auto name = [&](VertexId vertex) {
      return traced.name_of(*traced.decoder.vertices[vertex].function,
                            traced.decoder.vertices[vertex].id);
    };
    const Flow& flow = traced.decoder.flows[*id];
    flows.push_back(fmt::format("{} to {} in {}", name(flow.writer), name(flow.reader), flow.name));
  }
  return flows;
}

TEST(Runtime, UnusualConstructsBehaveAsWithoutProbes) {
  Traced traced({{"a.cpp", R"(
    #include <atomic>
    #include <cerrno>
    #include <complex>
    #include <coroutine>
    #include <csetjmp>
    #include <cstdarg>
    #include <cstdio>
    #include <stdexcept>
    #include <string>
    #include <vector>
    struct Numbers {
      struct promise_type {
        int value = 0;
        Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int next) { value = next; return {}; }
        void return_void() {}
        void unhandled_exception() {}
      };
      std::coroutine_handle<promise_type> handle;
    };
    Numbers evens(int limit) {
      for (int i = 0; i < limit; ++i) if (i % 2 == 0 && i != 4) co_yield i;
    }
    long count_down(long n, long sum) {
      if (n == 0) return sum;
      [[clang::musttail]] return count_down(n - 1, sum + n);
    }
    std::jmp_buf back;
    void leap(int n) { if (n < 3) std::longjmp(back, n + 1); }
    int add(int count, ...) {
      va_list list; va_start(list, count);
      int sum = 0;
      while (count-- > 0) sum += va_arg(list, int);
      va_end(list);
      return sum;
    }
    int thread_code(int n) {
      void* labels[] = {&&even, &&odd};
      goto* labels[n & 1];
      even: return 10;
      odd: return 11;
    }
    struct Bits { unsigned low : 3, high : 5; long double wide; __int128 huge; };
    typedef int Four __attribute__((vector_size(16)));
    thread_local int per_thread = 1;
    int main(int count, char**) {
      Numbers numbers = evens(7);
      for (numbers.handle(); !numbers.handle.done(); numbers.handle()) printf("%d ", numbers.handle.promise().value);
      numbers.handle.destroy();
      printf("%ld ", count_down(3000000, 0));
      volatile int leaps = setjmp(back);
      leap(leaps);
      int copied = 0;
      asm volatile("" : "=r"(copied) : "0"(leaps + 1));
      Four four = {1, 2, 3, 4};
      four = four < 3 ? four * 2 : four;
      std::atomic<int> shared{1};
      shared += four[1];
      Bits bits{};
      bits.high = 30; bits.wide = 2.5L; bits.huge = (__int128)1 << 100;
      if (bits.huge > 5 && bits.wide < 3 && std::complex<double>(1, 2) != 0.0) ++per_thread;
      int sized[count + 1];
      sized[count] = count ?: 9;
      errno = 42;
      std::vector<std::string> words{"a", "b"};
      for (const auto& word : words) if ([&] { return word == "b"; }()) sized[0] = errno;
      try { throw std::runtime_error("thrown"); } catch (const std::exception& error) { printf("%s ", error.what()); }
      printf("%d %d %d %d %d %d %d %d", copied, shared.load(), bits.high, per_thread, sized[0], sized[1],
             add(2, 3, 4), thread_code(count));
    })"}});
  const TracedRun run = traced.run();
  EXPECT_EQ(run.output.out, "0 2 6 4500001500000 thrown 4 5 30 2 42 1 7 11");
  EXPECT_EQ(run.output.status, 0);
}

TEST(Runtime, ATraceEndsOnTheLineThatCrashed) {
  Traced traced({{"a.c", R"(
    #include <signal.h>
    #include <string.h>
    #include <unistd.h>
    int main(int count, char** words) {
      int how = words[1][0], zero = count - 2, *null = (int*)(long)zero;
      int before = 1;                             // before
      if (how == 'r') {
        before = 2;                               // same block
        before = *null;                           // read
        before = 3;                               // after
      }
      if (how == 'w') *null = 1;                  // write
      if (how == 'd') before = before / zero;     // divide
      if (how == 'c') before = strlen((char*)null);  // call
      if (how == 'e') _exit(3);                   // exit
      if (how == 'k') raise(SIGKILL);             // kill
      return before;                              // end
    })"}});
  const auto line = [&](const std::string& name) {
    return traced.scratch.line_of("a.c", "// " + name);
  };
  for (const std::string how : {"read", "write", "divide", "call", "exit", "kill"}) {
    SCOPED_TRACE(how);
    const TracedRun run = traced.run(how);
    if (run.output.status < 2) continue;  // Some processors divide by zero without complaint.
    ASSERT_TRUE(run.trace.last);
    EXPECT_EQ(line_of(traced, *traced.decoder.meaning(*run.trace.last).position()), line(how));
    EXPECT_EQ(*lines_of(traced, run.trace).rbegin(), line(how));
  }
  EXPECT_THAT(lines_of(traced, traced.run("read").trace),
              IsSupersetOf({line("before"), line("same block"), line("read")}));
}

std::vector<std::string> frames_of(Traced& traced, const Trace& trace, Event event) {
  std::vector<std::string> names;
  for (const Visit& visit : trace.visits) {
    const Meaning& meaning = traced.decoder.meaning(visit.observation);
    if (meaning.event != event) continue;
    for (const VertexId frame : meaning.frames) {
      names.push_back(traced.name_of(*traced.decoder.vertices[frame].function,
                                     traced.decoder.vertices[frame].id));
    }
  }
  return names;
}

constexpr const char* falls_over = R"(
    #include <cstdlib>
    #include <vector>
    int deep(int n) { return deep(n + 1) + 1; }  // deep
    void inner(char how, int* cell) {
      switch (how) {
        case 't': std::vector<int>().at(1);      // throw
        case 'a': abort();                       // abort
        case 'o': deep(0);
      }
      *cell = 1;                                 // store
    }
    void outer(char how) {
      inner('-', new int);
      inner(how, how == 'h' ? new int + 1 : nullptr);  // call
    }
    int main(int, char** words) {
      outer(words[1][0]);                        // main
    })";

TEST(Runtime, CrashesAndExceptionsLeaveTheirStacks) {
  Traced traced({{"a.cpp", falls_over}});
  const auto frames = [&](const std::string& how, Event event) {
    return frames_of(traced, traced.run(how).trace, event);
  };
  EXPECT_EQ(traced.run("segfault").output.status, 128 + SIGSEGV);
  EXPECT_THAT(frames("segfault", Event::crash), ElementsAre("store", StartsWith("call"), "main"));
  EXPECT_THAT(frames("abort", Event::crash), ElementsAre("abort", StartsWith("call"), "main"));
  EXPECT_THAT(frames("throw", Event::exception), ElementsAre("throw", StartsWith("call"), "main"));
  EXPECT_THAT(frames("overflow", Event::crash), Contains("deep"));
}

TEST(Runtime, ASanitizersReportLeavesItsStack) {
  Traced traced({{"a.cpp", falls_over}}, "-fsanitize=address");
  const TracedRun run = traced.run("heap");
  EXPECT_THAT(run.output.err, testing::HasSubstr("heap-buffer-overflow"));
  EXPECT_THAT(frames_of(traced, run.trace, Event::crash),
              ElementsAre("store", StartsWith("call"), "main"));
}

TEST(Runtime, TheFirstWrongByteOfOutputIsAFailure) {
  Traced traced({{"expected", "one\ntwo\nthree\n"}, {"a.c", R"(
    #include <stdio.h>
    int main(int count) {
      puts("one");
      fflush(stdout);
      const char* second = count > 1 ? "too" : "two";
      puts(second);  // second
      puts("three");
    })"}});
  traced.environment = "CULPRIT_EXPECTED=expected";
  EXPECT_THAT(frames_of(traced, traced.run().trace, Event::failure), ElementsAre());
  EXPECT_THAT(frames_of(traced, traced.run("wrong").trace, Event::failure), ElementsAre("second"));
}

TEST(Runtime, ThreadsAndForkedChildrenLoseNoCount) {
  Traced traced({{"a.c", R"(
    #include <pthread.h>
    #include <sys/wait.h>
    #include <unistd.h>
    void* work(void* unused) {
      int odd = 0;
      for (int i = 0; i < 200000; ++i)
        if (i % 2 == 1)  // test
          ++odd;
      return 0;
    }
    int main(void) {
      pthread_t threads[4];
      for (int round = 0; round < 2; ++round) {
        for (int i = 0; i < 4; ++i) pthread_create(threads + i, 0, work, 0);
        if (round == 0 && fork() == 0) _exit(work(0) != 0);
        work(0);
        for (int i = 0; i < 4; ++i) pthread_join(threads[i], 0);
      }
      wait(0);
    })"}});
  auto states = traced.states(traced.run().trace);
  std::erase_if(states, [](const auto& state) { return !state.first.starts_with("test"); });
  EXPECT_THAT(states,
              ElementsAre(Pair("test: i % 2 < 1", 1100000), Pair("test: i % 2 == 1", 1100000)));
}

TEST(Runtime, CountsStayExactWhenAFunctionOutgrowsItsAutomaton) {
  constexpr int bits = 13;
  std::string source = "int main(void) {\n int sum = 0;\n";
  for (int bit = 0; bit < bits; ++bit) source += fmt::format("int v{} = 0;\n", bit);
  source += fmt::format("for (int n = 0; n < {}; ++n) {{\n", 1 << bits);
  for (int bit = 0; bit < bits; ++bit)
    source += fmt::format("if (n >> {0} & 1) v{0} = 1; else v{0} = 2;\n", bit);
  source += "for (int i = 0; i < 3; ++i)\n if (i == 1)  // inner\n sum = 0;\n";
  for (int bit = 0; bit < bits; ++bit) source += fmt::format("sum += v{0};  // use{0}\n", bit);
  Traced traced({{"a.c", source + "}}"}});
  const auto states = traced.states(traced.run().trace);
  EXPECT_THAT(states,
              IsSupersetOf({Pair("inner: i < 1", 1 << bits), Pair("inner: i == 1", 1 << bits)}));
  // Both definitions of each variable are on one line, and so read alike.
  const auto line = traced.scratch.line_of("a.c", "v12 = 1");
  EXPECT_THAT(states, Contains(Pair(fmt::format("use12: v12 from line {}", line), 1 << bits)));
}

TEST(Runtime, CountsStayExactWhenAFunctionMustEarnItsStates) {
  // These functions use up the states that are free, and make the table large.
  std::string source;
  std::string calls;
  for (int number = 0; number < 5; ++number) {
    source += fmt::format("void waste{}(int n) {{ int sum = 0;\n", number);
    for (int bit = 0; bit < 12; ++bit) {
      source += fmt::format("int v{0}; if (n >> {0} & 1) v{0} = 1; else v{0} = 2;\n", bit);
    }
    source += "sum = v0 + v1 + v2 + v3 + v4 + v5 + v6 + v7 + v8 + v9 + v10 + v11; }\n";
    calls += fmt::format("waste{}(n);", number);
  }
  Traced traced({{"a.c", source + "void waste(int n) {" + calls + R"(}
    int main(void) {
      int last = 0;
      for (int n = 0; n < 4096; ++n) waste(n);
      for (int n = 0; n < 30000; ++n) {
        if (n % 3 == 0)                // third
          last = n;
        for (int i = 0; i < 2; ++i)
          if (last == n) last = -1;    // inner
      }
    })"}});
  EXPECT_THAT(traced.states(traced.run().trace),
              IsSupersetOf({Pair("third: n % 3 == 0", 10000), Pair("third: n % 3 > 0", 20000),
                            Pair("innera: last == n", 10000), Pair("innera: last < n", 50000)}));
}

TEST(Runtime, ALogDoesNotGrowWithRunningTime) {
  Traced traced({{"a.c", R"(
    #include <stdlib.h>
    #include <unistd.h>
    int table[8];
    int main(int count, char** words) {
      closefrom(0);
      for (int i = atoi(words[1]); i > 0; --i) table[i % 8] += i % 3 == 0 ? 1 : table[0];
    })"}});
  const TracedRun brief = traced.run("240");
  const TracedRun lengthy = traced.run("2400000");
  EXPECT_EQ(lengthy.trace.visits.size(), brief.trace.visits.size());
  EXPECT_EQ(lengthy.log_size, brief.log_size);
}

TEST(Runtime, ShadowMemoryNamesTheWriterOrNone) {
  Traced traced({{"a.c", R"(
    #include <stdio.h>
    #include <stdlib.h>
    struct Box { char flag, other; int size; };
    void fill(struct Box* box) {
      box->flag = 1;                       // flag
      box->other = 1;                      // other
      box->size = 0;                       // size
    }
    int main(void) {
      struct Box* box = malloc(sizeof *box);
      fill(box);
      box = realloc(box, 4096);
      int sum = box->flag;                 // moved
      sscanf("7", "%d", &box->size);
      sum += box->size;                    // overwritten
      fill(box);
      free(box);
      box = calloc(1, 4096);
      return box->size;                    // reused
    })"}});
  EXPECT_THAT(flows_of(traced, traced.run().trace), ElementsAre("flag to moved in box->flag"));
}

TEST(Runtime, EveryTestThatMayUseAStaticGetsItsInitialiser) {
  Traced traced({{"a.cpp", R"(
    struct Table {
      int size;
      Table() { size = 3; }  // built
    };
    int lookup() {
      static Table table;
      return table.size;
    }
    int other() { return 0; })"},
                 {"vendor/driver.cpp", R"(
    extern "C" void __culprit_mark(unsigned, const char*, const char*, long, const char*);
    int lookup(), other();
    int main() {
      int (*tests[])() = {lookup, other, lookup};
      for (auto test : tests) __culprit_mark(1, "test", 0, 0, 0), test();
    })"}});
  std::vector<Trace> tests;
  for (const Segment& segment : traced.run().segments) {
    if (segment.opening && segment.opening->name == "test") tests.push_back(segment.trace);
  }
  ASSERT_EQ(tests.size(), 3U);
  const std::uint32_t built = traced.scratch.line_of("a.cpp", "// built");
  EXPECT_TRUE(lines_of(traced, tests[0]).contains(built));
  EXPECT_FALSE(lines_of(traced, tests[1]).contains(built));
  EXPECT_EQ(tests[2].visits, tests[0].visits);
}

}  // namespace
}  // namespace culprit::test
