// Each sort of change finds the fix that only it can.
#include <gmock/gmock.h>

#include "tests/cli/subject.h"

namespace culprit::test {
namespace {

struct Slip {
  const char* name;
  const char* library;
  std::vector<std::string> tests;
  const char* fix;  ///< As its summary reads.
};

void PrintTo(const Slip& slip, std::ostream* stream) { *stream << slip.name; }

class Changes : public testing::TestWithParam<Slip> {};

TEST_P(Changes, GiveAVerifiedFixWhoseDiffMendsTheProgram) {
  const Subject subject(GetParam().library, GetParam().tests);
  const nlohmann::json report = subject.json("run --budget 120 --timeout 0.5");
  const nlohmann::json fixes = subject.suspect(report).first["fixes"];
  ASSERT_FALSE(fixes.empty()) << subject.sh("culprit report").out;
  EXPECT_EQ(fixes[0]["summary"], GetParam().fix);
  EXPECT_EQ(fixes[0]["verified"], true);
  subject.write("../fix.diff", fixes[0]["diff"].get<std::string>());
  EXPECT_EQ(subject.sh("patch -p1 <../fix.diff && culprit run").status, 0);
}

// clang-format off
const Slip slips[] = {
    {"CompoundAssignment", R"c(
int sum(const int* values, int count) {
  int total = 0;
  for (int i = 0; i < count; ++i)
    total = values[i];  // FAULT
  return total;
})c", {"sum((int[]){4}, 1) == 4", "sum(0, 0) == 0", "sum((int[]){4, 5, 7}, 3) == 16"},
     "total += values[i];  // FAULT"},
    {"Logic", R"c(
int outside(int x, int low, int high) {
  return x < low && x > high;  // FAULT
})c", {"!outside(3, 1, 5)", "!outside(1, 1, 5)", "outside(0, 1, 5)", "outside(9, 1, 5)"},
     "return x < low || x > high;  // FAULT"},
    {"Member", R"c(
struct box { int width, height; };
int girth(struct box b) {
  return 2 * b.width + b.width;  // FAULT
})c", {"girth((struct box){2, 2}) == 6", "girth((struct box){2, 5}) == 9", "girth((struct box){7, 3}) == 17"},
     "return 2 * b.width + b.height;  // FAULT"},
    {"Arguments", R"c(
static int power(int base, int exponent) { return exponent ? base * power(base, exponent - 1) : 1; }
int cube(int x) {
  return power(3, x);  // FAULT
})c", {"power(2, 5) == 32", "power(5, 2) == 25", "cube(3) == 27", "cube(2) == 8", "cube(5) == 125"},
     "return power(x, 3);  // FAULT"},
        {"Address", R"c(
static void bump(int* counter) { *counter += 7; }
int bumped(int* total) {
  int own = *total * *total;
  bump(total);  // FAULT
  return own - *total;
}
int twice(int x) { bump(&x); bump(&x); return x; })c",
     {"twice(1) == 15", "({ int t = 3; bumped(&t) == 13 && t == 3; })", "({ int t = 5; bumped(&t) == 27; })"},
     "bump(&own);  // FAULT"},
    {"Quote", R"c(
int opening(int is_raw) { return is_raw ? '\'' : '"'; }
int closing(int is_raw) {
  if (!is_raw) return opening(0);
  return '&';  // FAULT
})c", {"opening(1) == 39", "closing(0) == 34", "closing(1) == 39"}, "return '\\'';  // FAULT"},
    {"BorrowedTest", R"c(
#define IS_DIGIT(c) ((c) >= '0' && (c) <= '9')
#define IS_HEX_DIGIT(c) (IS_DIGIT(c) || ((c) >= 'a' && (c) <= 'f'))
int decimals(const char* s) { int n = 0; while (IS_DIGIT(s[n])) ++n; return n; }
int bytes(const char* s) { int n = 0; while (IS_HEX_DIGIT(s[n])) ++n; return n / 2; }
int colour(const char* s) {
  int n = 1;
  while (IS_DIGIT(s[n]))  // FAULT
    ++n;
  return n;
})c", {"colour(\"#12x\") == 3", "colour(\"#\") == 1", "colour(\"#1af;\") == 4", "colour(\"#c0ffeez\") == 7"},
     "while (IS_HEX_DIGIT(s[n]))  // FAULT"},
    {"MacroDefinition", R"c(
#define ADULT 19  // FAULT
int may_vote(int age) { return age / ADULT; }
int years_left(int age) { return ADULT - age; }
int months(void) { return 12 * ADULT; }
int all(int age) { return years_left(age) + may_vote(age) + months(); })c",
     {"may_vote(30) == 1", "all(10) == 224", "all(18) == 217", "years_left(2) == 16"}, "#define ADULT 18  // FAULT"},
    {"ArraySize", R"c(
#include <string.h>
static char name[4];  // FAULT
int keep(const char* text) {
  if (strlen(text) >= sizeof name) return -1;
  return strlen(strcpy(name, text)) * sizeof name;
})c", {"keep(\"\") == 0", "keep(\"ada\") == 120", "keep(\"grace\") == 200"},
     "static char name[40];  // FAULT"},
    {"NarrowedCondition", R"c(
struct node { int value; struct node* next; };
int starts_pair(struct node* n) {
  if (n->next->value == n->value)  // FAULT
    return 1;
  return 0;
})c", {"starts_pair(&(struct node){1, &(struct node){1}})", "!starts_pair(&(struct node){1, &(struct node){2}})",
       "!starts_pair(&(struct node){1})"},
     "if (n->next != 0 && n->next->value == n->value)  // FAULT"},
    {"DeletedStatement", R"c(
#include <stdlib.h>
int is_set(const char* name) {
  setenv("A", "", 1), setenv("B", "", 1);
  clearenv();  // FAULT
  return getenv(name) != 0;
})c", {"!is_set(\"C\")", "is_set(\"A\")", "is_set(\"B\")"}, "delete clearenv();"},
    {"MovedStatement", R"c(
int fibonacci(int n) {
  int last = 0, now = 1, sum = 0;
  while (n-- > 0) {
    sum = last + now;
    now = sum;  // FAULT
    last = now;
  }
  return now;
})c", {"fibonacci(0) == 1", "fibonacci(1) == 1", "fibonacci(5) == 8", "fibonacci(7) == 21"}, "move now = sum;"},
    {"BorrowedStatement", R"c(
struct stack { int items[8]; int size; int peak; };
static void note(struct stack* it) { it->peak += it->items[it->size - 1] * 3; }
void push(struct stack* s, int x) {
  s->items[s->size++] = x;
  note(s);
}
int push_twice(struct stack* s, int x) {
  push(s, x);
  s->items[s->size++] = x + 1;
  return s->peak;  // FAULT
}
int one(int x) { struct stack s = {{0}}; push(&s, x); return s.peak; })c",
     {"one(2) == 6", "push_twice(&(struct stack){{0}}, 2) == 15", "push_twice(&(struct stack){{0}}, 10) == 63"},
     "add note(s);"},
    {"MissingCase", R"c(
enum shape { square, circle, diamond, line };
int corners(enum shape s) {
  switch (s) {  // FAULT
    case square:
      return 4;
    case line:
      return 2;
    default:
      return 0;
  }
})c", {"corners(square) == 4", "corners(circle) == 0", "corners(line) == 2", "corners(diamond) == 4"},
     "add case diamond:"},
    {"BesideAConstantThatCannotBeWoven", R"c(
int price(int kind) { const int low = 5; static const int prices[2] = {low, 10}; return prices[kind]; }
int fare(int age) {
  return price(age > 18);  // FAULT
})c", {"fare(17) == 5", "fare(19) == 10", "fare(18) == 10"}, "return price(age >= 18);  // FAULT"},
    {"EndlessLoop", R"c(
int digits(int n) {
  int count = 0;
  while (n >= 0) {  // FAULT
    n /= 10;
    ++count;
  }
  return count;
})c", {"digits(-1) == 0", "digits(1234) == 4"}, "while (n > 0) {  // FAULT"},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(Of, Changes, testing::ValuesIn(slips), testing::PrintToStringParamName());

}  // namespace
}  // namespace culprit::test
