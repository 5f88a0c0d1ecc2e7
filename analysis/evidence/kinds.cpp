#include "analysis/evidence/kinds.h"

namespace culprit {

SignalTable gather_signals(const Inquiry& inquiry, const std::vector<std::string>& without) {
  SignalTable table(inquiry.decoder.lines.size());
  for (const KindOfEvidence& kind : kinds_of_evidence) {
    if (std::ranges::count(without, kind.name) == 0) {
      kind.add(inquiry, table);
    } else {
      for (const LineId line : inquiry.lines) forget(table.row(line), kind.kind);
    }
  }
  return table;
}

}  // namespace culprit
