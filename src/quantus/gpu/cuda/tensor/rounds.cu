// Two Poseidon2 permutations for each nonce of the line, one nonce a thread. An S-box's output goes into the next
// linear layer unreduced. `forms.rs` has the method of the partial rounds.

INLINE void external(const Sum *boxed, Signed *state) {
    Sum mixed[LANES];
#pragma unroll
    for (int first = 0; first < LANES; first += 4) {
        Sum a = boxed[first], b = boxed[first + 1], c = boxed[first + 2], d = boxed[first + 3];
        Sum ab = a + b, cd = c + d, with_b = sum_of(ab, cd, b), with_d = sum_of(ab, cd, d);
        mixed[first] = with_b + ab;
        mixed[first + 1] = with_b + twice(c);
        mixed[first + 2] = with_d + cd;
        mixed[first + 3] = with_d + twice(a);
    }
#pragma unroll
    for (int position = 0; position < 4; position++) {
        Sum across = sum_of(mixed[position], mixed[position + 4], mixed[position + 8]);
#pragma unroll
        for (int lane = position; lane < LANES; lane += 4) state[lane] = add_and_fold(mixed[lane], across);
    }
}

INLINE Signed plus(Product x, u64 form) { return add_and_fold(to_sum(x), with_top(form, SIGN - SIGN_IN_ROW)); }

// From a block's four forms, its four values for the window.
INLINE void do_block(int block, const u64 *k, u64 *values) {
    const Bias *biases = BLOCK_BIASES[block];
    Signed x0 = add_and_fold(widen(k[0]), with_top(BLOCK_FIRSTS[block], SIGN));
    Signed x1 = plus(seventh_power(x0, biases[0]), k[1]), last = x1;
    values[0] = flipped(x1), values[1] = 1, values[2] = 0;
    if (block < ROUND_BLOCKS - 1) {
        Signed x2 = plus(product(square(cube(x1), PLUS_C1), x1, biases[1]), k[2]);
        // c3 * x1 is so small that it can join the biases.
        Bias bias = {signed_product(x1.low, SMALL_FACTOR, biases[2].bottom), biases[2].top};
        last = plus(product(square(cube(x2), PLUS_C2), x2, bias, signed_product(x1.high, SMALL_FACTOR, HALF)), k[3]);
        values[1] = flipped(x2), values[2] = flipped(last);
    }
    // This order has the shorter chain.
    Signed squared = square(last);
    values[3] = flipped(multiply(multiply(squared, last), square(squared)));
}

INLINE void external_and_partial_rounds(const Sum *boxed, Signed *state) {
    Tile window[TILES] = {};
    u64 own[LANES];
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        u32 top = boxed[lane].top - SIGN_IN_ROW;
        own[lane] = join(boxed[lane].low - top, boxed[lane].high + top);
    }
#pragma unroll
    for (int tile = 0; tile < 3; tile++) window[tile] = to_tile(own + 4 * tile);

#pragma unroll
    for (int block = 0; block < ROUND_BLOCKS; block++) {
        u64 k[4], values[4];
        window[block % 3] = forms<0>(block, window);
        to_own(window[block % 3], k);
        do_block(block, k, values);
        keep_values(window, block % 3, values);
    }

#pragma unroll
    for (int tile = 0; tile < 2; tile++) {
        window[tile] = forms<0>(ROUND_BLOCKS + tile, window);
        to_own(window[tile], own + 4 * tile);
    }
    // No later step reads these, so their signs can be flipped at once.
    to_own(forms<SIGN>(ROUND_BLOCKS + 2, window), own + 8);
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        state[lane] = lane < 8 ? flipped(own[lane]) : Signed{low(own[lane]), high(own[lane])};
    }
}

// The host has done the S-boxes of the lanes that do not move.
INLINE void first_sboxes(const u32 *input, u32 counter, Sum *boxed) {
    constexpr int slopes[LANES] = LINE_SLOPES;
    constexpr u64 SIGNS = HALF + SIGN;
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        Sum opening = {input[IN_STATE + 2 * lane], input[IN_STATE + 2 * lane + 1], 0};
        int slope = slopes[lane];
        if (slope == 0) {
            boxed[lane] = opening + with_top(FIRST_LAYER[lane], SIGN_IN_ROW);
        } else {
            u64 moved = slope < 0 ? SIGNS - product(counter, -slope) : SIGNS + product(counter, slope);
            boxed[lane] = to_sum(seventh_power(add_and_fold(opening, with_top(moved, SIGN)), LAYER_BIASES[0][lane]));
        }
    }
}

INLINE void search_nonce(const u32 *input, u32 *output, u32 offset) {
    Sum boxed[LANES];
    Signed state[LANES];
    first_sboxes(input, input[IN_COUNTER] + offset, boxed);
    external(boxed, state);

#pragma unroll 1
    for (int layer = 1;; layer++) {
        if (layer == SECOND_OPENING_LAYER) {
#pragma unroll
            for (int lane = 0; lane < LANES; lane++) boxed[lane] = with_top(flipped(state[lane]), SIGN_IN_ROW);
        } else {
#pragma unroll
            for (int lane = 0; lane < LANES; lane++) {
                boxed[lane] = to_sum(seventh_power(state[lane], LAYER_BIASES[layer][lane]));
            }
        }
        if (layer == EXTERNAL_LAYERS - 1) break;
        if (AFTER_PARTIAL_ROUNDS >> (layer + 1) & 1) {
            external_and_partial_rounds(boxed, state);
        } else {
            wait_for_other_warps();
            external(boxed, state);
        }
    }
    // Of this one, the compiler keeps only what lane 0 needs.
    external(boxed, state);
    report(input, output, offset, flipped(state[0]));
}
