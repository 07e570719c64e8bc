//! Baking a 3D level, and a part of it again.

use bevy::prelude::*;
use throng::maps::level::{self, BakeSettings, Patch};
use throng::prelude::*;
use throng::scenario::{Scenario, Solid};
use throng::search::Planner;

use crate::Options;
use crate::common::{Times, dice, timed};
use crate::table::Target::AtMost;
use crate::table::{note, ratio, time};

/// A platform of 8 m is put up and taken down again, at one place after another.
pub fn baking(options: &Options) {
    let castle = || Scenario::find("castle".as_ref()).unwrap().solids.iter().flat_map(Solid::triangles).collect();
    let bare: Vec<_> = options.level.as_ref().map_or_else(castle, |file| level::read(file, default()).unwrap());
    let (settings, profile) = (BakeSettings::default(), Profile::default());
    let prepare = |grid: Grid| (Planner::new(&grid, 0.4 / settings.cell_size, &profile), grid);
    let whole = Times::of(9, || prepare(level::bake(&bare, &settings).unwrap()));
    let (mut planner, mut grid) = prepare(level::bake(&bare, &settings).unwrap());
    let (map, dice, mut parts, mut outgrown) = (NavGrid::new(grid.clone()), &mut dice(), Vec::new(), 0);
    let sites: Vec<_> = (0..40)
        .map(|_| rand::seq::IteratorRandom::choose(map.area().cells().filter(|&it| map.is_original(it)), dice))
        .collect();
    for site in sites.into_iter().flatten().map(|cell| map.to_translation(cell.as_vec2())) {
        let corners = [site + vec3(-4.0, 0.0, -4.0), site + vec3(4.0, 0.3, 4.0)];
        for triangles in [&[&bare[..], &Solid::new(corners[0], corners[1]).triangles()].concat(), &bare] {
            let (applied, took) = timed(|| {
                Patch::bake(triangles, corners, &settings)?.apply(&mut grid).map(|()| {
                    let changes = grid.take_changes();
                    planner.repair(&grid, &changes);
                })
            });
            parts.push(took);
            outgrown += usize::from(applied.is_err());
        }
    }
    let parts = Times(parts);
    ratio(
        format!("Baking 8 m again against all {} triangles", bare.len()),
        parts.median(),
        whole.median(),
        AtMost(0.1),
    );
    note("The slowest part, and how many outgrew the grid", format!("{}, {outgrown}", time(parts.percentile(100))));
}
