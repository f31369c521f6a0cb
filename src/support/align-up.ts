export const alignUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;
