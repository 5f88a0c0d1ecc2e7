// The listener for Catch2 2 and 3.
// after: catch.hpp catch_test_macros.hpp catch_amalgamated.hpp
// define: CATCH_CONFIG_EXTERNAL_INTERFACES
// when: CATCH_INTERNAL_LINEINFO
#if defined(CATCH_INTERNAL_LINEINFO) && !defined(CATCH_CONFIG_DISABLE) && \
    !defined(CULPRIT_LISTENER_CATCH2)
#define CULPRIT_LISTENER_CATCH2

#if defined(CATCH_TEST_MACROS_HPP_INCLUDED) && !defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#include <catch2/catch_test_case_info.hpp>
#include <catch2/catch_test_spec.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/internal/catch_test_case_registry_impl.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif

// Catch 1 has a header of the same name, but not this macro.
#if defined(CATCH_REGISTER_LISTENER) && !defined(INTERNAL_CATCH_REGISTER_LEGACY_REPORTER)
#include <stdlib.h>

#include "marks.h"

namespace culprit_catch2 {

#ifdef CATCH_TEST_MACROS_HPP_INCLUDED
struct Version : ::Catch::EventListenerBase {
  using Argument = const ::Catch::IConfig*;
  using Test = ::Catch::TestCaseHandle;
  using Handled = void;
  explicit Version(Argument config) : EventListenerBase(config) {}
  static const ::std::string& name_of(const Test& test) { return test.getTestCaseInfo().name; }
};
#else
struct Version : ::Catch::TestEventListenerBase {
  using Argument = const ::Catch::ReporterConfig&;
  using Test = ::Catch::TestCase;
  using Handled = bool;
  explicit Version(Argument config) : TestEventListenerBase(config) {}
  static const ::std::string& name_of(const Test& test) { return test.name; }
};
#endif

class Listener : public Version {
 public:
  // Catch2 chooses its tests from this list just after it has made its listeners.
  explicit Listener(Argument config) : Version(config) {
    const ::std::vector<Test>& all = ::Catch::getAllTestCasesSorted(*m_config);
    const ::std::vector<Test> chosen = ::Catch::filterTests(all, m_config->testSpec(), *m_config);
    ::std::vector<Test> wanted;
    for (const Test& test : chosen) {
      if (__culprit_wants(name_of(test).c_str())) wanted.push_back(test);
    }
    if (wanted.size() == chosen.size()) return;
    if (wanted.empty()) exit(0);  // It would fill an empty list again.
    const_cast<::std::vector<Test>&>(all).swap(wanted);
  }

  void testCaseStarting(const ::Catch::TestCaseInfo& test) override {
    ::std::string selector;
    for (const char c : test.name) {
      if (c == ',' || c == '[' || c == ']' || c == '\\' || c == '"' || c == '~') selector += '\\';
      selector += c;
    }
    crashed_ = false;
    __culprit_begin(test.name.c_str(), test.lineInfo.file, test.lineInfo.line, selector.c_str());
  }

  Handled assertionEnded(const ::Catch::AssertionStats& stats) override {
    const ::Catch::AssertionResult& result = stats.assertionResult;
    crashed_ |= result.getResultType() == ::Catch::ResultWas::FatalErrorCondition;
    if (!result.isOk()) {
      ::std::string message;
      if (result.hasExpression() && !crashed_) {
        message = result.getExpressionInMacro() + "\n";
        if (result.hasExpandedExpression()) {
          message += "with expansion: " + result.getExpandedExpression() + "\n";
        }
      }
      message += static_cast<::std::string>(result.getMessage());
      __culprit_fail(result.getSourceInfo().file, result.getSourceInfo().line, message.c_str());
    }
    return Handled(true);
  }

  void testCaseEnded(const ::Catch::TestCaseStats& stats) override {
    const ::Catch::Counts& counts = stats.totals.testCases;
    __culprit_end(crashed_            ? culprit_outcome_crashed
                  : counts.failed > 0 ? culprit_outcome_failed
                  : counts.passed > 0 ? culprit_outcome_passed
                                      : culprit_outcome_skipped);
  }

 private:
  bool crashed_ = false;
};

template <class Registrar>
auto enlist(int) -> decltype(void(Registrar(::Catch::StringRef()))) {
  const Registrar registrar{::Catch::StringRef("culprit")};
}
template <class Registrar>
void enlist(long) {
  const Registrar registrar;
}

}  // namespace culprit_catch2

inline void __culprit_listen_catch2() {
  if (__culprit_adopt(&::Catch::getRegistryHub())) {
    culprit_catch2::enlist<::Catch::ListenerRegistrar<culprit_catch2::Listener>>(0);
  }
}

static_assert(true, "the parser must be past the function when a test's macro expands");
#endif
#endif
