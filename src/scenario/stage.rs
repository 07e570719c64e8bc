//! Checks a scenario, and puts it into a world.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;
use rand::{RngExt, SeedableRng};

use super::cast::{check_population, enlist};
use super::error::{Blame, Checked, amount, each};
use super::group::check_planners;
use super::scatter::{self, Taken};
use super::{Architecture, Barrier, Defence, Dice, Flashes, MonsterReactions, Scenario, ScenarioError, Script, Seed};
use crate::SettingsError;
use crate::prelude::*;
use crate::snapshot::Checkpoint;

/// The plugin before anything happened, so that a restart repeats a run exactly.
#[derive(Resource, Clone)]
pub(super) struct Blank(pub Checkpoint);

/// What a new scenario takes the place of.
type Staged = (Or<(With<NavGrid>, With<Agent>, With<Obstacle>, With<Barrier>, With<PointOfInterest>)>, Allow<Disabled>);

impl Scenario {
    /// Spawns it into a world that has the [`ScenarioPlugin`](super::ScenarioPlugin), in place of every grid, agent,
    /// obstacle and point of interest that is there, and sets the [`Settings`].
    ///
    /// A scenario that is refused leaves the world as it was.
    pub fn spawn(&self, world: &mut World) -> Result<(), ScenarioError> {
        self.unfolded().and_then(|scenario| scenario.stage(world)).map_err(|error| error.locate(&self.origin))
    }

    fn stage(&self, world: &mut World) -> Checked {
        let mut dice = Dice::seed_from_u64(self.seed);
        let (mut grid, architecture) = self.checked_grid()?;
        let starts = self.starts(&mut grid, &mut dice)?;

        let blank = world.get_resource::<Blank>().cloned().ok_or("the world has no ScenarioPlugin").blame("")?;
        for old in world.query_filtered::<Entity, Staged>().iter(world).collect::<Vec<_>>() {
            _ = world.try_despawn(old);
        }
        blank.0.restore(world);

        let (Self { title, watch, seconds, seed, .. }, mut events) = (self, self.events.clone());
        events.sort_by(|a, b| a.at.total_cmp(&b.at));
        let (title, watch, seconds, seed) = (title.clone(), watch.clone(), *seconds, *seed);
        let luck = Seed(dice.random());
        world.insert_resource(Script { title, watch, seconds, seed, events, luck, members_numbered: 0, ticks: 0 });
        world.insert_resource(self.settings);
        MonsterReactions::set(world, self.reactions.clone());
        Defence::set(world, self.defence);
        world.insert_resource(Flashes::default());
        world.remove_resource::<Architecture>();
        architecture.into_iter().for_each(|architecture| world.insert_resource(architecture));
        world.spawn(grid);
        for barrier in &self.obstacles {
            let mut entity = world.spawn(barrier.clone());
            barrier.opens_in.map(|seconds| entity.insert(TimedDoor { seconds }));
            barrier.place_at(0.0).map(|place| entity.insert((barrier.obstacle(), place)));
        }
        self.groups.iter().zip(starts).for_each(|(group, starts)| _ = enlist(world, group, &starts));
        Ok(())
    }

    /// Its grid, if every value makes sense on that.
    pub(super) fn checked_grid(&self) -> Checked<(NavGrid, Option<Architecture>)> {
        let mut agents = 0_usize;
        each("group", &self.groups, |group| {
            agents = agents.saturating_add(group.size());
            check_population(agents)
        })?;
        self.seconds.map_or(Ok(()), |seconds| amount("seconds", seconds))?;
        if let Err(SettingsError::Range(key, allowed)) = self.settings.check() {
            return Err(format!("it must be {allowed}")).blame(format_args!("settings.{key}"));
        }
        let architecture = self.architecture()?;
        let grid = NavGrid::new(self.build_grid(architecture.as_ref())?);
        each("obstacle", &self.obstacles, |barrier| barrier.check(&grid))?;
        each("event", &self.events, |event| event.check(&grid))?;
        each("group", &self.groups, |group| group.check(&grid))?;
        self.defence.iter().try_for_each(|defence| defence.check(&grid)).map_err(|error| error.under("defence"))?;
        check_planners(&self.groups, &grid)?;
        Ok((grid, architecture))
    }

    /// The starts of each group. Those that are scattered keep clear of all that are given.
    fn starts(&self, grid: &mut NavGrid, dice: &mut Dice) -> Checked<Vec<Vec<Vec3>>> {
        let mut taken = Taken::default();
        taken.obstacles.extend(
            self.obstacles.iter().filter_map(|it| Some(grid.cells_under(&it.obstacle(), &it.place_at(0.0)?))).flatten(),
        );
        if self.groups.iter().any(|group| group.count.is_some()) {
            self.groups
                .iter()
                .for_each(|group| group.starts.iter().for_each(|&start| taken.add_at(start, group.radius, grid)));
        }
        each("group", &self.groups, |group| scatter::starts(group, grid, &mut taken, dice))
    }
}
