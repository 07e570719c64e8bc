//! A running scenario, with what the window keeps beside it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use throng::grid::Area;
use throng::scenario::{self, Simulation, TICKS_PER_SECOND};
use throng::{AgentState, NavGrid, PathScheduler, SchedulerTotals, Settings, Stats};

use super::Lens;
use super::edits::Reversal;
use super::overlays::Sketcher;
use super::picture::Stale;
use super::washes::Washer;
use crate::window::logic::count::Ramp;
use crate::window::logic::history::{KEPT, Sample, push_within};
use crate::window::logic::undo::Undo;

/// The simulated time of a tick.
pub const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);
/// Some seconds of plain A*.
const MOST_EXPANSIONS: u32 = 30_000_000;

#[derive(Clone, Copy, PartialEq)]
pub struct Pace {
    pub paused: bool,
    /// A multiple of real time.
    pub speed: f32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { paused: false, speed: 1.0 }
    }
}

impl Pace {
    /// The real time that a tick should take.
    pub fn period(self) -> Duration {
        TICK.div_f32(self.speed)
    }
}

pub struct Sandbox {
    pub simulation: Simulation,
    pub pace: Pace,
    /// The number of agents that it is working towards.
    pub wanted: Option<usize>,
    /// Why agents could not be added.
    pub(super) refusal: Option<String>,
    pub undo: Undo<Reversal>,
    /// How many edits it has been sent.
    pub edits_taken: u64,
    pub(super) lens: Lens,
    pub(super) selected: Vec<Entity>,
    pub(super) stale: Stale,
    /// The grid that the window has a copy of, and the areas in which that is out of date.
    pub(super) drawn_grid: Option<(Entity, IVec2)>,
    pub(super) edited: Vec<Area>,
    /// Which way each agent faces, by its entity's index.
    pub(super) headings: Vec<Vec2>,
    pub(super) samples: VecDeque<Sample>,
    /// When the last tick ended, and how long it took.
    pub(super) last_tick: (Instant, Duration),
    pub(super) sketcher: Sketcher,
    pub(super) washer: Washer,
    ramp: Ramp,
    totals: SchedulerTotals,
}

impl Sandbox {
    /// It is paused until the window says otherwise.
    pub fn new(simulation: Simulation) -> Self {
        Self {
            wanted: None,
            refusal: None,
            simulation,
            pace: Pace { paused: true, ..default() },
            undo: default(),
            edits_taken: 0,
            lens: default(),
            selected: Vec::new(),
            stale: Stale::ALL,
            drawn_grid: None,
            edited: Vec::new(),
            headings: Vec::new(),
            samples: VecDeque::new(),
            last_tick: (Instant::now(), Duration::ZERO),
            sketcher: default(),
            washer: default(),
            ramp: default(),
            totals: default(),
        }
    }

    /// How many ordinary agents stand loosely on the free ground.
    pub fn room(&mut self) -> usize {
        let (_, grid) = grid_of(self.simulation.world());
        grid.area().cells().filter(|&cell| grid.is_free(cell)).count() / 2
    }

    pub fn tick(&mut self) {
        self.match_crowd();
        let began = Instant::now();
        self.tick_within_reason();
        self.last_tick = (Instant::now(), began.elapsed());
        self.stale = Stale::ALL;

        let (_, grid) = grid_of(self.simulation.world());
        self.edited.extend(grid.recent_edits().iter().chain(grid.changes()));
        if self.edited.len() > 4096 {
            self.edited = self.edited.drain(..).reduce(Area::union).into_iter().collect();
        }
        let sample = self.sample();
        push_within(&mut self.samples, sample, KEPT);
    }

    /// A tick cannot be called off, and without any budget a long queue would make one last an hour.
    fn tick_within_reason(&mut self) {
        let mut settings = self.simulation.world().resource_mut::<Settings>();
        let chosen = *settings;
        settings.scheduler.expansions_per_tick = chosen.scheduler.expansions_per_tick.min(MOST_EXPANSIONS);
        self.simulation.tick();
        self.simulation.world().insert_resource(chosen);
    }

    /// Brings the number of agents nearer to what is wanted.
    pub(super) fn match_crowd(&mut self) {
        let Some(wanted) = self.wanted else { return };
        let count = scenario::population(self.simulation.world());
        let next = wanted.min(count + self.ramp.admit(wanted.saturating_sub(count), self.last_tick.1));
        self.refusal = scenario::set_population(self.simulation.world(), next).err().map(|error| error.to_string());
        if next == wanted || self.refusal.is_some() {
            (self.wanted, self.ramp) = (None, default());
        }
        self.stale = Stale::ALL;
    }

    fn sample(&mut self) -> Sample {
        let world = self.simulation.world();
        let mut states = [0; AgentState::ALL.len()];
        world.query::<&AgentState>().iter(world).for_each(|&state| states[state as usize] += 1);

        let (stats, scheduler) = (world.resource::<Stats>(), world.resource::<PathScheduler>());
        let (now, before) = (scheduler.totals(), std::mem::replace(&mut self.totals, scheduler.totals()));
        Sample {
            tick: stats.ticks,
            agents: states.iter().sum::<u32>() as usize,
            tick_ms: self.last_tick.1.as_secs_f32() * 1e3,
            stage_ms: stats.stage_times.map(|time| time.as_secs_f32() * 1e3),
            queue: scheduler.pending(),
            wait: stats.longest_wait,
            requests: now.requests - before.requests,
            searches: now.searches - before.searches,
            expansions: now.expansions - before.expansions,
            cache_hits: now.cache_hits - before.cache_hits,
            cache_bytes: scheduler.cache_bytes(),
            overlap: stats.overlap,
            states,
            ..default()
        }
    }
}

pub(super) fn grid_of(world: &mut World) -> (Entity, Mut<'_, NavGrid>) {
    world.query::<(Entity, &mut NavGrid)>().single_mut(world).expect("a scenario has one grid")
}

/// The grid, for reading along with the rest of the world.
pub(super) fn with_grid(world: &mut World) -> (&World, &NavGrid) {
    let (entity, _) = grid_of(world);
    (world, world.get(entity).expect("it was there just now"))
}
