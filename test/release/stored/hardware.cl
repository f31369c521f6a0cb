// Each kernel has code that a later compiler writes in another way. Only `k` and `irs` on Gfx12 are wrong.
kernel void k(global float*o, float a, float b, float c, float d){ o[0]=fma(a,b,c)*fma(b,c,d)+fma(a,d,b)*fma(c,d,a); }
kernel void b2f(global float*o, uchar a, uint w){ o[0]=(float)a; o[1]=(float)(w>>24); }
constant uint T[8]={0x31313131,2,3,4,5,6,7,9};
kernel void tab(global uint*o){ o[get_global_id(0)]=T[o[0]&7]; }
kernel void shuf(global uint*o){ size_t i=get_global_id(0); o[i]=intel_sub_group_shuffle(o[i],o[i+64]); }
kernel void sys(global atomic_int*f, global int*d){ d[0]=1; atomic_store_explicit(f,1,memory_order_release,memory_scope_all_svm_devices); }
kernel void irs(global int*o,int a,int b,int c){ int x=a*3+b, y=(b^c)+7, z=(a|c)>>2; o[0]=(x^y)+((x&y)|z); }
kernel void st(global int*o){ o[get_global_id(0)]=1; }
kernel void hist(global int*o){ atomic_inc(o); }
