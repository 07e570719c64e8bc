//! The commands that print files: `throng map`, `throng maze` and `throng gallery`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::PossibleValuesParser;
use throng::grid::Grid;
use throng::maps;
use throng::maps::generate::{Generator, Kind};
use throng::scenario::{Exhibit, gallery};

use crate::input::{MapPart, pair};

#[derive(Args)]
struct Style {
    /// Print plain text instead, which keeps roads, swamps and water
    #[arg(long)]
    plain: bool,
}

impl Style {
    fn print(&self, grid: &Grid) -> String {
        if self.plain { maps::to_text(grid) } else { maps::to_movingai(grid) }
    }
}

#[derive(Args)]
pub struct Convert {
    /// A Moving AI, plain text, Tiled, LDtk or PNG map
    file: PathBuf,
    #[command(flatten)]
    part: MapPart,
    #[command(flatten)]
    style: Style,
}

impl Convert {
    pub fn execute(self) -> Result<String> {
        Ok(self.style.print(&self.part.load_map(&self.file)?.0))
    }
}

#[derive(Args)]
pub struct Generate {
    /// The sort of level
    #[arg(long, default_value = "backtracker")]
    generator: Kind,
    /// A maze's size in rooms, or any other level's in cells
    #[arg(long, value_name = "WxH", default_value = "32x16", value_parser = size)]
    size: [u32; 2],
    /// Picks one level of the many
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The width of passages and roads [default: 1 in mazes, 4 elsewhere]
    #[arg(long, value_name = "CELLS")]
    corridor: Option<u32>,
    /// The share, 0 to 1, of the unneeded passages that are made too
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    loops: f32,
    #[command(flatten)]
    style: Style,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    pair(text, &['x', 'X', '×']).ok_or("expected a width and a height, such as 32x16")
}

impl Generate {
    pub fn execute(self) -> Result<String> {
        let Self { generator: kind, size, seed, corridor, loops, style } = self;
        Ok(style.print(&Generator { kind, size, seed, corridor, loops }.build()?))
    }
}

#[derive(Args)]
pub struct Browse {
    /// The scenario to print
    #[arg(value_parser = PossibleValuesParser::new(gallery().iter().map(|exhibit| exhibit.name)))]
    name: Option<String>,
}

impl Browse {
    pub fn execute(self) -> Result<String> {
        let line = |exhibit: &Exhibit| format!("{:<14}{}\n", exhibit.name, exhibit.scenario().watch);
        Ok(match gallery().iter().find(|exhibit| Some(exhibit.name) == self.name.as_deref()) {
            Some(exhibit) => exhibit.text.to_owned(),
            None => gallery().iter().map(line).collect(),
        })
    }
}
