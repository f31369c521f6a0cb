// Nx before version 22 looks for the second name.
export { createNodes, createNodes as createNodesV2, type NxPluginOptions } from '../nx/create-nodes.ts';
