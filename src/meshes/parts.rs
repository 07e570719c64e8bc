//! The meshes that a level is made of.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;

use super::NotBaked;
use crate::maps::level::Triangle;
use crate::world::{Pose, Poses, local, upright};
use crate::{Agent, Obstacle};

/// One mesh, in the space of its level.
#[derive(Clone)]
pub(super) struct Part {
    pub mesh: AssetId<Mesh>,
    pub pose: Pose,
    /// In its own space.
    triangles: Arc<[Triangle]>,
    /// The corners of the box round it.
    pub bounds: [Vec3; 2],
}

impl Part {
    pub fn new(mesh: AssetId<Mesh>, triangles: Arc<[Triangle]>, pose: Pose) -> Self {
        let part = Self { mesh, pose, triangles, bounds: default() };
        let bounds = part.triangles().flatten().map(|corner| [corner; 2]).reduce(union).unwrap_or_default();
        Self { bounds, ..part }
    }

    pub fn moved(&self, pose: Pose) -> Self {
        Self::new(self.mesh, self.triangles.clone(), pose)
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        // A mirror turns faces inside out.
        let order = if self.pose.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        self.triangles
            .iter()
            .map(move |it| order.map(|corner| self.pose.transform_point3(it[corner].as_dvec3()).as_vec3()))
    }
}

pub(super) fn union([a, b]: [Vec3; 2], [c, d]: [Vec3; 2]) -> [Vec3; 2] {
    [a.min(c), b.max(d)]
}

/// Lines and points have none.
pub(super) fn triangles_of(mesh: &Mesh) -> Arc<[Triangle]> {
    let is_solid =
        matches!(mesh.primitive_topology(), PrimitiveTopology::TriangleList | PrimitiveTopology::TriangleStrip);
    let positions =
        mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).inspect_err(|error| warn!("a level's mesh is left out: {error}"));
    let Some(positions) = positions.ok().and_then(|it| it.as_float3()).filter(|_| is_solid) else { return default() };
    let indices: Vec<usize> = mesh.indices().map_or_else(|| (0..positions.len()).collect(), |it| it.iter().collect());
    let is_strip = mesh.primitive_topology() == PrimitiveTopology::TriangleStrip;
    let faces = indices.array_windows().step_by(if is_strip { 1 } else { 3 }).enumerate();
    let faces = faces.map(|(nth, &[a, b, c])| if is_strip && nth % 2 == 1 { [a, c, b] } else { [a, b, c] });
    faces
        .filter(|face| face.iter().all(|&it| it < positions.len()))
        .map(|face| face.map(|it| positions[it].into()))
        .collect()
}

type Node<'a> = (Option<&'a Mesh3d>, Option<&'a Transform>, Option<&'a Children>);
type Scenery = (Without<NotBaked>, Without<Agent>, Without<Obstacle>);

#[derive(SystemParam)]
pub(super) struct Hierarchy<'w, 's>(Query<'w, 's, Node<'static>, Scenery>, Poses<'w, 's>);

impl Hierarchy<'_, '_> {
    /// Each mesh of a level, with its place in that.
    pub fn meshes(&self, level: Entity) -> Vec<(Entity, AssetId<Mesh>, Pose)> {
        let pose = self.1.of(level).unwrap_or_default();
        // Any scale and tilt, rounded so that turning the level does not count as a change.
        let rest = (upright(pose).inverse() * pose).matrix3.to_cols_array().map(|it| (it * 1e6).round() / 1e6);
        let root = Pose::from_mat3(glam::DMat3::from_cols_array(&rest));
        let (mut open, mut found) = (vec![(level, None::<Pose>)], Vec::new());
        while let Some((entity, parent)) = open.pop() {
            let Ok((mesh, transform, children)) = self.0.get(entity) else { continue };
            let pose = parent.map_or(root, |parent| transform.map_or(parent, |it| parent * local(it)));
            found.extend(mesh.map(|mesh| (entity, mesh.id(), pose)));
            // A child that is its own ancestor can only be the level.
            open.extend(
                children.into_iter().flatten().filter(|&&child| child != level).map(|&child| (child, Some(pose))),
            );
        }
        found
    }
}
