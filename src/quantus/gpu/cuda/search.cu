// Two Poseidon2 permutations for each nonce, one nonce a thread. The round constants are where `constants.rs` has
// moved them. The loops stay rolled, since small code is the faster.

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
        external<EXACT>(state);
        if (has_partial_rounds) partial_rounds<EXACT>(state);
        if (next == SECOND_OPENING_LAYER) continue;
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) state[lane] = sbox<EXACT>(state[lane], BEFORE_LAYER[next][lane]);
    }
    // Of this one, the compiler keeps only what lane 0 needs.
    external<EXACT>(state);
    return state[0];
}

template <bool EXACT> INLINE void search(const u32 *input, u32 *output) {
    u32 offset = blockIdx.x * THREADS + threadIdx.x;
    report(input, output, offset, first_lane<EXACT>(input, input[IN_COUNTER] + offset));
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) search_fast(const u32 *input, u32 *output) {
    search<false>(input, output);
}

// Its corrections need more registers.
extern "C" __global__ void __launch_bounds__(THREADS) search_exact(const u32 *input, u32 *output) {
    search<true>(input, output);
}
