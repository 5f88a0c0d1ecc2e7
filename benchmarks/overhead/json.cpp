// Builds a document, and prints, parses and compares it.
#include "nlohmann/json.hpp"

int main() {
  nlohmann::json document;
  for (int i = 0; i < 3000; ++i) {
    document.push_back({{"id", i},
                        {"name", "item \"" + std::to_string(i)},
                        {"weight", i * 0.37},
                        {"tags", {1, true, nullptr, "x"}}});
  }
  for (int round = 0; round < 4; ++round) {
    if (nlohmann::json::parse(document.dump(2)) != document) return 1;
  }
}
