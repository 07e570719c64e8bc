//! Reads format 1 into the [types that last](super::stored).

mod layout;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::stored::{self, Crossing, Progress};
use crate::avoidance::AvoidanceMode;
use crate::grid::Link;
use crate::search::{Algorithm, Heuristic, TieBreak};
use crate::{AgentState, Outcome, Plane, Priority, Settings};
use layout::{Contents, Destination, Journey, NavGrid, Order, Record, Special, Stop, Walker};

/// Two of a walker's modes, and the outcome of having arrived.
const OFF: u32 = 0;
const CROSSING: u32 = 5;
const ARRIVED: usize = 0;

/// The variant with a tag, from a list in the order that they had.
fn variant<T: Copy>(tag: usize, variants: &[T]) -> T {
    variants[tag.min(variants.len() - 1)]
}

pub(super) fn read(bytes: &[u8]) -> bevy::ecs::error::Result<(stored::World, stored::Game)> {
    let (contents, data): (Contents, _) = postcard::take_from_bytes(bytes)?;
    let entities: Vec<u64> = contents.records.iter().map(|record| record.entity).collect();
    let places: FxHashMap<u64, u32> = entities.iter().copied().zip(0..).collect();
    let grid_of =
        |zone: usize| contents.records[*places.get(&(*contents.zones.0.get(zone)?)?)? as usize].grid.as_deref();
    let [requests, searches, expansions, cache_hits, in_sight] = contents.totals;
    let world = stored::World {
        settings: settings(&contents.settings),
        tick: contents.clock.0,
        last_id: contents.backlog.0,
        counts: stored::Counts {
            requests,
            searches,
            expansions,
            cache_hits,
            in_sight,
            waits: contents.stats.3.clone(),
        },
        entities: contents.records.iter().map(|record| entity(record, &places, grid_of)).collect(),
    };
    Ok((world, stored::Game { data: data.to_vec(), entities, ..Default::default() }))
}

fn settings(old: &layout::Settings) -> Settings {
    let mut new = Settings::default();
    let Settings { threads, simd, scheduler, search, avoidance, .. } = &mut new;
    let size = |size: u64| usize::try_from(size).unwrap_or(usize::MAX);
    (*threads, *simd) = (size(old.threads), old.simd);
    let cache_bytes;
    (
        scheduler.jobs_per_tick,
        scheduler.expansions_per_tick,
        cache_bytes,
        scheduler.replan_interval,
        scheduler.sharing,
        scheduler.background,
    ) = old.scheduler;
    scheduler.cache_bytes = size(cache_bytes);
    let (algorithm, heuristic, tie_break, mode);
    (algorithm, heuristic, search.weight, tie_break, search.diagonals, search.smoothing) = old.search;
    (mode, avoidance.horizon, avoidance.neighbours) = old.avoidance;
    search.algorithm = variant(algorithm, &[Algorithm::Auto, Algorithm::Astar]);
    search.heuristic =
        variant(heuristic, &[Heuristic::Octile, Heuristic::Euclidean, Heuristic::Chebyshev, Heuristic::Manhattan]);
    search.tie_break = variant(tie_break, &[TieBreak::NearestGoal, TieBreak::Straightest, TieBreak::None]);
    avoidance.mode = variant(
        mode,
        &[AvoidanceMode::Orca, AvoidanceMode::PotentialField, AvoidanceMode::PushApart, AvoidanceMode::None],
    );
    new
}

fn entity<'a>(
    old: &Record,
    places: &FxHashMap<u64, u32>,
    grid_of: impl Fn(usize) -> Option<&'a NavGrid>,
) -> stored::Entity {
    use AgentState::*;

    let mut new = stored::Entity {
        transform: old.transform,
        grid: old.grid.as_deref().map(grid).map(Box::new),
        destination: old.destination.as_ref().map(|it| destination(it, places)),
        obstacle: old.obstacle.map(|(size, keys)| stored::Obstacle { size, keys, shape: Default::default() }),
        interest_radius: old.interest,
        on_grid: old.on.iter().map(|grid| places.get(grid).copied()).collect(),
        holds_position: old.holding,
        paused: old.paused,
        velocity_only: old.velocity_only,
        ..Default::default()
    };
    let Some(((radius, speed, weight, layers, ref profile), ref walker, ref journey, velocity, state)) = old.agent
    else {
        return new;
    };
    let grid = grid_of(walker.zone);
    if let (Some(grid), Some((translation, ..))) = (grid, &mut new.transform) {
        undo_interpolation(walker, grid, translation);
    }
    let (progress, has_passed_stop) = progress(walker, journey, old.destination.as_ref(), grid);
    new.destination.iter_mut().filter(|_| has_passed_stop).for_each(|it| _ = it.stops.remove(0));
    let states = [Idle, Planning, Walking, Waiting, Crossing, Paused, Arrived, Partial, Unreachable, Blocked, Invalid];
    let (costs, slope, keys, flies) = profile.clone();
    new.agent = Some(stored::Agent {
        id: walker.id,
        radius,
        speed,
        weight,
        layers,
        profile: stored::Profile { costs, slope, climb: None, keys, flies },
        state: variant(state, &states),
        velocity,
        in_cells: (walker.position, walker.velocity),
        progress,
    });
    new
}

fn undo_interpolation(walker: &Walker, grid: &NavGrid, translation: &mut Vec3) {
    let (x, second) = (&mut translation.x, if grid.plane == 0 { &mut translation.y } else { &mut translation.z });
    let is_blended =
        walker.mode != OFF && walker.previous != walker.position && Vec2::new(*x, *second) == walker.written;
    if is_blended || walker.mode == CROSSING {
        (*x, *second) = (grid.origin + walker.position * grid.scale).into();
    }
}

/// With whether it has passed the destination's first stop.
fn progress(
    walker: &Walker,
    journey: &Journey,
    destination: Option<&Destination>,
    grid: Option<&NavGrid>,
) -> (Progress, bool) {
    use Outcome::*;

    let crossing =
        (walker.mode == CROSSING).then_some(Crossing { exit: walker.aim, seconds_left: journey.timer, link: None });
    let is_taken_up = destination.is_some_and(|it| it.serial != 0 && it.serial == journey.serial);
    let Some(order) = &journey.order else {
        return (Progress { outcome: is_taken_up.then_some(Cancelled), crossing, ..Default::default() }, false);
    };
    let stops = destination.map_or(&[][..], |it| &it.stops);
    let leads_there = is_taken_up || stops.first().zip(grid).is_some_and(|(stop, grid)| leads_to(order, stop, grid));
    let has_passed_stop = leads_there && order.outcome == Some(ARRIVED) && stops.len() > 1;
    let open = order.outcome.is_none() || order.passing && order.outcome == Some(ARRIVED);
    let outcome = order.outcome.filter(|_| is_taken_up && !order.suspended && !has_passed_stop);
    let outcome = outcome.map(|tag| variant(tag, &[Arrived, Partial, Unreachable, Blocked, Cancelled]));
    (Progress { open, replaced: !leads_there, outcome, crossing, tag: 0 }, has_passed_stop)
}

fn leads_to(order: &Order, stop: &Stop, grid: &NavGrid) -> bool {
    let in_cells = |&point: &Vec2| (point - grid.origin) / grid.scale;
    match (&order.special, stop) {
        (None, Stop::Point(point)) => in_cells(point) == order.goal,
        (Some(Special::Nearest(goals)), Stop::Nearest(points)) => points.iter().map(in_cells).eq(goals.iter().copied()),
        (Some(Special::Target((chased, _))), Stop::Target(target)) => chased == target,
        _ => false,
    }
}

fn destination(old: &Destination, places: &FxHashMap<u64, u32>) -> stored::Destination {
    let stop = |stop: &Stop| match stop {
        Stop::Point(point) => stored::Stop::Point((*point).into()),
        Stop::Nearest(points) => stored::Stop::Nearest(points.iter().map(|&point| point.into()).collect()),
        Stop::Target(target) => stored::Stop::Target(places.get(target).copied()),
    };
    let priority = variant(old.priority, &[Priority::Background, Priority::Normal, Priority::High, Priority::Urgent]);
    let stops = old.stops.iter().map(stop).collect();
    stored::Destination {
        stops,
        range: old.range,
        top_speed: old.top_speed,
        priority,
        exact: old.exact,
        ..Default::default()
    }
}

fn grid(old: &NavGrid) -> stored::Grid {
    fn runs<T: Copy + PartialEq>(cells: &[T]) -> Vec<(T, u32)> {
        cells.chunk_by(T::eq).map(|run| (run[0], run.len() as u32)).collect()
    }
    let link = |(from, to, two_way, cost, seconds)| Link { two_way, cost, seconds, ..Link::one_way(from, to) };
    stored::Grid {
        size: old.size,
        storeys: None,
        layout: None,
        anchor: None,
        origin: old.origin,
        scale: old.scale,
        plane: variant(old.plane, &[Plane::XY, Plane::XZ]),
        terrain: old.terrain.clone(),
        grounds: old.grounds.clone(),
        blocks: runs(&old.blocks),
        doors: runs(&old.locks),
        heights: old.heights.clone(),
        links: old.links.iter().map(|slot| slot.map(link)).collect(),
    }
}
