//! A small game to test the plugin in.

use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use throng::prelude::*;
use throng::{Journey, PathScheduler, SchedulerTotals, Walker};

pub fn dice(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Plays the `usual` seeds, or the range in `THRONG_SEEDS`, and names all that fail.
pub fn for_each_seed(usual: std::ops::Range<u64>, play: fn(u64)) {
    let seeds = std::env::var("THRONG_SEEDS").map_or(usual, |seeds| {
        let (first, end) = seeds.split_once("..").expect("THRONG_SEEDS is a range");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let failed: Vec<u64> = seeds.filter(|&seed| std::panic::catch_unwind(|| play(seed)).is_err()).collect();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

/// Open ground with walls given as x, y, width and height.
pub fn walled(width: u32, height: u32, walls: &[[i32; 4]]) -> Grid {
    let mut grid = Grid::new(width, height).unwrap();
    for &[x, y, width, height] in walls {
        grid.paint(Area::new(x, y, width, height), Terrain::WALL);
    }
    grid
}

/// How deep a disc cuts into cells that are not free, as a share of its radius.
pub fn wall_depth(grid: &Grid, centre: Vec2, radius: f32) -> f32 {
    let near = Area::spanning(centre - radius, centre + radius).cells().filter(|&cell| !grid.is_free(cell));
    near.map(|cell| 1.0 - Area::cell(cell).distance(centre) / radius).fold(0.0, f32::max)
}

#[derive(Resource, Default)]
struct Outcomes(Vec<(Entity, Outcome)>);

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    pub world: World,
    pub map: Entity,
    /// Ticks a second.
    pub rate: f32,
}

impl Game {
    pub fn new(grid: Grid) -> Self {
        Self::on(NavGrid::new(grid))
    }

    pub fn on(grid: NavGrid) -> Self {
        let mut app = App::new();
        app.add_plugins(ThrongPlugin::default()).init_resource::<Time>().init_resource::<Outcomes>();
        app.add_observer(|it: On<OrderEnded>, mut all: ResMut<Outcomes>| all.0.push((it.entity, it.outcome)));
        app.edit_schedule(FixedUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
        let mut world = std::mem::take(app.world_mut());
        Self { map: world.spawn(grid).id(), world, rate: 30.0 }
    }

    pub fn grid(&mut self) -> Mut<'_, NavGrid> {
        self.world.get_mut(self.map).unwrap()
    }

    pub fn settings(&mut self) -> Mut<'_, Settings> {
        self.resource_mut()
    }

    pub fn place(&mut self, agent: Agent, at: impl Into<Vec2>) -> Entity {
        let translation = self.grid().translation(at.into());
        self.spawn((agent, Transform::from_translation(translation))).id()
    }

    pub fn idler(&mut self, at: impl Into<Vec2>) -> Entity {
        self.place(Agent::default(), at)
    }

    pub fn holder(&mut self, at: impl Into<Vec2>) -> Entity {
        let agent = self.idler(at);
        self.give(agent, HoldPosition)
    }

    pub fn walker(&mut self, from: impl Into<Vec2>, to: impl Into<Vec2>) -> Entity {
        let agent = self.idler(from);
        self.send(agent, to)
    }

    pub fn send(&mut self, agent: Entity, to: impl Into<Vec2>) -> Entity {
        self.give(agent, Destination::point(to.into()))
    }

    pub fn give(&mut self, agent: Entity, bundle: impl Bundle) -> Entity {
        self.entity_mut(agent).insert(bundle).id()
    }

    pub fn teleport(&mut self, agent: Entity, to: impl Into<Vec2>) {
        self.get_mut::<Transform>(agent).unwrap().translation = to.into().extend(0.0);
    }

    pub fn tick(&mut self) {
        let step = Duration::from_secs_f64(1.0 / f64::from(self.rate));
        self.resource_mut::<Time>().advance_by(step);
        self.run_schedule(FixedUpdate);
        self.clear_trackers();
    }

    pub fn run(&mut self, seconds: f32) {
        self.watch(seconds, |_| {});
    }

    pub fn watch(&mut self, seconds: f32, mut look: impl FnMut(&mut Self)) {
        for _ in 0..(seconds * self.rate).round() as u32 {
            self.tick();
            look(self);
        }
    }

    /// The seconds until `done`, which must be within `most`.
    #[track_caller]
    pub fn until(&mut self, most: f32, mut done: impl FnMut(&mut Self) -> bool) -> f32 {
        let tick = (1..=(most * self.rate) as u32).find(|_| {
            self.tick();
            done(self)
        });
        let Some(tick) = tick else { panic!("not within {most} s; still busy: {:#?}", self.busy()) };
        tick as f32 / self.rate
    }

    fn busy(&mut self) -> Vec<String> {
        let mut agents = self.query::<(&Walker, &Journey, &AgentState)>();
        let busy = agents.iter(self).filter(|(.., state)| !matches!(state, AgentState::Arrived | AgentState::Idle));
        let describe = |(walker, journey, state): (&Walker, &Journey, &AgentState)| {
            format!("{state:?} at {:.1} for {:.1}, stalled {:.0} s", walker.position(), walker.aim(), journey.stalled())
        };
        busy.take(12).map(describe).collect()
    }

    #[track_caller]
    pub fn until_arrived(&mut self, most: f32, agents: &[Entity]) -> f32 {
        self.until(most, |game| game.all_are(AgentState::Arrived, agents))
    }

    pub fn all_are(&self, state: AgentState, agents: &[Entity]) -> bool {
        agents.iter().all(|&agent| self.state(agent) == state)
    }

    pub fn at(&self, agent: Entity) -> Vec2 {
        self.get::<Transform>(agent).unwrap().translation.xy()
    }

    pub fn velocity(&self, agent: Entity) -> Vec2 {
        self.get::<Velocity>(agent).unwrap().0
    }

    pub fn state(&self, agent: Entity) -> AgentState {
        *self.get(agent).unwrap()
    }

    pub fn waypoints(&self, agent: Entity) -> Vec<Vec2> {
        self.get::<Journey>(agent).unwrap().route().waypoints.clone()
    }

    pub fn outcomes(&self, agent: Entity) -> Vec<Outcome> {
        self.resource::<Outcomes>().0.iter().filter(|it| it.0 == agent).map(|it| it.1).collect()
    }

    pub fn take_outcomes(&mut self) -> Vec<(Entity, Outcome)> {
        std::mem::take(&mut self.resource_mut::<Outcomes>().0)
    }

    /// Where it is in the world, whatever its parents.
    pub fn in_world(&self, entity: Entity) -> Vec2 {
        let line = std::iter::successors(Some(entity), |&it| self.get::<ChildOf>(it).map(ChildOf::parent));
        line.fold(Vec3::ZERO, |point, it| self.get::<Transform>(it).unwrap().transform_point(point)).xy()
    }

    pub fn forget_outcomes(&mut self) {
        self.insert_resource(Outcomes::default());
    }

    pub fn totals(&self) -> SchedulerTotals {
        self.resource::<PathScheduler>().totals()
    }

    pub fn pending(&self) -> usize {
        self.resource::<PathScheduler>().pending()
    }
}

/// A value with some fields changed, for the types that only Throng may write as literals.
pub fn with<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}
