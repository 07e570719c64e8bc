//! Keeps the traffic up to date, and has the walkers whose turn it is review their routes against it.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::follow::Batches;
use super::lifecycle::AgentParts;
use super::pool::Pool;
use crate::agent::{UPDATE_PERIOD, dice};
use crate::avoidance::for_each;
use crate::crowd::traffic::{Jams, Stretch, TrafficField};
use crate::world::{Clock, Grids};

/// The most reviews in a tick. In a larger crowd each walker's come more seldom.
const MOST_REVIEWS: usize = 64;
/// How many make one piece of work for a thread.
const BATCH: usize = 4;

pub(super) fn measure_traffic(
    mut batches: ResMut<Batches>,
    (mut field, mut jams): (ResMut<TrafficField>, ResMut<Jams>),
    (grids, clock): (Grids, Res<Clock>),
) {
    for &zone in &grids.zones.emptied {
        field.forget(zone);
        jams.forget(zone);
    }
    if clock.tick.is_multiple_of(UPDATE_PERIOD) {
        field.expire(clock.tick);
        jams.fade(UPDATE_PERIOD as f32 * clock.seconds);
    }
    let zones = grids.by_zone();
    batches.iter_mut().flat_map(|batch| batch.hold_ups.drain(..)).for_each(|hold_up| jams.add(hold_up, &zones));
}

pub(super) fn review_routes(
    mut batches: ResMut<Batches>,
    mut agents: Query<AgentParts>,
    (mut field, jams): (ResMut<TrafficField>, Res<Jams>),
    (grids, clock): (Grids, Res<Clock>),
    mut due: Local<Vec<(u32, Entity)>>,
) {
    due.extend(batches.iter_mut().flat_map(|batch| batch.reviews.drain(..)));
    due.sort_unstable_by_key(|&(id, _)| (dice(id, clock.tick as u32).to_bits(), id));
    let mut reviews = SmallVec::<(Entity, Option<Stretch>), MOST_REVIEWS>::new();
    for (place, (id, entity)) in due.drain(..).enumerate() {
        if place < MOST_REVIEWS {
            field.withdraw(id);
            reviews.push((entity, None));
        } else if let Ok(mut agent) = agents.get_mut(entity) {
            agent.crowd.reviews.put_off(UPDATE_PERIOD as u32 * (place / MOST_REVIEWS) as u32, clock.tick);
        }
    }

    let zones = grids.by_zone();
    let review = |entity| {
        let agent = agents.get(entity).ok()?;
        let (walker, corridor) = (agent.walker, &agent.journey.corridor);
        let floor = zones.get(usize::from(walker.zone())).copied()??.planner(walker.body().planner.class).floor();
        // Its events may have changed its plans since it asked.
        (walker.life().follows_route() && agent.journey.is_final() && corridor.can_be_guided()).then(|| {
            Stretch::review(walker, agent.journey, floor, field.flows(walker.company()), jams.of(walker.company()))
        })
    };
    for_each(&Pool::new(&clock.settings), reviews.chunks_mut(BATCH), |reviews| {
        reviews.iter_mut().for_each(|(entity, stretch)| *stretch = review(*entity));
    });

    let least_wait = (agents.iter().len() / MOST_REVIEWS) as u32;
    for (entity, stretch) in reviews {
        let (Ok(mut agent), Some(stretch)) = (agents.get_mut(entity), stretch) else { continue };
        let Some(Some(grid)) = zones.get(usize::from(agent.walker.zone())) else { continue };
        field.enter(agent.crowd.reviews.conclude(stretch, &agent.walker, &mut agent.journey, grid, least_wait, &clock));
        agent.walker.update_soon();
    }
}
