use serde_json::{Value, json};

use super::{assert_says, load};

fn layer(name: &str, values: &[u32]) -> Value {
    json!({"__identifier": name, "__type": "IntGrid", "__cWid": 3, "__cHei": 2, "intGridCsv": values})
}

fn level(name: &str, layers: &[Value]) -> Value {
    json!({"identifier": name, "externalRelPath": null, "layerInstances": layers})
}

fn project(key: &str, contents: Value) -> String {
    let value = |value, name, group| json!({"value": value, "identifier": name, "groupUid": group});
    let land = json!({
        "identifier": "Land",
        "intGridValues": [value(2, "ladder", 0), value(3, "Water", 0), value(4, "grass", 1), value(5, "road", 0)],
        "intGridValuesGroups": [{"uid": 1, "identifier": "walls"}],
    });
    json!({"jsonVersion": "1.5.3", "defs": {"layers": [land]}, key: contents}).to_string()
}

#[test]
fn values_are_walls_unless_named_otherwise() {
    let text = project("levels", json!([level("A", &[layer("Land", &[0, 1, 2, 3, 4, 5])])]));
    assert_eq!(load(&[("a.ldtk", &text)], None, None), ".#. ~#=");
    assert_eq!(load(&[("a.json", format!("\u{feff}{text}"))], None, None), ".#. ~#=");
}

#[test]
fn an_obvious_layer_is_used_and_otherwise_they_are_listed() {
    let with =
        |name| project("levels", json!([level("A", &[layer("Zones", &[1; 6]), layer(name, &[0, 0, 0, 0, 0, 1])])]));
    assert_eq!(load(&[("a.ldtk", with("Collisions"))], None, None), "... ..#");
    assert_says(&load(&[("a.ldtk", with("Lights"))], None, None), r#"choose one of "Zones", "Lights""#);
    assert_eq!(load(&[("a.ldtk", with("Lights"))], Some("zones"), None), "### ###");
}

#[test]
fn levels_are_found_in_worlds_and_in_their_own_files() {
    let outside = json!({"identifier": "Cave", "externalRelPath": "a/Cave.ldtkl", "layerInstances": null});
    let worlds = json!([
        {"identifier": "Day", "levels": [level("Home", &[layer("Land", &[0; 6])]), outside]},
        {"identifier": "Night", "levels": [level("Home", &[layer("Land", &[1; 6])])]},
    ]);
    let cave = level("Cave", &[layer("Land", &[1, 0, 0, 0, 0, 0])]).to_string();
    let files = [("a.ldtk", project("worlds", worlds)), ("a/Cave.ldtkl", cave)];
    assert_eq!(load(&files, None, Some("Cave")), "#.. ...");
    assert_eq!(load(&files, None, Some("Night/Home")), "### ###");
    for level in [None, Some("Home"), Some("Moon")] {
        assert_says(&load(&files, None, level), r#"choose one of "Day/Home", "Day/Cave", "Night/Home""#);
    }
    assert_says(&load(&files[..1], None, Some("Cave")), "Cave.ldtkl: ");
    assert_says(&load(&files[1..], None, None), "open the .ldtk file");
}

#[test]
fn bad_projects_are_refused() {
    let text = project("levels", json!([level("A", &[layer("Land", &[0; 5])])]));
    let refusal = |text: &str| load(&[("a.ldtk", text)], None, None);
    assert_says(&refusal(&text), r#"layer "Land" is 3×2, but has 5 values"#);
    assert_says(&refusal(&text.replace(r#""__cWid":3"#, r#""__cWid":3000000"#)), "is not supported");
    assert_says(&refusal(&text[..60]), "a.ldtk: line 1: EOF");
    assert_says(&refusal(&project("levels", json!([level("A", &[])]))), "there is no IntGrid layer");
}
