//! Ladders, jumps and teleporters on a route.

use bevy::prelude::*;

use super::Journey;
use crate::agent::Walker;
use crate::grid::{Floor, LinkId};
use crate::world::NavGrid;

/// Triggered on an agent that steps onto a link. It appears at the far end after `seconds`, or when
/// [told to](EndCrossing), and until then the game may move its `Transform` as it likes.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LinkEntered {
    /// The agent.
    pub entity: Entity,
    /// The link.
    pub link: LinkId,
    /// The near end, as a world point.
    pub from: Vec2,
    /// The far end.
    pub to: Vec2,
    /// The heights of the two in a level, and otherwise 0.
    pub heights: [f32; 2],
    /// How long the crossing takes.
    pub seconds: f32,
}

/// A command that sets when an agent comes off the link that it is on, so that a crossing lasts as long as its
/// animation. It does nothing to one that is on none.
///
/// ```
/// # use bevy::prelude::*;
/// # use throng::prelude::*;
/// fn start_climbing(entered: On<LinkEntered>, mut commands: Commands) {
///     commands.entity(entered.entity).queue(EndCrossing::after(f32::INFINITY));
/// }
///
/// fn on_last_frame(climber: Entity, commands: &mut Commands) {
///     commands.entity(climber).queue(EndCrossing::now());
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct EndCrossing(f32);

impl EndCrossing {
    /// In the next tick in which there is room at the far end, unless it is paused.
    pub fn now() -> Self {
        Self(0.0)
    }

    /// Some seconds from now, which may be infinitely many.
    pub fn after(seconds: f32) -> Self {
        Self(seconds.max(0.0))
    }
}

impl EntityCommand for EndCrossing {
    type Out = ();

    fn apply(self, mut entity: EntityWorldMut) {
        if entity.get::<Walker>().is_some_and(|walker| walker.life().is_on_link())
            && let Some(mut journey) = entity.get_mut::<Journey>()
        {
            journey.set_seconds_on_link(self.0);
        }
    }
}

/// Steps onto the link at the waypoint ahead, if that is still there.
pub(crate) fn enter_link(
    entity: Entity,
    walker: &mut Walker,
    journey: &mut Journey,
    grid: &NavGrid,
    floor: &Floor,
) -> Option<LinkEntered> {
    let link = journey.route().link_at(journey.corridor.next())?;
    let (seconds, &[from, to]) = (floor.link(link)?.seconds, journey.ahead().first_chunk()?);
    journey.corridor.pass_waypoint();
    journey.crossing = (seconds, link.0);
    walker.enter_link(to);
    let heights = [from, to].map(|end| grid.height_at(end).unwrap_or_default());
    Some(LinkEntered { entity, link, from: grid.to_world(from), to: grid.to_world(to), heights, seconds })
}

pub(crate) fn leave_link(walker: &mut Walker, journey: &mut Journey, place: Vec2, floor: &Floor) {
    walker.leave_link(place);
    walker.find_storey(floor.storeys());
    journey.corridor.measure_from(walker.position());
    if journey.ahead().is_empty() {
        walker.lose_route();
    }
}
