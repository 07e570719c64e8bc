//! Every test, in one binary because Bevy is slow to link.

mod lab;
mod maps;
