export { load } from '../plugin/node-hooks.ts';
