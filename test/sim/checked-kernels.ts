/**
 * Kernels for checked runs. Each is the body of `kernel void NAME(global int *y, local int *a, int n)`, and runs as two
 * groups of 64, with 128 ints in `y`, 64 in `a`, and n = 4. `l` and `g` are its local and global ids.
 */

export const HELPERS = `
#define LOCAL_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
typedef struct { char tag; int value; float3 at; } Padded;
constant int TABLE[4] = {1, 2, 3, 4};
constant int NEXT_TABLE[4] = {5, 6, 7, 8};
int at(int *p, int i) { return p[i]; }
void set_if(int *p, bool wanted) { if (wanted) *p = 1; }
typedef struct { int items[4]; } Four;
int item(Four four, int i) { return four.items[i]; }
Padded padded(int value) { Padded p; p.tag = 1; p.value = value; p.at = 0; return p; }
`;

/** A bug's kind, its variable, and its body. Each line with `//!` is a place of the report, with its work-item if given. */
export const BUGS = {
  pastBuffer: ['out-of-bounds', 'y', 'y[g + 1] = 1; //! 127'],
  beforeBuffer: ['out-of-bounds', 'y', 'a[l] = y[(uint)g - 1]; //! 0'],
  vectorPastBuffer: ['out-of-bounds', 'y', 'if (g == 5) vstore4(1, 0, y + 126); //! 5'],
  localArgument: ['out-of-bounds', 'a', 'a[l + 1] = 1; //! 63'],
  localIntoNeighbour: ['out-of-bounds', 't', 'local int s[64], t[64], u[64]; s[l] = u[l] = 0;\nt[l - 1] = 1; //! 0'],
  privateArray: ['out-of-bounds', 'p', 'int p[4] = {0}, q[4] = {0};\np[n] = 9; //! 0\ny[g] = p[n] + q[g & 3];'],
  privateConstantIndex: ['out-of-bounds', 'p', 'int p[4] = {0}, i = 4;\ny[g] = p[i]; //! 0'],
  chosenArray: ['out-of-bounds', 'q', 'int p[8] = {0}, q[4] = {0}, *r = g == 70 ? q : p;\ny[g] = r[n]; //! 70'],
  constantTable: ['out-of-bounds', 'TABLE', 'y[g] = TABLE[n] + NEXT_TABLE[g & 3]; //! 0'],
  structCopy: ['out-of-bounds', 'p', 'Padded p[4];\np[n] = padded(1); //! 0'],
  asyncCopy: ['out-of-bounds', 'a', 'event_t e = async_work_group_copy(a, y, 65, 0); //! 0\nwait_group_events(1, &e);'],

  lanesWrite: ['data-race', 'y', 'if (g == 1) y[0] = 1; //! 1\nif (g == 2) y[0] = 2; //! 2'],
  lanesUpdate: ['data-race', 'y', 'int old = y[0]; //!\ny[0] = old + 1; //!'],
  groups: [
    'data-race',
    'y',
    'if (g == 3) y[0] = 1; //! 3\nbarrier(CLK_GLOBAL_MEM_FENCE);\nif (g == 64) y[1] = y[0]; //! 64',
  ],
  wrongFence: ['data-race', 'y', 'y[g] = g; //!\nLOCAL_BARRIER;\na[l] = y[g ^ 1]; //!'],
  missingBarrier: ['data-race', 'a', 'a[l] = l; //!\ny[g] = TABLE[a[63 - l] >> 4]; //!'],
  missingSecondBarrier: ['data-race', 'a', 'a[l] = l; LOCAL_BARRIER;\ny[g] = a[l ^ 1]; //!\na[l] = 0; //!'],
  subGroupBarrierOnly: [
    'data-race',
    'a',
    'a[l] = l; //!\nsub_group_barrier(CLK_LOCAL_MEM_FENCE);\ny[g] = a[l ^ 32]; //!',
  ],
  oneByte: ['data-race', 'y', 'if (g == 0) y[0] = 1; //! 0\nif (g == 9) ((global char *)y)[3] = 2; //! 9'],
  atomicAndPlain: ['data-race', 't', 'local int t;\nif (l == 0) t = 0; //! 0\natomic_inc(&t); //!'],
  afterAtomic: ['data-race', 'y', 'atomic_inc(y); //!\nif (g == 127) y[1] = y[0]; //! 127'],

  accumulator: [
    'uninitialized',
    'sum',
    'float sum; //!\nfor (int i = 0; i < n; i++) sum += i;\ny[g] = sqrt(sin(sum)); //! 0',
  ],
  oneBranch: ['uninitialized', 'x', 'int x; //!\nif (g != 77) x = g;\nif (x > 3) y[g] = 1; //! 77'],
  asIndex: ['uninitialized', 'i', 'int i; //!\ny[i & 7] = 1; //! 0'],
  staleInLoop: [
    'uninitialized',
    'x',
    'for (int i = 0; i < n; i++) {\nint x; //!\nif (i == 0) x = 1;\ny[g] += x; //! 0\n}',
  ],
  element: [
    'uninitialized',
    'p',
    'int p[8]; //!\nfor (int i = 0; i < n; i++) p[i] = i;\nint x = p[g & 7]; //! 4\ny[g] = x; //! 4',
  ],
  component: ['uninitialized', 'v', 'int4 v; //!\nv.xyz = 1;\nvstore4(v, 0, y); //! 0'],
  outParameter: ['uninitialized', 'x', 'int x; //!\nset_if(&x, g < 100);\ny[g] = x; //! 100'],
  localHalfSet: ['uninitialized', 'a', 'if (l < 32) a[l] = 1; LOCAL_BARRIER;\nint x = a[l]; //! 32\ny[g] = x; //! 32'],
  localCounter: ['uninitialized', 'h', 'local int h[64];\natomic_inc(&h[l]); //! 0'],
  throughLocal: [
    'uninitialized',
    'x',
    'int x; //!\nif (l) x = 1; a[l] = x; LOCAL_BARRIER;\nint z = a[63 - l]; //! 63\ny[g] = z; //! 63',
  ],
  otherGroups: ['uninitialized', 'a', 'if (g < 64) a[l] = 1;\nint x = a[l]; //! 64\ny[g] = x; //! 64'],

  someLanes: ['barrier-divergence', undefined, 'a[l] = l;\nif (l != 9) LOCAL_BARRIER; //!\ny[g] = a[l ^ 1];'],
  someThreads: ['barrier-divergence', undefined, 'if (l >= 32) return;\nLOCAL_BARRIER; //! 0'],
  twoBarriers: ['barrier-divergence', undefined, 'if (l & 32)\nLOCAL_BARRIER; //!\nelse\nLOCAL_BARRIER; //!'],
  loopCounts: ['barrier-divergence', undefined, 'for (int i = l; i < 100; i += 64)\nLOCAL_BARRIER; //! 0'],
  collective: ['barrier-divergence', undefined, 'if (l < 40)\ny[g] = work_group_reduce_add(l); //!'],
};

/** Right kernels that look like those. */
export const INNOCENT = {
  exchange: 'a[l] = l; LOCAL_BARRIER; y[g] = a[63 - l];',
  inPlace: 'a[l] = y[g ^ 1]; LOCAL_BARRIER; y[g] = a[l];',
  globalFence: 'y[g] = g; barrier(CLK_GLOBAL_MEM_FENCE); a[l] = y[g ^ 1];',
  sameValue: 'if (g & 1) y[0] = n;',
  ownBytes: '((global char *)y)[g] = g;',
  withinSubGroup: 'a[l] = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE); y[g] = a[l ^ 1];',
  counter: 'atomic_add(y, g);',
  compareAndSwap:
    'int seen = y[0], old; do { old = seen; seen = atomic_cmpxchg(y, old, old * 3 + 1); } while (seen != old);',
  lastGroup:
    'if (l) return; y[1 + g] = g; mem_fence(CLK_GLOBAL_MEM_FENCE); if (atomic_inc(y) == 1) y[2] = y[1] + y[65];',
  paddingCopied: 'if (g < 4) ((global Padded *)y)[g] = padded(g);',
  filledInLoop: 'struct { char bytes[99]; } s[2] = {{{g}}}; y[g] = s[1].bytes[l];',
  unsetNeverUsed: 'int x, p[4]; if (g & 1) x = 1; p[g & 3] = x; a[l] = x; y[g] = select(0, p[g & 3], g & 1);',
  unsetComponent: 'float4 v; v.xy = g; y[g] = sin(v * 2).y;',
  maskedOut: 'int x; if (g & 1) x = g; if ((g & 1) & (x > 2)) y[g] = 1;',
  broadcast:
    'int x; if (l == 3) x = g; int z; if (!get_sub_group_local_id()) z = g; y[g] = work_group_broadcast(x, 3) + sub_group_broadcast(z, 0);',
  outsideAndBack: 'int p[4] = {1, 2, 3, 4}; local int *q = a - 1000; q[1000 + l] = at(p + 100, n - 101); y[g] = a[l];',
  truncatedPointer: '*(local int *)(uint)(size_t)&a[l] = 1; y[g] = a[l];',
  uniformBarrier: 'if (get_group_id(0)) LOCAL_BARRIER; if (l > 5) return; y[g] = 1;',
};
