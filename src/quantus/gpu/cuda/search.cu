// Two Poseidon2 permutations for each nonce, one nonce a thread. The tables and the places in the buffers
// come from `mod.rs`, with the round constants where `constants.rs` has moved them. The loops
// stay rolled, since small code is the faster.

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
            state[lane] = sbox<EXACT>(add<EXACT>(add<EXACT>(state[lane], moved), FIRST_INITIAL[lane]), 0);
        } else if (slope != 0) {
            u64 moved = slope < 0 ? P - product(counter, -slope) : product(counter, slope);
            state[lane] = sbox<EXACT>(add<EXACT>(state[lane], moved), 0);
        }
        state[lane] = add<EXACT>(state[lane], BEFORE_LAYER[0][lane]);
    }

#pragma unroll 1
    for (int next = 1; next < EXTERNAL_LAYERS; next++) {
        bool has_partial_rounds = AFTER_PARTIAL_ROUNDS >> next & 1;
#ifdef TENSOR
        if (has_partial_rounds) external_and_partial_rounds(state);
        else external<EXACT>(state);
#else
        external<EXACT>(state);
        if (has_partial_rounds) partial_rounds<EXACT>(state);
#endif
        if (next == SECOND_OPENING_LAYER) continue;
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

#ifndef TENSOR
// Its corrections need more registers.
extern "C" __global__ void __launch_bounds__(THREADS) search_exact(const u32 *input, u32 *output) {
    search<true>(input, output);
}
#endif
