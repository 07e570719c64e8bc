//! Throng.
fn main() {}
