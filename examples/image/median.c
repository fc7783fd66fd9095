// The C stage of edges.mlir.

#include <stdint.h>
#include <stdlib.h>

static int compareBytes(const void *a, const void *b) {
  return *(const uint8_t *)a - *(const uint8_t *)b;
}

// func.func private @median(memref<?x?xi8>) -> memref<?x?xi8>
//
// Gives the median of each 3 x 3 window, so the result is smaller by 2 x 2.
void median(const uint8_t *tile, size_t height, size_t width, uint8_t **result,
            size_t *rows, size_t *columns) {
  *rows = height - 2;
  *columns = width - 2;
  uint8_t *next = *result = malloc(*rows * *columns);
  if (!next)
    return;
  for (size_t y = 0; y < *rows; ++y)
    for (size_t x = 0; x < *columns; ++x) {
      uint8_t window[9];
      for (size_t i = 0; i < 9; ++i)
        window[i] = tile[(y + i / 3) * width + x + i % 3];
      qsort(window, 9, 1, compareBytes);
      *next++ = window[4];
    }
}
