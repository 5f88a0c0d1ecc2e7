// Finds a local minimum of a smooth function.
#pragma once

#include <functional>
#include <vector>

namespace culprit::tpp {

using Point = std::vector<double>;
/// Returns the value, which may be infinite or NaN far from the start, and sets the gradient.
using Objective = std::function<double(const Point& point, Point& gradient)>;

/// L-BFGS (Nocedal, 1980), with a backtracking search along each direction.
Point minimise(const Objective& objective, Point start, int most_steps);

}  // namespace culprit::tpp
