// One instruction gives the quad's address. The compiler cancels the way from there to an index and back.
__device__ __forceinline__ unsigned intrinsic(unsigned word, unsigned weights, unsigned columns) {
    extern __shared__ __align__(16) unsigned char dynamic_shared_mem[];
    unsigned start = __cvta_generic_to_shared(dynamic_shared_mem);
    unsigned offset = __dp4a(word, 16 * weights, start + 16 * (columns & 7)) - start + 16 * (columns >> 3);
    __builtin_assume(offset % 16 == 0 && offset < 65536);
    return offset / 16;
}
