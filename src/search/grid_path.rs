//! What a search finds: a line from spot to spot.

use glam::IVec2;

use super::{Heuristic, Hop};
use crate::grid::{Floor, LinkId};

/// The spots at which a path over the grid turns, both ends included.
pub(super) struct GridPath {
    pub turns: Vec<IVec2>,
    pub hops: Vec<Hop>,
    /// The direction of the last leg; zero if it was not walked.
    heading: IVec2,
}

impl GridPath {
    pub fn starting_at(spot: IVec2) -> Self {
        let mut turns = Vec::with_capacity(128);
        turns.push(spot);
        Self { turns, hops: Vec::new(), heading: IVec2::ZERO }
    }

    #[inline]
    pub fn end(&self) -> IVec2 {
        self.turns[self.turns.len() - 1]
    }

    /// Goes on to a spot that lies straight or diagonally from the end.
    #[inline]
    pub fn walk(&mut self, spot: IVec2) {
        let heading = (spot - self.end()).signum();
        if heading != IVec2::ZERO {
            self.turns.truncate(self.turns.len() - usize::from(heading == self.heading));
            self.turns.push(spot);
            self.heading = heading;
        }
    }

    pub fn hop(&mut self, link: LinkId, spot: IVec2) {
        self.hops.push(Hop { waypoint: self.turns.len() - 1, link });
        self.turns.push(spot);
        self.heading = IVec2::ZERO;
    }

    /// The distance walked.
    pub fn length(&self) -> f32 {
        self.turns.windows(2).map(|leg| Heuristic::Octile.distance(leg[1] - leg[0])).sum()
    }

    /// Whether it can still be taken on a floor that changed during the search.
    pub fn is_open(&self, floor: &Floor) -> bool {
        self.turns.windows(2).enumerate().all(|(leg, ends)| match self.hops.iter().find(|hop| hop.waypoint == leg) {
            Some(hop) => floor
                .hops()
                .chain(floor.seams())
                .any(|(id, link)| (id, link.from, link.to) == (hop.link, ends[0], ends[1])),
            None => floor.is_clear(floor.centre(ends[0]), floor.centre(ends[1]), floor.span() as f32 / 2.0),
        })
    }
}
