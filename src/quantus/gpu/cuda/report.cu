// The same report as `kernels-u32/src/quantus/frame.rs` makes. The places in the buffers come from `mod.rs`.

INLINE u32 swap_bytes(u32 word) { return __byte_perm(word, 0, 0x0123); }

// Takes lane 0 of the first squeeze. The whole warp calls this, even past the batch's end.
INLINE void report(const u32 *input, u32 *output, u32 offset, u64 lane) {
    if (lane >= P) lane -= P;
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
