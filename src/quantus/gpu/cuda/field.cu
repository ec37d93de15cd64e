// Arithmetic modulo p = F^2 - F + 1, where F = 2^32, so that F^2 = F - 1 and F^3 = -1.
// An element is any 64-bit number, reduced or not.
//
// Where EXACT is false, a carry that comes about once in 2^31 operations is dropped, and the hash is wrong.
// Carry chains are PTX, because that is the only form that the assembler fuses with the multiplications.

// F - 1: what a carry out of 64 bits is worth.
constexpr u64 EPSILON = 0xffffffff;

// Two words that gain a * b and do not overflow. The assembler would split `mad.wide` into three instructions.
INLINE void accumulate(u32 &low, u32 &high, u32 a, u32 b) {
    asm("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.u32 %1, %2, %3, %1;" : "+r"(low), "+r"(high) : "r"(a), "r"(b));
}

// The same, with the overflow added to `carry`.
INLINE void accumulate(u32 &low, u32 &high, u32 &carry, u32 a, u32 b) {
    asm("mad.lo.cc.u32 %0, %3, %4, %0; madc.hi.cc.u32 %1, %3, %4, %1; addc.u32 %2, %2, 0;"
        : "+r"(low), "+r"(high), "+r"(carry) : "r"(a), "r"(b));
}

INLINE Sum twice(u64 x) { return {low(x) << 1, __funnelshift_l(low(x), high(x), 1), high(x) >> 31}; }

// The top word is under 32. The rare carry is that of adding it to the high word.
template <bool EXACT> INLINE u64 fold(Sum x) {
    u32 l = x.low, h = x.high;
    asm("sub.cc.u32 %0, %0, %2; subc.u32 %1, %1, 0; add.u32 %1, %1, %2;" : "+r"(l), "+r"(h) : "r"(x.top));
    u64 folded = join(l, h);
    return EXACT && folded < join(x.low, x.high) ? folded + EPSILON : folded;
}

template <bool EXACT> INLINE u64 add(u64 x, u64 y) { return fold<EXACT>(widen(x) + widen(y)); }

// The words of a product make (w0 - w2 - w3) + (w1 + w2)F. Where w3 is F - 1, w1 + w2 does not carry.
// The rare borrow is that of the subtraction.
template <bool EXACT> INLINE u64 reduce(u32 w0, u32 w1, u32 w2, u32 w3) {
    asm("add.cc.u32 %0, %0, %2; addc.u32 %0, %0, 0; addc.u32 %1, %1, 0;" : "+r"(w1), "+r"(w3) : "r"(w2));
    u64 gains = join(w0, w1), reduced = gains - w2 - w3;
    return EXACT && reduced > gains ? reduced - EPSILON : reduced;
}

// bottom + middle * F + a * b * F^2
template <bool EXACT> INLINE u64 finish_product(u64 bottom, Sum middle, u32 a, u32 b) {
    asm("add.cc.u32 %0, %0, %3; madc.lo.cc.u32 %1, %4, %5, %1; madc.hi.u32 %2, %4, %5, %2;"
        : "+r"(middle.low), "+r"(middle.high), "+r"(middle.top) : "r"(high(bottom)), "r"(a), "r"(b));
    return reduce<EXACT>(low(bottom), middle.low, middle.high, middle.top);
}

// bottom + (the cross terms of a * b) * F + top * F^2. The assembler adds two carries in one instruction, but
// only within one block. The rare carries are those of the last line.
INLINE u64 with_cross_terms(u64 bottom, u64 top, u64 a, u64 b) {
    u64 cross = product(low(a), high(b));
    u32 cross_low = low(cross), cross_high = high(cross), w2, w3, middle, over;
    asm("{ .reg .u64 sum, term;"
        "mad.lo.cc.u32 %4, %9, %10, %4; madc.hi.cc.u32 %5, %9, %10, %5; addc.u32 %1, %8, 0;"
        "add.cc.u32 %0, %5, %7;"
        "cvt.u64.u32 sum, %6; cvt.u64.u32 term, %4; add.u64 sum, sum, term;"
        "cvt.u64.u32 term, %0; add.u64 sum, sum, term; mov.b64 {%2, %3}, sum;"
        "addc.u32 %1, %1, %3; }"
        : "=r"(w2), "=r"(w3), "=r"(middle), "=r"(over), "+r"(cross_low), "+r"(cross_high)
        : "r"(high(bottom)), "r"(low(top)), "r"(high(top)), "r"(high(a)), "r"(low(b)));
    return join(low(bottom), middle + over) - w2 - w3;
}

INLINE u64 reduce(u128 x) { return reduce<true>(x, x >> 32, x >> 64, x >> 96); }

template <bool EXACT> INLINE u64 multiply_add(u64 a, u64 b, u64 addend) {
    // With b below p, the sum is below p * F^2, as `reduce` needs.
    if (EXACT) return reduce((u128)a * (b >= P ? b - P : b) + addend);
    // The addend's carry goes straight into the top product.
    u32 w0, w1, w2, w3;
    asm("mad.lo.cc.u32 %0, %4, %6, %8; madc.hi.cc.u32 %1, %4, %6, %9;"
        "madc.lo.cc.u32 %2, %5, %7, 0; madc.hi.u32 %3, %5, %7, 0;"
        : "=r"(w0), "=r"(w1), "=r"(w2), "=r"(w3)
        : "r"(low(a)), "r"(high(a)), "r"(low(b)), "r"(high(b)), "r"(low(addend)), "r"(high(addend)));
    return with_cross_terms(join(w0, w1), join(w2, w3), a, b);
}

template <bool EXACT> INLINE u64 multiply(u64 a, u64 b) {
    if (EXACT) return reduce((u128)a * b);
    return with_cross_terms(product(low(a), low(b)), product(high(a), high(b)), a, b);
}

template <bool EXACT> INLINE u64 square(u64 a) {
    return finish_product<EXACT>(product(low(a), low(a)), twice(product(low(a), high(a))), high(a), high(a));
}

// x^7 + addend
template <bool EXACT> INLINE u64 sbox(u64 x, u64 addend) {
    u64 x2 = square<EXACT>(x);
    return multiply_add<EXACT>(multiply<EXACT>(x2, x), square<EXACT>(x2), addend);
}

// x * d + addend, for a constant d below p whose `shifted` is d * F mod p.
template <bool EXACT> INLINE u64 scale_and_add(u64 x, u64 d, u64 shifted, u64 addend) {
    if (EXACT) return multiply_add<true>(x, d, addend);
    // low(x) * d + high(x) * shifted, as a + bF. Most constants are too small to overflow a column.
    u32 a0 = low(addend), a1 = 0, b0 = high(addend), b1 = 0, taken;
    accumulate(a0, a1, low(x), low(d));
    accumulate(b0, b1, low(x), high(d));
    // The high word of b is worth F - 1, and its overflow -1.
    if ((u64)high(d) + high(shifted) < EPSILON) accumulate(b0, b1, high(x), high(shifted)), taken = b1;
    else asm("mad.lo.cc.u32 %0, %3, %4, %0; madc.hi.cc.u32 %1, %3, %4, %1; addc.u32 %2, %1, 0;"
             : "+r"(b0), "+r"(b1), "=r"(taken) : "r"(high(x)), "r"(high(shifted)));
    if ((u64)low(d) + low(shifted) < EPSILON) {
        accumulate(a0, a1, high(x), low(shifted));
        u64 middle = (u64)a1 + b0 + b1;
        return join(a0, low(middle) + high(middle)) - (taken + high(middle));
    }

    // The same, with an overflow of a that is worth F - 1. Only in one block does it take no instruction.
    u32 middle, over;
    asm("{ .reg .u64 sum, term;"
        "mad.lo.cc.u32 %0, %7, %8, %0; madc.hi.cc.u32 %1, %7, %8, %1;"
        "cvt.u64.u32 sum, %1; cvt.u64.u32 term, %5; add.u64 sum, sum, term;"
        "cvt.u64.u32 term, %6; add.u64 sum, sum, term; mov.b64 {%3, %4}, sum;"
        "addc.u32 %2, %2, %4; addc.u32 %3, %3, 0; }"
        : "+r"(a0), "+r"(a1), "+r"(taken), "=r"(middle), "=r"(over)
        : "r"(b0), "r"(b1), "r"(high(x)), "r"(low(shifted)));
    return join(a0, middle + over) - taken;
}
