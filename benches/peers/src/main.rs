//! Times Throng beside other crates, on the same work and on one thread.
//!
//! `cargo run --release -- crowd` steps the field scene, and `-- routes FILE.map…` plans on Moving
//! AI maps that have their `.map.scen` beside them.

#[path = "../../common/mod.rs"]
mod common;
mod crowd;
mod routes;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [job] if job == "crowd" => crowd::compare(),
        [job, maps @ ..] if job == "routes" && !maps.is_empty() => routes::compare(maps),
        _ => {
            eprintln!("usage: throng-peers crowd | throng-peers routes FILE.map…");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
