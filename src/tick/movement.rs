//! Moves the agents, and shows the game what they do.

use bevy::ecs::change_detection::{ContiguousMut, Tick};
use bevy::prelude::*;

use super::Avoidance;
use super::parents::Parents;
use super::pool::{BATCH, Pool};
use crate::agent::{AgentState, Velocity, Walker};
use crate::avoidance::for_each;
use crate::world::{Clock, Grids};

/// How many agents ahead the floor's height is asked for.
const LOOK_AHEAD: usize = 8;

/// Some rows of a component, each of which counts as changed only if it is written.
struct Rows<'a, C> {
    values: &'a mut [C],
    changed: &'a mut [Tick],
    now: Tick,
}

impl<C: PartialEq> Rows<'_, C> {
    #[inline]
    fn get_mut(&mut self, index: usize) -> &mut C {
        self.changed[index] = self.now;
        &mut self.values[index]
    }

    #[inline]
    fn set_if_neq(&mut self, index: usize, value: C) {
        if self.values[index] != value {
            *self.get_mut(index) = value;
        }
    }
}

macro_rules! in_batches {
    ($column:expr) => {{
        let (values, ticks) = $column;
        let now = ticks.this_run();
        let batches = values.chunks_mut(BATCH).zip(ticks.changed_mut().chunks_mut(BATCH));
        batches.map(move |(values, changed)| Rows { values, changed, now })
    }};
}

pub(super) fn move_agents(
    mut agents: Query<(&mut Walker, &mut Transform, &mut Velocity, &mut AgentState, Option<&ChildOf>)>,
    parents: Res<Parents>,
    avoidance: Res<Avoidance>,
    grids: Grids,
    clock: Res<Clock>,
) {
    let (grids, mut tables, mut work) = (grids.by_zone(), Vec::new(), Vec::new());
    for (walkers, transforms, velocities, states, children) in
        agents.contiguous_iter_mut().expect("components are in tables")
    {
        let shown = (ContiguousMut::split(transforms), ContiguousMut::split(velocities), ContiguousMut::split(states));
        tables.push((ContiguousMut::split(walkers).0, shown, children.unwrap_or_default()));
    }
    for (walkers, (transforms, velocities, states), children) in &mut tables {
        let shown = in_batches!(transforms).zip(in_batches!(velocities)).zip(in_batches!(states));
        work.extend(walkers.chunks_mut(BATCH).zip(shown).zip(children.chunks(BATCH).chain(std::iter::repeat(&[][..]))));
    }
    let has_levels = grids.iter().flatten().any(|grid| grid.is_level());
    for_each(
        &Pool::new(&clock.settings),
        work.into_iter(),
        |((walkers, ((mut transforms, mut velocities), mut states)), children)| {
            for index in 0..walkers.len() {
                if let Some(soon) = walkers.get(index + LOOK_AHEAD).filter(|soon| has_levels && !soon.is_asleep())
                    && let Some(Some(grid)) = grids.get(usize::from(soon.zone()))
                {
                    grid.storeys.as_ref().inspect(|storeys| storeys.prefetch(soon.position()));
                }
                let walker = &mut walkers[index];
                states.set_if_neq(index, walker.state());
                let (body, life) = (walker.body(), walker.life());
                let takes_part = life.is_on_grid() && !life.is_on_link() && !walker.is_far() && !body.jumped;
                let step = takes_part.then(|| avoidance.crowd.step_of(body.slot as usize)).flatten();
                if step.is_none()
                    && (walker.is_asleep() || walker.is_far())
                    && !(body.jumped || body.is_misplaced)
                    && body.previous == body.position
                {
                    continue;
                }
                let grid = grids.get(usize::from(walker.zone())).copied().flatten().filter(|_| life.is_on_grid());
                let has_moved = walker.advance(step, clock.seconds);
                if let Some(grid) = grid
                    && (grid.is_level() && walker.find_storey(grid.storeys.as_deref())) | has_moved
                {
                    walker.show(grid, &mut transforms.get_mut(index).translation, parents.of(children.get(index)));
                }
                velocities
                    .set_if_neq(index, Velocity(grid.map_or(Vec2::ZERO, |grid| grid.frame.scaled(walker.velocity()))));
            }
        },
    );
}

type Drawn<'w, 's> = Query<'w, 's, (&'static mut Walker, &'static mut Transform, Option<&'static ChildOf>)>;

/// Puts each moving agent's `Transform` a share of the way through its last step.
fn blend(mut agents: Drawn, grids: &Grids, parents: &Parents, share: f32) {
    let grids = grids.by_zone();
    agents.par_iter_mut().for_each(|(mut walker, mut transform, child)| {
        if let (true, Some(Some(grid))) = (walker.is_interpolated(), grids.get(usize::from(walker.zone()))) {
            walker.bypass_change_detection().show_in_step(share, grid, &mut transform.translation, parents.of(child));
        }
    });
}

/// For drawing, between ticks.
pub(super) fn interpolate(agents: Drawn, grids: Grids, parents: Res<Parents>, time: Res<Time<Fixed>>) {
    blend(agents, &grids, &parents, time.overstep_fraction());
}

/// So that the game's fixed systems see the same positions at any frame rate.
pub(super) fn undo_interpolation(agents: Drawn, grids: Grids, parents: Res<Parents>) {
    blend(agents, &grids, &parents, 1.0);
}
