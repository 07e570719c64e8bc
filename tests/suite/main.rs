//! Every test, in one binary because Bevy is slow to link.

#[cfg(feature = "assets")]
mod assets;
mod bodies;
#[cfg(feature = "cli")]
mod cli;
mod combat;
mod crowds;
mod game;
mod golden;
mod lab;
mod levels;
mod maps;
mod planning;
mod plugin;
mod random_games;
mod saves;
mod scenario;
