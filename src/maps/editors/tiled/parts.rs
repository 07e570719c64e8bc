//! Tilesets and templates, wherever they are kept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{DMat2, DVec2};

use super::super::reading::{beside, read_part};
use super::document::parse;
use super::marks::{mark_of, mark_of_colours};
use super::model::{Layer, Map, Named, Object, Template, Tileset};
use super::rule::{Mark, TileRule, WALL, strongest};
use crate::maps::MapError;
use crate::maps::files::Files;

/// The bits of a gid that name the tile; the rest flip it.
const TILE_BITS: u32 = 0x0fff_ffff;

/// One tileset: the rules of the tiles that it describes, and one for all the others.
struct Rules {
    described: BTreeMap<u32, Rc<TileRule>>,
    plain: Rc<TileRule>,
}

/// Tilesets, by their first gid.
#[derive(Default)]
pub(super) struct Tiles(BTreeMap<u32, Rc<Rules>>);

impl Tiles {
    pub fn rule(&self, gid: u32) -> Option<&Rc<TileRule>> {
        let (first, rules) = self.0.range(..=gid & TILE_BITS).next_back()?;
        Some(rules.described.get(&((gid & TILE_BITS) - first)).unwrap_or(&rules.plain))
    }
}

/// Reads each file once.
pub(super) struct Parts<'a, 'f> {
    files: &'a mut Files<'f>,
    tilesets: BTreeMap<PathBuf, Rc<Rules>>,
    templates: BTreeMap<PathBuf, Rc<Template>>,
}

impl<'a, 'f> Parts<'a, 'f> {
    pub fn new(files: &'a mut Files<'f>) -> Self {
        Self { files, tilesets: BTreeMap::new(), templates: BTreeMap::new() }
    }

    /// Reads a map's tilesets, and fills in its objects from their templates and tiles.
    pub fn complete(&mut self, map: &mut Map, path: &Path) -> Result<Tiles, MapError> {
        let tiles = self.tiles(&map.tilesets, path)?;
        let mut layers: Vec<&mut Layer> = map.layers.iter_mut().collect();
        while let Some(layer) = layers.pop() {
            for object in &mut layer.objects {
                object.tile = object.gid.and_then(|gid| tiles.rule(gid).cloned());
                if let Some((template, file)) = self.apply_template(object, path)?
                    && let (None, Some(gid)) = (&object.tile, object.gid)
                {
                    object.tile = self.tiles(template.tileset.as_slice(), &file)?.rule(gid).cloned();
                }
            }
            layers.extend(&mut layer.layers);
        }
        Ok(tiles)
    }

    fn tiles(&mut self, tilesets: &[Tileset], owner: &Path) -> Result<Tiles, MapError> {
        tilesets
            .iter()
            .map(|tileset| Ok((tileset.firstgid, self.tileset(tileset, owner)?)))
            .collect::<Result<_, _>>()
            .map(Tiles)
    }

    fn tileset(&mut self, tileset: &Tileset, owner: &Path) -> Result<Rc<Rules>, MapError> {
        // A source that starts with a colon is built into the editor, for automapping.
        let Some(source) = tileset.source.as_ref().filter(|source| !source.starts_with(':')) else {
            return self.rules(tileset, owner);
        };
        let path = beside(owner, source);
        if !self.tilesets.contains_key(&path) {
            let tileset = read_part(self.files, &path, |text| parse(&path, text, "tileset"))?;
            let rules = self.rules(&tileset, &path)?;
            self.tilesets.insert(path.clone(), rules);
        }
        Ok(self.tilesets[&path].clone())
    }

    fn rules(&mut self, tileset: &Tileset, path: &Path) -> Result<Rc<Rules>, MapError> {
        let plain = TileRule {
            size: DVec2::new(tileset.tilewidth.into(), tileset.tileheight.into()),
            offset: tileset.tileoffset.into(),
            fits_cell: tileset.tilerendersize == "grid",
            anchor: anchor(&tileset.objectalignment),
            ..TileRule::default()
        };
        let mut described = BTreeMap::new();
        for set in &tileset.wangsets {
            // A set colours edges, corners or both, which take turns round a tile.
            let is_used = [0, 1]
                .map(|first| set.wangtiles.iter().any(|it| it.wangid.iter().skip(first).step_by(2).any(|&id| id > 0)));
            for tile in &set.wangtiles {
                let used =
                    colours(&set.colors, &tile.wangid, 1).zip(is_used.iter().cycle()).filter(|(_, is_used)| **is_used);
                let earlier = described.get(&tile.tileid).and_then(|rule: &Rc<TileRule>| rule.mark);
                let mark = strongest(earlier.into_iter().chain(mark_of_colours(used.map(|(colour, _)| colour))));
                described.insert(tile.tileid, Rc::new(TileRule { mark, ..plain.clone() }));
            }
        }
        for tile in &tileset.tiles {
            let mut shapes = Vec::new();
            for mut object in tile.objectgroup.objects.iter().cloned() {
                self.apply_template(&mut object, path)?;
                shapes.extend(
                    object
                        .outline(DMat2::IDENTITY)
                        .filter(|_| !matches!(object.mark(), Some(Mark::Harmless | Mark::Walkable))),
                );
            }
            let stated = mark_of("", "", &tile.properties);
            let mark = stated
                .or((!shapes.is_empty()).then_some(WALL))
                .or(mark_of("", &tile.class, &[]))
                .or(described.get(&tile.id).and_then(|rule| rule.mark))
                .or(mark_of_colours(colours(&tileset.terrains, &tile.terrain, 0)));
            let width = tile.width.or(tile.imagewidth).unwrap_or(tileset.tilewidth);
            let height = tile.height.or(tile.imageheight).unwrap_or(tileset.tileheight);
            let size = DVec2::new(width.into(), height.into());
            described.insert(tile.id, Rc::new(TileRule { mark, stated, shapes, size, ..plain }));
        }
        Ok(Rc::new(Rules { described, plain: Rc::new(plain) }))
    }

    /// Gives an object what it does not say itself. Returns its template and that file's path.
    fn apply_template(
        &mut self,
        object: &mut Object,
        owner: &Path,
    ) -> Result<Option<(Rc<Template>, PathBuf)>, MapError> {
        let Some(source) = &object.template else { return Ok(None) };
        let path = beside(owner, source);
        if !self.templates.contains_key(&path) {
            let template = read_part(self.files, &path, |text| parse(&path, text, "template"))?;
            self.templates.insert(path.clone(), Rc::new(template));
        }
        let template = self.templates[&path].clone();
        object.inherit(template.object.clone());
        Ok(Some((template, path)))
    }
}

impl Object {
    pub fn mark(&self) -> Option<Mark> {
        let (name, class) = (self.name.as_deref().unwrap_or(""), self.class.as_deref().unwrap_or(""));
        let (stated, other) = self.tile.as_ref().map_or((None, None), |tile| (tile.stated, tile.mark));
        mark_of("", "", &self.properties).or(stated).or(mark_of(name, class, &[])).or(other)
    }

    fn inherit(&mut self, mut base: Self) {
        base.properties.retain(|inherited| self.properties.iter().all(|own| own.name != inherited.name));
        self.properties.extend(base.properties);
        self.name = self.name.take().or(base.name);
        self.class = self.class.take().or(base.class);
        self.width = self.width.or(base.width);
        self.height = self.height.or(base.height);
        self.rotation = self.rotation.or(base.rotation);
        self.gid = self.gid.or(base.gid);
        self.ellipse |= base.ellipse;
        self.capsule |= base.capsule;
        self.point |= base.point;
        self.text = self.text.or(base.text);
        self.polygon = self.polygon.take().or(base.polygon);
        self.polyline = self.polyline.take().or(base.polyline);
    }
}

/// The colours that `indices` name, where the first colour has the index `first`.
fn colours<'a>(all: &'a [Named], indices: &'a [i64], first: i64) -> impl Iterator<Item = Option<&'a Named>> {
    indices.iter().map(move |index| all.get(usize::try_from(index.checked_sub(first)?).ok()?))
}

fn anchor(alignment: &str) -> Option<DVec2> {
    let share = |low, high| {
        if alignment.contains(low) {
            0.0
        } else if alignment.contains(high) {
            1.0
        } else {
            0.5
        }
    };
    match alignment {
        "" | "unspecified" => None,
        _ => Some(DVec2::new(share("left", "right"), share("top", "bottom"))),
    }
}
