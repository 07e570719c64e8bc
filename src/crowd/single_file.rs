//! Where there is no room to pass, and the cells by which a walker will go through.

use bevy::prelude::*;

use super::passages::{LookAhead, Section, single_file_width};
use super::reservations::CellStep;
use crate::agent::Walker;
use crate::grid::{Floor, cell_of, centre_of};
use crate::path::Journey;
use crate::search::STEPS;

/// How much of a passage is reserved at a time.
const LONGEST_RESERVATION: usize = 40;
/// Past this many cells it ends at the first fork, where others can still get out of the way.
const UNTIL_A_FORK: usize = 12;
/// Junctions and bends up to this long do not end a passage.
const WIDE_SPELL: usize = 3;

/// Whether a point is at a bend or junction of narrow ways, with no room to step aside.
pub(super) fn is_hemmed_in(floor: &Floor, point: Vec2) -> bool {
    STEPS[4..].iter().all(|&step| floor.is_wall(cell_of(point) + step * floor.span()))
}

pub(super) fn is_fork(floor: &Floor, spot: IVec2) -> bool {
    STEPS[..4].iter().filter(|&&step| floor.fits(spot + step)).count() > 2
}

/// Whether nobody could get past an agent where it stands.
pub(super) fn stands_in_single_file(floor: &Floor, walker: &Walker) -> bool {
    let narrow = |axis| floor.gap(cell_of(walker.position()), axis, single_file_width(walker.radius())).is_some();
    narrow(0) || narrow(1) || is_hemmed_in(floor, walker.position())
}

fn cell_step(point: Vec2, heading: Vec2) -> CellStep {
    let axis = usize::from(heading.x.abs() < heading.y.abs());
    (cell_of(point), axis + 2 * usize::from(heading[axis] < 0.0))
}

/// The cells that a walker will cross, as far as the end of the first single-file passage.
#[derive(Default)]
pub(super) struct CellPath {
    pub steps: Vec<CellStep>,
    /// Where among them that passage begins, and ends.
    pub mouth: Option<(usize, Section)>,
    pub narrow_until: usize,
}

impl CellPath {
    pub fn ahead_of(walker: &Walker, journey: &Journey, floor: &Floor) -> Self {
        let mut way = Self { steps: Vec::with_capacity(2 * LONGEST_RESERVATION), ..default() };
        let mut wide_spell = 0;
        for sample in LookAhead::new(floor, walker.position(), journey.corridor.ahead_on_foot()) {
            let section = sample.section.filter(|section| section.is_single_file(walker.radius()));
            let is_narrow = section.is_some() || is_hemmed_in(floor, sample.point);
            wide_spell = if is_narrow || way.mouth.is_none() { 0 } else { wide_spell + 1 };
            let is_far_enough = || {
                way.steps.len() >= UNTIL_A_FORK && way.mouth.is_some() && is_fork(floor, floor.spot_at(sample.point))
            };
            if wide_spell > WIDE_SPELL || is_far_enough() || way.steps.len() >= LONGEST_RESERVATION {
                return way;
            }
            way.push(
                section.map_or(cell_step(sample.point, sample.heading), |it| cell_step(it.middle(), it.heading())),
                floor,
            );
            if let Some(section) = section {
                way.mouth.get_or_insert((way.steps.len() - 1, section));
                way.narrow_until = way.steps.len();
            }
        }
        // Samples are a cell apart, so the last may fall short of the cell that the route ends in.
        if let (Some(&(last, _)), Some(&end)) = (way.steps.last(), journey.ahead().last())
            && (cell_of(end) - last).abs().max_element() == 1
        {
            way.push(cell_step(end, (cell_of(end) - last).as_vec2()), floor);
        }
        way
    }

    /// Fills in the cell at a bend, which the samples may have cut across.
    fn push(&mut self, next @ (cell, _): CellStep, floor: &Floor) {
        if let Some(&(last, _)) = self.steps.last().filter(|(last, _)| (cell - last).abs() == IVec2::ONE) {
            let [one, other] = [last.with_x(cell.x), last.with_y(cell.y)];
            if floor.is_wall(one) != floor.is_wall(other) {
                let bend = if floor.is_wall(one) { other } else { one };
                self.steps.push(cell_step(centre_of(bend), (bend - last).as_vec2()));
            }
        }
        self.steps.push(next);
    }
}
