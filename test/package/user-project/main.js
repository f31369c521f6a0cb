export { default } from './blit.cl?platform=adl';
