// C functions for the tests, one for each part of the convention.

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

int64_t widen(bool flag, int8_t byte, int16_t half) { return flag + byte + half; }

// The C library has a function of this name too.
float step(float x) { return x + 1; }

void divide(int32_t a, int32_t b, int32_t *quotient, int32_t *remainder) {
  *quotient = a / b;
  *remainder = a % b;
}

void sumRows(const double matrix[][2], size_t rows, double sums[2]) {
  for (size_t row = 0; row < rows; ++row)
    for (size_t column = 0; column < 2; ++column)
      sums[column] += matrix[row][column];
}

void countTo(size_t last, int16_t **numbers, size_t *count) {
  *numbers = malloc(last * sizeof **numbers);
  for (*count = 0; *count < last; ++*count)
    (*numbers)[*count] = (int16_t)(*count + 1);
}

int64_t misbehave(int64_t item) {
  if (item == -1)
    *(volatile int *)0 = 0;
  if (item == -2)
    exit(0);
  if (item == -3)
    raise(SIGKILL);
  for (volatile int64_t spin = item; spin == -4;)
    ;
  return item;
}
