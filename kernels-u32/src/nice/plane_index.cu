// One instruction gives the plane's address. The compiler cancels the way from there to an index and back.
__device__ __forceinline__ unsigned intrinsic(unsigned word, unsigned weights, unsigned column) {
    extern __shared__ __align__(4) unsigned char dynamic_shared_mem[];
    unsigned start = __cvta_generic_to_shared(dynamic_shared_mem), first = start + 4 * column;
    // In bytes, a weight needs 16 bits.
    unsigned both = weights | weights >> 16, pair = 4 * (both & 0xff | (both & 0xff00) << 8);
    unsigned offset = (weights >> 16 ? __dp2a_hi(pair, word, first) : __dp2a_lo(pair, word, first)) - start;
    __builtin_assume(offset % 4 == 0);
    return offset / 4;
}
