// Poseidon2's linear layers and partial rounds, for a state that one thread holds.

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
    u64 boxed = sbox<EXACT>(state[0], AFTER_PARTIAL_SBOX[0]);
#pragma unroll 1
    for (int round = 1; round <= PARTIAL_ROUNDS; round++) {
        Sum sum = widen(state[1]);
#pragma unroll
        for (int lane = 2; lane < LANES; lane++) sum = sum + widen(state[lane]);
        u64 total = fold<EXACT>(sum + widen(boxed));

        state[0] = scale_and_add<EXACT>(boxed, diagonal[0], shifted[0], total);
        boxed = sbox<EXACT>(state[0], AFTER_PARTIAL_SBOX[round]);
#pragma unroll
        for (int lane = 1; lane < LANES; lane++) {
            state[lane] = scale_and_add<EXACT>(state[lane], diagonal[lane], shifted[lane], total);
        }
    }
}
