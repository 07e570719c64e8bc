//! Runs a scene, and lists the limits that it breaks.

use bevy::prelude::*;
use throng::prelude::*;

use super::scene::Scene;
use crate::bodies::Tachograph;
use crate::game::{Game, wall_depth};

/// Seconds allowed for separating after spawning, or for leaving a cell that was just blocked.
const GRACE: f32 = 2.0;

struct Runner {
    entity: Entity,
    radius: f32,
    speed: f32,
    /// The goal, and how near it counts as there.
    goal: Option<(Vec2, f32)>,
    place: Vec2,
    /// The last step, in full-speed steps.
    step: Vec2,
    /// The same over a tenth of a second, as the eye sees it: the last, and the one under way.
    strides: [Vec2; 2],
    arrived_at: Option<f32>,
    tachograph: Option<Tachograph>,
}

fn line_up(scene: &Scene, game: &mut Game) -> Vec<Runner> {
    let mut runners = Vec::new();
    for group in &scene.groups {
        let &super::scene::Group { radius, speed, .. } = group;
        // A shared goal is reached inside the disc that the group fills at 45% density.
        let reach = 0.6 + radius * if group.goal.is_some() { (group.starts.len() as f32 / 0.45).sqrt() } else { 1.0 };
        for (index, &place) in group.starts.iter().enumerate() {
            let entity = game.place(Agent::new(radius, speed), place);
            let goal = group.goal.or(group.goals.get(index).copied()).inspect(|&goal| _ = game.send(entity, goal));
            let handling = group.handlings.iter().cycle().nth(index).copied().flatten();
            let tachograph = handling.map(|handling| Tachograph::fit(&mut *game, entity, handling, Vec2::X));
            runners.push(Runner {
                tachograph,
                entity,
                radius,
                speed,
                goal: goal.map(|it| (it, reach)),
                place,
                step: Vec2::ZERO,
                strides: default(),
                arrived_at: None,
            });
        }
    }
    runners
}

/// Each runner's deepest overlap. Sorts them.
fn overlaps(runners: &mut [Runner]) -> Vec<f32> {
    runners.sort_by(|a, b| (a.place.x - a.radius).total_cmp(&(b.place.x - b.radius)));
    let mut deepest = vec![0.0_f32; runners.len()];
    for (a, one) in runners.iter().enumerate() {
        let near = runners
            .iter()
            .enumerate()
            .skip(a + 1)
            .take_while(|(_, it)| it.place.x - it.radius < one.place.x + one.radius);
        for (b, other) in near.filter(|(_, other)| (other.place.y - one.place.y).abs() < one.radius + other.radius) {
            let depth = 1.0 - one.place.distance(other.place) / (one.radius + other.radius);
            (deepest[a], deepest[b]) = (deepest[a].max(depth), deepest[b].max(depth));
        }
    }
    deepest
}

pub fn judge(scene: &Scene) -> Vec<String> {
    let mut game = Game::new(scene.grid.clone());
    let (mut runners, mut events, mut last_event) = (line_up(scene, &mut game), scene.events.clone(), f32::MIN);
    let (mut wall, mut overlap, mut top_speed, mut unrest) = (0.0_f32, 0.0_f32, 0.0_f32, 0.0);
    let (mut samples, mut overlapping, mut moving, mut reversals) = (0.0, 0.0, 0.0, 0.0);
    let (mut striding, mut jostles) = (0.0, 0.0);
    for tick in 1..=(scene.seconds * 30.0) as u32 {
        let time = tick as f32 / 30.0;
        for event in events.extract_if(.., |event| event.at < time) {
            event.block.inspect(|&[x, y, width, height]| game.grid().block(Area::new(x, y, width, height)));
            event.clear.inspect(|&[x, y, width, height]| game.grid().clear(Area::new(x, y, width, height)));
            last_event = time;
        }
        game.tick();
        runners.iter_mut().flat_map(|runner| &mut runner.tachograph).for_each(|tachograph| tachograph.check(&game));
        let (grid, count) = (game.get::<NavGrid>(game.map).unwrap(), runners.len() as f32);
        for runner in &mut runners {
            let step = (game.at(runner.entity) - runner.place) * 30.0 / runner.speed;
            if step.length().min(runner.step.length()) > 0.1 {
                moving += 1.0 / 30.0;
                reversals += f64::from(step.dot(runner.step) < 0.0);
            }
            runner.strides[1] += step / 3.0;
            if let ([last, this], 0) = (runner.strides, tick % 3) {
                if last.length().min(this.length()) > 0.1 {
                    (striding, jostles) = (striding + 0.1, jostles + f64::from(last.dot(this) < 0.0));
                }
                runner.strides = [this, Vec2::ZERO];
            }
            (runner.place, runner.step) = (game.at(runner.entity), step);
            if runner.goal.is_some_and(|(goal, reach)| goal.distance(runner.place) <= reach) {
                runner.arrived_at.get_or_insert(time);
            }
            wall =
                wall.max(if time >= last_event + GRACE { wall_depth(grid, runner.place, runner.radius) } else { 0.0 });
            top_speed = top_speed.max(if time > GRACE { step.length() } else { 0.0 });
            unrest += if time > scene.seconds - 2.0 { step.length() / 60.0 / count } else { 0.0 };
        }
        for depth in overlaps(&mut runners).into_iter().filter(|_| time >= GRACE) {
            (overlap, samples, overlapping) =
                (overlap.max(depth), samples + 1.0, overlapping + f64::from(depth > 0.05));
        }
    }

    let walkers = || runners.iter().filter_map(|runner| Some((runner, runner.goal?)));
    let figures = [
        ("finish", walkers().map(|(it, _)| it.arrived_at.unwrap_or(f32::INFINITY)).fold(0.0, f32::max), scene.par),
        ("unreported", walkers().filter(|(it, _)| game.state(it.entity) != AgentState::Arrived).count() as f32, 0.0),
        ("strayed", walkers().filter(|(it, (goal, reach))| goal.distance(it.place) > reach + 1.0).count() as f32, 0.0),
        ("wall depth", wall, 0.05),
        ("deepest overlap", overlap, 0.15),
        ("share overlapping by over 5%", (overlapping / samples) as f32, 0.01),
        ("top speed", top_speed, 1.5),
        ("reversals a second", (reversals / moving) as f32, 0.05),
        ("jostles a second", (jostles / striding) as f32, 0.1),
        ("unrest", unrest, 0.01),
    ];
    let broken = figures.into_iter().filter(|(_, value, limit)| value > limit);
    broken.map(|(name, value, limit)| format!("{name} {value} > {limit}")).collect()
}
