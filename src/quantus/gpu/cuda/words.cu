// What both forms of the arithmetic are made of. F is 2^32, and p is F^2 - F + 1.

typedef unsigned int u32;
typedef unsigned long long u64;
typedef unsigned __int128 u128;
#define INLINE __device__ __forceinline__

constexpr u64 P = 0xffffffff00000001;

INLINE u32 low(u64 x) { return x; }
INLINE u32 high(u64 x) { return x >> 32; }

INLINE u64 join(u32 low, u32 high) {
    u64 x;
    asm("mov.b64 %0, {%1, %2};" : "=l"(x) : "r"(low), "r"(high));
    return x;
}

INLINE u64 product(u32 a, u32 b) {
    u64 x;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(x) : "r"(a), "r"(b));
    return x;
}

// A sum of elements in 96 bits, which defers their carries.
struct Sum {
    u32 low, high, top;
};

INLINE Sum widen(u64 x) { return {low(x), high(x), 0}; }

INLINE Sum operator+(Sum x, Sum y) {
    Sum sum;
    asm("add.cc.u32 %0, %3, %6; addc.cc.u32 %1, %4, %7; addc.u32 %2, %5, %8;"
        : "=r"(sum.low), "=r"(sum.high), "=r"(sum.top)
        : "r"(x.low), "r"(x.high), "r"(x.top), "r"(y.low), "r"(y.high), "r"(y.top));
    return sum;
}
