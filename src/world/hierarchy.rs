//! Where entities are in the world, whatever their parents.
//!
//! `GlobalTransform` is a frame old in a fixed tick, and absent on a server. It is also worked out in each
//! platform's own vectors, while `f64`s come out alike on all.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glam::{DAffine3, DVec3};

use super::Plane;

/// From an entity's own space to the world's.
pub(crate) type Pose = DAffine3;

pub(crate) fn local(Transform { translation, rotation, scale }: &Transform) -> Pose {
    Pose::from_scale_rotation_translation(scale.as_dvec3(), rotation.as_dquat(), translation.as_dvec3())
}

/// As in Bevy, an ancestor without a `Transform` ends the chain.
fn compose<'a>(entity: Entity, link: impl Fn(Entity) -> Option<(&'a Transform, Option<&'a ChildOf>)>) -> Option<Pose> {
    // The limit is for a cycle, which Bevy allows.
    let chain = std::iter::successors(link(entity), |(_, child)| link(child.as_ref()?.parent())).take(1024);
    chain.map(|(transform, _)| local(transform)).reduce(|pose, parent| parent * pose)
}

pub(crate) fn pose_of(world: &World, entity: Entity) -> Option<Pose> {
    compose(entity, |entity| Some((world.get(entity)?, world.get(entity))))
}

#[derive(SystemParam)]
pub(crate) struct Poses<'w, 's>(Query<'w, 's, (&'static Transform, Option<&'static ChildOf>), Allow<Disabled>>);

impl Poses<'_, '_> {
    /// `None` if it has no `Transform`.
    pub fn of(&self, entity: Entity) -> Option<Pose> {
        compose(entity, |entity| self.0.get(entity).ok())
    }

    /// The same, where its components are at hand.
    #[inline]
    pub fn under(&self, child: Option<&ChildOf>, transform: &Transform) -> Pose {
        child.and_then(|child| self.of(child.parent())).map_or_else(|| local(transform), |it| it * local(transform))
    }

    pub fn parent(&self, child: Option<&ChildOf>) -> Option<Parent> {
        self.of(child?.parent()).map(Parent::new)
    }
}

/// The space that a child's translation is in.
#[derive(Clone, Copy)]
pub(crate) struct Parent {
    pose: Pose,
    inverse: Pose,
}

impl Parent {
    pub fn new(pose: Pose) -> Self {
        Self { pose, inverse: pose.inverse() }
    }
}

/// Where in the world a translation lies.
#[inline]
pub(crate) fn in_world(translation: Vec3, parent: Option<&Parent>) -> Vec3 {
    parent.map_or(translation, |it| it.pose.transform_point3(translation.as_dvec3()).as_vec3())
}

impl Plane {
    /// The world point at which a translation lies.
    #[inline]
    pub(crate) fn read(self, translation: Vec3, parent: Option<&Parent>) -> Vec2 {
        self.point_of(in_world(translation, parent))
    }

    /// The way in which a rotation points an axis, in the world.
    pub(crate) fn read_direction(self, rotation: Quat, axis: Vec3, parent: Option<&Parent>) -> Vec2 {
        let local = rotation.as_dquat() * axis.as_dvec3();
        self.point_of(parent.map_or(local, |it| it.pose.transform_vector3(local)).as_vec3())
    }

    /// The rotation about the plane's normal that points an axis in a direction of the world.
    pub(crate) fn rotation(self, axis: Vec3, direction: Vec2, parent: Option<&Parent>) -> Option<Quat> {
        let in_world = self.lifted(direction);
        let local = parent.map_or(in_world, |it| it.inverse.transform_vector3(in_world.as_dvec3()).as_vec3());
        let (from, to) = (self.point_of(axis).try_normalize()?, self.point_of(local).try_normalize()?);
        let half = vec2(1.0 + from.dot(to), from.perp_dot(to)).normalize_or(Vec2::Y);
        Some(match self {
            Self::XY => Quat::from_xyzw(0.0, 0.0, half.y, half.x),
            Self::XZ => Quat::from_xyzw(0.0, -half.y, 0.0, half.x),
        })
    }

    /// Moves a translation to a world point. Without a `height`, the world's third coordinate is left to the game.
    #[inline]
    pub(crate) fn write(self, translation: &mut Vec3, point: Vec2, height: Option<f32>, parent: Option<&Parent>) {
        let mut in_world = height.map_or_else(|| in_world(*translation, parent), Vec3::splat);
        self.place(&mut in_world, point);
        let Some(Parent { inverse, .. }) = parent else { return *translation = in_world };
        // A parent that is scaled to nothing has no place for it.
        let local = inverse.transform_point3(in_world.as_dvec3()).as_vec3();
        *translation = if local.is_finite() { local } else { *translation };
    }
}

/// Just the move and the turn about Y of a pose, which is all that a level's grid takes from its entity.
pub(crate) fn upright(pose: Pose) -> Pose {
    let x = pose.matrix3.x_axis.with_y(0.0).normalize_or(DVec3::X);
    Pose::from_cols(x, DVec3::Y, x.cross(DVec3::Y), pose.translation)
}
