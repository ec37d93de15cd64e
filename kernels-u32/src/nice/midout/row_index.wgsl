// One instruction on most GPUs. The turn is a constant, which can go into the load.
fn intrinsic(word: u32, weights: u32, columns: u32) -> u32 {
    return dot4U8Packed(word, weights) + (columns & 7u) + (columns >> 3u);
}
