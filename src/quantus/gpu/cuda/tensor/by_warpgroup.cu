// `cuda-hopper`, for sm_90a alone: four warps drive the tensor cores together, which read the weights from shared
// memory. There, `mma` holds up a warp's other instructions for about 7 cycles, and `wgmma` for less.
//
// The weights are copied once, so a block stays for the whole batch.

// The weights by step, tile, column, half of an element, and thread. Then the window's three tiles of values, which
// leaves registers for a fifth group of warps.
extern __shared__ __align__(128) uint4 matrices[];
constexpr u32 WEIGHT_ROWS = sizeof(FRAGMENTS) / sizeof(uint4), GROUP_THREADS = 128;

// A matrix is made of blocks of 8 rows of 16 bytes: those of the low words, and then those of the high ones.
// The values' are padded, to spread the threads over the memory's banks. All is counted in rows.
constexpr u32 WEIGHT_STRIDE = 16, VALUE_STRIDE = 18, PAIR_STRIDE = 8 * VALUE_STRIDE + 4;
static_assert(sizeof(uint4) * (WEIGHT_ROWS + THREADS / GROUP_THREADS * 6 * PAIR_STRIDE) == SHARED_BYTES);

INLINE u32 first_value_row(u32 group, u32 tile, u32 pair) {
    return WEIGHT_ROWS + ((group * 3 + tile) * 2 + pair) * PAIR_STRIDE;
}

INLINE u64 describe(u32 first_row, u32 stride) {
    return join((u32)__cvta_generic_to_shared(matrices) / sizeof(uint4) + (8 << 16) + first_row, stride);
}

INLINE void keep_values(Tile *, int tile, const u64 *own) {
    u32 group = threadIdx.x / GROUP_THREADS, warp = threadIdx.x / 32 % 4, quad = threadIdx.x % 32 / 4;
    u32 row = first_value_row(group, tile, threadIdx.x / 2 % 2) + (2 * warp + threadIdx.x % 2) * VALUE_STRIDE + quad;
    matrices[row] = {low(own[0]), low(own[1]), low(own[2]), low(own[3])};
    matrices[row + 8] = {high(own[0]), high(own[1]), high(own[2]), high(own[3])};
    asm volatile("fence.proxy.async.shared::cta; bar.sync %0, %1;" :: "r"(1 + group), "n"(GROUP_THREADS) : "memory");
}

#define MULTIPLY_BYTES(access, operands, ...) \
    asm volatile("wgmma.mma_async.sync.aligned.m64n32k32.s32.u8.u8 " \
        "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15}, " operands ";" \
        : access(sums[0]), access(sums[1]), access(sums[2]), access(sums[3]), access(sums[4]), access(sums[5]), \
          access(sums[6]), access(sums[7]), access(sums[8]), access(sums[9]), access(sums[10]), access(sums[11]), \
          access(sums[12]), access(sums[13]), access(sums[14]), access(sums[15]) \
        : __VA_ARGS__)
#define WORDS_OF(pair) "r"(pair.x), "r"(pair.y), "r"(pair.z), "r"(pair.w)

// Every step reads the first tile, which starts the sums afresh.
INLINE void start_sums(u32 *sums, int step, const Tile *window, u32 group, int pair) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        if (!reads_tile(step, tile)) continue;
        u64 weights = describe((step * TILES + tile) * 4 * WEIGHT_STRIDE, WEIGHT_STRIDE);
        if (tile == 0) {
            MULTIPLY_BYTES("=r", "{%16, %17, %18, %19}, %20, 0", WORDS_OF(window[tile].pairs[pair]), "l"(weights));
        } else if (tile < 3) {
            MULTIPLY_BYTES("+r", "{%16, %17, %18, %19}, %20, 1", WORDS_OF(window[tile].pairs[pair]), "l"(weights));
        } else {
            u64 values = describe(first_value_row(group, tile - 3, pair), VALUE_STRIDE);
            MULTIPLY_BYTES("+r", "%16, %17, 1", "l"(values), "l"(weights));
        }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all the sums that were started, but for the last `LATER` pairs'.
template <u32 FLIP, int LATER> INLINE uint4 finish_sums(u32 *sums) {
    asm volatile("wgmma.wait_group.sync.aligned %0;" :: "n"(LATER) : "memory");
    // Or the compiler would read them before the wait.
#pragma unroll
    for (int at = 0; at < 16; at++) asm volatile("" : "+r"(sums[at]) :: "memory");
    return to_pair<FLIP>(sums);
}

// A step's four linear forms of the window.
template <u32 FLIP> INLINE Tile forms(int step, const Tile *window) {
    u32 sums[2][16];
    // The shuffle shows the compiler that the whole warp has one value.
    u32 group = __shfl_sync(~0u, threadIdx.x / GROUP_THREADS, 0);
    start_sums(sums[0], step, window, group, 0);
    start_sums(sums[1], step, window, group, 1);
    return {finish_sums<FLIP, 1>(sums[0]), finish_sums<FLIP, 0>(sums[1])};
}

// Warps that have drifted apart are 4% slower.
INLINE void wait_for_other_warps() { __syncthreads(); }

INLINE void search_nonce(const u32 *input, u32 *output, u32 offset);

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) search_fast(const u32 *input, u32 *output) {
    // In the table, each thread's four words of a half lie together.
    for (u32 at = threadIdx.x; at < sizeof(FRAGMENTS) / 4; at += THREADS) {
        ((u32 *)matrices)[at] = FRAGMENTS[at / 128 * 128 + at % 32 * 4 + at / 32 % 4];
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
#pragma unroll 1
    for (u32 first = blockIdx.x * THREADS; first < input[IN_SIZE]; first += gridDim.x * THREADS) {
        search_nonce(input, output, first + threadIdx.x);
    }
}
