/** Translates the blocks of one function. Control flow keeps its shape: SPIR-V for OpenCL needs no structure. */

import { Decoration, StorageClass } from '../../spirv/enums.ts';
import { type SpirvInstruction, instruction as spirvInstruction } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { type SourcePosition, unsupported } from '../../support/errors.ts';
import {
  type Block,
  constantBits,
  type Instruction,
  type LlvmFunction,
  type LlvmModule,
  type Value,
} from '../llvm/ir.ts';
import { reversePostorder } from '../llvm/reverse-postorder.ts';
import { malformed } from '../llvm/tokens.ts';
import { ADDRESS_SPACE, arrayType, I32, pointerType, type Type, VOID } from '../llvm/types.ts';
import { binary, compareIntegers, resize, select } from './arithmetic.ts';
import { findBuiltin } from './builtins/find-builtin.ts';
import { compose } from './composites.ts';
import type { Emitter } from './emitter.ts';
import type { Globals } from './globals.ts';
import { atomicNandLoop } from './helper-loops.ts';
import { isIgnoredIntrinsic, isTrap, translateAssume, translateIntrinsic } from './intrinsics.ts';
import { isLegal, partsOf, single, storageType, type Val } from './legal-types.ts';
import { translateMemoryIntrinsic } from './memory-intrinsics.ts';
import { translatePrintf } from './printf.ts';
import { returnedType } from './signature.ts';
import { correctlyRounded, translateOperation } from './translate-operation.ts';

/** What a function's body needs from the module around it. */
export interface ModuleScope {
  readonly llvm: LlvmModule;
  readonly globals: Globals;
  readonly correctlyRoundedDivideSqrt: boolean;
  readonly keepsAssumptions: boolean;
  readonly overloadedBuiltins: Set<string>;
  /** The id of a function, which is translated in its turn. */
  calleeId(callee: LlvmFunction): number;
  lineOperands(position: SourcePosition): number[];
}

export class BodyTranslator {
  /** Of the instruction in translation, or of the last one that had a position. */
  position: SourcePosition | null = null;

  private readonly e: Emitter;
  private readonly scope: ModuleScope;
  private readonly values: Map<string, Val>;
  private readonly blocks = new Map<string, { block: Block; label: number }>();
  /** The SPIR-V phis of each LLVM phi, which gather operands as their predecessors end, and its incoming values. */
  private readonly phis = new Map<Instruction, { parts: SpirvInstruction[]; incoming: Map<string, Value> }>();
  private readonly variables: SpirvInstruction[] = [];
  private readonly returnType: Type;
  private location = -1;

  constructor(e: Emitter, scope: ModuleScope, parameters: Map<string, Val>, returnType: Type) {
    this.e = e;
    this.scope = scope;
    this.values = new Map(parameters);
    this.returnType = returnType;
  }

  /** Returns the instructions from the first label to the last terminator. */
  translate(blocks: Block[]): SpirvInstruction[] {
    const { e } = this;
    for (const block of reversePostorder(blocks)) this.blocks.set(block.name, { block, label: e.module.newId() });
    for (const { block, label } of this.blocks.values()) {
      e.code.push(spirvInstruction(Op.Label, 0, label));
      // A line lasts only to the end of its block.
      this.location = -1;
      for (const instruction of block.instructions) {
        const result = this.instruction(instruction, block);
        if (result && instruction.name) this.values.set(instruction.name, result);
      }
    }
    return [e.code[0]].concat(this.variables, e.code.slice(1));
  }

  private instruction(instruction: Instruction, block: Block): Val | undefined {
    const { e } = this;
    if (instruction.opcode === 'phi') {
      const { parts } = this.phi(instruction);
      e.code.push(...parts);
      return { type: instruction.type, ids: parts.map((part) => part.id) };
    }
    this.markLine(instruction.location);
    if (instruction.opcode === 'alloca') return this.variable(instruction);
    if (instruction.opcode === '#dbg_declare') return this.declare(instruction);
    if (instruction.opcode === 'call') return this.call(instruction);
    if (instruction === block.instructions.at(-1)) return this.terminator(instruction, block);
    const operands = instruction.operands.map((operand) => this.value(operand));
    if (instruction.opcode === 'fdiv' && this.scope.correctlyRoundedDivideSqrt) {
      return correctlyRounded(e, operands, ([a, b]) => binary(e, 'fdiv', a, b));
    }
    if (instruction.flags[0] === 'nand') return this.callFunction(atomicNandLoop(instruction), operands);
    return translateOperation(e, instruction, operands);
  }

  private markLine(location: number): void {
    if (location < 0 || location === this.location) return;
    const position = this.scope.llvm.metadata.position(location);
    if (!position) return;
    this.location = location;
    this.position = position;
    if (this.e.code.at(-1)!.opcode === Op.Line) this.e.code.pop();
    this.e.statement(Op.Line, this.scope.lineOperands(position));
  }

  private value(value: Value): Val {
    const { e } = this;
    const { type } = value;
    switch (value.kind) {
      case 'local': {
        const found = this.values.get(value.name);
        if (found?.type.key !== type.key) throw malformed(`%${value.name} is not a defined value of type ${type.key}`);
        return found;
      }
      case 'global': {
        // Clang puts an alias in private memory, wherever its variable is.
        const variable = this.scope.llvm.globals.get(value.name);
        return single(variable ? pointerType(variable.addressSpace) : type, this.scope.globals.address(value.name));
      }
      case 'bits':
        return e.constant(type, value.bits);
      case 'zero':
        return e.constant(type, 0);
      case 'undef':
        return isLegal(type) ? single(type, e.module.declare(Op.Undef, e.module.type(type), [])) : e.constant(type, 0);
      case 'composite':
        return this.composite(type, value.members);
      case 'expression': {
        const { instruction } = value;
        if (instruction.opcode === 'addrspacecast' && instruction.operands[0].kind === 'zero')
          return e.constant(type, 0);
        return translateOperation(
          e,
          instruction,
          instruction.operands.map((operand) => this.value(operand)),
        )!;
      }
    }
  }

  private composite(type: Type, members: Value[]): Val {
    const { e } = this;
    const values = members.map((member) => this.value(member));
    if (!isLegal(type) || members.some((member) => member.kind === 'expression')) return compose(e, type, values);
    return single(
      type,
      e.module.declare(
        Op.ConstantComposite,
        e.module.type(type),
        values.map((member) => member.ids[0]),
      ),
    );
  }

  private variable({ type, elementType, operands: [count], alignment }: Instruction): Val {
    const { module } = this.e;
    const length = count ? constantBits(count) : 1n;
    if (length === undefined) throw unsupported('private memory of run-time size');
    const stored = storageType(length === 1n ? elementType : arrayType(elementType, Number(length)));
    const typeId = module.pointerTo(ADDRESS_SPACE.private, stored);
    const id = module.newId(typeId);
    this.variables.push(spirvInstruction(Op.Variable, typeId, id, [StorageClass.Function]));
    this.e.decorate(id, Decoration.Alignment, alignment);
    return single(type, id);
  }

  /** Names a variable, and starts its life. A parameter has its value by now. */
  private declare({ operands: [pointer], indices: [node] }: Instruction): undefined {
    const [id] = this.value(pointer).ids;
    const { fields } = this.scope.llvm.metadata.node(node);
    this.e.module.name(id, fields.get('name') ?? '');
    if (!fields.has('arg') && this.variables.some((variable) => variable.id === id))
      this.e.statement(Op.LifetimeStart, [id, 0]);
  }

  private phi(phi: Instruction): { parts: SpirvInstruction[]; incoming: Map<string, Value> } {
    let state = this.phis.get(phi);
    if (!state) {
      const { module } = this.e;
      const typeIds = partsOf(phi.type).map((part) => module.type(part));
      const parts = typeIds.map((typeId) => spirvInstruction(Op.Phi, typeId, module.newId(typeId)));
      state = { parts, incoming: new Map(phi.labels.map((label, i) => [label, phi.operands[i]])) };
      this.phis.set(phi, state);
    }
    return state;
  }

  private feedPhis(from: Block, to: Block): void {
    for (const instruction of to.instructions) {
      if (instruction.opcode !== 'phi') return;
      const { parts, incoming } = this.phi(instruction);
      const value = incoming.get(from.name);
      if (!value) throw malformed(`%${instruction.name} has no value for block ${from.name}`);
      const ids = this.e.canonical(this.value(value));
      for (const [i, part] of parts.entries()) part.operands.push(ids[i], this.blocks.get(from.name)!.label);
    }
  }

  private terminator({ opcode, operands, labels }: Instruction, block: Block): undefined {
    const { e } = this;
    for (const label of new Set(labels)) this.feedPhis(block, this.blocks.get(label)!.block);
    const targets = labels.map((label) => this.blocks.get(label)!.label);
    const values = operands.map((operand) => this.value(operand));
    if (opcode === 'ret') this.return(values[0]);
    // Later stages take a branch to an unreachable block for one that is never taken.
    else if (opcode === 'unreachable' && block.instructions.some(isTrap)) this.return(this.anyResult());
    else if (opcode === 'unreachable') e.statement(Op.Unreachable, []);
    else if (opcode !== 'br' && opcode !== 'switch') throw unsupported('computed goto');
    else if (new Set(targets).size === 1) e.statement(Op.Branch, [targets[0]]);
    else if (opcode === 'br') e.statement(Op.BranchConditional, [values[0].ids[0], ...targets]);
    else this.switch(values[0], values.slice(1), targets);
  }

  private anyResult(): Val | undefined {
    return this.returnType === VOID ? undefined : this.value({ kind: 'undef', type: this.returnType });
  }

  private return(result: Val | undefined): void {
    const { e } = this;
    const parts = result ? e.canonical(result) : [];
    if (parts.length === 0) e.statement(Op.Return, []);
    else
      e.statement(
        Op.ReturnValue,
        parts.length > 1 ? [e.op(Op.CompositeConstruct, returnedType(result!.type), ...parts)] : parts,
      );
  }

  private switch(selector: Val, cases: Val[], [otherwise, ...targets]: number[]): void {
    const { e } = this;
    if (selector.ids.length > 1) {
      // Too wide for SPIR-V, so switch on the number of the case that matches.
      const numbers = cases.map((_, i) => e.constant(I32, i));
      const match = (found: Val, value: Val, i: number) =>
        select(e, compareIntegers(e, 'eq', selector, value), numbers[i], found);
      this.switch(cases.reduce(match, e.constant(I32, -1)), numbers, [otherwise, ...targets]);
      return;
    }
    const isLong = partsOf(selector.type)[0].key === 'i64';
    const operands = [(isLong ? selector : resize(e, selector, I32)).ids[0], otherwise];
    for (const [i, value] of cases.entries()) {
      const bits = e.module.constantBits.get(value.ids[0])!;
      operands.push(Number(bits & 0xffff_ffffn), ...(isLong ? [Number(bits >> 32n)] : []), targets[i]);
    }
    e.statement(Op.Switch, operands);
  }

  private call(call: Instruction): Val | undefined {
    const { e } = this;
    if (call.flags.includes('asm')) throw unsupported('inline assembly');
    const target = call.operands.at(-1)!;
    const callee = target.kind === 'global' ? this.scope.llvm.functions.get(target.name) : undefined;
    if (!callee) throw unsupported('function pointers, blocks and device-side enqueue');
    const { name } = callee;
    if (name === 'llvm.assume' && this.scope.keepsAssumptions) return translateAssume(e, this.value(call.operands[0]));
    if (isIgnoredIntrinsic(name)) return undefined;
    const builtin = callee.readBody ? undefined : findBuiltin(callee, this.scope.overloadedBuiltins);
    const args = call.operands.slice(0, -1).map((operand) => this.value(operand));
    if (name === 'printf' && !callee.readBody) return translatePrintf(e, args, call.type);
    const keys = (result: Type, values: { type: Type }[]) =>
      [result.key, ...values.map((value) => value.type.key)].join();
    if (keys(call.type, args) !== keys(callee.returnType, callee.parameters))
      throw unsupported(`a call to ${name} with other types than it declares`);

    if (builtin && this.scope.correctlyRoundedDivideSqrt && name.startsWith('_Z4sqrt')) {
      return correctlyRounded(e, args, ([value]) => builtin(e, [value], value.type)!);
    }
    if (builtin) return builtin(e, args, call.type);
    if (translateMemoryIntrinsic(e, name, call, args, (helper, values) => this.callFunction(helper, values)))
      return undefined;
    if (name.startsWith('llvm.')) return translateIntrinsic(e, name, args, call.type);

    // SPIR-V cannot call an entry point, so a kernel that is called is translated again as a function.
    const twin = callee.isKernel && callee.readBody && { name: `${name}.called`, isKernel: false, isExternal: false };
    return this.callFunction(twin ? { ...callee, ...twin } : callee, args);
  }

  private callFunction(callee: LlvmFunction, args: Val[]): Val {
    const { e } = this;
    const operands = callee.parameters.flatMap(({ byValue }, i) =>
      byValue ? e.pointer(args[i], storageType(byValue)) : e.canonical(args[i]),
    );
    const type = callee.returnType;
    const result = e.op(Op.FunctionCall, returnedType(type), this.scope.calleeId(callee), ...operands);
    const parts = partsOf(type);
    return {
      type,
      ids: parts.map((part, i) => (parts.length > 1 ? e.op(Op.CompositeExtract, part, result, i) : result)),
    };
  }
}
