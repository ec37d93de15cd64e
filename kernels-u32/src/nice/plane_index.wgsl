// One instruction on most GPUs, and not one of the shifts and masks that the stepping keeps busy.
fn intrinsic(word: u32, weights: u32, column: u32) -> u32 {
    return dot4U8Packed(word, weights) + column;
}
