// `chains.rs` puts IS_ALU and ADD_PRODUCTS before this.

typedef unsigned int u32;

struct Input { u32 first_lane, end_lane, last_lane, steps, seed; };

constexpr u32 K = 0x9e3779b1;

__device__ u32 rotate(u32 word, u32 bits) { return word << bits | word >> (32 - bits); }

template <typename Byte> __device__ u32 products(u32 x, u32 y) {
    int sum = 0;
    for (int shift = 0; shift < 32; shift += 8) sum += Byte(x >> shift) * Byte(y >> shift);
    return sum;
}

extern "C" __global__ void search(const Input *given, u32 *output) {
    Input input = *given;
    u32 lane = input.first_lane + blockIdx.x * blockDim.x + threadIdx.x;
    if (lane >= input.end_lane) return;
    u32 x = lane * K ^ input.seed, y = lane + rotate(input.seed, 16), sum = 0;
    for (u32 step = 0; step < input.steps; step++) {
        if (IS_ALU) {
            x = x * K + rotate(y, 7);
            y = (y ^ x) + step;
        } else {
            sum = ADD_PRODUCTS(sum, x, y);
            x = x * K + sum;
            y = rotate(y, 7) ^ (sum + step);
        }
    }
    if (lane == 0) output[0] = x, output[1] = y, output[2] = sum;
    if (lane == input.last_lane) output[3] = x, output[4] = y, output[5] = sum;
    // Any lane might write, so the compiler cannot skip the others.
    if ((x ^ y) == input.seed) output[6] = sum;
}
