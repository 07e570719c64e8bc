//! Where the home of the floor changes, and routes with it.

use std::collections::BTreeMap;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::Storeys;
use super::surface::{NONE, Surface};
use crate::grid::{Area, Floor};

/// The side of the square of the plan that one seam lies in.
pub(super) const SEAM: i32 = 8;
/// The most places at which a body crosses one.
const PER_SEAM: usize = 3;

/// A short stretch of the border between two homes.
// Snapshots store it, so its fields keep their names and meanings.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Seam {
    /// The first cell of its square.
    first: IVec2,
    sheets: [u16; 2],
    /// A bit for each cell of the square that is on the border. Without any, it is a spare.
    cells: u64,
}

/// The seams of a surface, all but its outermost cells. `homes` has each node's depth and sheet.
pub(super) fn between(surface: &Surface, homes: &[(u8, u16)]) -> Vec<Seam> {
    let (mut seams, inside) = (BTreeMap::<_, u64>::new(), surface.area().grown(-1));
    for (node, &(_, own)) in surface.nodes.iter().zip(homes) {
        let others = node.beside.into_iter().filter(|&next| next != NONE).map(|next| homes[next as usize].1);
        for other in others.filter(|&other| other > own && inside.contains(node.cell)) {
            let bit = (node.cell & (SEAM - 1)).dot(IVec2::new(1, SEAM));
            *seams.entry(((node.cell & -SEAM).to_array(), [own, other])).or_default() |= 1 << bit;
        }
    }
    seams.into_iter().map(|((first, sheets), cells)| Seam { first: first.into(), sheets, cells }).collect()
}

impl Storeys {
    fn squares(&self, seam: &Seam) -> [Area; 2] {
        let square = Area { min: seam.first, max: seam.first + SEAM };
        seam.sheets.map(|sheet| square.moved(self.sheets[usize::from(sheet)].shift))
    }

    /// Has an area of the plan hold just these, and returns where on the grid that changes any.
    pub(super) fn replace_seams(&mut self, area: Area, mut seams: Vec<Seam>) -> Option<Vec<Area>> {
        let mut changed = Vec::new();
        for old in self.seams.iter_mut().filter(|old| old.cells != 0 && area.contains(old.first)) {
            match seams.iter().position(|new| new == old) {
                Some(same) => _ = seams.remove(same),
                None => changed.push(std::mem::take(old)),
            }
        }
        let mut spares = self.seams.iter_mut().filter(|it| it.cells == 0);
        for &seam in &seams {
            *spares.next()? = seam;
        }
        Some(changed.iter().chain(&seams).map(|seam| self.squares(seam)[0]).collect())
    }

    /// Brings up to date where a floor's bodies cross the seams near some `spots`: the same spot on two sheets.
    pub fn find_crossings(&self, floor: &Floor, spots: Area, crossings: &mut Vec<Option<[IVec2; 2]>>) {
        crossings.resize(self.seams.len() * PER_SEAM, None);
        let (near, radius) = (spots.grown(floor.span()), floor.span() as f32 / 2.0);
        for (seam, crossings) in self.seams.iter().zip(crossings.as_chunks_mut::<PER_SEAM>().0) {
            if seam.cells == 0 {
                crossings.fill(None);
                continue;
            }
            let squares = self.squares(seam);
            if squares.iter().all(|square| square.intersection(near).is_empty()) {
                continue;
            }
            let cells =
                (0..SEAM * SEAM).filter(|bit| seam.cells >> bit & 1 != 0).map(|it| IVec2::new(it % SEAM, it / SEAM));
            let pairs = cells.map(|cell| squares.map(|square| square.min + cell));
            let pairs = pairs.filter(|&[a, b]| self.are_twins(a, b)).map(|cells| cells.map(|it| it - floor.span() / 2));
            let mut open: Vec<_> = pairs.filter(|spots| spots.iter().all(|&spot| floor.fits(spot))).collect();
            for crossing in crossings {
                *crossing = open.get(open.len() / 2).copied();
                let sees = |from: IVec2, to: IVec2| floor.is_clear(floor.centre(from), floor.centre(to), radius);
                open.retain(|[a, b]| crossing.is_some_and(|[one, other]| !sees(one, *a) || !sees(other, *b)));
            }
        }
    }
}
