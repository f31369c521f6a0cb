/** Operations that SPIR-V has no instruction for, as small functions in LLVM's own language. */

import type { Instruction, LlvmFunction } from '../llvm/ir.ts';
import { readLlvm } from '../llvm/read-llvm.ts';
import { type PointerType, sizeOf, type Type } from '../llvm/types.ts';

const readFunction = (text: string): LlvmFunction => [...readLlvm(text).functions.values()][0];

export function fillLoop(space: number, unit: Type, size: Type): LlvmFunction {
  return readFunction(`
define internal void @__clc_fill.p${space}.${unit.key}(ptr addrspace(${space}) %to, ${unit.key} %value, ${size.key} %count) {
entry:
  br label %test
test:
  %i = phi ${size.key} [ 0, %entry ], [ %next, %body ]
  %more = icmp ult ${size.key} %i, %count
  br i1 %more, label %body, label %end
body:
  %target = getelementptr inbounds ${unit.key}, ptr addrspace(${space}) %to, ${size.key} %i
  store ${unit.key} %value, ptr addrspace(${space}) %target, align ${sizeOf(unit)}
  %next = add ${size.key} %i, 1
  br label %test
end:
  ret void
}`);
}

export function moveLoop(space: number, size: Type): LlvmFunction {
  const pointer = `ptr addrspace(${space})`;
  return readFunction(`
define internal void @__clc_move.p${space}(${pointer} %to, ${pointer} %from, ${size.key} %count) {
entry:
  %forwards = icmp ult ${pointer} %to, %from
  br label %test
test:
  %i = phi ${size.key} [ 0, %entry ], [ %next, %body ]
  %more = icmp ult ${size.key} %i, %count
  br i1 %more, label %body, label %end
body:
  %next = add ${size.key} %i, 1
  %mirrored = sub ${size.key} %count, %next
  %at = select i1 %forwards, ${size.key} %i, ${size.key} %mirrored
  %source = getelementptr inbounds i8, ${pointer} %from, ${size.key} %at
  %target = getelementptr inbounds i8, ${pointer} %to, ${size.key} %at
  %byte = load i8, ${pointer} %source, align 1
  store i8 %byte, ${pointer} %target, align 1
  br label %test
end:
  ret void
}`);
}

/** For `atomicrmw nand`. */
export function atomicNandLoop({ type, operands, flags }: Instruction): LlvmFunction {
  const space = (operands[0].type as PointerType).addressSpace;
  const [pointer, int, order] = [`ptr addrspace(${space})`, type.key, flags.at(-1)];
  return readFunction(`
define internal ${int} @__clc_nand.p${space}.${int}.${order}(${pointer} %at, ${int} %value) {
entry:
  %guess = load atomic ${int}, ${pointer} %at monotonic, align ${sizeOf(type)}
  br label %try
try:
  %old = phi ${int} [ %guess, %entry ], [ %found, %try ]
  %both = and ${int} %old, %value
  %new = xor ${int} %both, -1
  %outcome = cmpxchg ${pointer} %at, ${int} %old, ${int} %new ${order} monotonic, align ${sizeOf(type)}
  %found = extractvalue { ${int}, i1 } %outcome, 0
  %done = extractvalue { ${int}, i1 } %outcome, 1
  br i1 %done, label %end, label %try
end:
  ret ${int} %old
}`);
}
