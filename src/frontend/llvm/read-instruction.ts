import { Instruction, type Value } from './ir.ts';
import { nameOf, type Tokens } from './tokens.ts';
import {
  I1,
  isComposite,
  memberCount,
  memberType,
  pointerType,
  scalarOf,
  structType,
  VOID,
  withScalar,
} from './types.ts';
import { BINARY_OPS, CASTS, type ValueReader } from './value-reader.ts';

/** Reads what follows the opcode and its flags. */
type Syntax = (tokens: Tokens, instruction: Instruction, reader: ValueReader) => void;

const CALL_PREFIXES = new Set(['tail', 'musttail', 'notail']);

const PREDICATES: Record<string, RegExp> = {
  icmp: /^(eq|ne|[su][lg][te])$/,
  fcmp: /^([ou](eq|ne|[lg][te])|ord|uno|true|false)$/,
};

function readPair(tokens: Tokens, instruction: Instruction, reader: ValueReader): void {
  reader.operands(tokens, instruction, 1);
  tokens.expect(',');
  instruction.operands.push(reader.value(tokens, instruction.type));
}

function readComparison(tokens: Tokens, instruction: Instruction, reader: ValueReader): void {
  if (!PREDICATES[instruction.opcode].test(tokens.peek())) throw tokens.error('a predicate');
  instruction.flags.push(tokens.next());
  readPair(tokens, instruction, reader);
  instruction.type = withScalar(instruction.type, I1);
}

function readLabel(tokens: Tokens, instruction: Instruction): void {
  tokens.expect('label');
  instruction.labels.push(tokens.name('%'));
}

/** Reads the path into an aggregate, and makes the member's type the result's. */
function readIndices(tokens: Tokens, instruction: Instruction): void {
  while (tokens.peek(1)[0] !== '!' && tokens.accept(',')) {
    const index = tokens.count();
    const { type } = instruction;
    if (!isComposite(type) || index >= memberCount(type)) throw tokens.error('an index within the aggregate');
    instruction.indices.push(index);
    instruction.type = memberType(type, index);
  }
}

function readCall(tokens: Tokens, instruction: Instruction, reader: ValueReader): void {
  while (!reader.startsType(tokens.peek())) {
    if (tokens.next() === 'align') tokens.count();
    tokens.skipGroup();
  }
  instruction.type = reader.type(tokens);
  tokens.skipGroup();
  if (tokens.accept('asm')) {
    instruction.flags.push('asm');
    return;
  }
  const callee = reader.value(tokens, pointerType(0));
  let alignment = Number.POSITIVE_INFINITY;
  tokens.expect('(');
  instruction.operands = tokens.list(')', (): Value => {
    const type = reader.type(tokens);
    if (type.key === 'metadata') {
      while (!',)'.includes(tokens.peek()) && tokens.next()) tokens.skipGroup();
      return { kind: 'undef', type };
    }
    const attributes = reader.attributes(tokens);
    if (type.kind === 'pointer') alignment = Math.min(alignment, attributes.alignment || 1);
    return reader.value(tokens, type);
  });
  instruction.operands.push(callee);
  if (Number.isFinite(alignment)) instruction.alignment = alignment;
}

const SYNTAX = new Map<string, Syntax>(
  Object.entries<Syntax>({
    ...Object.fromEntries([...BINARY_OPS].map((opcode) => [opcode, readPair])),
    ...Object.fromEntries([...CASTS].map((opcode): [string, Syntax] => [opcode, (t, i, reader) => reader.cast(t, i)])),
    icmp: readComparison,
    fcmp: readComparison,
    call: readCall,
    fneg: (tokens, instruction, reader) => reader.operands(tokens, instruction, 1),
    freeze: (tokens, instruction, reader) => reader.operands(tokens, instruction, 1),
    insertelement: (tokens, instruction, reader) => reader.operands(tokens, instruction, 3),
    getelementptr: (tokens, instruction, reader) => reader.address(tokens, instruction),
    select(tokens, instruction, reader) {
      reader.operands(tokens, instruction, 3);
      instruction.type = instruction.operands[1].type;
    },
    extractelement(tokens, instruction, reader) {
      reader.operands(tokens, instruction, 2);
      instruction.type = scalarOf(instruction.type);
    },
    shufflevector(tokens, instruction, reader) {
      reader.operands(tokens, instruction, 3);
      instruction.type = withScalar(instruction.operands[2].type, scalarOf(instruction.type));
    },
    extractvalue(tokens, instruction, reader) {
      reader.operands(tokens, instruction, 1);
      readIndices(tokens, instruction);
    },
    insertvalue(tokens, instruction, reader) {
      reader.operands(tokens, instruction, 2);
      readIndices(tokens, instruction);
      instruction.type = instruction.operands[0].type;
    },
    alloca(tokens, instruction, reader) {
      instruction.elementType = reader.type(tokens);
      instruction.type = pointerType(0);
      if (/^i\d/.test(tokens.peek(1)) && tokens.accept(',')) instruction.operands.push(reader.typedValue(tokens));
    },
    load(tokens, instruction, reader) {
      instruction.type = reader.type(tokens);
      tokens.expect(',');
      instruction.operands.push(reader.typedValue(tokens));
    },
    store(tokens, instruction, reader) {
      reader.operands(tokens, instruction, 2);
      instruction.type = VOID;
    },
    atomicrmw(tokens, instruction, reader) {
      instruction.flags.unshift(tokens.next());
      reader.operands(tokens, instruction, 2);
      instruction.type = instruction.operands[1].type;
    },
    cmpxchg(tokens, instruction, reader) {
      reader.operands(tokens, instruction, 3);
      instruction.type = structType([instruction.operands[1].type, I1]);
    },
    phi(tokens, instruction, reader) {
      instruction.type = reader.type(tokens);
      do {
        tokens.expect('[');
        instruction.operands.push(reader.value(tokens, instruction.type));
        tokens.expect(',');
        instruction.labels.push(tokens.name('%'));
        tokens.expect(']');
      } while (tokens.peek(1) === '[' && tokens.accept(','));
    },
    ret(tokens, instruction, reader) {
      if (!tokens.accept('void')) instruction.operands.push(reader.typedValue(tokens));
    },
    br(tokens, instruction, reader) {
      if (tokens.peek() !== 'label') {
        instruction.operands.push(reader.typedValue(tokens));
        tokens.expect(',');
        readLabel(tokens, instruction);
        tokens.expect(',');
      }
      readLabel(tokens, instruction);
    },
    switch(tokens, instruction, reader) {
      do {
        instruction.operands.push(reader.typedValue(tokens));
        tokens.expect(',');
        readLabel(tokens, instruction);
        if (instruction.labels.length === 1) tokens.expect('[');
      } while (!tokens.accept(']'));
    },
  }),
);

const ORDERINGS = new Set(['monotonic', 'acquire', 'release', 'acq_rel', 'seq_cst']);

function readTrailer(tokens: Tokens, instruction: Instruction): void {
  while (!tokens.atEnd) {
    const token = tokens.next();
    if (token === '!dbg') instruction.location = Number(tokens.next().slice(1));
    else if (token === 'align') instruction.alignment = tokens.count();
    else if (ORDERINGS.has(token)) instruction.flags.push(token);
  }
}

/** An unknown opcode is returned without operands: whether it matters is for the function's translation to say. */
export function readInstruction(tokens: Tokens, reader: ValueReader): Instruction {
  let name = '';
  if (tokens.peek()[0] === '%') {
    name = nameOf(tokens.next());
    tokens.expect('=');
  }
  if (CALL_PREFIXES.has(tokens.peek())) tokens.next();
  const instruction = new Instruction(tokens.next());
  instruction.name = name;
  instruction.flags = reader.flags(tokens);
  SYNTAX.get(instruction.opcode)?.(tokens, instruction, reader);
  readTrailer(tokens, instruction);
  return instruction;
}
