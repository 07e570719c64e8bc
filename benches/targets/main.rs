//! Measures the whole plugin against the project's targets, and prints one Markdown table.

#[path = "../common/mod.rs"]
mod common;
mod crowd;
mod edits;
mod files;
mod growth;
mod levels;
mod routes;
mod saves;
mod table;

use std::path::PathBuf;

use clap::Parser;
use common::map::Map;
use throng::maps::generate::Kind;

#[derive(Parser)]
struct Options {
    /// Run only the groups whose names hold any of these
    filters: Vec<String>,
    /// A folder of Moving AI maps with TheFrozenSea.map and its .scen [default: generate a map]
    #[arg(long, value_name = "FOLDER")]
    maps: Option<PathBuf>,
    /// A 3D level [default: the castle]
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Set by `cargo bench`. Without it, as under `cargo test`, the groups are only listed
    #[arg(long)]
    bench: bool,
}

impl Options {
    /// A map of 1024² cells, with `count` random trips.
    fn large_map(&self, count: usize) -> Map {
        match &self.maps {
            Some(folder) => Map::load(&folder.join("TheFrozenSea.map"), 1).with_random_trips(count),
            None => Map::generate(Kind::Rooms, 1024, count),
        }
    }
}

type Group = (&'static str, fn(&Options));

const GROUPS: [Group; 25] = [
    // First, while the allocator has no freed memory to hand out again.
    ("crowd/memory", crowd::memory),
    ("crowd/field", crowd::field),
    ("crowd/threads", crowd::threads),
    ("crowd/packed", crowd::packed),
    ("crowd/resting", crowd::resting),
    ("crowd/far", crowd::far),
    ("crowd/wanderers", crowd::wanderers),
    ("crowd/battle", crowd::battle),
    ("crowd/bodies", crowd::bodies),
    ("routes/planner", routes::planner),
    ("routes/weighted", routes::weighted),
    ("routes/orders", routes::orders),
    ("growth/spawn", growth::spawn),
    ("growth/giants", growth::giants),
    ("growth/one-point", growth::one_point),
    ("growth/huge-map", growth::huge_map),
    ("growth/zones", growth::zones),
    ("growth/chasers", growth::chasers),
    ("growth/edits", growth::edits),
    ("growth/questions", edits::questions),
    ("growth/mazes", growth::mazes),
    ("growth/formats", files::formats),
    ("growth/snapshots", saves::snapshots),
    ("levels/baking", levels::baking),
    ("saves/rollback", saves::rollback),
];

fn main() {
    let options = Options::parse();
    if !options.bench {
        return GROUPS.iter().for_each(|(name, _)| println!("{name}"));
    }
    table::header();
    for (name, measure) in GROUPS {
        if options.filters.is_empty() || options.filters.iter().any(|filter| name.contains(filter)) {
            table::heading(name);
            measure(&options);
        }
    }
}
