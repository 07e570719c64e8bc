//! One move for each body in a gridlock, a cell at a time, so that the most senior gets on.
//!
//! Each takes the step that it wants, and whoever stands there must move in turn. If that one cannot,
//! it tries its next best. This is Okumura et al., "Priority Inheritance with Backtracking for
//! Iterative Multi-agent Path Finding" (2019).

use bevy::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::passages::Lookout;
use super::{Journey, Walker};
use crate::grid::{Area, Floor};
use crate::search::STEPS;

/// How many spots of its way a body asks its juniors to keep off.
const FORESIGHT: usize = 8;
/// How many spots ahead it looks for opponents, and for the pack at its goal.
const OPPOSING_DISTANCE: usize = 3;
const JOINING_DISTANCE: usize = 2;
/// One that has made progress within this many seconds is getting through.
const PROGRESS_SECONDS: f32 = 2.0;
/// The longest chain of bodies that one may push.
const LONGEST_CHAIN: usize = 200;
/// Of two that share a cell, one bars the other's way if it is this far ahead, in cells.
const AHEAD: f32 = 0.3;
/// One that is this far from the middle of its spot may count as being on the next.
const LEANING: f32 = 0.1;

/// What a body is to do.
#[derive(Clone, Copy, Default)]
pub(super) struct Move {
    /// `None` if it wants no step, and is in nobody's way.
    pub aim: Option<Vec2>,
    /// Whether it is kept from the step that it wants.
    pub is_held_up: bool,
    /// Whether it faces an opponent, and one of the two is getting through.
    pub is_passing: bool,
}

/// A body on the board.
pub(super) struct Piece<'a> {
    walker: &'a Walker,
    journey: &'a Journey,
    floor: &'a Floor,
    spot: IVec2,
    /// The spots that it wants to go through next.
    way: SmallVec<[IVec2; FORESIGHT]>,
    /// `None` until it has been decided.
    step: Option<IVec2>,
    is_pushing: bool,
}

impl<'a> Piece<'a> {
    pub fn new(walker: &'a Walker, journey: &'a Journey, floor: &'a Floor) -> Self {
        let (spot, step) = (floor.spot_at(walker.position), walker.frozen.then_some(IVec2::ZERO));
        Self { walker, journey, floor, spot, way: default(), step, is_pushing: false }
    }

    /// Turns its route into steps along the axes, as far as that is open.
    fn find_way(&mut self) {
        let mut last = self.spot;
        for point in Lookout::new(self.floor, self.walker.position, self.journey).by_strides_of(0.5).points() {
            let target = self.floor.spot_at(point);
            while last != target {
                let towards = last + (target - last).signum();
                let mut steps = [last.with_x(towards.x), last.with_y(towards.y)].into_iter();
                match steps.find(|&next| next != last && self.floor.fits(next)) {
                    Some(next) if self.way.len() < FORESIGHT => last = next,
                    _ => return,
                }
                // A route may double back to a waypoint that the body has overshot.
                let before = self.way.iter().take_while(|&&spot| spot != last && self.spot != last).count();
                self.way.truncate(before);
                self.way.extend((last != self.spot).then_some(last));
            }
        }
    }

    fn wish(&self) -> Option<IVec2> {
        Some(self.way.first()? - self.spot)
    }

    fn is_getting_through(&self) -> bool {
        !self.way.is_empty() && !self.journey.homing && self.journey.stalled < PROGRESS_SECONDS
    }

    fn off_centre(&self) -> Vec2 {
        self.walker.position - self.floor.centre(self.spot)
    }

    fn area_at(&self, spot: IVec2) -> Area {
        Area { min: spot, max: spot + self.floor.span() }
    }

    /// The cells that a step brings it onto; for no step, those that it is on.
    fn area_entered(&self, step: IVec2) -> Area {
        let beyond = self.area_at(self.spot + step * self.floor.span());
        self.area_at(self.spot + step).intersection(beyond)
    }
}

/// The moves of `pieces`, which are listed from the most senior. Ties go another way for each `throw`.
pub(super) fn shunt(pieces: Vec<Piece>, throw: u32) -> Vec<Move> {
    let mut board = Board { pieces, standing: default(), wanted: default(), taken: default(), throw };
    board.set_up();
    (0..board.pieces.len()).map(|index| board.play(index)).collect()
}

/// Pieces are known by their index, so the lower is the senior.
struct Board<'a> {
    pieces: Vec<Piece<'a>>,
    standing: FxHashMap<IVec2, SmallVec<[usize; 2]>>,
    /// The most senior piece whose way leads over each cell.
    wanted: FxHashMap<IVec2, usize>,
    /// The cells that will be stood on after this move.
    taken: FxHashSet<IVec2>,
    throw: u32,
}

impl Board<'_> {
    fn set_up(&mut self) {
        let mut squarest_first: Vec<usize> = (0..self.pieces.len()).collect();
        squarest_first.sort_by_cached_key(|&index| self.pieces[index].off_centre().length_squared().to_bits());
        for index in squarest_first {
            self.pieces[index].spot = self.spot_of_its_own(index);
            let piece = &self.pieces[index];
            for cell in piece.area_at(piece.spot).cells() {
                self.standing.entry(cell).or_default().push(index);
                self.taken.extend(piece.walker.frozen.then_some(cell));
            }
        }
        for index in 0..self.pieces.len() {
            self.pieces[index].find_way();
            if self.pieces[index].walker.frozen || self.has_come_to_its_pack(index) {
                self.pieces[index].way.clear();
            }
            let piece = &self.pieces[index];
            for cell in piece.way.iter().flat_map(|&spot| piece.area_at(spot).cells()) {
                self.wanted.entry(cell).or_insert(index);
            }
        }
    }

    /// Bodies pack closer than cells, so one that has edged into another's counts as still outside.
    fn spot_of_its_own(&self, me: usize) -> IVec2 {
        let piece = &self.pieces[me];
        let is_vacant = |spot| piece.floor.fits(spot) && self.others_in(piece.area_at(spot), me).next().is_none();
        if piece.walker.frozen || is_vacant(piece.spot) {
            return piece.spot;
        }
        let lean = |step: &IVec2| piece.off_centre().dot(step.as_vec2());
        let beside = STEPS[..4].iter().copied().filter(|step| lean(step) > LEANING && is_vacant(piece.spot + step));
        piece.spot + beside.max_by_key(|step| lean(step).to_bits()).unwrap_or_default()
    }

    /// It then settles as it would anywhere, rather than shunt the pack about.
    fn has_come_to_its_pack(&self, me: usize) -> bool {
        let group = self.pieces[me].walker.group;
        self.met(me, JOINING_DISTANCE).any(|(other, _)| other.walker.settled && other.walker.belongs_to(group))
    }

    fn others_in(&self, area: Area, me: usize) -> impl Iterator<Item = usize> {
        area.cells().filter_map(|cell| self.standing.get(&cell)).flatten().copied().filter(move |&other| other != me)
    }

    /// Those on the first `spots` of a piece's way, each with the step that it would be met by.
    fn met(&self, me: usize, spots: usize) -> impl Iterator<Item = (&Piece<'_>, IVec2)> {
        let piece = &self.pieces[me];
        let steps = [&piece.spot].into_iter().chain(&piece.way).zip(&piece.way).take(spots);
        steps.flat_map(move |(&from, &to)| {
            self.others_in(piece.area_at(to), me).map(move |other| (&self.pieces[other], to - from))
        })
    }

    fn play(&mut self, me: usize) -> Move {
        if self.pieces[me].step.is_none() {
            self.decide(me, 0);
        }
        let piece = &self.pieces[me];
        let step = piece.step.unwrap_or_default();
        let is_passing = self.met(me, OPPOSING_DISTANCE).any(|(other, step)| {
            let opposes = other.wish().map_or(other.walker.settled && !other.walker.frozen, |wish| wish == -step);
            opposes && (piece.is_getting_through() || other.is_getting_through())
        });
        Move {
            aim: (step != IVec2::ZERO || piece.wish().is_some()).then(|| piece.floor.centre(piece.spot + step)),
            is_held_up: piece.wish().is_some_and(|wish| wish != step),
            is_passing,
        }
    }

    /// Finds a step for a piece at the end of a `chain` of pushes, and says whether there was one.
    fn decide(&mut self, me: usize, chain: usize) -> bool {
        for step in self.steps_by_preference(me) {
            let pushed: SmallVec<[usize; 4]> = self.others_in(self.pieces[me].area_entered(step), me).collect();
            if !self.allows(me, step, &pushed) || chain == LONGEST_CHAIN && !pushed.is_empty() {
                continue;
            }
            self.take(me, step);
            self.pieces[me].is_pushing = true;
            let mut is_clear = true;
            for other in pushed {
                is_clear &= self.pieces[other].step.is_some() || self.decide(other, chain + 1);
            }
            self.pieces[me].is_pushing = false;
            if is_clear || step == IVec2::ZERO {
                return true;
            }
        }
        self.take(me, IVec2::ZERO);
        false
    }

    /// Its wish, then standing still, and then whatever is least in the way.
    fn steps_by_preference(&self, me: usize) -> SmallVec<[IVec2; 5]> {
        let piece = &self.pieces[me];
        let open = STEPS[..4].iter().copied().filter(|&step| piece.floor.fits(piece.spot + step));
        let mut steps: SmallVec<[IVec2; 5]> = open.chain([IVec2::ZERO]).collect();
        let nuisance = |step: IVec2| {
            let spot = piece.spot + step;
            let is_needed = |cell: &IVec2| self.wanted.get(cell).is_some_and(|&other| other < me);
            let is_full = self.others_in(piece.area_entered(step), me).next().is_some();
            let changes_its_mind = spot != piece.floor.spot_at(piece.walker.aim);
            let dice = piece.walker.dice(self.throw ^ (spot.x as u32) << 8 ^ (spot.y as u32) << 20);
            (piece.area_at(spot).cells().filter(is_needed).count(), is_full, changes_its_mind, dice.to_bits())
        };
        steps.sort_by_cached_key(|&step| (Some(step) != piece.wish(), step != IVec2::ZERO, nuisance(step)));
        steps
    }

    fn allows(&self, me: usize, step: IVec2, pushed: &[usize]) -> bool {
        let piece = &self.pieces[me];
        let is_ahead =
            |mate: usize| (self.pieces[mate].walker.position - piece.walker.position).dot(step.as_vec2()) > AHEAD;
        // A ring of bodies that all push cannot turn, as a ring of pieces could.
        let resists = |&other: &usize| self.pieces[other].is_pushing || self.pieces[other].step == Some(-step);
        !piece.area_entered(step).cells().any(|cell| self.taken.contains(&cell))
            && !self.others_in(piece.area_at(piece.spot), me).any(is_ahead)
            && !pushed.iter().any(resists)
    }

    fn take(&mut self, me: usize, step: IVec2) {
        let piece = &mut self.pieces[me];
        piece.step = Some(step);
        self.taken.extend(piece.area_at(piece.spot + step).cells());
    }
}
