//! What a tick costs.

use std::time::Duration;

use bevy::prelude::*;
use throng::prelude::*;
use throng::scenario::{Scenario, add_wanderers, population};

use crate::Options;
use crate::common::map::Map;
use crate::common::run::{Run, field_ticks, one_thread};
use crate::common::{Times, Trip, in_turns};
use crate::table::Target::{AtLeast, AtMost};
use crate::table::{check, note, ratio, time};

const LARGE: usize = 100_000;

fn field_tick(count: usize, settings: Settings) -> Duration {
    Run::walking(&Map::field(count), settings).ticks(field_ticks(count)).mean()
}

fn note_tick(what: &str, count: usize, tick: Duration) {
    note(format!("{what}, {count} agents, one thread"), format!("{}, {} each", time(tick), time(tick / count as u32)));
}

pub fn field(_: &Options) {
    let [_, _, middling, _, huge] = [500, 1000, 10_000, LARGE, 1_000_000].map(|count| {
        let tick = field_tick(count, one_thread());
        note_tick("Field", count, tick);
        tick / count as u32
    });
    ratio("Cost per agent, 1000000 against 10000", huge, middling, AtMost(1.5));
}

pub fn threads(_: &Options) {
    let mut runs = [1, 2].map(|threads| {
        let mut settings = Settings::default();
        settings.threads = threads;
        Run::walking(&Map::field(LARGE), settings)
    });
    let [one, two] = in_turns(field_ticks(LARGE) / 10, |side| runs[side].ticks(10).mean());
    ratio("Field of 100000, one thread against two", one, two, AtLeast(1.7));
}

/// The built-in scenes, up to when their crowds begin to come to rest.
pub fn packed(_: &Options) {
    for (name, ticks) in [("doorway", 600), ("counterflow", 750)] {
        let scenario = Scenario { settings: one_thread(), ..Scenario::find(name.as_ref()).unwrap() };
        let mut run = Run::of(&scenario);
        run.set_out();
        note_tick(name, scenario.groups.iter().map(|group| group.size()).sum(), run.ticks(ticks).mean());
    }
}

/// The field scene, and the same crowd once it has been told to stop.
pub fn resting(_: &Options) {
    for count in [10_000, LARGE] {
        let (field, agent) = (Map::field(count), Agent::default());
        let mut run = Run::on(&field.grid, one_thread());
        let agents = run.send(&agent, &field.trips);
        run.set_out();
        let walking = run.ticks(90).mean();
        agents.into_iter().for_each(|agent| _ = run.world().entity_mut(agent).remove::<Destination>());
        run.ticks(150);
        ratio(format!("Resting against walking, {count} agents"), run.ticks(90).mean(), walking, AtMost(0.1));
    }
}

pub fn far(_: &Options) {
    for count in [10_000, LARGE] {
        let field = Map::field(count);
        let (size, mut run) = (field.grid.size().as_vec2(), Run::walking(&field, one_thread()));
        // Off the middle, which the whole crowd is closing in on.
        let place = Transform::from_translation((size / 4.0).extend(0.0));
        let radius = (size.element_product() / 10.0 / std::f32::consts::PI).sqrt();
        run.world().spawn((PointOfInterest { radius }, place));
        run.ticks(16);
        let (all_near, most_far) = (field_tick(count, one_thread()), run.ticks(80).mean());
        ratio(format!("None far away against nine tenths, {count} agents"), all_near, most_far, AtLeast(3.0));
    }
}

/// Two armies, a third of each archers, for their first half minute or until half have fallen, counted for
/// their full number. The same bodies then walk through each other instead.
pub fn battle(_: &Options) {
    for side in [500, 5000] {
        let depth = (side as f32 / 2.0).sqrt() as i32;
        let (width, height) = (2 * depth + 24, 4 * depth);
        let army = |team: i32| {
            let (front, back) = if team == 0 { (2 + depth / 3, 2) } else { (depth + 22, 22 + 5 * depth / 3) };
            let group = |count: usize, x: i32, wide: i32, range: f32| {
                format!(
                    "[[group]]\nteam = {team}\ncount = {count}\narea = [{x}, 0, {wide}, {height}]\nbehaviour.fighter = {{ range = {range}, sight = 1000 }}\n"
                )
            };
            group(side - side / 3, front, 2 * depth / 3, 0.0) + &group(side / 3, back, depth / 3, 6.0)
        };
        let scenario = Scenario::from_toml(&format!("size = [{width}, {height}]\n{}{}", army(0), army(1))).unwrap();
        let mut scenario = Scenario { settings: one_thread(), ..scenario };
        let (mut run, mut ticks, mut bodies) = (Run::of(&scenario), Vec::new(), 0);
        while let alive = population(run.world())
            && alive > side
            && ticks.len() < 900
        {
            ticks.push(run.tick());
            bodies += alive;
        }
        let fighting = ticks.iter().sum::<Duration>().mul_f64(2.0 * side as f64 / bodies as f64);
        note_tick("Battle", 2 * side, fighting);
        note("Its worst tick", time(Times(ticks).percentile(100)));
        ratio("Against as many walkers in the field", fighting, field_tick(2 * side, one_thread()), AtMost(2.0));

        scenario.groups.iter_mut().for_each(|group| group.behaviour = None);
        let mut run = Run::of(&scenario);
        let world = run.world();
        let across = |(entity, it): (Entity, &Transform)| {
            (entity, Destination::point(vec2(width as f32 - it.translation.x, it.translation.y)))
        };
        let orders: Vec<_> =
            world.query_filtered::<(Entity, &Transform), With<Agent>>().iter(world).map(across).collect();
        world.insert_batch(orders);
        ratio("Against the same armies walking", fighting, run.ticks(300).mean(), AtMost(2.0));
    }
}

/// The field scene with every so many agents given more of a body, in turns with the plain one.
pub fn bodies(_: &Options) {
    const TANK: Handling = Handling { drive: Drive::Tracks, turn_rate: std::f32::consts::FRAC_PI_2, acceleration: 6.0 };
    type Equip = fn(EntityWorldMut);
    let kinds: [(&str, usize, Equip); 4] = [
        ("All face", 1, |mut agent| _ = agent.insert(RotateToFacing(Vec3::X))),
        ("All are in a wind", 1, |agent| Push::drift(vec2(0.3, 0.0), 1e3).apply(agent)),
        ("One in 100 is a tank", 100, |mut agent| _ = agent.insert(TANK)),
        ("All are tanks", 1, |mut agent| _ = agent.insert(TANK)),
    ];
    for (count, (what, every, equip)) in [1000, 10_000].into_iter().flat_map(|count| kinds.map(|kind| (count, kind))) {
        let field = Map::field(count);
        let mut runs = [false, true].map(|is_equipped| {
            let mut run = Run::on(&field.grid, one_thread());
            let agents = run.send(&Agent::default(), &field.trips).into_iter().step_by(every);
            agents.filter(|_| is_equipped).for_each(|agent| equip(run.world().entity_mut(agent)));
            run.set_out();
            run
        });
        let [plain, equipped] = in_turns(30, |side| runs[side].ticks(10).mean());
        note(format!("{what}, {count} agents, one thread"), format!("{} against {}", time(equipped), time(plain)));
    }
}

/// Fills a map with wanderers, and ticks until all are walking.
fn populate(run: &mut Run) -> Times {
    add_wanderers(run.world(), LARGE).unwrap();
    run.set_out()
}

pub fn wanderers(options: &Options) {
    let map = options.large_map(0);
    let mut run = Run::on(&map.grid, default());
    note(format!("100000 wanderers on {map}: all are walking after"), format!("{} ticks", populate(&mut run).0.len()));
    let ticks = run.ticks(600);
    note("Mean of the next 600 ticks, all cores, planning included", time(ticks.mean()));
    ratio("Their p99 against their median", ticks.percentile(99), ticks.median(), AtMost(2.0));
}

fn resident_kib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}

/// Agents as a game would spawn them, each with a goal anywhere on the map.
pub fn memory(options: &Options) {
    let map = options.large_map(0).with_random_trips(LARGE);
    let mut run = Run::on(&map.grid, default());
    // Has the planner prepared, which is the map's cost and not the agents'.
    run.grid().nearest_free(&Agent::default(), Vec2::ZERO);
    let what = format!("Resident memory on {map}, for each agent from 10000 to 100000");
    let Some(empty) = resident_kib() else { return note(what, "measured on Linux only") };
    let (first, rest) = map.trips.split_at(LARGE / 10);
    let [few, many] = [first, rest].map(|trips| {
        let agent = |&[start, goal]: &Trip| {
            (Agent::default(), Transform::from_translation(start.extend(0.0)), Destination::point(goal))
        };
        run.world().spawn_batch(trips.iter().map(agent));
        run.set_out();
        resident_kib().unwrap()
    });
    check(what, "", (many - few) * 1024.0 / rest.len() as f64, " B", AtMost(1024.0));
    note(
        "From none, so with the cache and the searches' memory",
        format!("{:.0} B", (many - empty) * 1024.0 / LARGE as f64),
    );
}
