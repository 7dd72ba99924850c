// Suspends in loops, in recursion and behind a function pointer, with values live in locals and on the C stack.
__attribute__((import_module("host"), import_name("pause"))) int suspend(int value);

static int calls;

__attribute__((noinline)) static int fibonacci(int n) {
  ++calls;
  return n < 2 ? suspend(n) : fibonacci(n - 1) + fibonacci(n - 2);
}

__attribute__((noinline)) static int sum_squares(int count) {
  volatile int kept[8];
  for (int i = 0; i < count; ++i) kept[i] = suspend(i) * i;
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += kept[i];
  return sum;
}

static int (*volatile const steps[])(int) = {fibonacci, sum_squares};

__attribute__((export_name("run"))) int run(int n) { return steps[0](n) * 1000000 + steps[1](n) * 1000 + calls; }
