//! From Tiled's XML to the shape of its JSON.

use serde_json::{Map, Value, json};

use super::MapError;
use super::xml::Element;

pub(super) fn to_json(element: &Element) -> Result<Map<String, Value>, MapError> {
    let mut object = Map::from_iter([("line".into(), element.line.into())]);
    for (key, text) in &element.attributes {
        let value = attribute(element.name, key, text.trim()).ok_or_else(|| {
            MapError::at(element.line, format!("the {key} of <{}> cannot be `{text:.20}`", element.name))
        })?;
        object.insert((*key).into(), value);
    }
    if matches!(element.name, "data" | "chunk") {
        // The oldest encoding has an element for each tile.
        let tiles = element.children.iter().filter(|child| child.name == "tile");
        let gid = |tile| Ok(to_json(tile)?.remove("gid").unwrap_or(0.into()));
        let gids = tiles.map(gid).collect::<Result<Vec<_>, MapError>>()?;
        object.insert("data".into(), if gids.is_empty() { element.text.as_str().into() } else { gids.into() });
    }
    for child in &element.children {
        match (element.name, child.name) {
            ("data" | "chunk", "tile") => {}
            (_, "data" | "properties" | "wangsets" | "terraintypes" | "polygon" | "polyline") => {
                object.extend(lift(child)?);
            }
            ("tile", "image") => {
                object.extend(to_json(child)?.into_iter().map(|(key, value)| (format!("image{key}"), value)))
            }
            (_, "ellipse" | "point" | "text") => _ = object.insert(child.name.into(), true.into()),
            ("tile", "objectgroup") | ("template", _) | (_, "tileoffset") => {
                object.insert(child.name.into(), to_json(child)?.into());
            }
            _ => {
                if let Some(list) = list_of(child.name)
                    && let Value::Array(list) = object.entry(list).or_insert(json!([]))
                {
                    list.push(to_json(child)?.into());
                }
            }
        }
    }
    Ok(object)
}

/// The contents of an element that JSON has no object for, which go to its parent.
fn lift(element: &Element) -> Result<impl Iterator<Item = (String, Value)>, MapError> {
    let entries = to_json(element)?.into_iter().filter(|(key, _)| key != "line");
    Ok(entries.map(|(key, value)| (if key == "points" { element.name.into() } else { key }, value)))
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
