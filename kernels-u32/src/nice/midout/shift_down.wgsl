fn intrinsic(lower: u32, upper: u32, distance: u32) -> u32 {
    return select(0u, select(upper, lower, distance < 32u) >> (distance & 31u), distance < 64u);
}
