//! A run's futures live on the main thread's stack. Windows makes that 1 or 2 MiB, where other systems give 8.

const STACK_BYTES: u32 = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=src/cli/build.rs");
    let target = std::env::var("TARGET").expect("Cargo sets it");
    if target.ends_with("-windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}");
    } else if target.contains("-windows-") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}");
    }
}
