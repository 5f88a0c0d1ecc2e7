// The listener for Boost.Test 1.59 and later. Observers get no messages: those are in the output.
// after: unit_test.hpp
// when: BOOST_AUTO_TU_REGISTRAR BOOST_TEST_CASE
#if defined(BOOST_AUTO_TEST_CASE) && defined(BOOST_TEST_DECORATOR) && \
    !defined(CULPRIT_LISTENER_BOOST_TEST)
#define CULPRIT_LISTENER_BOOST_TEST

#include <boost/test/execution_monitor.hpp>
#include <boost/test/framework.hpp>
#include <boost/test/results_collector.hpp>
#include <boost/test/tree/observer.hpp>
#include <boost/test/tree/traverse.hpp>
#include <boost/test/tree/visitor.hpp>
#include <set>

#include "marks.h"

namespace culprit_boost_test {

using namespace ::boost::unit_test;

struct Cases : test_tree_visitor {
  void visit(const test_case& test) override {
    all.push_back(&test);
    note_dependencies(test);
  }
  bool test_suite_start(const test_suite& suite) override {
    note_dependencies(suite);
    return true;
  }
  void note_dependencies(const test_unit& unit) {
    needed.insert(unit.p_dependencies->begin(), unit.p_dependencies->end());
  }
  bool is_needed(test_unit_id id) const {
    return id != INV_TEST_UNIT_ID &&
           (needed.count(id) > 0 || is_needed(framework::get(id, TUT_ANY).p_parent_id));
  }

  ::std::vector<const test_case*> all;
  ::std::set<test_unit_id> needed;
};

class Listener : public test_observer {
  void test_unit_start(const test_unit& unit) override {
    if (unit.p_parent_id == INV_TEST_UNIT_ID) choose_tests(unit);
    if (unit.p_type == TUT_SUITE) return __culprit_suite_begin(unit.full_name().c_str());
    crashed_ = false;
    begin(unit);
  }

  void choose_tests(const test_unit& root) {
    Cases cases;
    traverse_test_tree(root.p_id, cases);
    for (const test_case* test : cases.all) {
      if (cases.is_needed(test->p_id) || __culprit_wants(test->full_name().c_str())) continue;
      const_cast<test_case*>(test)->p_run_status.value = test_unit::RS_DISABLED;
    }
  }

  static void begin(const test_unit& test) {
    const ::std::string file(test.p_file_name.begin(), test.p_file_name.end());
    __culprit_begin(test.full_name().c_str(), file.c_str(), test.p_line_num,
                    ("--run_test=" + test.full_name()).c_str());
  }

  void exception_caught(const ::boost::execution_exception& exception) override {
    crashed_ = exception.code() == ::boost::execution_exception::system_error ||
               exception.code() == ::boost::execution_exception::system_fatal_error;
    __culprit_fail(nullptr, 0, nullptr);
  }

  void assertion_result(::boost::unit_test::assertion_result result) override {
    if (result == AR_FAILED) __culprit_fail(nullptr, 0, nullptr);
  }

  void test_unit_finish(const test_unit& unit, unsigned long) override {
    if (unit.p_type == TUT_SUITE) return __culprit_suite_end();
    __culprit_end(crashed_                                        ? culprit_outcome_crashed
                  : results_collector.results(unit.p_id).passed() ? culprit_outcome_passed
                                                                  : culprit_outcome_failed);
  }

  // It is told of tests that a filter left out too.
  void test_unit_skipped(const test_unit& unit, const_string) override {
    if (unit.p_type == TUT_SUITE) return;
    if (!unit.is_enabled() && unit.p_default_status != test_unit::RS_DISABLED) return;
    begin(unit);
    __culprit_end(culprit_outcome_skipped);
  }

  bool crashed_ = false;
};

}  // namespace culprit_boost_test

inline void __culprit_listen_boost_test() {
  if (__culprit_adopt(&::boost::unit_test::framework::master_test_suite())) {
    static culprit_boost_test::Listener* const listener = new culprit_boost_test::Listener;
    ::boost::unit_test::framework::register_observer(*listener);
  }
}

static_assert(true, "the parser must be past the function when a test's macro expands");
#endif
