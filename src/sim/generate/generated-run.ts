/** Straight runs of instructions as generated JavaScript, which V8 turns into machine code with few branches. */

import type { Instruction } from '../../hardware/isa/instruction.ts';
import { SYNC } from '../../hardware/isa/opcodes.ts';
import { ARF, CR0 } from '../../hardware/isa/operand.ts';
import { AluStep } from '../alu.ts';
import { SyncStep } from '../control-flow.ts';
import { SimulationError } from '../errors.ts';
import { lowBits } from '../flags.ts';
import type { ShortCut } from '../messages/performer.ts';
import { QuickAccess } from '../messages/quick-access.ts';
import { SendStep } from '../messages/send.ts';
import { CR0_DWORD, F32, I8, I16, I32, U8, U16, WIDE_ACC } from '../registers.ts';
import { sumRoundedToOdd } from '../rounding.ts';
import type { RegisterAccess } from '../scoreboard/register-access.ts';
import type { Step, Thread } from '../thread.ts';
import { canGuard, guarded } from './guard.ts';
import { InstructionSource } from './instruction-source.ts';
import { messageSource } from './message-source.ts';

/** V8 is slow to optimise longer functions. */
const MAX_LENGTH = 24;

/**
 * Its result has a bit for each instruction that had no channel enabled. Above those is the number that it left out,
 * from a message on that was not fit for the short cut.
 */
type Body = (lanes: number, thread: Thread) => number;

/** An instruction of a run. A `sync` has neither form, as only the scoreboard notices it. */
interface Part {
  readonly step: Step;
  readonly access: RegisterAccess;
  readonly source?: InstructionSource;
  readonly quick?: ShortCut;
}

const SCOPE = { I32, F32, U16, I16, U8, I8, WIDE_ACC, imul: Math.imul, fround: Math.fround, sumRoundedToOdd };
const FLOAT_MODE_BITS = CR0.roundingMask | CR0.keepFloatDenormals;

let isAllowed: boolean | undefined;

/** A page's Content Security Policy may forbid it. */
function canGenerate(): boolean {
  try {
    return new Function('return true')();
  } catch {
    return false;
  }
}

const usesFloats = ({ dst, srcs }: Instruction): boolean => [dst, ...srcs].some(({ type }) => type === 'f');
const setsMode = ({ dst }: Instruction): boolean => dst.file === 'arf' && dst.reg === ARF.control;

function partOf(step: Step): Part | undefined {
  const { inst, access } = step;
  if (step instanceof SyncStep) return inst.func === SYNC.bar ? undefined : { step, access };
  if (!canGuard(inst)) return undefined;
  const form = step instanceof SendStep ? step.quickForm() : undefined;
  const source = step instanceof AluStep ? InstructionSource.of(inst, step.target) : undefined;
  return form ? { step, ...form } : source && { step, access, source };
}

function generate(parts: Part[], allLanesAreActive: boolean): Body {
  const statements = parts.map(({ step, source, quick }, i) => {
    const message = `if (!quick${i}.tryToPerform(thread, m, -1)) return idle | ${(parts.length - i) << MAX_LENGTH};`;
    const body = (isWhole: boolean): string =>
      source?.text(isWhole) ??
      (isWhole && quick instanceof QuickAccess
        ? messageSource(quick, `quick${i}`, step.inst.execSize, message)
        : message);
    return source || quick ? guarded(step.inst, allLanesAreActive, body, `idle |= ${1 << i};`) : '';
  });
  const scope = { ...SCOPE, ...Object.fromEntries(parts.map(({ quick }, i) => [`quick${i}`, quick])) };
  // V8 builds the constants of an enclosing function into its code, but not the parameters.
  const text = `const { ${Object.keys(scope)} } = scope;
    return function run(lanes, thread) {
      let idle = 0, a, b, c, f, i, m, n, p, q, r, s, t, w;
      ${statements.join('\n')}
      return idle;
    };`;
  return new Function('scope', text)(scope);
}

export class GeneratedRun {
  private readonly parts: Part[];
  private readonly usedLanes: number;
  private readonly usesFloats: boolean;
  private readonly usesMath: boolean;
  private readonly awaitedWrites: number;
  private whole: Body | undefined = undefined;
  private masked: Body | undefined = undefined;
  /** What the scoreboard is told, by the result of the body. */
  private readonly traces = new Map<number, RegisterAccess[]>();
  private readonly usualTrace: RegisterAccess[];

  /** Takes as many of `steps` as it can, if any. */
  static of(steps: Iterable<Step>): GeneratedRun | undefined {
    isAllowed ??= canGenerate();
    const parts: Part[] = [];
    for (const step of isAllowed ? steps : []) {
      const part = partOf(step);
      // The run's floats are all computed in the mode that it starts with.
      if (usesFloats(step.inst) && parts.some((each) => setsMode(each.step.inst))) break;
      if (!part || parts.push(part) === MAX_LENGTH) break;
    }
    return parts.length > 0 ? new GeneratedRun(parts) : undefined;
  }

  private constructor(parts: Part[]) {
    const instructions = parts.map(({ step }) => step.inst);
    const masked = instructions.filter(({ noMask }) => !noMask);
    this.parts = parts;
    this.usedLanes = masked.reduce((all, { execSize, channelOffset }) => all | (lowBits(execSize) << channelOffset), 0);
    this.usesFloats = instructions.some(usesFloats);
    this.usesMath = instructions.some(({ opcode }) => opcode === 'math');
    this.awaitedWrites = parts.reduce((all, { access }) => all | access.awaitedWrites, 0);
    this.usualTrace = this.traceOf(0);
  }

  /** Whether the thread is in the state that the code takes for granted. */
  suits({ scoreboard, group }: Thread): boolean {
    if (scoreboard.isShotDown || (this.usesMath && group.inexactMath)) return false;
    return !this.usesFloats || (I32[CR0_DWORD] & FLOAT_MODE_BITS) === CR0.keepFloatDenormals;
  }

  /**
   * Returns how many instructions it ran. `thread.next` points past the first, and is left past the last, or past the
   * one that fails.
   */
  run(thread: Thread): number {
    const { activeLanes } = thread;
    if (thread.delayed.length > 0) thread.performDelayed(this.awaitedWrites);
    const outcome = this.bodyFor(activeLanes)(activeLanes, thread);
    const trace = outcome === 0 ? this.usualTrace : this.traceOf(outcome);
    this.issue(thread, trace);
    if (trace.length === this.parts.length) return trace.length;
    thread.next++;
    this.parts[trace.length].step.run(thread);
    return trace.length + 1;
  }

  /** If the scoreboard objects, it is given one instruction at a time, to find which. */
  private issue(thread: Thread, trace: RegisterAccess[]): void {
    thread.next--;
    try {
      thread.scoreboard.advance(trace);
      thread.next += trace.length;
    } catch (error) {
      if (!(error instanceof SimulationError)) throw error;
      for (const access of trace) {
        thread.next++;
        thread.scoreboard.advance(access);
      }
    }
  }

  private bodyFor(lanes: number): Body {
    if ((lanes & this.usedLanes) === this.usedLanes) {
      this.whole ??= generate(this.parts, true);
      return this.whole;
    }
    this.masked ??= generate(this.parts, false);
    return this.masked;
  }

  private traceOf(outcome: number): RegisterAccess[] {
    let trace = this.traces.get(outcome);
    if (!trace) {
      const done = this.parts.slice(0, this.parts.length - (outcome >> MAX_LENGTH));
      trace = done.map(({ access }, i) => ((outcome >> i) & 1 ? access.idle : access));
      this.traces.set(outcome, trace);
    }
    return trace;
  }
}
