export { default } from './kernels/blit.cl?platform=adl,tgl,rkl,dg1,dg2,mtl,arl,lnl,bmg&abi=zebin&emit=source';
