#include "analysis/tpp/minimise.h"

#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

namespace culprit::tpp {
namespace {

constexpr std::size_t remembered = 20;

double dot(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add(Point& to, double times, const Point& other) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += times * other[i];
}

struct Move {
  Point step;
  Point change;  ///< Of the gradient.
  double curvature = 0;
};

/// The gradient times the inverse of the Hessian that the latest moves imply.
Point uphill(const Point& gradient, const std::deque<Move>& moves) {
  Point direction = gradient;
  std::vector<double> shares(moves.size());
  for (std::size_t i = moves.size(); i-- > 0;) {
    shares[i] = dot(moves[i].step, direction) / moves[i].curvature;
    add(direction, -shares[i], moves[i].change);
  }
  const double scale = moves.empty()
                           ? 1 / std::sqrt(dot(gradient, gradient))
                           : moves.back().curvature / dot(moves.back().change, moves.back().change);
  for (double& each : direction) each *= scale;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    add(direction, shares[i] - (dot(moves[i].change, direction) / moves[i].curvature),
        moves[i].step);
  }
  return direction;
}

}  // namespace

Point minimise(const Objective& objective, Point start, int most_steps) {
  constexpr double enough_descent = 1e-4;
  constexpr double least_gain = 1e-6;
  constexpr double shortest = 1e-6;
  Point point = std::move(start);
  Point gradient(point.size());
  double value = objective(point, gradient);
  std::deque<Move> moves;
  for (int step = 0; step < most_steps && dot(gradient, gradient) > 0; ++step) {
    const Point direction = uphill(gradient, moves);
    Point next;
    Point next_gradient(point.size());
    double next_value = 0;
    for (double length = 1;; length /= 3) {
      if (length < shortest) return point;
      add(next = point, -length, direction);
      next_value = objective(next, next_gradient);
      const double needed = value - (enough_descent * length * dot(gradient, direction));
      if (std::isfinite(next_value) && next_value <= needed) break;
    }
    Move move{next, next_gradient};
    add(move.step, -1, point);
    add(move.change, -1, gradient);
    move.curvature = dot(move.step, move.change);
    if (move.curvature > 0) moves.push_back(std::move(move));
    if (moves.size() > remembered) moves.pop_front();
    point = std::move(next);
    gradient = std::move(next_gradient);
    if (std::exchange(value, next_value) - next_value < least_gain) break;
  }
  return point;
}

}  // namespace culprit::tpp
