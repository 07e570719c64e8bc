//! Moves the agents.

use bevy::ecs::change_detection::ContiguousMut;
use bevy::prelude::*;

use super::desk::Clock;
use super::nav_grid::Grids;
use super::pool::{BATCH, Pool};
use super::walker::Mode;
use super::{Avoidance, NavGrid, Velocity, Walker};
use crate::avoidance::{Step, Touching, for_each};

pub(super) fn move_agents(
    mut agents: Query<(&mut Walker, &mut Transform, &mut Velocity)>,
    avoidance: Res<Avoidance>,
    grids: Grids,
    clock: Res<Clock>,
) {
    let (grids, mut work) = (grids.by_zone(), Vec::new());
    for (walkers, transforms, velocities) in agents.contiguous_iter_mut().expect("the components are stored in tables")
    {
        let (walkers, (transforms, moved), (velocities, sped)) =
            (ContiguousMut::split(walkers).0, ContiguousMut::split(transforms), ContiguousMut::split(velocities));
        work.push((walkers, transforms, moved, velocities, sped));
    }
    let work: Vec<_> = work
        .iter_mut()
        .flat_map(|(walkers, transforms, moved, velocities, sped)| {
            let now = moved.this_run();
            let transforms = transforms.chunks_mut(BATCH).zip(moved.changed_mut().chunks_mut(BATCH));
            let velocities = velocities.chunks_mut(BATCH).zip(sped.changed_mut().chunks_mut(BATCH));
            walkers.chunks_mut(BATCH).zip(transforms.zip(velocities)).map(move |batch| (now, batch))
        })
        .collect();
    for_each(
        &Pool::new(&clock.settings),
        work.into_iter(),
        |(now, (walkers, ((transforms, moved), (velocities, sped))))| {
            for (index, walker) in walkers.iter_mut().enumerate() {
                let takes_part = matches!(walker.mode, Mode::Asleep | Mode::Resting | Mode::Walking) && !walker.jumped;
                let step = takes_part.then(|| avoidance.crowd.step_of(walker.slot as usize)).flatten();
                if step.is_none()
                    && matches!(walker.mode, Mode::Asleep | Mode::Far)
                    && !walker.jumped
                    && walker.previous == walker.position
                {
                    continue;
                }
                let grid =
                    grids.get(usize::from(walker.planner.zone)).copied().flatten().filter(|_| walker.mode != Mode::Off);
                if let (true, Some(grid)) = (walker.advance(step, clock.seconds), grid) {
                    walker.write(walker.position, grid, &mut transforms[index]);
                    moved[index] = now;
                }
                let velocity = Velocity(grid.map_or(Vec2::ZERO, |grid| grid.frame.scaled(walker.step.velocity)));
                if std::mem::replace(&mut velocities[index], velocity) != velocity {
                    sped[index] = now;
                }
            }
        },
    );
}

impl Walker {
    /// Takes a step, and says whether the `Transform` has to follow.
    #[inline]
    fn advance(&mut self, step: Option<Step>, seconds: f32) -> bool {
        let jumped = std::mem::take(&mut self.jumped);
        self.previous = self.position;
        let Some(step) = step else {
            self.step.velocity = if self.mode == Mode::Far { self.step.velocity } else { Vec2::ZERO };
            return jumped;
        };
        let moves = step.velocity != Vec2::ZERO;
        if self.mode == Mode::Asleep && (moves || step.touching.contains(Touching::WALKER) && !self.frozen) {
            self.wake();
        }
        self.step = step;
        if !moves {
            return false;
        }
        if !self.velocity_only {
            self.position += step.velocity * seconds;
        }
        !self.velocity_only
    }

    #[inline]
    fn write(&mut self, position: Vec2, grid: &NavGrid, transform: &mut Transform) {
        self.written = grid.to_world(position);
        grid.frame.place(&mut transform.translation, self.written);
    }
}

/// Puts each moving agent's `Transform` a share of the way through its last step.
fn blend(agents: &mut Query<(&mut Walker, &mut Transform)>, grids: &Grids, share: f32) {
    let grids = grids.by_zone();
    agents.par_iter_mut().for_each(|(mut walker, mut transform)| {
        let moving = walker.previous != walker.position
            && !walker.velocity_only
            && !matches!(walker.mode, Mode::Off | Mode::Crossing);
        if let (true, Some(Some(grid))) = (moving, grids.get(usize::from(walker.planner.zone)))
            && grid.frame.point_of(transform.translation) == walker.written
        {
            let position = walker.position + (walker.previous - walker.position) * (1.0 - share);
            walker.bypass_change_detection().write(position, grid, &mut transform);
        }
    });
}

/// For drawing, between ticks.
pub(super) fn interpolate(mut agents: Query<(&mut Walker, &mut Transform)>, grids: Grids, time: Res<Time<Fixed>>) {
    blend(&mut agents, &grids, time.overstep_fraction());
}

/// So that the game's fixed systems see the same positions at any frame rate.
pub(super) fn undo_interpolation(mut agents: Query<(&mut Walker, &mut Transform)>, grids: Grids) {
    blend(&mut agents, &grids, 1.0);
}
