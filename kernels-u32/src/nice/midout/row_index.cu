// One instruction gives the quad's offset in bytes. The compiler cancels the way from there to an index and back.
__device__ __forceinline__ unsigned intrinsic(unsigned word, unsigned weights, unsigned columns) {
    unsigned offset = __dp4a(word, 16 * weights, 16 * (columns & 7)) + 16 * (columns >> 3);
    __builtin_assume(offset % 16 == 0 && offset < 65536);
    return offset / 16;
}
