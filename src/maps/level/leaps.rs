//! Finds the drops and jumps off the edges of floors. All is in cells.

use glam::{IVec2, Vec3};

use super::BakeSettings;
use super::voxels::{Gap, RISE, SIDES, is_floor};
use crate::grid::{Columns, Link, Measures, centre_of};

/// How far apart they are along an edge.
const SPACING: i32 = 6;
/// The cells at both edges, which are no floor, and one to spare.
const EDGES: i32 = 3;
/// In a body's heights: what a leap costs besides its length, and the speed of a fall of one.
const RELUCTANCE: f32 = 1.5;
const HEIGHTS_A_SECOND: f32 = 1.65;

/// The cells at its ends, with their heights.
#[derive(Clone, Copy)]
pub(super) struct Leap(pub [(IVec2, f32); 2]);

/// How many cells from its start a leap may end.
pub(super) fn outlook(settings: &BakeSettings) -> i32 {
    let is_wanted = settings.drop > settings.step || settings.jump > 0.0;
    if is_wanted { (settings.jump / settings.cell_size) as i32 + EDGES } else { 0 }
}

/// Those that start on a floor. Cells count from a `first`.
pub(super) fn from(
    gaps: &Columns<Gap>,
    cell: IVec2,
    first: IVec2,
    gap: &Gap,
    settings: &BakeSettings,
    measures: Measures,
) -> impl Iterator<Item = Leap> {
    let furthest = outlook(settings);
    let deepest = (settings.drop / settings.cell_size).max(measures.step);
    let is_tried = move |side: &IVec2| (first + cell).dot(side.perp()).rem_euclid(SPACING) == 0;
    SIDES.into_iter().filter(is_tried).filter_map(move |side| {
        let ahead = (1..=furthest).map_while(|steps| {
            let open = gaps.at(cell + side * steps).iter().find(|it| gap.shared_with(it) >= measures.headroom - RISE);
            Some((cell + side * steps, open.filter(|it| it.floor <= gap.floor + measures.step)?))
        });
        let mut is_airborne = false;
        for (next, below) in ahead {
            is_airborne |= below.floor < gap.floor - 2.0 * measures.step;
            if is_floor(gaps, next, below, measures) && below.floor >= gap.floor - deepest {
                return is_airborne.then_some(Leap([(cell, gap.floor), (next, below.floor)]));
            }
        }
        None
    })
}

impl Leap {
    /// Between its ends' cells on the grid.
    pub fn link(self, [from, to]: [IVec2; 2], headroom: f32) -> Link {
        let [start, end] = self.0.map(|(cell, height)| Vec3::from((centre_of(cell), height)));
        let (cost, seconds) =
            (start.distance(end) + RELUCTANCE * headroom, (start.distance(end) / headroom).sqrt() / HEIGHTS_A_SECOND);
        Link { cost, seconds, ..Link::one_way(from, to) }
    }
}
