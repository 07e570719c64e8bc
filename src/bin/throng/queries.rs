//! The files of queries that `throng scen` reads.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bevy::math::vec3;
use serde::Deserialize;
use throng::AnyPoint;
use throng::grid::centre_of;
use throng::maps::{self, BenchmarkQuery};

pub struct Query {
    pub ends: [AnyPoint; 2],
    pub length: f64,
    pub line: usize,
}

/// With the map that is named, or else the one that the file names.
pub fn of_moving_ai(file: &Path, named: Option<PathBuf>) -> Result<(PathBuf, Vec<Query>)> {
    let benchmark = maps::load_benchmark(file)?;
    let beside = file.with_file_name(&benchmark.map);
    let map = named.or([beside.clone(), file.with_extension("")].into_iter().find(|it| it.is_file()));
    let map =
        map.with_context(|| format!("{}: its map is not at {}; name it with --map", file.display(), beside.display()))?;
    let query = |BenchmarkQuery { start, goal, optimum, line }| Query {
        ends: [start, goal].map(|cell| centre_of(cell).into()),
        length: optimum,
        line,
    };
    Ok((map, benchmark.queries.into_iter().map(query).collect()))
}

#[derive(Deserialize)]
struct Row {
    from_x: f32,
    from_y: f32,
    from_z: f32,
    to_x: f32,
    to_y: f32,
    to_z: f32,
    length: f64,
}

pub fn in_a_level(file: &Path) -> Result<Vec<Query>> {
    let read = || {
        let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).flexible(true).from_path(file)?;
        let names: csv::StringRecord = reader.headers()?.iter().map(str::to_lowercase).collect();
        let mut queries = Vec::new();
        for record in reader.records() {
            let Some(record) = Some(record?).filter(|it| !it.as_slice().is_empty()) else { continue };
            let Row { from_x, from_y, from_z, to_x, to_y, to_z, length } = record.deserialize(Some(&names))?;
            let ends = [vec3(from_x, from_y, from_z), vec3(to_x, to_y, to_z)].map(AnyPoint::from);
            queries.push(Query { ends, length, line: record.position().map_or(0, |it| it.line() as usize) });
        }
        ensure!(!queries.is_empty(), "it has no queries");
        Ok(queries)
    };
    read().with_context(|| file.display().to_string())
}
