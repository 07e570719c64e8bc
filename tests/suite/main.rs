//! Every test, in one binary because Bevy is slow to link.

#[cfg(feature = "assets")]
mod assets;
#[cfg(feature = "cli")]
mod cli;
mod lab;
mod maps;
mod scenario;
