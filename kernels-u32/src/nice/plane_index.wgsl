// One instruction on most GPUs, and not one of the shifts and masks that the stepping keeps busy.
fn intrinsic(word: u32, byte: u32, thread: u32) -> u32 {
    return dot4U8Packed(word, 64u << (8u * byte)) + thread;
}
