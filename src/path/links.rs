//! Ladders, jumps and teleporters on a route.

use bevy::prelude::*;

use super::Journey;
use crate::agent::Walker;
use crate::grid::{Floor, LinkId};
use crate::world::NavGrid;

/// Triggered on an agent that steps onto a link. It appears at the far end after `seconds`, and
/// until then the game may move its `Transform` as it likes.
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
    /// How long the crossing takes.
    pub seconds: f32,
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
    journey.crossing = seconds;
    walker.enter_link(to);
    Some(LinkEntered { entity, link, from: grid.to_world(from), to: grid.to_world(to), seconds })
}

pub(crate) fn leave_link(walker: &mut Walker, journey: &mut Journey) {
    walker.leave_link();
    journey.corridor.measure_from(walker.position());
    if journey.ahead().is_empty() {
        walker.lose_route();
    }
}
