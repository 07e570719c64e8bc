//! The layout of format 1, which is frozen. It was the first release's memory in the `postcard`
//! encoding, which has no names or lengths, so even what is dropped must be spelt out.

#![allow(clippy::type_complexity, reason = "what is dropped needs no names")]

use glam::{IVec2, Vec2, Vec3};
use serde::Deserialize;

/// Any whole number of more than eight bits, or the tag of a plain enum, that is dropped.
type N = u64;
type Pair = [N; 2];
type Area = [N; 4];
type Map<K, V> = Vec<(K, V)>;

/// The game's data follows it.
#[derive(Deserialize)]
pub struct Contents {
    pub settings: Settings,
    pub clock: (u64, f32, Settings),
    pub stats: (N, f32, N, Vec<u64>),
    _groups: Map<N, ([f32; 8], Option<N>, bool)>,
    _traffic: ([Map<N, N>; 2], Vec<(Pair, [f32; 4], u8)>),
    _claims: Map<[N; 3], [N; 31]>,
    _gridlocks: Map<[N; 3], N>,
    _marks: (Vec<Mark>, Vec<(Mark, bool, N)>, N),
    pub zones: (Vec<Option<u64>>, Vec<N>, bool),
    pub backlog: (u32, N, [Vec<N>; 3]),
    _queue: (Map<N, N>, N, [(Vec<Job>, Map<N, N>); 4]),
    _cache: ([(Map<CacheKey, (Route, [f32; 5])>, N); 2], N),
    _workers: (Vec<Answer>, Vec<Job>, Pair),
    /// Requests, searches, expansions, cache hits and goals in sight.
    pub totals: [u64; 5],
    pub records: Vec<Record>,
}

#[derive(Deserialize)]
pub struct Settings {
    pub threads: u64,
    pub simd: bool,
    pub scheduler: (u32, u32, u64, f32, bool, bool),
    pub search: SearchSettings,
    pub avoidance: (usize, f32, usize),
}

type SearchSettings = (usize, usize, f32, usize, bool, bool);
type Mark = (N, Area, Ink);

#[derive(Deserialize)]
enum Ink {
    Block,
    Door { _keys: N },
    Toll { _cost: N },
}

type Route = (N, Vec<Vec2>, Vec<Pair>);
type Goals = (Vec<Vec2>, f32, bool);
type CacheKey = ([N; 5], Option<Pair>);
type Answer = (N, Route, (N, f32), bool, Option<(CacheKey, [f32; 3])>);
type Job = ([N; 3], Goals, N, Vec<(N, Vec2)>, bool, Option<Box<Search>>);
type Search = (Goals, SearchSettings, bool, Frontier, Option<Ends>, Option<Pair>, Option<AStar>);
type Frontier = (N, Vec<(Pair, f32, N)>, Option<N>, Vec<N>, Pair);
type Ends = ([N; 3], Vec<Pair>, Vec<Vec2>, N);
type AStar = (Area, Pair, Vec<Pair>, SearchSettings, f32);

#[derive(Deserialize)]
pub struct Record {
    pub entity: u64,
    pub transform: Option<(Vec3, [f32; 4], Vec3)>,
    pub grid: Option<Box<NavGrid>>,
    pub agent: Option<(Agent, Walker, Journey, Vec2, usize)>,
    pub destination: Option<Destination>,
    pub on: Option<u64>,
    pub obstacle: Option<(Vec2, u32)>,
    _footprint: Option<Option<Mark>>,
    pub interest: Option<f32>,
    pub holding: bool,
    pub paused: bool,
    pub velocity_only: bool,
}

#[derive(Deserialize)]
pub struct NavGrid {
    pub size: IVec2,
    pub terrain: Vec<u8>,
    pub grounds: Vec<(f32, f32)>,
    pub blocks: Vec<u16>,
    pub locks: Vec<u32>,
    _overlay: [Vec<u32>; 3],
    pub heights: Option<Vec<f32>>,
    pub links: Vec<Option<Link>>,
    _changes: (Vec<Area>, bool),
    pub origin: Vec2,
    pub scale: Vec2,
    pub plane: usize,
    _planners: Vec<(Floor, Portals, Landmarks, (Vec<u32>, N), N)>,
    _recent: (Vec<Area>, Option<N>),
}

pub type Link = (IVec2, IVec2, bool, f32, f32);
pub type Profile = (Vec<(u8, f32)>, f32, u32, bool);
type Bits = ([N; 3], Vec<u8>);
type Floor = ([N; 3], Profile, [Bits; 5], Vec<u32>, N, Area, f32, Option<Vec<f32>>, Vec<Option<Link>>);
type Portals = (Pair, Vec<(Pair, Vec<u32>, Vec<u8>)>, Vec<([u32; 3], Vec<(u32, f32, [u32; 3])>)>, Vec<Option<Area>>);
type Landmarks = (Vec<[i16; 32]>, f32, Pair);

/// Radius, speed, weight, layers and profile.
pub type Agent = (f32, f32, f32, u8, Profile);

#[derive(Deserialize)]
pub struct Walker {
    pub position: Vec2,
    pub previous: Vec2,
    pub written: Vec2,
    pub aim: Vec2,
    pub velocity: Vec2,
    _step: (N, u8, N, [f32; 4]),
    pub id: u32,
    _group: N,
    pub zone: usize,
    _class_and_layers: (N, u8),
    pub mode: u32,
    _flags: [bool; 8],
}

#[derive(Deserialize)]
pub struct Journey {
    pub order: Option<Order>,
    pub serial: u32,
    _route: (Route, N, f32, Option<(Option<N>, N, Purpose)>, [bool; 2], [f32; 6]),
    _dispute: (Option<(bool, Option<Vec2>, [Option<N>; 2], Route)>, N),
    _home: (Option<([f32; 3], [u8; 2])>, bool),
    pub timer: f32,
    _rest: (u8, f32),
}

#[derive(Deserialize)]
enum Purpose {
    Route,
    Splice { _ends: Pair },
    Detour { _jam: Area },
    Rejoin { _rest: Route },
}

#[derive(Deserialize)]
pub struct Order {
    pub goal: Vec2,
    pub special: Option<Special>,
    _terms: (f32, f32, N, bool),
    pub passing: bool,
    pub suspended: bool,
    pub outcome: Option<usize>,
}

#[derive(Deserialize)]
pub enum Special {
    Nearest(Vec<Vec2>),
    Target((u64, Option<Area>)),
}

#[derive(Deserialize)]
pub struct Destination {
    pub stops: Vec<Stop>,
    pub range: f32,
    pub top_speed: f32,
    pub priority: usize,
    pub exact: bool,
    pub serial: u32,
}

#[derive(Deserialize)]
pub enum Stop {
    Point(Vec2),
    Nearest(Vec<Vec2>),
    Target(u64),
}
