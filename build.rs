//! Decides whether the SIMD kernels are inlined whole.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(whole_kernels)");
    // Unoptimised, every temporary has a slot of its own. A whole kernel then overflows a worker's stack,
    // and has more locals than wasm allows.
    let is_optimised = var("OPT_LEVEL").is_ok_and(|level| level != "0");
    let is_wasm = var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32");
    if is_optimised && !is_wasm {
        println!("cargo::rustc-cfg=whole_kernels");
    }
}
