// Every thread has read the same value, so only the barrier is needed.
__device__ __forceinline__ unsigned uniform_value(unsigned value, unsigned, unsigned) {
    __syncthreads();
    return value;
}
