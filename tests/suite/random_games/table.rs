//! A random world, and the passing of time in it.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use throng::prelude::*;

use crate::game::{Game, dice};

/// Lengths are in cells.
pub struct Table {
    pub seed: u64,
    pub game: Game,
    pub dice: Xoshiro256PlusPlus,
    pub zones: Vec<Entity>,
    /// The parent of the grids, and of some of what is on them.
    pub root: Entity,
    pub agents: Vec<Entity>,
    pub props: Vec<Entity>,
    pub side: i32,
    pub radius: f32,
    pub speed: f32,
    /// What each agent was last told to make for, and how near.
    pub orders: EntityHashMap<(Aim, f32)>,
    /// Those whom a move has put into a wall or another body, until they are out.
    pub excused: EntityHashSet,
    /// Those whose orders have ended so in peacetime. They go on trying.
    pub blocked: EntityHashSet,
    pub log: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Aim {
    AnyOf(Vec<Vec2>),
    Target(Entity),
}

impl Table {
    pub fn new(seed: u64) -> Self {
        let mut dice = dice(seed);
        let radius: f32 = *[0.08, 0.25, 0.4, 0.4, 0.5, 0.9, 1.5, 4.0, 16.0].choose(&mut dice).unwrap();
        let speed = *[0.15, 1.0, 3.0, 3.0, 8.0, 25.0].choose(&mut dice).unwrap();
        // Bodies that take many minutes to walk their own width would only make the test slow.
        let (speed, side) = (f32::max(speed, radius / 4.0), (14.0 * radius) as i32 + 12);
        let mut game = Game::new(Grid::new(1, 1).unwrap());
        game.rate = *[10.0, 20.0, 30.0, 64.0, 144.0][..if speed < radius { 2 } else { 5 }].choose(&mut dice).unwrap();
        let (unused, turn) = (game.map, Quat::from_rotation_z(dice.random_range(0.0..6.0)));
        game.despawn(unused);
        let root = game.spawn(Transform::default()).id();
        if dice.random_bool(0.3) {
            game.give(root, Transform::from_xyz(-40.0, 25.0, 0.0).with_rotation(turn));
        }
        let (zones, agents, props, orders, excused, blocked, log) = default();
        let mut table =
            Self { seed, game, dice, zones, root, agents, props, side, radius, speed, orders, excused, blocked, log };
        let cell_size = table.pick(&[1.0, 1.0, 0.3, 32.0]);
        for _ in 0..table.pick(&[1, 1, 2]) {
            let grid = NavGrid::new(table.terrain()).with_cell_size(cell_size);
            table.zones.push(table.game.spawn((grid, Transform::default(), ChildOf(root))).id());
        }
        (0..table.pick(&[3, 10, 25])).for_each(|_| table.spawn_agent());
        table
    }

    pub fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from.choose(&mut self.dice).unwrap().clone()
    }

    pub fn area(&mut self) -> Area {
        let [x, y] = [(); 2].map(|()| self.dice.random_range(0..self.side));
        let (long, short) =
            (self.dice.random_range(1..self.side * 2 / 3), self.dice.random_range(1..3 + self.side / 12));
        if self.dice.random() { Area::new(x, y, long, short) } else { Area::new(x, y, short, long) }
    }

    pub fn terrain(&mut self) -> Grid {
        let mut grid = Grid::new(self.side as u32, self.side as u32).unwrap();
        for _ in 0..self.dice.random_range(0..7) {
            grid.paint(self.area(), self.pick(&[Terrain::WALL, Terrain::WALL, Terrain::SWAMP, Terrain::ROAD]));
        }
        grid
    }

    pub fn grid(&self, zone: Entity) -> &NavGrid {
        self.game.get(zone).unwrap()
    }

    pub fn zone_of(&self, entity: Entity) -> Entity {
        self.game.get::<OnGrid>(entity).unwrap().0
    }

    pub fn is_active(&self, entity: Entity) -> bool {
        self.game.get_entity(entity).is_ok_and(|it| !it.contains::<Disabled>())
    }

    pub fn position(&self, entity: Entity) -> Vec2 {
        self.grid(self.zone_of(entity)).to_cells(self.game.in_world(entity))
    }

    pub fn radius_of(&self, agent: Entity) -> f32 {
        self.game.get::<Agent>(agent).unwrap().radius / self.grid(self.zone_of(agent)).cell_size()
    }

    fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds * self.game.rate) as u32 {
            self.game.tick();
            self.check_tick();
        }
    }

    pub fn pass_some_time(&mut self) {
        let seconds = self.pick(&[0.0, 0.0, 0.02, 0.1, 0.3]) * self.side as f32 / self.speed;
        self.run(seconds);
    }

    /// Lets everybody go, and waits for every order to end.
    pub fn leave_in_peace(&mut self) {
        for agent in self.agents.clone() {
            self.game.entity_mut(agent).remove::<Paused>();
            if self.game.entity(agent).contains::<HoldPosition>() {
                self.game.entity_mut(agent).remove::<Destination>();
            }
        }
        self.blocked.clear();
        // A walker that is barred gives up after a minute, or after the time for sixty widths if it is slow.
        let patience = 30.0 * self.side as f32 / self.speed + 150.0 * (8.0 * self.radius / self.speed).max(1.0);
        let (mut calm, moment) = (0, 0.7 + self.radius.max(1.0) / self.speed);
        for _ in 0..(patience / moment) as u32 {
            self.run(moment);
            calm = if self.unfinished().is_some() { 0 } else { calm + 1 };
            if calm > 3 {
                return;
            }
        }
        self.unfinished().inspect(|(agent, fault)| self.fail(*agent, fault));
    }
}
