//! Lets agents onto links in their turn, and off them where there is room.

use bevy::prelude::*;

use super::follow::Batches;
use super::lifecycle::{AgentMut, AgentParts, AgentPartsReadOnlyItem, Lifecycle};
use super::lookout::{Watched, for_each_near};
use crate::agent::{UPDATE_PERIOD, Walker};
use crate::crowd::thresholds::{End, LinkQueues};
use crate::crowd::traffic::Jams;
use crate::grid::{Area, Floor, LinkId};
use crate::path::{self, Journey, Purpose};
use crate::world::{Company, Grids, NavGrid};

/// One whose exit is taken may land this many radii from it, and further with each second that it has waited.
const BESIDE: f32 = 2.0;
const FURTHER: f32 = 2.0;
const FURTHEST: f32 = 32.0;
/// The step between the places that it tries, in radii.
const STEP: f32 = 1.05;

/// What an agent has to do with a link.
#[derive(Clone, Copy, Debug)]
pub(super) enum AtLink {
    /// It is some distance from where it is entered.
    Nearing(LinkId, Vec2, f32),
    /// The same, and near enough to step on.
    Ready(LinkId, Vec2, f32),
    Riding,
}

pub(super) fn cross_links(
    mut batches: ResMut<Batches>,
    mut agents: Query<AgentParts>,
    (mut queues, mut jams): (ResMut<LinkQueues>, ResMut<Jams>),
    grids: Grids,
    mut lifecycle: Lifecycle,
) {
    let mut news: Vec<_> = batches.iter_mut().flat_map(|batch| batch.at_links.drain(..)).collect();
    news.sort_by_key(|&(id, _, news)| (!matches!(news, AtLink::Riding), id));
    queues.forget_riders();
    let mut landing = Vec::new();
    for (_, entity, news) in news {
        let Ok(agent) = &mut agents.get_mut(entity) else { continue };
        let Some(grid) = grids.get(agent.walker.zone()).filter(|_| agent.walker.life().is_on_grid()) else { continue };
        let floor = grid.planner(agent.walker.body().planner.class).floor();
        match news {
            AtLink::Nearing(link, entry, distance) | AtLink::Ready(link, entry, distance) => {
                let Some(end) = End::at(link, entry, false, floor) else { continue };
                let is_ready = matches!(news, AtLink::Ready(..)) && agent.journey.corridor.is_nearing_link();
                match is_ready && queues.admit(&agent.walker, end) {
                    true => enter(agent, grid, floor, &mut lifecycle),
                    false => queues.add_comer(&agent.walker, end, distance),
                }
            }
            AtLink::Riding => {
                let seconds = agent.journey.seconds_on_link();
                let end = End::at(agent.journey.link(), agent.walker.aim(), true, floor);
                end.into_iter().for_each(|end| queues.add_rider(agent.walker.zone(), end, seconds));
                landing.extend((seconds <= 0.0 && !agent.walker.body().frozen).then_some((entity, floor)));
            }
        }
    }
    land(&landing, &mut agents);
    if lifecycle.clock.tick.is_multiple_of(UPDATE_PERIOD) {
        queues.end_round(&mut jams);
    }
}

fn enter(agent: &mut AgentMut, grid: &NavGrid, floor: &Floor, lifecycle: &mut Lifecycle) {
    if let Some(entered) = path::enter_link(agent.entity, &mut agent.walker, &mut agent.journey, grid, floor) {
        if agent.journey.waiting_since().is_some() {
            lifecycle.ask(agent, Purpose::Route);
        }
        lifecycle.commands.trigger(entered);
    }
}

/// How far from its exit a rider may land, in radii.
fn leeway(journey: &Journey) -> f32 {
    (BESIDE - FURTHER * journey.seconds_on_link()).min(FURTHEST)
}

/// The point that lies some way along a line.
fn along(line: &[Vec2], mut distance: f32) -> Option<Vec2> {
    line.array_windows().find_map(|&[from, to]| {
        let left = distance;
        distance -= from.distance(to);
        (distance <= 0.0 && left > 0.0).then(|| from.move_towards(to, left))
    })
}

type Disc = (Vec2, f32, Company);

fn disc_of(walker: &Walker) -> Disc {
    (walker.position(), walker.radius(), walker.company())
}

/// One for whom there is no room stays on its link.
fn land(riders: &[(Entity, &Floor)], agents: &mut Query<AgentParts>) {
    let exit = |agent: AgentPartsReadOnlyItem| {
        let radius = (1.0 + 1.5 * STEP * leeway(agent.journey)) * agent.walker.radius();
        Watched { zone: agent.walker.zone(), centre: agent.walker.aim(), radius }
    };
    let exits: Vec<_> = agents.iter_many(riders.iter().map(|it| it.0)).matched().map(exit).collect();
    let (mut near, mut landed) = (vec![Vec::new(); exits.len()], Vec::new());
    let walkers = agents.iter().map(|agent| (agent.walker, ()));
    for_each_near(&exits, walkers, 1.0, |index, walker, ()| near[index].push(disc_of(walker)));

    for (&(entity, floor), near) in riders.iter().zip(near) {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        let (exit, (_, radius, company)) = (agent.walker.aim(), disc_of(&agent.walker));
        let is_free = |&place: &Vec2| {
            let takes =
                |&(centre, theirs, with): &Disc| with.meets(company) && centre.distance(place) < radius + theirs;
            !near.iter().chain(&landed).any(takes)
        };
        let ring = |centre: Vec2, rim: i32| {
            let places = Area::cell(IVec2::ZERO).grown(rim).rim().map(|step| centre + step.as_vec2() * STEP * radius);
            let open = places.filter(is_free).filter(|&place| floor.is_clear(centre, place, radius));
            open.min_by_key(|place| place.distance_squared(exit).to_bits())
        };
        // A queue may fill the passage that it has to go down.
        let onward = |rim: i32| along(agent.journey.corridor.ahead_on_foot(), (rim - 2) as f32 * STEP * radius);
        let beside = |rim: i32| ring(exit, rim).or_else(|| ring(onward(rim)?, 2));
        if let Some(place) = Some(exit).filter(is_free).or_else(|| (1..=leeway(&agent.journey) as i32).find_map(beside))
        {
            path::leave_link(&mut agent.walker, &mut agent.journey, place, floor);
            landed.push(disc_of(&agent.walker));
        }
    }
}
