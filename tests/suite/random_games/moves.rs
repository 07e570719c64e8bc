//! What a game may do.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use rand::RngExt;
use throng::prelude::*;
use throng::snapshot::{self, Checkpoint};

use super::table::{Aim, Table};

impl Table {
    pub fn make_a_move(&mut self) {
        let zone = self.pick(&self.zones.clone());
        let in_zone = |all: &[Entity]| all.iter().copied().filter(|&it| self.zone_of(it) == zone).collect::<Vec<_>>();
        let (agents, props) = (in_zone(&self.agents), in_zone(&self.props));
        if agents.is_empty() {
            return self.spawn_agent();
        }
        let (agent, kind) = (self.pick(&agents), self.dice.random_range(0..32));
        let prop = (!props.is_empty()).then(|| self.pick(&props));
        self.log.push(format!("{kind}:{agent}"));
        match (kind, prop) {
            (0..4, _) => self.order(&[agent], &[agents, props].concat()),
            (4..8, _) => self.order(&agents, &props),
            (8, _) => _ = self.game.entity_mut(agent).remove::<Destination>(),
            (9, _) => self.toggle(agent, HoldPosition),
            (10, _) => self.toggle(agent, Paused),
            (11, _) => self.toggle(agent, Disabled),
            (12, Some(prop)) => self.toggle(prop, Disabled),
            (13, Some(prop)) => self.put(prop),
            (14, Some(prop)) => self.remove(prop),
            (12..16, _) => self.build(zone),
            (16, _) => self.put(agent),
            (17, _) => self.remove(agent),
            (18, _) => self.duplicate(prop.filter(|_| agents.len() % 2 == 0).unwrap_or(agent)),
            (19, _) => self.nudge(agent),
            (20, _) => {
                let description = self.describe(zone);
                self.game.give(agent, description);
            }
            (21..24, _) => self.edit(zone),
            (24, _) => self.look(zone),
            (25, _) => {
                let checkpoint = Checkpoint::take(&mut self.game);
                self.game.run(0.3);
                checkpoint.restore(&mut self.game);
                self.game.forget_outcomes();
            }
            (26, _) => {
                let bytes = snapshot::save(&mut self.game, &()).unwrap();
                snapshot::restore::<()>(&mut self.game, &bytes).unwrap();
            }
            (27, _) => self.push(agent),
            (28, _) => self.fit_limits(agent),
            (29, _) => self.toggle(agent, Team(agents.len() as u8 % 2)),
            (30, Some(prop)) => self.toggle(prop, TimedDoor { seconds: 1.0 }),
            _ => self.spawn_agent(),
        }
        self.excuse_the_caught();
    }

    fn point(&mut self, zone: Entity) -> Vec2 {
        let cells = Vec2::from([(); 2].map(|()| self.dice.random_range(0.01..self.side as f32 - 0.01)));
        self.grid(zone).to_world(cells)
    }

    fn describe(&mut self, zone: Entity) -> Agent {
        let (cell, [size, pace]) = (self.grid(zone).cell_size(), [(); 2].map(|()| self.pick(&[1.0, 1.0, 0.8, 0.65])));
        let mut agent = Agent::new(self.radius * size * cell * 0.9999, self.speed * pace * cell);
        match self.dice.random_range(0..12) {
            0 => (agent.layers, agent.profile) = (2, Profile::default().flying()),
            1 => agent.profile.keys = 1,
            2 => agent.layers = 3,
            3 => agent.weight = 5.0,
            _ => {}
        }
        agent
    }

    fn spawn(&mut self, zone: Entity, bundle: impl Bundle) -> Entity {
        let entity = self.game.spawn((bundle, OnGrid(zone))).id();
        if self.dice.random_bool(0.3) {
            self.game.give(entity, ChildOf(self.root));
        }
        self.put(entity);
        entity
    }

    pub fn spawn_agent(&mut self) {
        let zone = self.pick(&self.zones.clone());
        let description = self.describe(zone);
        let agent = self.spawn(zone, description);
        self.agents.push(agent);
        self.excuse_the_caught();
    }

    fn build(&mut self, zone: Entity) {
        let size = self.dice.random_range(0.03..0.15) * self.side as f32 * self.grid(zone).cell_size();
        let corners = [vec2(-1.0, -1.0), vec2(2.0, 0.0), vec2(0.0, 0.3), vec2(-0.5, 2.0)].map(|corner| corner * size);
        let shapes = [
            Obstacle::new(vec2(3.0, 0.5) * size),
            Obstacle::circle(size),
            Obstacle::capsule(size / 2.0, size),
            Obstacle::polygon(corners),
        ];
        let obstacle = self.pick(&shapes).with_keys(self.pick(&[0, 0, 1]));
        let turn = Transform::from_rotation(Quat::from_rotation_z(self.dice.random_range(0.0..6.0)));
        let prop = self.spawn(zone, (obstacle, turn));
        self.props.push(prop);
    }

    /// Anywhere, also in a wall.
    fn put(&mut self, entity: Entity) {
        let point = self.point(self.zone_of(entity)).extend(0.0);
        let parent = self.game.get::<ChildOf>(entity).map(|_| *self.game.get::<Transform>(self.root).unwrap());
        let translation = parent.unwrap_or_default().compute_affine().inverse().transform_point3(point);
        let moved = self.game.get::<Transform>(entity).unwrap().with_translation(translation);
        self.game.give(entity, moved);
    }

    fn nudge(&mut self, agent: Entity) {
        let way = Vec2::from_angle(self.dice.random_range(0.0..6.0)) * self.dice.random_range(0.0..0.4);
        // Next to the edge it might be put off the map before it is on it, and be refused.
        if self.position(agent).clamp(Vec2::ONE, Vec2::splat(self.side as f32 - 1.0)) == self.position(agent) {
            let way = way * self.grid(self.zone_of(agent)).cell_size();
            self.game.get_mut::<Transform>(agent).unwrap().translation += way.extend(0.0);
        }
    }

    fn push(&mut self, agent: Entity) {
        let way = Vec2::from_angle(self.dice.random_range(0.0..6.0)) * self.side as f32 / 3.0;
        let push = self.pick(&[Push::knock_back, Push::dash])(way * self.grid(self.zone_of(agent)).cell_size(), 0.3);
        // One that is disabled would be pushed in peacetime.
        if self.is_active(agent) {
            push.apply(self.game.entity_mut(agent));
        }
    }

    fn fit_limits(&mut self, agent: Entity) {
        let Agent { radius, speed, .. } = *self.game.get(agent).unwrap();
        let turn_rate = speed / radius / 4.0;
        let kinds = [Handling::legs(turn_rate), Handling::tracks(turn_rate), Handling::wheels(turn_rate, 2.0 * radius)];
        let handling = self.pick(&kinds).with_acceleration(speed * turn_rate);
        // No vehicle goes ten of its own lengths in a second.
        if speed < 20.0 * radius {
            self.game.give(agent, (handling, Facing::default()));
        }
    }

    fn toggle<C: Component>(&mut self, entity: Entity, marker: C) {
        let mut entity = self.game.entity_mut(entity);
        _ = if entity.contains::<C>() { entity.remove::<C>() } else { entity.insert(marker) };
    }

    fn remove(&mut self, entity: Entity) {
        self.game.despawn(entity);
        self.agents.retain(|&it| it != entity);
        self.props.retain(|&it| it != entity);
    }

    fn duplicate(&mut self, entity: Entity) {
        let twin = self.game.entity_mut(entity).clone_and_spawn();
        self.orders.extend(self.orders.get(&entity).cloned().map(|order| (twin, order)));
        if self.agents.contains(&entity) { &mut self.agents } else { &mut self.props }.push(twin);
        self.put(twin);
    }

    fn edit(&mut self, zone: Entity) {
        let (area, other, fresh, kind) = (self.area(), self.area(), self.terrain(), self.dice.random_range(0..8));
        let (seconds, capacity) = (self.pick(&[0.0, 1.0]), self.pick(&[1, 3]));
        let mut grid = self.game.get_mut::<NavGrid>(zone).unwrap();
        match kind {
            0 | 1 => grid.paint(area, Terrain::WALL),
            2 => grid.block(area),
            3 | 4 => grid.clear(area.grown(1)),
            5 => grid.set_door(area, 1),
            6 => _ = grid.add_link(Link { seconds, capacity, ..Link::two_way(area.min, other.min) }).unwrap(),
            _ => {
                **grid = fresh;
                assert!(grid.nearest_free(&Agent::new(0.01, 1.0), Vec2::ZERO).is_some());
            }
        }
    }

    /// Turns level of detail on or off.
    fn look(&mut self, zone: Entity) {
        let watcher = self.game.query_filtered::<Entity, With<PointOfInterest>>().iter(&self.game).next();
        let radius = self.side as f32 / 3.0 * self.grid(zone).cell_size();
        match watcher {
            Some(watcher) => _ = self.game.despawn(watcher),
            None => _ = self.spawn(zone, PointOfInterest { radius }),
        }
    }

    fn order(&mut self, agents: &[Entity], targets: &[Entity]) {
        let zone = self.zone_of(agents[0]);
        let ([a, b], cell) = ([(); 2].map(|()| self.point(zone)), self.grid(zone).cell_size());
        let target = targets.iter().copied().filter(|it| !agents.contains(it)).nth(self.dice.random_range(0..3));
        let mut range = 0.0;
        let (destination, aim) = match (self.dice.random_range(0..8), target) {
            (0, _) => (Destination::nearest([a, b]), Aim::AnyOf(vec![a, b])),
            (1, _) => (Destination::point(b).then(a), Aim::AnyOf(vec![a])),
            (2, _) => (Destination::point(a).exact(), Aim::AnyOf(vec![a])),
            (3, _) => {
                range = self.side as f32 / 5.0;
                (Destination::point(a).within(range * cell), Aim::AnyOf(vec![a]))
            }
            (4, Some(target)) => (Destination::entity(target), Aim::Target(target)),
            (5, _) => {
                GroupOrder::new(agents.to_vec(), a).in_formation(Formation::Box).apply(&mut self.game);
                for &agent in agents {
                    let slot = self.game.get::<Destination>(agent).unwrap().points().collect();
                    self.orders.insert(agent, (Aim::AnyOf(slot), 0.0));
                }
                return;
            }
            _ => (Destination::point(a), Aim::AnyOf(vec![a])),
        };
        for &agent in agents {
            self.game.give(agent, destination.clone());
            self.orders.insert(agent, (aim.clone(), range));
        }
    }
}
