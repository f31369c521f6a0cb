// Fallback types: any kernel import has a default export, with untyped arguments.
// A pattern has only one `*`, so an import is known by how it ends. docs/types.md describes the exact types.

declare module '*.cl' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*.spv' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=tgl' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=rkl' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=dg1' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=adl' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=sg1' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=rpl' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=dg2' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=mtl' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=arl' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*platform=lnl' {
  const kernel: import('unplugin-clc').ZebinKernel;
  export default kernel;
}

declare module '*platform=bmg' {
  const kernel: import('unplugin-clc').ZebinKernel;
  export default kernel;
}

declare module '*abi=mesa' {
  const kernel: import('unplugin-clc').Kernel;
  export default kernel;
}

declare module '*abi=zebin' {
  const kernel: import('unplugin-clc').ZebinKernel;
  export default kernel;
}

declare module '*gfx=8' {
  const library: import('unplugin-clc').Library;
  export default library;
}

declare module '*gfx=9' {
  const library: import('unplugin-clc').Library;
  export default library;
}

declare module '*gfx=11' {
  const library: import('unplugin-clc').Library;
  export default library;
}

declare module '*gfx=12' {
  const library: import('unplugin-clc').Library;
  export default library;
}

declare module '*gfx=20' {
  const library: import('unplugin-clc').Library;
  export default library;
}
