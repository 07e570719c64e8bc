//! Open land, shaped by the gradient noise of Perlin, "An Image Synthesizer" (1985), and crossed
//! by roads between village squares.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};
use rand::RngExt;

use super::lattice::{STEPS, join_plots};
use super::random::{Random, below};
use crate::grid::{Area, Terrain, cell_of};
use crate::maps::canvas::Canvas;

pub(super) fn draw(canvas: &mut Canvas, road: i32, loops: f32, random: &mut Random) {
    let scale = 8 * road + 24;
    let [height, damp, stone] = [1.0, 0.8, 0.3].map(|share| Noise::new(share * scale as f32, random));
    repaint(canvas, |_, cell| match height.at(cell) {
        ..-0.3 => Terrain::WATER,
        level if level < -0.25 || level - damp.at(cell) < -0.4 => Terrain::SWAMP,
        level if level > 0.36 || 0.4 * level + stone.at(cell) > 0.48 => Terrain::WALL,
        _ => Terrain::GROUND,
    });

    let mut last_square = IVec2::ZERO;
    let roads = join_plots(canvas.area(), scale, loops, random, |plot, random| {
        // The most level of a few sites, so that villages keep out of lakes and crags.
        let sites = [(); 6].map(|_| plot.min + plot.size() / 5 + below(plot.size() - plot.size() / 5 * 2, random));
        last_square = sites.into_iter().min_by_key(|&site| (height.at(site).abs() * 1e3) as i32).unwrap_or(plot.min);
        canvas.paint(brush(canvas, last_square, 2 * road + 1), Terrain::ROAD);
        last_square
    });
    for [a, b] in roads {
        lay_road(canvas, a.as_vec2(), b.as_vec2(), road, random);
    }
    fill_pockets(canvas, last_square);
}

/// A cubic Bézier curve, which bridges lakes and cuts through rock.
fn lay_road(canvas: &mut Canvas, from: Vec2, to: Vec2, width: i32, random: &mut Random) {
    let way = to - from;
    let [first, second] =
        [0.3, 0.7].map(|share| from + way * share + way.perp() * (random.random::<f32>() - 0.5) * 0.6);
    let steps = 3 * way.length() as i32 + 1;
    let mut last = cell_of(from);
    for step in 1..=steps {
        let share = step as f32 / steps as f32;
        let mix = |a: Vec2, b: Vec2| a + (b - a) * share;
        let middle = mix(first, second);
        let next = cell_of(mix(mix(mix(from, first), middle), mix(middle, mix(second, to))));
        if next != last {
            canvas.paint(brush(canvas, last, width).union(brush(canvas, next, width)), Terrain::ROAD);
            last = next;
        }
    }
}

/// A square around a cell, pushed back onto the map so that no road is narrowed by the edge.
fn brush(canvas: &Canvas, cell: IVec2, side: i32) -> Area {
    let min = (cell - side / 2).min(canvas.area().max - side).max(IVec2::ZERO);
    Area { min, max: min + side }
}

/// Floods islands and fills in hollows: whatever cannot be reached from `start`.
fn fill_pockets(canvas: &mut Canvas, start: IVec2) {
    let is_open = |terrain| terrain != Terrain::WALL && terrain != Terrain::WATER;
    let mut reached = vec![false; canvas.area().count()];
    let mut frontier = VecDeque::from([start]);
    reached[canvas.index(start)] = true;
    while let Some(cell) = frontier.pop_front() {
        for next in STEPS.map(|step| cell + step) {
            if is_open(canvas.get(next)) && !std::mem::replace(&mut reached[canvas.index(next)], true) {
                frontier.push_back(next);
            }
        }
    }
    repaint(canvas, |canvas, cell| match canvas.get(cell) {
        terrain if reached[canvas.index(cell)] || !is_open(terrain) => terrain,
        Terrain::SWAMP => Terrain::WATER,
        _ => Terrain::WALL,
    });
}

/// Gives each cell a new terrain, with one stroke for each run of a row that changes.
fn repaint(canvas: &mut Canvas, terrain: impl Fn(&Canvas, IVec2) -> Terrain) {
    let size = canvas.area().max;
    for y in 0..size.y {
        let change = |cell| Some(terrain(canvas, cell)).filter(|&new| new != canvas.get(cell));
        let changes: Vec<_> = (0..size.x).map(|x| change(IVec2::new(x, y))).collect();
        let mut x = 0;
        for run in changes.chunk_by(|a, b| a == b) {
            if let Some(terrain) = run[0] {
                canvas.paint(Area::new(x, y, run.len() as i32, 1), terrain);
            }
            x += run.len() as i32;
        }
    }
}

/// Three octaves of gradient noise, mostly within ±0.5.
struct Noise {
    frequency: f32,
    shift: Vec2,
    gradients: [Vec2; 1024],
}

impl Noise {
    fn new(wavelength: f32, random: &mut Random) -> Self {
        let mut point = || Vec2::new(random.random(), random.random());
        let gradients = std::array::from_fn(|_| (point() - 0.5).normalize_or_zero());
        Self { frequency: wavelength.recip(), shift: point(), gradients }
    }

    fn at(&self, cell: IVec2) -> f32 {
        let point = cell.as_vec2() * self.frequency + self.shift;
        self.octave(point) + 0.45 * self.octave(point * 2.1 + 17.0) + 0.2 * self.octave(point * 4.3 + 59.0)
    }

    fn octave(&self, point: Vec2) -> f32 {
        let cell = cell_of(point);
        let within = point - cell.as_vec2();
        let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| {
            let key = (cell + corner).as_uvec2();
            let hash = (key.x.wrapping_mul(0x9e37_79b1) ^ key.y.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0xc2b2_ae35);
            self.gradients[(hash >> 22) as usize].dot(within - corner.as_vec2())
        });
        let ease = within * within * (3.0 - 2.0 * within);
        let (top, bottom) = (a + (b - a) * ease.x, c + (d - c) * ease.x);
        top + (bottom - top) * ease.y
    }
}
