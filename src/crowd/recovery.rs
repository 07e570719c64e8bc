//! The ladder that a walker climbs while it makes no progress. It steps off as soon as it makes some.

use bevy::prelude::*;

use crate::agent::{Walker, dice};
use crate::avoidance::Touching;
use crate::grid::{Area, Floor};
use crate::path::Journey;

/// The seconds without progress at which it is held up, and stuck.
const HELD_UP_SECONDS: f32 = 2.0;
const STUCK_SECONDS: f32 = 5.0;
/// One that stays stuck lets others try this often.
const TRY_SECONDS: f32 = 8.0;
/// The share of those stuck on their way aside who step back at any time.
const SHAKEN: f32 = 0.3;
/// Nobody can pass between a body and a wall that is this many radii from its centre.
const NO_ROOM: f32 = 3.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Rung {
    Walking,
    /// It claims a passage to the very end, and by a wall it has the solver clear its way.
    HeldUp,
    /// Even those who go its way stand back. The ground ahead counts as dearer the longer it stays.
    Stuck,
}

impl Rung {
    #[inline]
    pub fn of(journey: &Journey) -> Self {
        match journey.stalled() {
            seconds if seconds > STUCK_SECONDS => Self::Stuck,
            seconds if seconds > HELD_UP_SECONDS => Self::HeldUp,
            _ => Self::Walking,
        }
    }
}

#[inline]
pub(super) fn is_by_a_wall(walker: &Walker, floor: &Floor) -> bool {
    let (position, reach) = (walker.position(), NO_ROOM * walker.radius());
    walker.touches(Touching::WALKER | Touching::BYSTANDER)
        && floor.has_wall(Area::spanning(position - reach, position + reach))
}

/// Whether the ground that it stands on counts as narrow.
#[inline]
pub(super) fn is_wedged(walker: &Walker, journey: &Journey, floor: &Floor) -> bool {
    Rung::of(journey) >= Rung::HeldUp && is_by_a_wall(walker, floor)
}

/// The `aim` of one that has been yielding for some `seconds`. Some step back, which breaks an arch over a gap.
#[inline]
pub(super) fn shaken(walker: &Walker, aim: Vec2, seconds: f32) -> Vec2 {
    let is_stuck = seconds > STUCK_SECONDS && walker.body().recent_velocity.length() < walker.radius();
    if is_stuck && dice(walker.id(), (2.0 * seconds) as u32) < SHAKEN { 2.0 * walker.position() - aim } else { aim }
}

/// Whether it goes out of its way to get round others. One that gets nowhere does so only now and then.
#[inline]
pub(super) fn is_trying(journey: &Journey) -> bool {
    journey.stalled() % TRY_SECONDS <= HELD_UP_SECONDS
}

/// Whether it is time to give up its seniority.
#[inline]
pub(crate) fn lets_others_try(journey: &Journey, stalled_before: f32) -> bool {
    (journey.stalled() / TRY_SECONDS) as u32 > (stalled_before / TRY_SECONDS) as u32
}
