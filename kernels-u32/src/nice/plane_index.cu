// One instruction gives the plane's address. The compiler cancels the way from there to an index and back.
__device__ __forceinline__ unsigned intrinsic(unsigned word, unsigned byte, unsigned thread) {
    extern __shared__ __align__(4) unsigned char dynamic_shared_mem[];
    unsigned start = __cvta_generic_to_shared(dynamic_shared_mem), first = start + 4 * thread;
    unsigned weights = 4 * 64 << 16 * (byte % 2);
    unsigned offset = (byte < 2 ? __dp2a_lo(weights, word, first) : __dp2a_hi(weights, word, first)) - start;
    __builtin_assume(offset % 4 == 0);
    return offset / 4;
}
