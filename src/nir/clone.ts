import { Builder } from './builder.ts';
import type { Instr, Variable } from './instr.ts';
import { type CfList, If, Loop, NirFunction, Shader } from './shader.ts';

/** Copies code to a builder's position, in the same function or another. */
export class Cloner {
  private readonly b: Builder;
  private readonly copies: (Instr | undefined)[] = [];
  private readonly variables = new Map<Variable, Variable>();
  private readonly args: Instr[] | null;

  /** With `args`, each `load_param` becomes its argument. */
  constructor(b: Builder, args: Instr[] | null = null) {
    this.b = b;
    this.args = args;
  }

  /** The copy of a value. One that was defined outside the copied code stands for itself. */
  copyOf(instr: Instr): Instr {
    const copy = this.copies[instr.id];
    if (copy) return copy;
    if (instr.op === 'undef') return this.b.fn.undef(instr.bitSize);
    return instr.isConst ? this.b.int(instr.bitSize === 64 ? instr.value : instr.low, instr.bitSize) : instr;
  }

  /** Declares the copy of a value. An instruction with one is not copied. */
  bind(instr: Instr, copy: Instr): void {
    this.copies[instr.id] = copy;
  }

  /** Copies a function's body, with fresh locals. */
  cloneBody(fn: NirFunction): void {
    this.copies.length = fn.idCount;
    for (const local of fn.locals) {
      const copy = { ...local };
      this.variables.set(local, copy);
      this.b.fn.locals.push(copy);
    }
    this.cloneList(fn.body);
  }

  cloneList(list: CfList): void {
    const { b } = this;
    for (const node of list) {
      if (node.kind === 'block') {
        for (const phi of node.phis) this.cloneInstr(phi);
        for (const instr of node.instrs) this.cloneInstr(instr);
        if (node.breaks) b.block.breaks = true;
      } else if (node.kind === 'if') {
        const copy = b.append(new If(this.copyOf(node.condition)));
        b.inside(copy.thenList, () => this.cloneList(node.thenList));
        b.inside(copy.elseList, () => this.cloneList(node.elseList));
      } else {
        b.inside(b.append(new Loop()).body, () => this.cloneList(node.body));
        const header = node.body[0];
        if (header.kind === 'block') for (const phi of header.phis) this.copyOf(phi).srcs[1] = this.copyOf(phi.srcs[1]);
      }
    }
  }

  private cloneInstr(instr: Instr): void {
    if (this.copies[instr.id]) return;
    if (instr.op === 'load_param' && this.args) {
      this.bind(instr, this.args[instr.attrs.paramIdx ?? 0]);
      return;
    }
    const variable = instr.attrs.variable && this.variables.get(instr.attrs.variable);
    const srcs = instr.srcs.map((src) => this.copyOf(src));
    const copy = this.b.emit(instr.op, srcs, instr.bitSize, instr.components, variable ? { variable } : instr.attrs);
    copy.flags = instr.flags;
    copy.position = instr.position ?? copy.position;
    this.bind(instr, copy);
  }
}

/** A deep copy with dense ids. */
export function cloneFunction(fn: NirFunction): NirFunction {
  const copy = new NirFunction(fn.name, fn.params);
  new Cloner(new Builder(copy)).cloneBody(fn);
  return copy;
}

export function cloneShader(shader: Shader): Shader {
  const copy = new Shader(shader.name);
  for (const fn of shader.functions.values()) copy.addFunction(cloneFunction(fn));
  copy.entry = shader.entry && copy.functions.get(shader.entry.name)!;
  copy.variables = [...shader.variables];
  copy.constantData = shader.constantData;
  copy.globalData = shader.globalData;
  copy.stringData = shader.stringData;
  copy.info = structuredClone(shader.info);
  return copy;
}
