//! A navigation mesh is where the centre of a body may be. The floor reaches further, by that body's radius.

use glam::IVec2;

use super::voxels::Gap;
use crate::grid::{Area, Columns, Measures};

/// How many cells round one matter, for a mesh that is widened by `reach`.
pub(super) fn outlook(reach: i32) -> i32 {
    2 * reach + 1
}

/// Adds the floors of one cell.
pub(super) fn widen(mesh: &Columns<Gap>, cell: IVec2, reach: i32, measures: Measures, floors: &mut Vec<f32>) {
    let heights = |cell| mesh.at(cell).iter().filter(|gap| gap.is_walkable).map(|gap| gap.floor);
    let first = floors.len();
    for ring in 0..=reach {
        for height in Area::cell(cell).grown(ring).rim().flat_map(heights) {
            let steps_to_mesh = |side: IVec2| {
                let is_alike = |other: f32| (other - height).abs() < measures.headroom / 2.0;
                (1..=outlook(reach)).find(|&steps| heights(cell + side * steps).any(is_alike))
            };
            // The middle of a gap in the mesh is a wall, however thin, though not at its very end.
            let both_ways = |axis: IVec2| [axis, -axis].map(steps_to_mesh);
            let is_midway = |axis: IVec2| {
                matches!(both_ways(axis), [Some(one), Some(other)] if (0..=1).contains(&(one - other)))
                    && !matches!(both_ways(axis.perp()), [Some(near), None] | [None, Some(near)] if near <= reach)
            };
            let is_new = floors[first..].iter().all(|other| (other - height).abs() > 2.0 * measures.step);
            if is_new && (ring == 0 || !IVec2::AXES.into_iter().any(is_midway)) {
                floors.push(height);
            }
        }
    }
}
