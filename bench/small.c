// Compiles to a module of about 10 KB, including `malloc` and `qsort`.
#include <emscripten.h>
#include <stdlib.h>

static int compare_ints(const void* left, const void* right) { return *(const int*)left - *(const int*)right; }

EMSCRIPTEN_KEEPALIVE int compute_median(int count) {
  int* values = malloc(count * sizeof(int));
  for (int i = 0; i < count; i++) values[i] = i * 7919 % 1009;
  qsort(values, count, sizeof(int), compare_ints);
  const int middle = values[count / 2];
  free(values);
  return middle;
}
