#include "ring.h"

#include <gtest/gtest.h>

TEST(Ring, StartsEmpty) {
  Ring ring(4);
  EXPECT_EQ(ring.size(), 0U);
  EXPECT_EQ(ring.pop(), std::nullopt);
}

TEST(Ring, KeepsOrder) {
  Ring ring(4);
  for (int value : {1, 2, 3}) ring.push(value);
  for (int value : {1, 2, 3}) EXPECT_EQ(ring.pop(), value);
}

TEST(Ring, RefusesWhenFull) {
  Ring ring(2);
  EXPECT_TRUE(ring.push(1));
  EXPECT_TRUE(ring.push(2));
  EXPECT_FALSE(ring.push(3));
}

TEST(Ring, CountsItsValues) {
  Ring ring(4);
  ring.push(1);
  ring.push(2);
  ring.pop();
  EXPECT_EQ(ring.size(), 1U);
}

TEST(Ring, ReusesAFreedSlot) {
  Ring ring(3);
  for (int value : {1, 2, 3}) ring.push(value);
  ring.pop();
  EXPECT_TRUE(ring.push(4));
  EXPECT_EQ(ring.pop(), 2);
}

TEST(Ring, WrapsAtCapacity) {
  Ring ring(8);
  for (int value = 0; value < 10; ++value) {
    ring.push(value);
    ASSERT_EQ(ring.pop(), value);
  }
}

TEST(Ring, FillThenDrain) {
  Ring ring(2);
  for (int round = 0; round < 2; ++round) {
    for (int value : {1, 2}) ring.push(value);
    for (int value : {1, 2}) ASSERT_EQ(ring.pop(), value);
  }
}
