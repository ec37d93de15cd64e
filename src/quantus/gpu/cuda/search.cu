// Two Poseidon2 permutations for each nonce, one nonce a thread. The tables and the places in the buffers
// come from `mod.rs`, with the round constants where `constants.rs` has moved them. The loops
// stay rolled, since small code is the faster.

template <bool EXACT> INLINE void external(u64 *state) {
    Sum mixed[LANES];
#pragma unroll
    for (int first = 0; first < LANES; first += 4) {
        u64 a = state[first], b = state[first + 1], c = state[first + 2], d = state[first + 3];
        Sum ab = widen(a) + widen(b), cd = widen(c) + widen(d), all = ab + cd;
        Sum with_b = all + widen(b), with_d = all + widen(d);
        mixed[first] = with_b + ab;
        mixed[first + 1] = with_b + twice(c);
        mixed[first + 2] = with_d + cd;
        mixed[first + 3] = with_d + twice(a);
    }
#pragma unroll
    for (int position = 0; position < 4; position++) {
        Sum across = mixed[position] + mixed[position + 4] + mixed[position + 8];
#pragma unroll
        for (int lane = position; lane < LANES; lane += 4) state[lane] = fold<EXACT>(mixed[lane] + across);
    }
}

// Each round starts the next one's S-box first, so that the other eleven products hide its latency.
template <bool EXACT> INLINE void partial_rounds(u64 *state) {
    constexpr u64 diagonal[LANES] = DIAGONAL, shifted[LANES] = SHIFTED_DIAGONAL;
    u64 boxed = sbox<EXACT>(state[0]);
#pragma unroll 1
    for (int round = 0; round < PARTIAL_ROUNDS; round++) {
        Sum sum = widen(IN_PARTIAL_SUM[round]);
#pragma unroll
        for (int lane = 1; lane < LANES; lane++) sum = sum + widen(state[lane]);
        u64 total = fold<EXACT>(sum + widen(boxed));

        state[0] = scale_and_add<EXACT>(boxed, diagonal[0], shifted[0], total);
        boxed = sbox<EXACT>(state[0]);
#pragma unroll
        for (int lane = 1; lane < LANES; lane++) {
            state[lane] = scale_and_add<EXACT>(state[lane], diagonal[lane], shifted[lane], total);
        }
    }
}

INLINE u32 swap_bytes(u32 word) { return __byte_perm(word, 0, 0x0123); }

// Lane 0 of the first squeeze.
template <bool EXACT> INLINE u64 first_lane(const u32 *input, u32 counter) {
    constexpr int line_slopes[LANES] = LINE_SLOPES, consecutive_slopes[LANES] = CONSECUTIVE_SLOPES;
    // Only the line is mined in the fast form.
    bool on_line = !EXACT || input[IN_ON_LINE];
    u64 state[LANES];
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        state[lane] = join(input[IN_STATE + 2 * lane], input[IN_STATE + 2 * lane + 1]);
        int slope = line_slopes[lane];
        if (!on_line) {
            u64 moved = product(swap_bytes(counter), consecutive_slopes[lane]);
            state[lane] = sbox<EXACT>(add<EXACT>(add<EXACT>(state[lane], moved), FIRST_INITIAL[lane]));
        } else if (slope != 0) {
            u64 moved = slope < 0 ? P - product(counter, -slope) : product(counter, slope);
            state[lane] = sbox<EXACT>(add<EXACT>(state[lane], moved));
        }
        state[lane] = add<EXACT>(state[lane], join(BEFORE_LAYER[0][lane].low, BEFORE_LAYER[0][lane].high));
    }

#pragma unroll 1
    for (int next = 1; next < EXTERNAL_LAYERS; next++) {
        external<EXACT>(state);
        if (next == SECOND_OPENING_LAYER) continue;
        if (AFTER_PARTIAL_ROUNDS >> next & 1) partial_rounds<EXACT>(state);
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) state[lane] = sbox<EXACT>(state[lane], BEFORE_LAYER[next][lane]);
    }
    // Of this one, the compiler keeps only what lane 0 needs.
    external<EXACT>(state);
    return state[0] >= P ? state[0] - P : state[0];
}

// The same report as `kernels-u32/src/quantus/frame.rs` makes.
template <bool EXACT> INLINE void search(const u32 *input, u32 *output) {
    u32 offset = blockIdx.x * THREADS + threadIdx.x;
    u64 lane = first_lane<EXACT>(input, input[IN_COUNTER] + offset);
    // The lane is written little-endian, and the hash is read big-endian.
    u64 top = join(swap_bytes(high(lane)), swap_bytes(low(lane)));

    bool counts = offset < input[IN_SIZE];
    u32 checksum = counts ? low(top) + high(top) : 0;
    if (offset / SAMPLE_SIZE == input[IN_SAMPLE]) atomicAdd(&output[OUT_SAMPLE_CHECKSUM], checksum);
    if (counts && top <= join(input[IN_TARGET + 1], input[IN_TARGET])) {
        u32 slot = atomicAdd(&output[OUT_LISTED], 1);
        if (slot < LIST_CAPACITY) output[OUT_LIST + slot] = offset;
    }

    u32 hashes = __popc(__ballot_sync(~0u, counts));
    for (int distance = 16; distance > 0; distance /= 2) checksum += __shfl_xor_sync(~0u, checksum, distance);
    if (threadIdx.x % 32 == 0) {
        atomicAdd(&output[OUT_HASHES], hashes);
        atomicAdd(&output[OUT_CHECKSUM], checksum);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) search_fast(const u32 *input, u32 *output) {
    search<false>(input, output);
}

// Its corrections need more registers.
extern "C" __global__ void __launch_bounds__(THREADS) search_exact(const u32 *input, u32 *output) {
    search<true>(input, output);
}
