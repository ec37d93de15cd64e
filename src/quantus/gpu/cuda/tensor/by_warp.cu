// `cuda-tensor` and `cuda-blackwell`, for sm_80 and later: each warp drives the tensor cores by itself.

INLINE void multiply_bytes(u32 *sums, uint4 pair, u32 for_low_words, u32 for_high_words) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(pair.x), "r"(pair.y), "r"(pair.z), "r"(pair.w), "r"(for_low_words), "r"(for_high_words));
}

// A step's four linear forms of the window.
template <u32 FLIP> INLINE Tile forms(int step, const Tile *window) {
    u32 sums[2][16] = {};
#pragma unroll
    for (int half = 0; half < 2; half++) {
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            if (!reads_tile(step, tile)) continue;
            uint4 bytes = __ldg((const uint4 *)FRAGMENTS + ((step * TILES + tile) * 2 + half) * 32 + threadIdx.x % 32);
#pragma unroll
            for (int pair = 0; pair < 2; pair++) {
                multiply_bytes(sums[pair] + 8 * half, window[tile].pairs[pair], bytes.x, bytes.y);
                multiply_bytes(sums[pair] + 8 * half + 4, window[tile].pairs[pair], bytes.z, bytes.w);
            }
        }
    }
    return {to_pair<FLIP>(sums[0]), to_pair<FLIP>(sums[1])};
}

INLINE void keep_values(Tile *window, int tile, const u64 *own) { window[3 + tile] = to_tile(own); }

INLINE void wait_for_other_warps() {}

INLINE void search_nonce(const u32 *input, u32 *output, u32 offset);

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) search_fast(const u32 *input, u32 *output) {
    search_nonce(input, output, blockIdx.x * THREADS + threadIdx.x);
}
