typedef struct {
  char kind;
  int width, height;
  global float *owner;
  short tags[2];
} box;

// The other producers cannot declare an array of unknown length.
#ifndef LENGTH
#define LENGTH
#endif

extern constant int primes[4], sparse[100], unsized[LENGTH];

int area(box b);
box grown(box b, int by);
void widen(box *b);
int classify(ulong key);
int own_scale(int x);
int own_place(void);
