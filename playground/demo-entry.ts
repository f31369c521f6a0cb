export { default } from './kernels/blit.cl?platform=adl';
