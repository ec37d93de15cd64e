// The linear part of the partial rounds on int8 tensor cores, for sm_80 and later. `tensor.rs` has the method.
//
// A quad of threads has four hashes. Tensor cores want thread t of the quad to hold element t of each of them.
#define TENSOR

// Four elements of a quad's hashes. A pair has the low words of two hashes, and then their high words.
struct Tile {
    uint4 pairs[2];
};

// A warp's room for passing words within its quads, by half of an element, thread of the quad, and quad.
// Two rows of padding spread the threads over the memory's banks.
__shared__ uint4 exchange[THREADS / 32][2][4][8 + 2];

INLINE uint4 *exchange_row(u32 half, u32 thread, u32 quad) { return &exchange[threadIdx.x / 32][half][thread][quad]; }
INLINE uint4 *own_row(u32 half) { return exchange_row(half, threadIdx.x % 4, threadIdx.x % 32 / 4); }

// Thread 8i + q names a row, whose four words become word i of the threads of quad q.
INLINE uint4 deal(const uint4 *row) {
    uint4 words;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
        : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
        : "r"((u32)__cvta_generic_to_shared(row)) : "memory");
    return words;
}

// Volatile, or the assembler would move the words about to make one wider store of two.
INLINE void store_two(uint4 *row, u32 pair, u32 first, u32 second) {
    asm volatile("st.volatile.shared.v2.u32 [%0], {%1, %2};"
        :: "r"((u32)__cvta_generic_to_shared(row) + 8 * pair), "r"(first), "r"(second) : "memory");
}

INLINE Tile to_tile(const u64 *own) {
    __syncwarp();
    *own_row(0) = {low(own[0]), low(own[1]), low(own[2]), low(own[3])};
    *own_row(1) = {high(own[0]), high(own[1]), high(own[2]), high(own[3])};
    __syncwarp();
    u32 half = threadIdx.x / 16 % 2, hash = threadIdx.x / 8 % 2, quad = threadIdx.x % 8;
    return {deal(exchange_row(half, hash, quad)), deal(exchange_row(half, 2 + hash, quad))};
}

INLINE void to_own(Tile tile, u64 *own) {
    __syncwarp();
#pragma unroll
    for (int pair = 0; pair < 2; pair++) {
        store_two(own_row(0), pair, tile.pairs[pair].x, tile.pairs[pair].y);
        store_two(own_row(1), pair, tile.pairs[pair].z, tile.pairs[pair].w);
    }
    __syncwarp();
#pragma unroll
    for (int first = 0; first < 4; first += 2) {
        uint4 words = deal(exchange_row(threadIdx.x / 8 % 2, first + threadIdx.x / 16 % 2, threadIdx.x % 8));
        own[first] = join(words.x, words.y), own[first + 1] = join(words.z, words.w);
    }
}

INLINE void multiply_bytes(u32 *sums, uint4 pair, u32 for_low_words, u32 for_high_words) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(pair.x), "r"(pair.y), "r"(pair.z), "r"(pair.w), "r"(for_low_words), "r"(for_high_words));
}

// Column i is worth 2^(16i).
INLINE u64 combine(const u32 *columns) {
    Sum odd = {columns[1] << 16, __funnelshift_l(columns[1], columns[3], 16), columns[3] >> 16};
    Sum sum = Sum{columns[0], columns[2], 0} + odd;
    return reduce<false>(sum.low, sum.high, sum.top, 0);
}

// Four linear forms of the first `count` tiles. A sum of bytes is at most 192 * 255^2, so two fit in one column.
INLINE Tile forms(int step, const Tile *window, int count) {
    u32 columns[4][4];
#pragma unroll
    for (int half = 0; half < 2; half++) {
        u32 sums[2][2][4] = {};
#pragma unroll
        for (int tile = 0; tile < count; tile++) {
            uint4 bytes = __ldg((const uint4 *)FRAGMENTS + ((step * TILES + tile) * 2 + half) * 32 + threadIdx.x % 32);
#pragma unroll
            for (int pair = 0; pair < 2; pair++) {
                multiply_bytes(sums[pair][0], window[tile].pairs[pair], bytes.x, bytes.y);
                multiply_bytes(sums[pair][1], window[tile].pairs[pair], bytes.z, bytes.w);
            }
        }
#pragma unroll
        for (int hash = 0; hash < 4; hash++) {
#pragma unroll
            for (int column = 0; column < 2; column++) {
                const u32 *two = sums[hash / 2][column] + hash % 2 * 2;
                columns[hash][2 * half + column] = two[0] + (two[1] << 8);
            }
        }
    }
    Tile result;
#pragma unroll
    for (int pair = 0; pair < 2; pair++) {
        u64 first = combine(columns[2 * pair]), second = combine(columns[2 * pair + 1]);
        result.pairs[pair] = {low(first), low(second), high(first), high(second)};
    }
    return result;
}

// x * factor + addend, for a factor under 32.
INLINE u64 small_multiply_add(u64 x, u32 factor, u64 addend) {
    Sum sum = widen(addend);
    accumulate(sum.low, sum.high, sum.top, low(x), factor);
    accumulate(sum.high, sum.top, high(x), factor);
    return fold<false>(sum);
}

INLINE void external_and_partial_rounds(u64 *state) {
    constexpr u64 lags[3] = LAGS;
    constexpr int ROUND_BLOCKS = (PARTIAL_ROUNDS + 3) / 4;
    Tile window[TILES];
#pragma unroll
    for (int tile = 0; tile < 3; tile++) window[tile] = to_tile(state + 4 * tile);

#pragma unroll
    for (int block = 0; block < ROUND_BLOCKS; block++) {
        u64 inputs[4], outputs[4] = {};
        window[block % 3] = forms(block, window, min(3 + block, TILES));
        to_own(window[block % 3], inputs);
#pragma unroll
        for (int round = 0; round < min(4, PARTIAL_ROUNDS - 4 * block); round++) {
            u64 x = inputs[round];
            if (round >= 3) x = multiply_add<false>(outputs[round - 3], lags[2], x);
            if (round >= 2) x = small_multiply_add(outputs[round - 2], lags[1], x);
            if (round >= 1) x = multiply_add<false>(outputs[round - 1], lags[0], x);
            outputs[round] = sbox<false>(x, AFTER_PARTIAL_SBOX[4 * block + round]);
        }
        window[3 + block % 3] = to_tile(outputs);
    }
#pragma unroll
    for (int tile = 0; tile < 3; tile++) to_own(forms(ROUND_BLOCKS + tile, window, TILES), state + 4 * tile);
}
