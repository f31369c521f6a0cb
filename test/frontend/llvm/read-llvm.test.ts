import { expect, test } from 'vitest';
import { readLlvm } from '../../../src/frontend/llvm/read-llvm.ts';
import { reversePostorder } from '../../../src/frontend/llvm/reverse-postorder.ts';
import { alignmentOf, sizeOf } from '../../../src/frontend/llvm/types.ts';

const globalOf = (text, before = '') => readLlvm(`${before}\n@x = constant ${text}`).globals.get('x');
const blocksOf = (body) => readLlvm(`define void @f(i32 %0, ptr %1) {\n${body}\n}`).functions.get('f').readBody();

test.each([
  ['i1', 1, 1],
  ['i24', 4, 4],
  ['i96', 16, 8],
  ['<3 x float>', 16, 16],
  ['<3 x i8>', 4, 4],
  ['[3 x <3 x i16>]', 24, 8],
  ['{ i8, ptr addrspace(3), i8 }', 24, 8],
  ['<{ i8, <2 x i32> }>', 9, 1],
  ['%"struct.outer"', 12, 4],
])('%s takes %i bytes, aligned to %i', (text, size, alignment) => {
  const { type } = globalOf(
    `${text} zeroinitializer`,
    '%"struct.outer" = type { i8, %inner }\n%inner = type { i32, i8 }',
  );
  expect([sizeOf(type), alignmentOf(type)]).toEqual([size, alignment]);
});

test.each([
  ['i7 -1', 0x7fn],
  ['i128 -2', 2n ** 128n - 2n],
  ['float -1.500000e+00', 0xbfc0_0000n],
  ['float 0x36A0000000000000', 1n],
  ['float 0xFFF4000020000000', 0xffa0_0001n],
  ['double 0x1', 1n],
  ['half 0xH3C01', 0x3c01n],
])('the bits of %s', (text, bits) => {
  expect(globalOf(text).initializer.bits).toBe(bits);
});

test('flags, attributes and metadata do not hide operands', () => {
  const [{ name, instructions }] = blocksOf(`
  %3 = or disjoint i32 %0, 1, !dbg !7
  %4 = icmp samesign ult i32 %3, 9
  %5 = getelementptr inbounds nuw [2 x i8], ptr %1, i64 0, i32 %3, !dbg !8
  %6 = tail call fast noundef nofpclass(nan inf) float @g(ptr nonnull align 8 initializes((0, 4), (8, 9)) %5, i1 zeroext true) #3
    #dbg_value(i32 %0, !9, !DIExpression(), !7)
  %7 = load atomic volatile i32, ptr %5 syncscope("agent") acquire, align 2, !range !3 ; a comment
  ret void`);
  expect(name).toBe('2');
  expect(
    instructions.map((each) => [each.opcode, each.type.key, each.operands.length, ...each.flags].join(' ')),
  ).toEqual([
    'or i32 2 disjoint',
    'icmp i1 2 samesign ult',
    'getelementptr p0 3 inbounds nuw',
    'call f32 3 fast',
    'load i32 1 atomic volatile acquire',
    'ret void 0',
  ]);
  expect(instructions.map(({ location, alignment }) => [location, alignment]).slice(2, 5)).toEqual([
    [8, 1],
    [-1, 8],
    [-1, 2],
  ]);
});

test('a position has the file of its scope, with escapes decoded', () => {
  const { metadata } = readLlvm(`
!1 = !DIFile(filename: "caf\\C3\\A9, \\22x\\22.cl", directory: "/src")
!2 = distinct !DISubprogram(name: "k", file: !1, line: 3, flags: DIFlagPrototyped | DIFlagArtificial)
!3 = !DILocation(line: 4, column: 9, scope: !2)
!4 = !DILocation(line: 0, scope: !2)`);
  expect(metadata.position(3)).toEqual({ file: '/src/café, "x".cl', line: 4, column: 9 });
  expect(metadata.position(4)).toBeNull();
});

test('blocks are ordered after their dominators, without the unreachable ones', () => {
  const blocks = blocksOf('br label %b\nc:\nret void\ndead:\nbr label %c\nb:\nbr i1 true, label %b, label %c');
  expect(reversePostorder(blocks).map(({ name }) => name)).toEqual(['2', 'b', 'c']);
});

test.each([
  [/expected a type/, () => globalOf('%self zeroinitializer', '%self = type { %self }')],
  [/is not a value of type/, () => globalOf('[2 x i32] [i32 1]')],
  [/is not a value of type/, () => globalOf('[2 x i32] [i32 1, i16 2]')],
  [/expected 2 members/, () => globalOf('[2 x i8] [i8 1]')],
  [/expected less nesting/, () => globalOf('[1 x '.repeat(100_000))],
  [/cut short/, () => readLlvm('define void @f() {\nret void')],
  [/has no terminator/, () => blocksOf('%3 = add i32 1, 2')],
  [/expected a predicate/, () => blocksOf('%3 = icmp oeq i32 1, 2\nret void')],
  [/unknown block 9/, () => blocksOf('br label %9')],
])('malformed text: %s', (message, read) => {
  expect(read).toThrow(message);
});
