// In PTX a shift by 64 or more gives 0. In C it is undefined.
__device__ __forceinline__ unsigned intrinsic(unsigned lower, unsigned upper, unsigned distance) {
    unsigned long long shifted;
    asm("shr.u64 %0, %1, %2;" : "=l"(shifted) : "l"((unsigned long long)upper << 32 | lower), "r"(distance));
    return shifted;
}
