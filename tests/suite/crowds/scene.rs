//! The scenes in tests/scenes, and variants of them.

use bevy::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::Deserialize;
use throng::Handling;
use throng::grid::{Grid, centre_of};

use crate::game::dice;

#[derive(Clone, Deserialize)]
pub struct Group {
    pub radius: f32,
    pub speed: f32,
    pub starts: Vec<Vec2>,
    pub goal: Option<Vec2>,
    #[serde(default)]
    pub goals: Vec<Vec2>,
    /// Given to the members in turn.
    #[serde(default)]
    pub handlings: Vec<Option<Handling>>,
}

#[derive(Clone, Deserialize)]
pub struct Event {
    pub at: f32,
    pub block: Option<[i32; 4]>,
    pub clear: Option<[i32; 4]>,
}

#[derive(Deserialize)]
struct File {
    map: String,
    seconds: f32,
    group: Vec<Group>,
    #[serde(default)]
    event: Vec<Event>,
}

#[derive(Clone)]
pub struct Scene {
    pub grid: Grid,
    /// The seconds in which all must arrive, and for which it runs.
    pub par: f32,
    pub seconds: f32,
    pub groups: Vec<Group>,
    pub events: Vec<Event>,
}

impl Scene {
    pub fn load(name: &str) -> Self {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenes");
        let text = std::fs::read_to_string(folder.join(name).with_extension("toml")).unwrap();
        let par = text.lines().next().unwrap().trim_start_matches("# par:").trim().parse().unwrap();
        let File { map, seconds, group, event } = toml::from_str(&text).unwrap();
        Self { grid: throng::maps::load(folder.join(map)).unwrap(), par, seconds, groups: group, events: event }
    }

    pub fn varied(&self, seed: u64) -> Self {
        let dice = &mut dice(seed * 1000 + self.groups[0].starts.len() as u64);
        let (mirror, turn, size) =
            (BVec2::new(dice.random(), dice.random()), dice.random(), self.grid.size().as_vec2());
        let swapped = |point: Vec2| if turn { point.yx() } else { point };
        let mirrored = |point: Vec2| Vec2::select(mirror, size - point, point);
        let moved = |point: Vec2| swapped(mirrored(point));
        let [wide, fast, kept] =
            [[0.75, 0.9, 1.0, 1.1], [0.67, 1.0, 1.33, 1.67], [0.6, 0.8, 1.0, 1.0]].map(|it| *it.choose(dice).unwrap());
        // Wider bodies queue longer. Smaller or fewer ones pack tighter, and so have further to go.
        let slower = f32::max(1.0 / fast, f32::powf(fast, -0.6))
            * f32::max(wide * wide, 1.0)
            * if wide * kept < 1.0 { 1.1 } else { 1.0 };

        let mut scene = Self { par: self.par * slower, seconds: self.seconds * slower, ..self.clone() };
        let [width, height] = swapped(size).as_uvec2().to_array();
        scene.grid =
            Grid::from_fn(width, height, |cell| self.grid.terrain(mirrored(swapped(centre_of(cell))).as_ivec2()))
                .unwrap();
        for group in &mut scene.groups {
            let members: Vec<usize> =
                (0..group.starts.len()).filter(|&index| index == 0 || dice.random::<f32>() < kept).collect();
            let stacked = group.starts.iter().all(|&start| start == group.starts[0]);
            let mut jitter = || if stacked { Vec2::ZERO } else { (vec2(dice.random(), dice.random()) - 0.5) * 0.08 };
            group.starts = members.iter().map(|&index| moved(group.starts[index]) + jitter()).collect();
            group.goals = members.iter().filter_map(|&index| group.goals.get(index).copied().map(moved)).collect();
            (group.goal, group.speed) = (group.goal.map(moved), group.speed * fast);
            group.radius *= if group.radius < 1.0 { wide } else { 1.0 };
        }
        for event in &mut scene.events {
            event.at /= fast;
            for area in event.block.iter_mut().chain(&mut event.clear) {
                let [x, y, width, height] = *area;
                let [a, b] =
                    [ivec2(x, y), ivec2(x + width, y + height)].map(|corner| moved(corner.as_vec2()).as_ivec2());
                *area = [a.x.min(b.x), a.y.min(b.y), (a.x - b.x).abs(), (a.y - b.y).abs()];
            }
        }
        scene
    }
}
