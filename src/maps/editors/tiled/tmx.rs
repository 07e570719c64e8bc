//! From Tiled's XML to the shape of its JSON.

use roxmltree::{Document, Error, Node, ParsingOptions};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::maps::MapError;

const MAX_DEPTH: usize = 48;

fn too_deep() -> String {
    format!("elements are nested more than {MAX_DEPTH} deep")
}

/// Reads a document whose outermost element is `root`.
pub(super) fn from_xml<T: DeserializeOwned>(text: &str, root: &str) -> Result<T, MapError> {
    // Early versions of Tiled wrote a DOCTYPE.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let xml_start = text.len() - text.trim_start().len();
    let lines = Lines { ends: text.match_indices('\n').map(|(offset, _)| offset).collect(), xml_start };
    let document = Document::parse_with_options(&text[xml_start..], options).map_err(|error| match error {
        Error::NodesLimitReached => MapError::new(too_deep()),
        Error::NoRootNode => MapError::new("the file has no XML in it"),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            MapError::at(lines.at(text.len()), "the XML is cut off")
        }
        _ => MapError::at(lines.at(0) + error.pos().row as usize - 1, error),
    })?;
    let element = document.root_element();
    let line = lines.of(element);
    if name_of(element) != root {
        return Err(MapError::at(line, format!("expected <{root}>, not <{}>", name_of(element))));
    }
    serde_json::from_value(to_json(element, &lines)?.into()).map_err(|error| MapError::at(line, error))
}

/// Finds the line of an offset in the XML. The parser's own look-up counts from the start each time.
struct Lines {
    ends: Vec<usize>,
    xml_start: usize,
}

impl Lines {
    fn at(&self, offset: usize) -> usize {
        1 + self.ends.partition_point(|&end| end < self.xml_start + offset)
    }

    fn of(&self, element: Node) -> usize {
        self.at(element.range().start)
    }
}

fn name_of<'a>(element: Node<'a, '_>) -> &'a str {
    element.tag_name().name()
}

fn to_json(element: Node, lines: &Lines) -> Result<Map<String, Value>, MapError> {
    let (name, line) = (name_of(element), lines.of(element));
    if element.ancestors().skip(1).count() > MAX_DEPTH {
        return Err(MapError::at(line, too_deep()));
    }
    let mut object = Map::from_iter([("line".into(), line.into())]);
    for (key, text) in element.attributes().map(|attribute| (attribute.name(), attribute.value())) {
        let value = attribute(name, key, text.trim())
            .ok_or_else(|| MapError::at(line, format!("the {key} of <{name}> cannot be `{text:.20}`")))?;
        object.insert(key.into(), value);
    }
    if matches!(name, "data" | "chunk") {
        // The oldest encoding has an element for each tile.
        let tiles = element.children().filter(|child| child.has_tag_name("tile"));
        let gid = |tile| Ok(to_json(tile, lines)?.remove("gid").unwrap_or(0.into()));
        let gids = tiles.map(gid).collect::<Result<Vec<_>, MapError>>()?;
        let text = || element.children().filter(Node::is_text).filter_map(|part| part.text()).collect::<String>();
        object.insert("data".into(), if gids.is_empty() { text().into() } else { gids.into() });
    }
    for child in element.children().filter(Node::is_element) {
        match (name, name_of(child)) {
            ("data" | "chunk", "tile") => {}
            (_, "data" | "properties" | "wangsets" | "terraintypes" | "polygon" | "polyline") => {
                object.extend(lift(child, lines)?);
            }
            ("tile", "image") => {
                object.extend(to_json(child, lines)?.into_iter().map(|(key, value)| (format!("image{key}"), value)))
            }
            (_, "ellipse" | "capsule" | "point" | "text") => _ = object.insert(name_of(child).into(), true.into()),
            ("tile", "objectgroup") | ("template", _) | (_, "tileoffset") => {
                object.insert(name_of(child).into(), to_json(child, lines)?.into());
            }
            _ => {
                if let Some(list) = list_of(name_of(child))
                    && let Value::Array(list) = object.entry(list).or_insert(json!([]))
                {
                    list.push(to_json(child, lines)?.into());
                }
            }
        }
    }
    Ok(object)
}

/// The contents of an element that JSON has no object for, which go to its parent.
fn lift(element: Node, lines: &Lines) -> Result<impl Iterator<Item = (String, Value)>, MapError> {
    let entries = to_json(element, lines)?.into_iter().filter(|(key, _)| key != "line");
    Ok(entries.map(move |(key, value)| (if key == "points" { name_of(element).into() } else { key }, value)))
}

fn list_of(element: &str) -> Option<&'static str> {
    Some(match element {
        "layer" | "objectgroup" | "group" => "layers",
        "tileset" => "tilesets",
        "tile" => "tiles",
        "object" => "objects",
        "chunk" => "chunks",
        "property" => "properties",
        "terrain" => "terrains",
        "wangset" => "wangsets",
        "wangcolor" => "colors",
        "wangtile" => "wangtiles",
        _ => return None,
    })
}

fn attribute(element: &str, key: &str, text: &str) -> Option<Value> {
    let real = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    Some(match (element, key) {
        ("object", "x" | "y" | "width" | "height" | "rotation") | (_, "offsetx" | "offsety") => real(text)?.into(),
        (_, "x" | "y") => text.parse::<i32>().ok()?.into(),
        (_, "width" | "height" | "tilewidth" | "tileheight" | "firstgid" | "gid" | "id" | "tileid") => {
            text.parse::<u32>().ok()?.into()
        }
        (_, "infinite") => (text.parse::<u8>().ok()? != 0).into(),
        (_, "terrain" | "wangid") => text.split(',').map(|index| index.parse::<i32>().unwrap_or(-1)).collect(),
        (_, "points") => {
            let point =
                |pair: &str| pair.split_once(',').and_then(|(x, y)| Some(json!({"x": real(x)?, "y": real(y)?})));
            text.split_whitespace().map(point).collect::<Option<_>>()?
        }
        _ => text.into(),
    })
}
