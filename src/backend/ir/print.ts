import { TYPE_BYTES } from '../../hardware/isa/operand.ts';
import type { Inst, Node, Operand, Program, Reg } from './ir.ts';

const printReg = ({ kind, id, address }: Reg): string => `${kind[0]}${id}${address < 0 ? '' : `@${address}`}`;

function printOperand({ reg, type, bits, negate, abs, component, count, offsetBytes, strideBytes }: Operand): string {
  if (!reg) return `0x${(TYPE_BYTES[type] === 2 && type !== 'uv' ? bits & 0xffff : bits).toString(16)}:${type}`;
  const components = reg.components === count ? '' : `.${component}`;
  const region = `${offsetBytes ? `+${offsetBytes}` : ''}${strideBytes < 0 ? '' : `<${strideBytes}>`}`;
  const text = `${printReg(reg)}${components}${region}:${type}`;
  return `${negate ? '-' : ''}${abs ? `|${text}|` : text}`;
}

export function printInst(inst: Inst): string {
  const { flagIn, flagOut, predicate, condition, dst, message } = inst;
  const modifiers = [inst.func || '', inst.saturate && 'sat', condition !== 'none' && condition].filter(Boolean);
  return [
    flagIn && `(${inst.predicateInvert ? '!' : ''}${printReg(flagIn)}${predicate === 'normal' ? '' : `.${predicate}`})`,
    [dst.reg && printOperand(dst), flagOut && printReg(flagOut)].filter(Boolean).join(', '),
    (dst.reg || flagOut) && '=',
    `${[inst.op, ...modifiers].join('.')}${inst.width ? `(${inst.width})` : ''}`,
    message && `{${Object.values(message).join(' ')}}`,
    inst.srcs.map(printOperand).join(', '),
  ]
    .filter(Boolean)
    .join(' ');
}

function printList(list: Node[], indent: string): string[] {
  const inner = (nodes: Node[]): string[] => printList(nodes, `${indent}  `);
  return list.flatMap((node) => {
    if (node.kind === 'loop') return [`${indent}loop {`, ...inner(node.body), `${indent}}`];
    if (node.kind === 'block')
      return [...node.insts.map(printInst), ...(node.breaks ? ['break'] : [])].map((line) => indent + line);
    return [`${indent}{`, ...inner(node.thenList), `${indent}} else {`, ...inner(node.elseList), `${indent}}`];
  });
}

/** Registers are `v`ector, `s`calar, `b`lock or `f`lag, followed once allocated by `@` and their address. */
export const printProgram = ({ body }: Program): string => printList(body, '').join('\n');
