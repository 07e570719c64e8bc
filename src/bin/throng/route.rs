//! `throng route`: one route, as figures, as a drawing, or by every search side by side.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bevy::math::Vec2;
use clap::Args;
use serde::Serialize;
use throng::grid::cell_of;
use throng::maps::to_text;
use throng::{AnyPoint, NavGrid};

use crate::input::MapPart;
use crate::output::render;
use crate::pathfinder::{Algorithm, Answer, SearchOptions};

const LEGEND: &str = "S start  G goal  * route  o expanded  + frontier  # wall  ~ water  = road  % swamp\n";

#[derive(Args)]
pub struct Query {
    /// Any supported map
    map: PathBuf,
    /// The start, in cells; 3.5,2.5 is the middle of a cell. In a 3D level, X,Y,Z
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    from: AnyPoint,
    /// The goal
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    to: AnyPoint,
    #[command(flatten)]
    search: SearchOptions,
    /// Run every search, and print a table
    #[arg(long, conflicts_with_all = ["algorithm", "tie_break"])]
    compare: bool,
    #[command(flatten)]
    part: MapPart,
    /// Print one JSON object; without this, --algorithm also draws the search
    #[arg(long)]
    json: bool,
}

fn point(text: &str) -> Result<AnyPoint, &'static str> {
    let numbers: Option<Vec<f32>> =
        text.split(',').map(|it| it.trim().parse().ok().filter(|it: &f32| it.is_finite())).collect();
    numbers.and_then(|it| it.try_into().ok()).ok_or("expected two numbers, such as 3.5,2.5, or in a level three")
}

impl Query {
    pub fn execute(self) -> Result<String> {
        let (grid, _) = self.part.load_map(&self.map)?;
        for (option, point) in [("--from", self.from), ("--to", self.to)] {
            let (map, size) = (self.map.display(), grid.size());
            let size = if grid.is_level() { String::new() } else { format!(" ({}×{} cells)", size.x, size.y) };
            grid.check_place(point).with_context(|| format!("{map}{size}: {option}"))?;
        }
        let planner = self.search.prepare(&grid)?;
        if self.compare {
            let answer = |algorithm| Ok(self.search.textbook(&grid, &planner, algorithm)?.plan(self.from, self.to));
            return render(&Comparison { searches: Algorithm::all().map(answer).collect::<Result<_>>()? }, self.json);
        }
        let mut pathfinder = self.search.pathfinder(&grid, &planner)?;
        let answer = pathfinder.plan(self.from, self.to);
        let is_drawn = self.search.algorithm.is_some() && !self.json && !grid.is_level();
        let drawing =
            if is_drawn { self.draw(&grid, &pathfinder.reached(), &answer.unsmoothed) } else { String::new() };
        Ok(drawing + &render(&answer, self.json)?)
    }

    fn draw(&self, grid: &NavGrid, reached: &[(Vec2, bool)], route: &[Vec2]) -> String {
        let mut text: Vec<char> = to_text(grid).chars().collect();
        let mut put = |point: Vec2, symbol: char| {
            let cell = cell_of(point).min(grid.size() - 1).max([0, 0].into());
            text[(cell.y * (grid.size().x + 1) + cell.x) as usize] = symbol;
        };
        reached.iter().for_each(|&(place, expanded)| put(place, if expanded { 'o' } else { '+' }));
        for leg in route.windows(2) {
            let steps = (leg[1] - leg[0]).abs().max_element().ceil().max(1.0);
            (0..=steps as u32).for_each(|step| put(leg[0].lerp(leg[1], step as f32 / steps), '*'));
        }
        put(grid.to_cells(self.from), 'S');
        put(grid.to_cells(self.to), 'G');
        text.into_iter().collect::<String>() + LEGEND + "\n"
    }
}

#[derive(Serialize)]
struct Comparison {
    searches: Vec<Answer>,
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "algorithm      status          length   smoothed  expansions  peak frontier   time, µs")?;
        for Answer { algorithm, status, grid_length, length, expansions, peak_frontier, search_us, .. } in
            &self.searches
        {
            let status = format!("{status:?}").to_lowercase();
            let peak = peak_frontier.map_or("-".into(), |peak| peak.to_string());
            write!(out, "{algorithm:<15}{status:<11}{grid_length:>11.2}{length:>11.2}")?;
            writeln!(out, "{expansions:>12}{peak:>15}{search_us:>11.0}")?;
        }
        Ok(())
    }
}
