use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;
use throng::maps;

use super::{assert_says, load, show};

/// Tile 1 is plain, 2 has a shape, 3 to 6 have properties or a class, and 7 is a tree of 2×2
/// tiles whose trunk is at the lower right.
const TILESET: &str = r#"<tileset firstgid="1" tilewidth="10" tileheight="10">
 <image source="missing.png" width="100" height="10"/>
 <tile id="1"><objectgroup><object x="2" y="2" width="3" height="3"/></objectgroup></tile>
 <tile id="2"><properties><property name="Collides" type="bool" value="true"/></properties></tile>
 <tile id="3"><properties><property name="solid" type="bool" value="false"/></properties></tile>
 <tile id="4" type="Water"/>
 <tile id="5"><properties><property name="terrain" value="road"/></properties></tile>
 <tile id="6"><image width="20" height="20"/><objectgroup><object x="12" y="12" width="6" height="8"/></objectgroup></tile>
</tileset>"#;
const WALLS: [u32; 12] = [1, 0, 0, 0, 0, 0x8000_0001, 0, 0, 0, 0, 1, 1];
const WALL_ROWS: &str = "#... .#.. ..##";

/// A map of 4×3 tiles of 10 pixels.
fn tmx(body: &str) -> String {
    let size = r#"width="4" height="3" tilewidth="10" tileheight="10""#;
    format!("<?xml version=\"1.0\"?>\n<map orientation=\"orthogonal\" {size} infinite=\"0\">\n{body}\n{TILESET}</map>")
}

fn tmj(layer: serde_json::Value, tilesets: serde_json::Value) -> String {
    let layers = [layer];
    json!({"orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 10, "tileheight": 10, "layers": layers, "tilesets": tilesets}).to_string()
}

fn layer_with(name: &str, data: &str) -> String {
    format!(r#"<layer name="{name}" width="4" height="3">{data}</layer>"#)
}

fn layer(name: &str, gids: [u32; 12]) -> String {
    layer_with(name, &format!("<data encoding=\"csv\">\n{}\n</data>", gids.map(|gid| gid.to_string()).join(",")))
}

fn read(body: &str, layer: Option<&str>) -> String {
    load(&[("a.tmx", tmx(body))], layer, None)
}

fn objects(objects: &str) -> String {
    read(&format!(r#"<objectgroup name="Collision">{objects}</objectgroup>"#), None)
}

fn pack(gids: &[u32], compression: &str) -> String {
    let (bytes, mut packed): (Vec<u8>, _) = (gids.iter().flat_map(|gid| gid.to_le_bytes()).collect(), Vec::new());
    match compression {
        "zlib" => ZlibEncoder::new(&mut packed, Compression::fast()).write_all(&bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut packed, Compression::fast()).write_all(&bytes).unwrap(),
        "zstd" => packed = compress_to_vec(&bytes[..], CompressionLevel::Fastest),
        _ => packed = bytes,
    }
    BASE64_STANDARD.encode(packed)
}

fn packed_layer(gids: &[u32], compression: &str) -> String {
    let data = pack(gids, compression);
    layer_with("Walls", &format!("<data encoding='base64' compression='{compression}'>\n {data}\n</data>"))
}

#[test]
fn every_encoding_gives_the_same_grid() {
    assert_eq!(read(&layer("Walls", WALLS), None), WALL_ROWS);
    let elements = WALLS.map(|gid| if gid == 0 { "<tile/>".into() } else { format!("<tile gid='{gid}'/>") }).concat();
    assert_eq!(read(&layer_with("Walls", &format!("<data>{elements}</data>")), None), WALL_ROWS);
    let mut walls = json!({"name": "Walls", "width": 4, "height": 3, "data": WALLS});
    assert_eq!(load(&[("a.json", tmj(walls.clone(), json!([])))], None, None), WALL_ROWS);
    for compression in ["", "zlib", "gzip", "zstd"] {
        assert_eq!(read(&packed_layer(&WALLS, compression), None), WALL_ROWS);
        (walls["encoding"], walls["compression"]) = ("base64".into(), compression.into());
        walls["data"] = pack(&WALLS, compression).into();
        assert_eq!(load(&[("a.tmj", tmj(walls.clone(), json!([])))], None, None), WALL_ROWS);
    }
}

#[test]
fn zstd_may_have_several_frames_and_is_checked() {
    let frame = |gids| BASE64_STANDARD.decode(pack(gids, "zstd")).unwrap();
    let read_packed = |packed: &[u8]| {
        let data = format!("<data encoding='base64' compression='zstd'>{}</data>", BASE64_STANDARD.encode(packed));
        read(&layer_with("Walls", &data), None)
    };
    let mut packed = [frame(&WALLS[..5]), frame(&WALLS[5..])].concat();
    assert_eq!(read_packed(&packed), WALL_ROWS);
    assert_says(&read_packed(&packed[..packed.len() - 1]), "the tiles cannot be unpacked");
    *packed.last_mut().unwrap() ^= 1;
    assert_says(&read_packed(&packed), "their checksum is wrong");
}

#[test]
fn a_map_in_memory_must_be_whole() {
    let from_memory = |body: &str| show(maps::from_bytes("a.tmx", tmx(body).as_bytes(), &Default::default()));
    let walls = layer("Walls", WALLS);
    assert_eq!(from_memory(&walls), WALL_ROWS);
    let needs_a_tileset = format!("<tileset firstgid='20' source='b.tsx'/>{}", layer("Ground", [20; 12]));
    assert_says(&from_memory(&needs_a_tileset), "b.tsx: a map that is read from memory cannot refer to this file");
}

#[test]
fn line_ends_comments_and_entities_change_nothing() {
    let text = tmx(&format!("<!-- <layer> -->{}", layer("R&amp;D &#233;", WALLS))).replace('\n', "\r\n\r\n");
    assert_eq!(load(&[("a.TMX", format!("\u{feff}{text}"))], Some("r&d É"), None), WALL_ROWS);
}

#[test]
fn an_obvious_layer_is_used_and_otherwise_they_are_listed() {
    let beside_floor = |other: String| layer("Floor", [1; 12]) + &other;
    assert_eq!(read(&beside_floor(layer("collision_layer 2", WALLS)), None), WALL_ROWS);
    assert_eq!(read(&(layer("Walls", [1; 12]) + &layer("Collisions", WALLS)), None), WALL_ROWS);
    assert_eq!(read(&format!("<group name='Obstacles'>{}</group>", layer("Trees", WALLS)), None), WALL_ROWS);
    let marked = "<properties><property name='walkable' type='bool' value='false'/></properties><data";
    assert_eq!(read(&beside_floor(layer("Trees", WALLS).replace("<data", marked)), None), WALL_ROWS);

    let unclear = beside_floor(format!("<group name='Up'>{}</group>", layer("No collision", WALLS)));
    for wanted in [None, Some("Roof")] {
        assert_says(&read(&unclear, wanted), r#"choose one of "Floor", "Up/No collision""#);
    }
    for wanted in ["Up", "no collision", "Up/No collision"] {
        assert_eq!(read(&unclear, Some(wanted)), WALL_ROWS);
    }
}

#[test]
fn tiles_speak_by_shape_property_and_class() {
    let land = layer("Land", [1, 2, 3, 4, 5, 5, 6, 0, 1, 1, 1, 2]);
    assert_eq!(read(&land, None), ".##. ~~=. ...#");
    assert_eq!(read(&land, Some("Land")), ".##. ~~=. ...#");
    assert_eq!(read(&(land + &layer("Bridge", [0, 6, 0, 0, 4, 6, 0, 0, 0, 0, 0, 0])), None), ".##. ~==. ...#");
    assert_eq!(read(&layer("Walls", [1, 4, 5, 0, 0, 0, 0, 0, 0, 0, 0, 0]), None), "#.#. .... ....");
}

#[test]
fn terrain_sets_name_the_water() {
    let old = "<terraintypes><terrain name='Grass'/><terrain name='Water'/></terraintypes>
        <tile id='0' terrain='0,0,,1'/><tile id='1' terrain='1,1,0,1'/>";
    let new = "<wangsets><wangset><wangcolor name='Grass'/><wangcolor name='Water'/>
        <wangtile tileid='0' wangid='0,1,0,1,0,1,0,2'/><wangtile tileid='1' wangid='0,2,0,2,0,1,0,2'/></wangset></wangsets>";
    for set in [old, new] {
        let land =
            layer("Land", [20, 21, 0, 0, 0, 0, 0, 0, 0, 0, 0, 21]) + &format!("<tileset firstgid='20'>{set}</tileset>");
        assert_eq!(read(&land, None), ".~.. .... ...~");
        assert_says(&read(&(land + &layer("Houses", WALLS)), None), "choose one of");
    }
}

#[test]
fn a_large_tile_blocks_where_its_shapes_are() {
    let tree = |flips: u32| read(&layer("Trees", [0, 0, 0, 0, 0, 7 | flips << 29, 0, 0, 0, 0, 0, 0]), None);
    assert_eq!([0, 4, 2, 5].map(tree), [".... ..#. ....", ".... .#.. ....", "..#. .... ....", ".... .#.. ...."]);
    assert_eq!(objects("<object gid='7' x='0' y='30' width='40' height='20'/>"), ".... .... ..##");
    assert_eq!(objects("<object gid='1' x='10' y='20' width='10' height='20'/>"), ".#.. .#.. ....");
}

#[test]
fn objects_block_the_cells_that_they_overlap() {
    for (object, rows) in [
        ("x='10' y='10' width='20' height='10'>", ".... .##. ...."),
        ("x='18' y='-50' width='4' height='55'>", ".##. .... ...."),
        ("x='20' y='0' width='30' height='10' rotation='90'>", ".#.. .#.. .#.."),
        ("x='0' y='0' width='40' height='30' rotation='-180'>", ".... .... ...."),
        ("x='8' y='8' width='14' height='14'><ellipse/>", ".#.. ###. .#.."),
        ("x='0' y='0'><polygon points='0,0 30,0 0,30'/>", "###. ##.. #..."),
        ("x='0' y='10'><polyline points='0,0 25,0 25,15'/>", ".... ###. ..#."),
        ("x='5' y='5'><point/>", ".... .... ...."),
        ("x='-1e30' y='-1e30' width='3e30' height='3e30'>", "#### #### ####"),
    ] {
        assert_eq!(objects(&format!("<object {object}</object>")), rows, "{object}");
    }
    let things = "<object type='wall' width='9' height='9'/><object type='spawn' x='20' width='9' height='9'/>";
    assert_eq!(read(&format!("<objectgroup offsety='10'>{things}</objectgroup>"), None), ".... #... ....");
}

#[test]
fn isometric_objects_are_measured_in_tile_heights() {
    let body = "<objectgroup name='Walls'><object x='10' width='20' height='10'/><object gid='1' x='40' y='30'/></objectgroup>";
    let text = tmx(body).replace("orthogonal", "isometric").replacen(r#"tilewidth="10""#, r#"tilewidth="20""#, 1);
    assert_eq!(load(&[("a.tmx", text)], None, None), ".##. .... ...#");
}

#[test]
fn an_infinite_map_is_cut_to_its_tiles() {
    let infinite = |x: i32| {
        let chunk = |x, y, gids| format!("<chunk x='{x}' y='{y}' width='2' height='2'>{gids}</chunk>");
        let data = format!("<data encoding='csv'>{}{}</data>", chunk(-2, -2, "0,1,0,0"), chunk(x, 0, "0,1,0,0"));
        let body = layer_with("Walls", &data)
            + "<objectgroup><object name='wall' y='-10' width='5' height='5'/></objectgroup>";
        load(&[("a.tmx", tmx(&body).replace(r#"infinite="0""#, r#"infinite="1""#))], None, None)
    };
    assert_eq!(infinite(0), "#.. .#. ..#");
    assert_says(&infinite(2_000_000_000), "is not supported");
}

#[test]
fn tilesets_and_templates_are_files_of_either_format() {
    let shapes = "<tileset><tile id='0'><objectgroup><object template='box.tj'/></objectgroup></tile></tileset>";
    let floor = json!({"name": "Land", "width": 4, "height": 3, "data": WALLS});
    let files = [
        ("maps/a.tmj", tmj(floor, json!([{"firstgid": 1, "source": "../sets/a.tsx"}]))),
        ("sets/a.tsx", shapes.into()),
        ("sets/box.tj", json!({"object": {"width": 5, "height": 5}}).to_string()),
    ];
    assert_eq!(load(&files, None, None), WALL_ROWS);
    assert_says(&load(&files[..2], None, None), "box.tj: ");

    let rocks = json!({"tilewidth": 10, "tileheight": 10, "tiles": [{"id": 0, "properties": [{"name": "blocked", "value": true}]}]});
    let files = [
        ("a.tmx", tmx("<objectgroup><object template='rock.tx' x='10' y='10'/></objectgroup>")),
        (
            "rock.tx",
            "<template><tileset firstgid='1' source='a.tsj'/><object gid='1' template='rock.tx'/></template>".into(),
        ),
        ("a.tsj", rocks.to_string()),
    ];
    assert_eq!(load(&files, None, None), ".#.. .... ....");
}

#[test]
fn bad_maps_are_refused_with_file_and_line() {
    let good = tmx(&layer("Walls", WALLS));
    for (text, message) in [
        (String::new(), "the file has no XML"),
        (TILESET.into(), "line 1: expected <map>, not <tileset>"),
        (good.replace("orthogonal", "hexagonal"), r#"the map is "hexagonal", but must be orthogonal or isometric"#),
        (good.replace(r#"width="4""#, r#"width="4000000000""#), "a map of 4000000000×3 cells is not supported"),
        (good.replace(r#"width="4""#, r#"width="four""#), "line 2: the width of <map> cannot be `four`"),
        (good.replace(r#"tilewidth="10""#, r#"tilewidth="0""#), "the map's tiles have no size"),
        (good.replace(",1,1", ",1"), r#"line 3: layer "Walls": it has only 11 of its 12 tiles"#),
        (good.replace(",1,1", ",1,x"), r#"line 3: layer "Walls": `x` is not a tile's number"#),
        (good.replace("</data>", ""), "line 5: expected 'data' tag, not 'layer'"),
        (tmx(&packed_layer(&[0; 1 << 20], "zstd")), r#"line 3: layer "Walls": it has more than its 12 tiles"#),
        (tmx(&packed_layer(&WALLS, "lzma")), r#"line 3: layer "Walls": the tiles cannot be unpacked"#),
        (tmx(&("<group>".repeat(50) + &"</group>".repeat(50))), "line 3: elements are nested more than 48 deep"),
        (tmx(&("<group>".repeat(100_000) + &"</group>".repeat(100_000))), "elements are nested more than 48 deep"),
    ] {
        assert_says(&load(&[("a.tmx", text)], None, None), &format!("a.tmx: {message}"));
    }
    for length in (0..good.len()).step_by(7) {
        assert_says(&load(&[("a.tmx", &good[..length])], None, None), "a.tmx: ");
    }
    assert_says(&load(&[("a.json", "{\n\"name\": 1}")], None, None), "a.json: line 2: missing field");
}

/// One row of four tiles, the last of which is a wall, in a layer with some `name`.
fn row_of(tiles: &str, name: &str) -> String {
    let set = format!(r#"<tileset firstgid="100">{tiles}<tile id="3" type="wall"/></tileset>"#);
    read(&(set + &layer(name, [100, 101, 102, 103, 0, 0, 0, 0, 0, 0, 0, 0])), None)[..4].into()
}

const SOLID: &str = r#"<properties><property name="solid" type="bool" value="true"/></properties>"#;

#[test]
fn names_may_end_in_s_or_be_plural() {
    let tiles = r#"<tile id="0" type="Marshes"/><tile id="1" type="grass"/><tile id="2" type="Lakes"/>"#;
    let water = layer("Base", [5; 12]);
    assert_eq!(row_of(tiles, "Top"), "%.~#");
    let grass = r#"<tileset firstgid="100"><tile id="0" type="grass"/></tileset>"#;
    assert_eq!(read(&(water + grass + &layer("Top", [100, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])), None), ".#~~ ~~~~ ~~~~");
}

#[test]
fn properties_count_in_classes_and_terrain_sets_and_wall_layers() {
    let member = format!(
        r#"<tile id="1"><properties><property name="body" type="class">{SOLID}</property></properties></tile>"#
    );
    assert_eq!(row_of(&member, "Level"), ".#.#");
    let set = |colour: &str, tiles: &[&str]| {
        let tiles = (0..).zip(tiles).map(|(id, corners)| format!(r#"<wangtile tileid="{id}" wangid="{corners}"/>"#));
        format!("<wangset>{colour}{}</wangset>", tiles.collect::<String>())
    };
    let cliff = set(
        &format!(r#"<wangcolor name="Cliff">{SOLID}</wangcolor>"#),
        &["0,1,0,1,0,1,0,1", "0,1,0,0,0,0,0,0", "0,1,0,1,0,0,0,0"],
    );
    let moss = set(r#"<wangcolor name="Moss"/>"#, &["1,0,1,0,1,0,1,0"]);
    assert_eq!(row_of(&format!("<wangsets>{cliff}{moss}</wangsets>"), "Level"), "#.##");
    assert_eq!(row_of(&format!(r#"<tile id="1">{}</tile>"#, SOLID.replace("solid", "walkable")), "Walls"), "#.##");

    let gate = r#"<objectgroup name="Props"><object type="door" gid="3" x="10" y="10"/></objectgroup>"#;
    assert_eq!(read(gate, None), ".#.. .... ....");
}

#[test]
fn a_group_is_named_by_its_path() {
    let groups = format!(
        "<group name='Props'><group name='Trees'>{}</group></group>{}",
        layer("Oak", WALLS),
        layer("Lawn", [1; 12])
    );
    assert_eq!(read(&groups, Some("props/trees")), WALL_ROWS);
}

fn large(orientation: &str, object: &str) -> String {
    let size = r#"width="6" height="6" tilewidth="32" tileheight="16""#;
    let body =
        format!(r#"<tileset firstgid="1" objectalignment="top"/><objectgroup name="Walls">{object}</objectgroup>"#);
    load(&[("a.tmx", format!(r#"<map orientation="{orientation}" {size}>{body}</map>"#))], None, None)
}

#[test]
fn objects_block_what_the_editor_shows() {
    let capsule = r#"<object x="16" y="14" width="160" height="68"><capsule/></object>"#;
    assert_eq!(large("orthogonal", capsule), ".####. ###### ###### ###### ###### .####.");
    // A quarter turn on the screen takes a row of tiles to a steep diagonal.
    let turned = r#"<object x="8" y="8" width="48" height="1" rotation="90"/>"#;
    assert_eq!(large("isometric", turned), "#..... ##.... .#.... .##... ..#... ......");
    let hanging = r#"<object gid="1" x="16" y="32" width="32" height="16"/>"#;
    assert_eq!(large("isometric", hanging), "...... ...... .#.... ...... ...... ......");
}
