//! Agents of one kind, as a file gives them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::error::{Blame, Checked, each, ensure, in_range, positive};
use super::scenery::check_place;
use super::{Behaviour, Cells, Material};
use crate::grid::{Floor, MAX_RADIUS, Profile};
use crate::{Agent, AnyPoint, Drive, Formation, Handling, NavGrid, Priority};

/// The most planners that a scenario's groups may need.
const MAX_PLANNERS: usize = 1024;
/// The most cells of those planners together, which take 10 to 20 bytes each.
const MAX_PLANNED_CELLS: usize = 1 << 29;

/// Agents of one kind. They need either `starts` or a `count`, and have at most one of `goal`,
/// `goals` and `behaviour`, except that wanderers and heroes may have `goals`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Group {
    /// See [`Agent::radius`].
    pub radius: f32,
    /// See [`Agent::speed`].
    pub speed: f32,
    /// See [`Agent::weight`].
    pub weight: f32,
    /// See [`Agent::layers`].
    pub layers: u8,
    /// Their side, which only colours them unless they are `hostile`.
    #[serde(skip_serializing_if = "is_default")]
    pub team: u8,
    /// Whether that side is their [`Team`](crate::Team). A fighter's always is.
    #[serde(skip_serializing_if = "is_default")]
    pub hostile: bool,
    /// Whether they [hold position](crate::HoldPosition).
    #[serde(skip_serializing_if = "is_default")]
    pub hold: bool,
    /// Their requests' place in the scheduler's queue.
    #[serde(skip_serializing_if = "is_default")]
    pub priority: Priority,
    /// Their limits on turning and changing speed.
    pub handling: Option<GroupHandling>,
    /// The way that they face at first.
    pub facing: Option<Vec2>,
    /// A velocity at which they are [steered](crate::Steered).
    pub steered: Option<Vec2>,
    /// Where each starts.
    #[serde(skip_serializing_if = "is_default")]
    pub starts: Vec<AnyPoint>,
    /// How many are scattered over `area`.
    pub count: Option<usize>,
    /// Where they are scattered; all of the map unless given. In a level it is x, z, width and depth.
    pub area: Option<Cells>,
    /// In a level, the height of the floors that they are scattered on; any unless given.
    pub height: Option<f32>,
    /// One goal for all.
    pub goal: Option<AnyPoint>,
    /// The shape that they take up at `goal`.
    pub formation: Option<Shape>,
    /// The way that they face once they are at their goal.
    pub goal_facing: Option<Vec2>,
    /// A goal for each. Those who wander go there first.
    pub goals: Option<Vec<AnyPoint>>,
    /// What they do of their own accord.
    pub behaviour: Option<Behaviour>,
    /// How they judge the map.
    #[serde(skip_serializing_if = "is_default")]
    pub profile: GroupProfile,
}

impl Default for Group {
    /// Of [default agents](Agent::default), and still without starts or a count.
    fn default() -> Self {
        Self::like(&Agent::default())
    }
}

/// A [`Profile`] with its terrains by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GroupProfile {
    /// See [`Profile::keys`].
    pub keys: u32,
    /// See [`Profile::flies`].
    pub flies: bool,
    /// See [`Profile::costs`].
    #[serde(skip_serializing_if = "is_default")]
    pub costs: BTreeMap<Material, f32>,
}

/// A [`Handling`] as a file gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GroupHandling {
    /// See [`Handling::drive`].
    pub drive: Drive,
    /// In degrees a second.
    pub turn_rate: Option<f32>,
    /// See [`Handling::acceleration`].
    pub acceleration: Option<f32>,
}

impl From<GroupHandling> for Handling {
    fn from(GroupHandling { drive, turn_rate, acceleration }: GroupHandling) -> Self {
        let usual = Self::default();
        let turn_rate = turn_rate.map_or(usual.turn_rate, f32::to_radians);
        Self { drive, turn_rate, acceleration: acceleration.unwrap_or(usual.acceleration) }
    }
}

impl From<Handling> for GroupHandling {
    fn from(Handling { drive, turn_rate, acceleration }: Handling) -> Self {
        Self {
            drive,
            turn_rate: Some(turn_rate.to_degrees()),
            acceleration: acceleration.is_finite().then_some(acceleration),
        }
    }
}

/// A [`Formation`] as a file gives it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Shape {
    /// [`Formation::Line`].
    Line,
    /// [`Formation::Box`].
    Box,
    /// [`Formation::Ranks`] of this width.
    Ranks(f32),
    /// [`Formation::AsItStands`].
    AsItStands,
}

impl From<Shape> for Formation {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Line => Self::Line,
            Shape::Box => Self::Box,
            Shape::Ranks(width) => Self::Ranks(width),
            Shape::AsItStands => Self::AsItStands,
        }
    }
}

impl Group {
    /// Default agents who wander all of the map.
    pub fn wanderers(count: usize) -> Self {
        Self { count: Some(count), behaviour: Some(Behaviour::Wander), ..default() }
    }

    /// Of agents like this one, and still without starts or a count.
    pub fn like(&Agent { radius, speed, weight, layers, ref profile }: &Agent) -> Self {
        let named = |&(terrain, cost)| Some((Material::ALL.into_iter().find(|it| it.terrain() == terrain)?, cost));
        let costs = profile.costs.iter().filter_map(named).collect();
        Self {
            radius,
            speed,
            weight,
            layers,
            team: 0,
            hostile: false,
            hold: false,
            priority: Priority::Normal,
            handling: None,
            facing: None,
            steered: None,
            goal_facing: None,
            starts: Vec::new(),
            count: None,
            area: None,
            height: None,
            goal: None,
            formation: None,
            goals: None,
            behaviour: None,
            profile: GroupProfile { keys: profile.keys, flies: profile.flies, costs },
        }
    }

    /// Any one of them.
    pub fn agent(&self) -> Agent {
        let Self { radius, speed, weight, layers, profile: GroupProfile { keys, flies, ref costs }, .. } = *self;
        let costs = costs.iter().map(|(material, &cost)| (material.terrain(), cost)).collect();
        Agent { radius, speed, weight, layers, profile: Profile { costs, keys, flies, ..default() } }
    }

    /// How many there are.
    pub fn size(&self) -> usize {
        self.count.unwrap_or(self.starts.len())
    }

    pub(super) fn check(&self, grid: &NavGrid) -> Checked {
        positive("radius", self.radius, MAX_RADIUS * grid.cell_size())?;
        positive("speed", self.speed, 1e6)?;
        in_range("weight", self.weight, 1e-6..=1e6)?;
        self.agent().profile.check().blame("profile.costs")?;
        self.handling.into_iter().try_for_each(|it| Handling::from(it).check()).blame("handling")?;
        for (key, direction) in [("facing", self.facing), ("goal_facing", self.goal_facing)] {
            ensure(
                direction.is_none_or(|it| it.try_normalize().is_some()),
                key,
                "it must be a direction, such as [1, 0]",
            )?;
        }
        ensure(
            self.steered.is_none_or(|it| it.length() <= 1e6),
            "steered",
            "it must be a velocity of at most 1,000,000",
        )?;
        ensure(
            self.goal_facing.is_none() || self.goal.is_some() || self.goals.is_some(),
            "goal_facing",
            "it needs a goal",
        )?;

        ensure(self.starts.is_empty() == self.count.is_some(), "count", "a group needs either `starts` or a `count`")?;
        ensure(self.area.is_none() || self.count.is_some(), "area", "it needs a `count`")?;
        ensure(
            self.height.is_none() || self.count.is_some() && grid.is_level(),
            "height",
            "it needs a level and a `count`",
        )?;
        each("starts", &self.starts, |start| check_place(grid, start))?;

        let wanders = self.behaviour.as_ref().is_some_and(Behaviour::wanders);
        let tasks = [self.goal.is_some(), self.goals.is_some() && !wanders, self.behaviour.is_some()];
        let at_most_one = tasks.into_iter().filter(|&given| given).count() <= 1;
        ensure(at_most_one, "", "a group may have only one of `goal`, `goals` and `behaviour`")?;
        self.goal.iter().try_for_each(|goal| check_place(grid, goal)).map_err(|error| error.under("goal"))?;
        ensure(self.formation.is_none() || self.goal.is_some(), "formation", "it needs a `goal`")?;
        if let Some(Shape::Ranks(width)) = self.formation {
            positive("formation.ranks", width, 1e6)?;
        }
        if let Some(goals) = &self.goals {
            let (given, wanted) = (goals.len(), self.size());
            ensure(given == wanted, "goals", format_args!("the group has {wanted} agents, but {given} goals"))?;
            each("goals", goals, |goal| check_place(grid, goal))?;
        }
        self.behaviour.iter().try_for_each(|it| it.check(grid)).map_err(|error| error.under("behaviour"))
    }
}

/// Refuses the first group that needs one planner too many: each size and profile has its own.
pub(super) fn check_planners(groups: &[Group], grid: &NavGrid) -> Checked {
    let most = MAX_PLANNERS.min(MAX_PLANNED_CELLS / grid.area().count());
    let cause = format!("a map of this size has room for at most {most} different sizes and profiles of agent");
    let mut planners = Vec::new();
    let count = |group: &Group| {
        let planner = (Floor::span_of(group.radius / grid.cell_size()), group.profile.clone(), group.layers);
        if !planners.contains(&planner) {
            planners.push(planner);
        }
        ensure(planners.len() <= most, "", &cause)
    };
    each("group", groups, count).map(drop)
}

/// Keeps a value out of a file that need not give it.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
