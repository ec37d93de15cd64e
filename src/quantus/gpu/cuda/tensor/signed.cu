// Arithmetic on elements of two signed words, whose products have room to be added with no carry.
//
// A multiplication gives a * b / F^2, which is the shortest reduction. An S-box's six such divisions cancel, since
// F^6 = 1. Each product starts from a bias that makes it positive, and `biases.rs` makes the biases add up to zero,
// or to a round constant. Reducing ends by flipping the signs of two unsigned words, which takes 2^31 from each.
//
// A carry is dropped, and the hash is wrong, when the last small correction takes a word past either end.
// Each sum here has the form in which the assembler makes it of three-input additions.

constexpr u32 SIGN = 1u << 31;
constexpr u64 HALF = 1ull << 63;
// In the top word of every lane that goes into the external layer. A row sums to 28, which turns it into SIGN.
constexpr u32 SIGN_IN_ROW = SIGN / 4;

// low + high * F
struct Signed {
    u32 low, high;
};

// kept - (first + second) * F
struct Product {
    u64 kept;
    u32 first, second;
};

struct Bias {
    u64 bottom, top;
};

struct SquareBias {
    u64 half_cross, after;
};

INLINE u64 flipped(Signed x) { return join(x.low ^ SIGN, x.high ^ SIGN); }
INLINE Signed flipped(u64 x) { return {low(x) ^ SIGN, high(x) ^ SIGN}; }
INLINE Sum with_top(u64 x, u32 top) { return {low(x), high(x), top}; }
INLINE Sum twice(Sum x) { return {x.low << 1, __funnelshift_l(x.low, x.high, 1), __funnelshift_l(x.high, x.top, 1)}; }

#ifdef BY_WORDS
// Blackwell has a 64-bit addition, and the assembler would spend two moves on each operand to use it.
INLINE u64 plus(u64 x, u64 y) {
    u32 lower = low(x), upper = high(x);
    asm("add.cc.u32 %0, %0, %2; addc.u32 %1, %1, %3;" : "+r"(lower), "+r"(upper) : "r"(low(y)), "r"(high(y)));
    return join(lower, upper);
}

INLINE u64 minus(u64 x, u64 y) {
    u32 lower = low(x), upper = high(x);
    asm("sub.cc.u32 %0, %0, %2; subc.u32 %1, %1, %3;" : "+r"(lower), "+r"(upper) : "r"(low(y)), "r"(high(y)));
    return join(lower, upper);
}

INLINE Sum sum_of(Sum x, Sum y, Sum z) { return x + y + z; }
#else
INLINE u64 plus(u64 x, u64 y) { return x + y; }
INLINE u64 minus(u64 x, u64 y) { return x - y; }

INLINE Sum sum_of(Sum x, Sum y, Sum z) {
    u32 lower;
    u64 upper;
    asm("add.cc.u32 %0, %2, %3; addc.u64 %1, %5, %6; add.cc.u32 %0, %0, %4; addc.u64 %1, %1, %7;"
        : "=r"(lower), "=l"(upper)
        : "r"(x.low), "r"(y.low), "r"(z.low), "l"(join(x.high, x.top)), "l"(join(y.high, y.top)), "l"(join(z.high, z.top)));
    return {lower, low(upper), high(upper)};
}
#endif

// The top word is worth F - 1. It must be SIGN and a small number, and so flips both words.
INLINE Signed add_and_fold(Sum x, Sum y) {
    u32 lower, upper, folded;
    asm("add.cc.u32 %0, %3, %6; addc.cc.u32 %1, %4, %7; addc.u32 %2, %5, %8; add.u32 %2, %2, %1;"
        : "=r"(lower), "=r"(upper), "=r"(folded)
        : "r"(x.low), "r"(x.high), "r"(x.top), "r"(y.low), "r"(y.high), "r"(y.top));
    return {lower + upper - folded, folded};
}

// a * b + addend, for signed words.
INLINE u64 signed_product(u32 a, u32 b, u64 addend) {
    u32 lower = low(addend), upper = high(addend);
    asm("mad.lo.cc.s32 %0, %2, %3, %0; madc.hi.s32 %1, %2, %3, %1;" : "+r"(lower), "+r"(upper) : "r"(a), "r"(b));
    return join(lower, upper);
}

// Of the four words of a * b, divided by F^2, the first is worth -F and the second 1 - F.
INLINE Product product(Signed a, Signed b, Bias bias, u64 cross_bias = HALF) {
    u64 bottom = signed_product(a.low, b.low, bias.bottom);
    u64 cross = signed_product(a.low, b.high, signed_product(a.high, b.low, cross_bias));
    u32 second, third = low(bias.top), fourth = high(bias.top);
    asm("add.cc.u32 %0, %3, %4; madc.lo.cc.s32 %1, %5, %6, %1; madc.hi.s32 %2, %5, %6, %2;"
        : "=r"(second), "+r"(third), "+r"(fourth) : "r"(high(bottom)), "r"(low(cross)), "r"(a.high), "r"(b.high));
    return {plus(plus(join(third, fourth), high(cross)), second), low(bottom), second};
}

// The carries of the negated high word land straight in the low one. The result is 2^31 * (F - 1) too large.
INLINE Signed reduce(Product x) {
    u64 turned = plus(minus(join(x.first, low(x.kept)), join(high(x.kept), ~0u)), join(x.second, SIGN - 1));
    return {high(turned), low(x.kept) - high(turned) - low(turned)};
}

INLINE Sum to_sum(Product x) {
    u64 upper = minus(minus(join(high(x.kept), SIGN_IN_ROW - 2), join(x.first, ~0u)), join(x.second, ~0u));
    return {low(x.kept), low(upper), high(upper)};
}

INLINE Signed multiply(Signed a, Signed b) { return reduce(product(a, b, {HALF + 1, HALF}, HALF + SIGN)); }

// a^2 / F^2 is (high^2 + cross) - (low^2 + cross) * F, and each of those spans just 2^64.
INLINE Signed square(Signed a, SquareBias bias = {HALF / 4 + SIGN / 2, 0 - (u64)SIGN / 2}) {
    u64 cross = 2 * signed_product(a.low, a.high, bias.half_cross);
    u64 gained = signed_product(a.high, a.high, cross), lost = signed_product(a.low, a.low, cross);
    return reduce({plus(plus(gained, high(lost)), bias.after), low(lost), high(lost)});
}

INLINE Signed cube(Signed x) { return multiply(square(x), x); }

INLINE Product seventh_power(Signed x, Bias bias) { return product(square(cube(x)), x, bias); }
