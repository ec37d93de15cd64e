// Moves elements to and from the layout of int8 tensor cores.
//
// A quad of threads has four hashes. Tensor cores want thread t of the quad to hold element t of each of them.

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

// Column i is two sums of bytes, and is worth 2^(16i). The last counts negatively. `FLIP` goes into both words.
// The rare carries are those of the last two lines.
template <u32 FLIP> INLINE u64 combine(const u32 *columns) {
    // The last column's top half is worth F - 1.
    u32 turned = __funnelshift_l(columns[3], columns[3], 16), difference, upper;
    u64 kept = join(columns[0] + (columns[3] >> 16), columns[2]) + ((u64)columns[1] << 16);
    asm("sub.cc.u32 %0, %2, %3; subc.u32 %1, %0, %4;"
        : "=r"(difference), "=r"(upper) : "r"(high(kept)), "r"(turned), "n"(FLIP));
    return join(low(kept) + difference - upper, upper);
}

// From the sums of bytes as the tensor cores leave them: by column, hash, and byte.
template <u32 FLIP> INLINE uint4 to_pair(const u32 *sums) {
    u32 columns[2][4];
#pragma unroll
    for (int at = 0; at < 8; at++) columns[at % 2][at / 2] = sums[2 * at] + (sums[2 * at + 1] << 8);
    u64 first = combine<FLIP>(columns[0]), second = combine<FLIP>(columns[1]);
    return {low(first), low(second), high(first), high(second)};
}

INLINE constexpr bool reads_tile(int step, int tile) {
    constexpr u32 tiles[] = TILES_IN_STEP;
    return tiles[step] >> tile & 1;
}
