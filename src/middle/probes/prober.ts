import { MAILBOX, type Probe, type Site } from '../../kernel/probes.ts';
import type { Builder } from '../../nir/builder.ts';
import { ACCESS, type Attrs, type Instr } from '../../nir/instr.ts';
import type { SourcePosition } from '../../support/errors.ts';
import { systemValue } from '../spirv-to-nir/instructions/built-in-values.ts';

const IN_MAILBOX: Attrs = { mode: 'mem_global', alignMul: 16, access: ACCESS.volatile };

/** Emits probes, and lists their sites. kernel/probes.ts has the protocol. */
export class Prober {
  readonly sites: Site[] = [];
  /** The inlined calls around the code that is being probed, outermost first. */
  readonly calls: SourcePosition[] = [];
  private readonly kernel: SourcePosition;
  private readonly mailbox: Instr;

  /** `b` is at the start of the kernel, whose place stands in for code that has none. */
  constructor(b: Builder, kernel: SourcePosition) {
    const first = b.alu('imul', systemValue(b, 'load_subgroup_id'), systemValue(b, 'load_subgroup_size'));
    const index = b.alu('iadd', first, systemValue(b, 'load_subgroup_invocation'));
    this.kernel = kernel;
    this.mailbox = b.alu('iadd', b.u2u(b.alu('imul', index, MAILBOX.sizeBytes), 64), MAILBOX.address);
  }

  positionOf(b: Builder): SourcePosition {
    return b.position ?? this.calls.at(-1) ?? this.kernel;
  }

  /** An operand of 64 bits counts as two. */
  send(b: Builder, probe: Probe, operands: Instr[] = []): void {
    const { siteDword } = MAILBOX;
    const site = this.sites.push({ ...probe, position: this.positionOf(b), callers: this.calls.toReversed() }) - 1;
    const dwords = operands.flatMap((operand) => b.repack([operand], 32));
    const store = (dword: number, values: Instr[]): Instr =>
      b.intrinsic('store_deref', [b.addOffset(this.mailbox, 4 * dword), b.vec(values)], IN_MAILBOX);
    if (dwords.length > siteDword) store(siteDword + 1, dwords.slice(siteDword));
    store(0, [...Array.from({ length: siteDword }, (_, i) => dwords[i] ?? b.undef(32)), b.int(site)]);
  }

  reply(b: Builder): Instr {
    return b.intrinsic('load_deref', [this.mailbox], IN_MAILBOX, 32);
  }
}
