export const C_IDENTIFIER: RegExp = /^[A-Za-z_]\w*$/;
