typedef struct __attribute__((packed)) {
  uchar flags;
  uint words;
  ulong start;
} span;

typedef struct {
  uint opcode, length;
  bool wide;
  ulong address;
} command;

__attribute__((noinline)) static void pack(global uint *out, private const command *c) {
  out[0] = c->opcode << 24 | (uint)c->wide << 8 | c->length;
  out[1] = c->address;
  out[2] = c->address >> 32;
}

uint round_up(uint value, uint step) { return (value + step - 1) / step * step; }

float3 scale(float3 v, float k) { return v * k; }

bool is_odd(ulong n) { return n & 1; }

uint answer(void) { return 42; }

void nothing(void) {}

ulong span_end(global const span *spans, uint i) { return spans[i].flags ? spans[i].start + 4ul * spans[i].words : 0; }

void emit(global uint *out, uint count, ulong address, bool wide) {
  for (uint i = 0; i < count; i++) {
    command c = {.opcode = 0x7a, .length = i, .wide = wide, .address = address + i};
    pack(out + 3 * i, &c);
  }
}

uint nth_prime(uint n) {
  const uchar primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
  return primes[n & 7];
}

uint mode_of(global const uint *values, uint count) {
  uint seen[4] = {0}, best = 0;
  for (uint i = 0; i < count; i++)
    if (++seen[values[i] & 3] > seen[best]) best = values[i] & 3;
  return best;
}

void swap(uint *a, uint *b) {
  uint t = *a;
  *a = *b;
  *b = t;
}

float wave(float x) { return sin(x); }
