#include "shapes.h"

constant int primes[4] = {2, 3, 5, 7};
// Clang gives this one the type of a struct.
constant int sparse[100] = {40, 50};
constant int unsized[] = {1, 2, 3, 4};

// main.cl has others of these names.
static constant int steps[4] = {100, 101, 102, 103};
__attribute__((noinline)) static int scale(int x) { return steps[x] + 7; }

int area(box b) { return b.width * b.height; }

box grown(box b, int by) {
  b.width += by;
  return b;
}

void widen(box *b) { b->width++; }

int classify(ulong key) {
  switch (key) {
  case 0: return 10;
  case 1ul << 32: return 20;
  case 2ul << 32: return 30;
  default: return -1;
  }
}

int own_scale(int x) { return scale(x); }

int own_place(void) { return get_global_id(0) + 5; }
