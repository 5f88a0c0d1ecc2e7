// What is the same for a test in a traced run and in the sandbox.
#pragma once

#include <cstddef>

namespace culprit {

/// Frames are several times larger without optimisation and with probes.
inline constexpr std::size_t test_stack_bytes = std::size_t{256} << 20;
/// As a shell reports a program that cannot be started.
inline constexpr int not_found_status = 127;

}  // namespace culprit
