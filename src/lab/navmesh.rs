//! A* over a navigation mesh of triangles, and the funnel algorithm (Lee and Preparata, "Euclidean Shortest Paths in
//! the Presence of Rectilinear Barriers", 1984, in Mononen's simple form).
//!
//! A mesh has far fewer nodes than a grid has cells. But it serves one size of body, and A* can only guess where a
//! triangle will be crossed, so it may pick a longer corridor than the best.
//!
//! ```
//! use glam::vec2;
//! use throng::grid::{Area, Floor, Grid, Profile};
//! use throng::lab::navmesh::NavMesh;
//!
//! let mut grid = Grid::new(20, 10)?;
//! grid.block(Area::new(9, 0, 2, 7));
//! let mesh = NavMesh::new(&Floor::new(&grid, 0.25, &Profile::default()), 0.25);
//! let route = mesh.route(vec2(2.0, 2.0), vec2(18.0, 2.0)).unwrap();
//! assert_eq!(route[1..3], [vec2(8.75, 7.25), vec2(11.25, 7.25)]);
//! # Ok::<(), throng::grid::GridError>(())
//! ```

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::graph::{Graph, Node};
use super::search::{Classic, Search};
use crate::grid::{Floor, centre_of};

/// Keeps the two sides of a passage of one cell apart.
const LARGEST_RADIUS: f32 = 0.49;

struct Triangle {
    /// Anticlockwise, if y is up.
    corners: [Vec2; 3],
    /// The triangle across the edge that begins at each corner.
    beyond: [Option<Node>; 3],
}

impl Triangle {
    fn edge(&self, nth: usize) -> [Vec2; 2] {
        [self.corners[nth], self.corners[(nth + 1) % 3]]
    }

    fn middle(&self) -> Vec2 {
        self.corners.iter().sum::<Vec2>() / 3.0
    }
}

/// The places where a body's centre can be, as triangles. It is a [`Graph`] for any search, and knows no costs.
pub struct NavMesh {
    triangles: Vec<Triangle>,
}

impl NavMesh {
    /// Triangulates a floor for bodies of a `radius`, which is taken to be under half a cell.
    pub fn new(floor: &Floor, radius: f32) -> Self {
        let (radius, mut plane) = (
            if radius > 0.01 { radius.min(LARGEST_RADIUS) } else { 0.01 },
            ConstrainedDelaunayTriangulation::<Point2<f32>>::new(),
        );
        for [from, to] in outline(floor, radius) {
            plane
                .add_constraint_edge(Point2::new(from.x, from.y), Point2::new(to.x, to.y))
                .expect("the corners are finite");
        }
        let faces = plane.inner_faces().map(|face| {
            let edges = face.adjacent_edges();
            (
                face.index(),
                edges,
                Triangle { corners: edges.map(|it| <[f32; 2]>::from(it.from().position()).into()), beyond: [None; 3] },
            )
        });
        let open: Vec<_> = faces.filter(|(.., it)| floor.is_clear(it.middle(), it.middle(), radius)).collect();
        let numbers: FxHashMap<usize, Node> = open.iter().map(|it| it.0).zip(0..).collect();
        let triangles = open.into_iter().map(|(_, edges, triangle)| {
            let beyond =
                edges.map(|it| numbers.get(&it.rev().face().index()).copied().filter(|_| !it.is_constraint_edge()));
            Triangle { beyond, ..triangle }
        });
        Self { triangles: triangles.collect() }
    }

    /// The corners of each triangle, in the order of their nodes.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec2; 3]> {
        self.triangles.iter().map(|triangle| triangle.corners)
    }

    /// The triangle that a point lies in.
    pub fn locate(&self, point: Vec2) -> Option<Node> {
        let holds = |it: &Triangle| (0..3).map(|nth| it.edge(nth)).all(|[a, b]| (b - a).perp_dot(point - a) >= -1e-4);
        self.triangles.iter().position(holds).map(|index| index as Node)
    }

    /// A* and then the [funnel](Self::funnel); `None` if there is no way.
    pub fn route(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let mut search = Search::new(Classic::Astar);
        search.begin(self, self.locate(from)?, self.locate(to)?).ok()?;
        Some(self.funnel(&search.finish(self)?.nodes, [from, to]))
    }

    /// The shortest line between two points through a `corridor` of triangles, each beside the last.
    ///
    /// A funnel opens from the last turn towards the next edge. Each edge may narrow it, and when one side would
    /// cross the other, that one's corner is the next turn.
    pub fn funnel(&self, corridor: &[Node], [from, to]: [Vec2; 2]) -> Vec<Vec2> {
        let door = |&[here, next]: &[Node; 2]| {
            let triangle = self.triangles.get(here as usize)?;
            Some(triangle.edge(triangle.beyond.iter().position(|&it| it == Some(next))?))
        };
        // From the very edge of a door, the funnel would be flat.
        let ahead = corridor.array_windows().map_while(door).skip_while(|&[a, b]| (a - from).perp_dot(b - from) < 1e-4);
        let doors: Vec<_> = [[from; 2]].into_iter().chain(ahead).chain([[to; 2]]).collect();
        // The doors that the funnel's right and left side rest on.
        let (mut turns, mut sides, mut next) = (vec![from], [0, 0], 1);
        while next < doors.len() {
            let apex = turns[turns.len() - 1];
            for (side, inward) in [(0, 1.0), (1, -1.0)] {
                let [own, other] = [side, 1 - side].map(|side| doors[sides[side]][side]);
                let is_inside = |edge: Vec2| inward * (edge - apex).perp_dot(doors[next][side] - apex);
                if is_inside(own) >= 0.0 && is_inside(other) <= 0.0 {
                    sides[side] = next;
                } else if is_inside(own) >= 0.0 {
                    turns.push(other);
                    (sides, next) = ([sides[1 - side]; 2], sides[1 - side]);
                    break;
                }
            }
            next += 1;
        }
        turns.push(to);
        turns
    }
}

/// The straight stretches of wall, each moved out by `radius`.
fn outline(floor: &Floor, radius: f32) -> impl Iterator<Item = [Vec2; 2]> {
    let sides =
        floor.area().cells().flat_map(|cell| [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|side| (cell, side)));
    sides.filter_map(move |(first, side)| {
        let (along, faces_it) = (side.perp(), |cell: IVec2| !floor.is_wall(cell) && floor.is_wall(cell + side));
        // A stretch ends short of a wall that it meets, and goes on round a corner.
        let end = |cell: IVec2, along: IVec2| {
            let beyond = if floor.is_wall(cell + along) { -radius } else { radius };
            (centre_of(cell) + (side + along).as_vec2() / 2.0) + (along.as_vec2() * beyond - side.as_vec2() * radius)
        };
        let cells =
            (0..).map(|steps| first + along * steps).take_while(|&cell| !faces_it(first - along) && faces_it(cell));
        Some([end(first, -along), end(cells.last()?, along)])
    })
}

impl Graph for NavMesh {
    fn node_count(&self) -> usize {
        self.triangles.len()
    }

    fn edges_from(&self, node: Node) -> impl Iterator<Item = (Node, f32)> {
        self.triangles[node as usize].beyond.into_iter().flatten().map(move |next| (next, self.distance(node, next)))
    }

    fn edges_into(&self, node: Node) -> impl Iterator<Item = (Node, f32)> {
        self.edges_from(node)
    }

    fn distance(&self, from: Node, to: Node) -> f32 {
        self.triangles[from as usize].middle().distance(self.triangles[to as usize].middle())
    }
}
