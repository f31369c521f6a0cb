import { Decoration } from '../enums.ts';
import { invalidSpirv } from '../module.ts';
import { Op } from '../op.ts';
import { decodeString } from '../strings.ts';
import { decoratedIds, type Item, type Program } from './program.ts';

export interface LinkSymbol {
  name: string;
  /** A LinkageType. */
  linkage: number;
  /** Its OpFunction or OpVariable. */
  item: Item;
  /** The function's type, or the variable's pointer type. */
  type: number;
  /** Left for the back end to supply. */
  isBuiltIn: boolean;
}

/**
 * What front ends leave as imports: reserved names, and the OpenCL functions that have no plain instruction. Whether
 * the back end has them is decided for each kernel that calls one.
 */
const BUILT_IN_NAME = new RegExp(
  `^(_Z\\d+)?(${[
    '__|llvm\\.|printf|intel_|(sub|work)_group_|(read|write|get)_image',
    '(reserve_|commit_)?(read|write)_pipe|get_pipe_|is_valid_(event|reserve_id)',
    'enqueue_(kernel|marker)|get_kernel_|get_default_queue|ndrange_[123]D',
    '(retain|release|create_user)_event|set_user_event_status|capture_event_profiling_info',
  ].join('|')})`,
);

export function isLinkage({ opcode, operands }: Item): boolean {
  return opcode === Op.Decorate && operands[1] === Decoration.LinkageAttributes;
}

export function symbolsOf(program: Program, definitions: Map<number, Item>): LinkSymbol[] {
  const builtInIds = decoratedIds(program, Decoration.BuiltIn);
  const seen = new Set<Item>();
  return program.decorations.filter(isLinkage).map(({ operands, file }) => {
    const name = decodeString(operands, 2);
    const item = definitions.get(operands[0]);
    if ((item?.opcode !== Op.Function && item?.opcode !== Op.Variable) || seen.has(item)) {
      throw invalidSpirv(file, `"${name}" is not the one linkage name of a function or variable`);
    }
    seen.add(item);
    const type = item.opcode === Op.Function ? item.operands[1] : item.type;
    return {
      name,
      linkage: operands.at(-1)!,
      item,
      type,
      isBuiltIn: builtInIds.has(item.id) || BUILT_IN_NAME.test(name),
    };
  });
}
