// The listener for GoogleTest 1.7 and later.
// after: gtest.h
// when: GTEST_TEST_CLASS_NAME_ GTEST_MESSAGE_AT_
#if defined(GTEST_TEST_CLASS_NAME_) && !defined(CULPRIT_LISTENER_GOOGLETEST)
#define CULPRIT_LISTENER_GOOGLETEST

#include "marks.h"

namespace culprit_googletest {

#ifdef TYPED_TEST_SUITE
using Suite = ::testing::TestSuite;
inline int suite_count(const ::testing::UnitTest& all) { return all.total_test_suite_count(); }
inline const Suite& suite_at(const ::testing::UnitTest& all, int i) { return *all.GetTestSuite(i); }
#else
using Suite = ::testing::TestCase;
inline int suite_count(const ::testing::UnitTest& all) { return all.total_test_case_count(); }
inline const Suite& suite_at(const ::testing::UnitTest& all, int i) { return *all.GetTestCase(i); }
#endif

// The filter has been applied by the time a listener is called. An explicit instantiation may name
// the private member that holds its result.
template <class Unit, bool Unit::* should_run>
struct Switch {
  friend void switch_off(const Unit& unit) { const_cast<Unit&>(unit).*should_run = false; }
};
template struct Switch<Suite, &Suite::should_run_>;
template struct Switch<::testing::TestInfo, &::testing::TestInfo::should_run_>;
void switch_off(const Suite&);
void switch_off(const ::testing::TestInfo&);

template <class Test>
auto begin_test(const Test& test, const char* name, const char* selector, int)
    -> decltype(void(test.file())) {
  __culprit_begin(name, test.file(), test.line(), selector);
}
template <class Test>
void begin_test(const Test&, const char* name, const char* selector, long) {
  __culprit_begin(name, nullptr, 0, selector);
}

class Listener : public ::testing::EmptyTestEventListener {
  void OnTestProgramStart(const ::testing::UnitTest& all) override {
    for (int i = 0; i < suite_count(all); ++i) choose_tests(suite_at(all, i));
  }

  void choose_tests(const Suite& suite) {
    bool any = false;
    for (int i = 0; i < suite.total_test_count(); ++i) {
      const ::testing::TestInfo& test = *suite.GetTestInfo(i);
      if (!test.is_reportable()) continue;
      if (!__culprit_wants(name_of(suite, test).c_str())) {
        switch_off(test);
      } else if (test.should_run()) {
        any = true;
      } else {
        suite_ = &suite;
        OnTestStart(test);
        __culprit_end(culprit_outcome_skipped);
      }
    }
    if (!any) switch_off(suite);
  }

#ifdef TYPED_TEST_SUITE
  void OnTestSuiteStart(const Suite& suite) override { begin_suite(suite); }
  void OnTestSuiteEnd(const Suite&) override { __culprit_suite_end(); }
#else
  void OnTestCaseStart(const Suite& suite) override { begin_suite(suite); }
  void OnTestCaseEnd(const Suite&) override { __culprit_suite_end(); }
#endif

  void begin_suite(const Suite& suite) {
    suite_ = &suite;
    __culprit_suite_begin(suite.name());
  }

  void OnTestStart(const ::testing::TestInfo& test) override {
    const ::std::string name = name_of(*suite_, test);
    begin_test(test, name.c_str(), ("--gtest_filter=" + name).c_str(), 0);
  }

  void OnTestPartResult(const ::testing::TestPartResult& part) override {
    if (part.fatally_failed() || part.nonfatally_failed()) {
      __culprit_fail(part.file_name(), part.line_number(), part.summary());
    }
  }

  void OnTestEnd(const ::testing::TestInfo& test) override {
    const ::testing::TestResult& result = *test.result();
    __culprit_end(result.Failed()   ? culprit_outcome_failed
                  : result.Passed() ? culprit_outcome_passed
                                    : culprit_outcome_skipped);
  }

  static ::std::string name_of(const Suite& suite, const ::testing::TestInfo& test) {
    return ::std::string(suite.name()) + "." + test.name();
  }

  const Suite* suite_ = nullptr;
};

}  // namespace culprit_googletest

inline void __culprit_listen_googletest() {
  ::testing::UnitTest* all = ::testing::UnitTest::GetInstance();
  if (__culprit_adopt(all)) all->listeners().Append(new culprit_googletest::Listener);
}

static_assert(true, "the parser must be past the function when a test's macro expands");
#endif
