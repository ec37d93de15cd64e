//! Speed yardstick for Quantus on one CPU thread: a loop over the reference crate's hash.
//!
//! Natively it prints hashes per second. As wasm, time `scan(count)`.

/// How many of `count` hashes begin with a zero byte.
#[unsafe(no_mangle)]
pub extern "C" fn scan(count: u32) -> u32 {
    let mut message = std::hint::black_box([7; 96]);
    let mut is_hit = |nonce: u32| {
        message[92..].copy_from_slice(&nonce.to_be_bytes());
        qp_poseidon_core::hash_squeeze_twice(&message)[0] == 0
    };
    (0..count).map(|nonce| u32::from(is_hit(nonce))).sum()
}

#[cfg(not(target_arch = "wasm32"))]
fn main() {
    let (count, began) = (100_000, std::time::Instant::now());
    std::hint::black_box(scan(count));
    println!("{:.0}", f64::from(count) / began.elapsed().as_secs_f64());
}
