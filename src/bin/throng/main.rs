//! Throng.
fn main(){}
