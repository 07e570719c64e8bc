//! Has agents take up their destinations.

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::lifecycle::{AgentMut, AgentParts, Lifecycle, in_order};
use super::parents::Parents;
use crate::agent::{AgentError, Moved, Outcome, Phase, Rejected, Transition};
use crate::grid::LinkId;
use crate::orders::{Destination, Order, OrderEnded, Reading, Targets};
use crate::world::{Grids, NavGrid, in_world};

/// How far agents had got in a save that another version wrote, by id, until they go on from there.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Recalled(pub FxHashMap<u32, Progress>);

/// How far an agent has got with the last order that it took up. Snapshots store it, so its fields
/// keep their names and meanings.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// Whether the game has yet to hear how it ended.
    pub open: bool,
    /// Whether the destination has since been replaced or removed.
    pub replaced: bool,
    /// How it ended; `Cancelled` if it was dropped for any reason.
    pub outcome: Option<Outcome>,
    pub crossing: Option<Crossing>,
    #[serde(default)]
    pub tag: u32,
}

/// The rest of the way over a link.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Crossing {
    /// In cells.
    pub exit: Vec2,
    pub seconds_left: f32,
    #[serde(default)]
    pub link: Option<u32>,
}

type Destinations<'w, 's> = (Query<'w, 's, Entity, Changed<Destination>>, Query<'w, 's, &'static mut Destination>);

type Places<'w, 's> = (Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>, Res<'w, Parents>);

pub(super) fn take_orders(
    mut destinations: ParamSet<Destinations>,
    mut agents: Query<AgentParts>,
    mut recalled: ResMut<Recalled>,
    targets: Targets,
    places: Places,
    grids: Grids,
    mut lifecycle: Lifecycle,
) {
    let lifecycle = &mut lifecycle;
    let mut due: Vec<Entity> = std::mem::take(&mut lifecycle.inbox.to_read).into_iter().map(|it| it.0).collect();
    due.extend(&destinations.p0());
    let (mut destinations, mut groups) = (destinations.p1(), Vec::new());
    for entity in in_order(due, &agents) {
        let target = destinations.get(entity).ok().and_then(|destination| destination.targets().next());
        let quarry = target.and_then(|target| agents.get(target).ok()).map(|it| it.walker.id());
        let Ok(agent) = &mut agents.get_mut(entity) else { continue };
        let Ok(mut destination) = destinations.get_mut(entity) else {
            agent.journey.assignment.take_up(None);
            recalled.0.remove(&agent.walker.id()).map(|progress| recall(agent, progress, None, lifecycle));
            if agent.journey.assignment.order().is_some() {
                lifecycle.end(agent, Outcome::Cancelled);
            }
            continue;
        };
        let Some(grid) = grids.get(agent.walker.zone()).filter(|_| agent.walker.life().is_on_grid()) else { continue };
        let destination = destination.bypass_change_detection();
        let ended =
            recalled.0.remove(&agent.walker.id()).and_then(|it| recall(agent, it, Some(destination), lifecycle));
        let is_known = agent.journey.assignment.has_taken_up(destination);
        if let Err(error) = take(agent, destination, quarry, grid, &targets, &places, lifecycle) {
            Rejected::report(entity, error, &mut lifecycle.commands);
            drop_order(agent, destination, Outcome::Invalid, is_known, lifecycle);
        }
        if let Some(outcome) = ended.filter(|&outcome| agent.journey.assignment.end(entity, outcome).is_some()) {
            lifecycle.end(agent, outcome);
        }
        groups.extend((!is_known).then_some(agent.walker.body().group));
    }
    groups.sort_unstable();
    groups
        .windows(2)
        .filter(|pair| pair[0] == pair[1] && pair[0] != 0)
        .for_each(|pair| lifecycle.groups.watch(pair[0]));
}

fn take(
    agent: &mut AgentMut,
    destination: &mut Destination,
    quarry: Option<u32>,
    grid: &NavGrid,
    targets: &Targets,
    (places, parents): &Places,
    lifecycle: &mut Lifecycle,
) -> Result<(), AgentError> {
    let Lifecycle { inbox, clock, .. } = lifecycle;
    match agent.journey.assignment.read(destination, &agent.walker, grid, targets, inbox, clock)? {
        Reading::Unchanged => {}
        Reading::Fulfilled => lifecycle.commands.trigger(OrderEnded::of(agent.entity, Outcome::Arrived, destination)),
        Reading::Void { is_same } => drop_order(agent, destination, Outcome::Cancelled, is_same, lifecycle),
        Reading::New { mut order, goes_on } => {
            order.name_quarry(quarry);
            if !goes_on {
                lifecycle.report(agent, Outcome::Cancelled);
            }
            if let Ok((transform, child)) = places.get(agent.entity)
                && agent.walker.follow_transform(in_world(transform.translation, parents.of(child)), grid)?
                    == Moved::Teleported
            {
                lifecycle.halt(agent);
            }
            agent.walker.stop_turning();
            agent.walker.set_chasing(order.target().is_some());
            let is_en_route = matches!(agent.walker.life().phase(), Phase::Planning | Phase::Walking);
            match agent.journey.assignment.replace(order, grid).filter(|_| is_en_route) {
                Some(old) => lifecycle.follow_goal(agent, old, grid.planner(agent.walker.body().planner.class)),
                None => lifecycle.set_out(agent),
            }
        }
    }
    Ok(())
}

/// Ends a destination that cannot be taken up. Unless it `is_same` as the order under way, that is
/// cancelled first.
fn drop_order(
    agent: &mut AgentMut,
    destination: &Destination,
    outcome: Outcome,
    is_same: bool,
    lifecycle: &mut Lifecycle,
) {
    if is_same && agent.journey.assignment.order().is_some_and(Order::is_open) {
        return lifecycle.end(agent, outcome);
    }
    lifecycle.end(agent, Outcome::Cancelled);
    lifecycle.commands.trigger(OrderEnded::of(agent.entity, outcome, destination));
}

/// Goes on from where a save left it. Returns how its destination ended, if the game has heard that.
fn recall(
    agent: &mut AgentMut,
    progress: Progress,
    destination: Option<&Destination>,
    lifecycle: &mut Lifecycle,
) -> Option<Outcome> {
    if let Some(crossing) = progress.crossing {
        agent.walker.apply(Transition::GotRoute);
        agent.walker.enter_link(crossing.exit);
        agent.journey.resume_crossing(crossing.seconds_left, LinkId(crossing.link.unwrap_or(u32::MAX)));
    }
    let is_same = !progress.replaced && destination.is_some_and(|it| it.serial == Destination::RECALLED);
    if progress.open && !is_same {
        lifecycle.commands.trigger(OrderEnded {
            entity: agent.entity,
            outcome: Outcome::Cancelled,
            tag: progress.tag,
            target: None,
        });
    }
    let ended = progress.outcome.filter(|_| is_same);
    if ended == Some(Outcome::Cancelled) {
        agent.journey.assignment.take_up(destination);
    }
    ended
}
