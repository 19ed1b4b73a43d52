//! After any edits, undos and redos, string-outs and logs are what a stack of whole copies says.

use std::collections::BTreeMap;

use rushes_synth::Scene;
use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

const STEPS: usize = 120;
const CHANGES_KEPT: usize = 200;

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    id: u64,
    clip: u64,
    frames: [u64; 2],
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Model {
    string_outs: BTreeMap<u64, (String, Vec<Entry>)>,
    rating: u64,
}

fn stored(app: &App) -> Model {
    let number = |value: &Value| value.as_u64().unwrap();
    let entry = |it: &Value| Entry {
        id: number(&it["id"]),
        clip: number(&it["clip"]),
        frames: [number(&it["first_frame"]), number(&it["last_frame"])],
    };
    let string_out = |listed: &Value| {
        let whole = app.get(&format!("string-outs/{}", listed["id"]));
        let entries = Vec::from_iter(whole["entries"].as_array().unwrap().iter().map(entry));
        assert_eq!(listed["entries"], entries.len());
        (number(&listed["id"]), (listed["name"].as_str().unwrap().into(), entries))
    };
    let string_outs = app.get("string-outs").as_array().unwrap().iter().map(string_out).collect();
    Model { string_outs, rating: app.get("clips/1")["rating"].as_u64().unwrap_or(0) }
}

/// Asks for one change, and gives what should come of it. One that is refused changes nothing.
fn change(app: &App, before: &Model, pick: &mut impl FnMut(usize) -> usize) -> Model {
    let (mut model, name) = (before.clone(), ["a", "A", "b", "c"][pick(4)]);
    let ids = Vec::from_iter(model.string_outs.keys().copied());
    let id = ids.get(pick(ids.len())).copied();
    let holder = before.string_outs.iter().find(|(_, it)| it.0.eq_ignore_ascii_case(name));
    let Some(id) = id.filter(|_| pick(16) > 0) else {
        let (status, made) = app.try_ask("POST", "string-outs", &json!({"name": name}));
        assert_eq!(status == 409, holder.is_some());
        model.string_outs.extend(made["id"].as_u64().map(|id| (id, (name.into(), Vec::new()))));
        return model;
    };
    let edit = |edit: Value| app.status_of("POST", &format!("string-outs/{id}/edits"), &edit);
    let (own_name, entries) = model.string_outs.get_mut(&id).unwrap();
    let some = Vec::from_iter(entries.iter().map(|it| it.id).filter(|_| pick(4) == 0));
    let (at, frame) = (pick(entries.len() + 1), pick(10) as u64);
    let other = entries.get(at).map(|it| it.id);
    match (pick(24), other) {
        (0, _) => {
            edit(json!({"kind": "delete"}));
            model.string_outs.remove(&id);
        }
        (1 | 2, _) => {
            edit(json!({"kind": "rename", "to": name}));
            if holder.is_none_or(|(&holder, _)| holder == id) {
                *own_name = name.into();
            }
        }
        (3 | 4, _) => {
            model.rating = frame % 3;
            app.ask("POST", "edits", &json!({"clips": [1], "edit": {"rating": model.rating}}));
        }
        (5 | 6, _) => {
            edit(json!({"kind": "remove", "entries": some}));
            entries.retain(|it| !some.contains(&it.id));
        }
        (7..13, _) => {
            edit(json!({"kind": "move", "entries": some, "before": other}));
            let (earlier, later) = entries.split_at(at);
            let stays = |it: &&Entry| !some.contains(&it.id);
            let moved = entries.iter().filter(|it| !stays(it));
            let order = earlier.iter().filter(stays).chain(moved).chain(later.iter().filter(stays));
            *entries = order.cloned().collect();
        }
        (13..17, Some(entry)) => {
            let (end, mut frames) = (pick(2), entries[at].frames);
            frames[end] = frame;
            let field = ["first_frame", "last_frame"][end];
            edit(json!({"kind": "trim", "entry": entry, field: frame}));
            if frames.is_sorted() {
                entries[at].frames = frames;
            }
        }
        _ => {
            let (clip, frames) = (1 + pick(2) as u64, [frame / 2, frame]);
            let select = json!({"frame": frames[0], "last_frame": frames[1]});
            let addition = json!({"clips": [clip], "select": select, "before": other});
            let made = app.ask("POST", &format!("string-outs/{id}/entries"), &addition);
            entries.insert(at, Entry { id: made["added"][0].as_u64().unwrap(), clip, frames });
        }
    }
    model
}

#[test]
fn edits_undos_and_redos_agree_with_a_plain_model() {
    let bench = Bench::with_clips(2);
    let app = App::start(&mut bench.command("serve"));
    let seed = std::env::var("RUSHES_FIRST_SEED").map_or(0, |it| it.parse().unwrap());
    let mut throws = 0;
    let mut pick = |sides: usize| {
        throws += 1;
        (Scene(seed).chance(throws, 0) * sides as f32) as usize
    };
    let (mut states, mut now) = (vec![Model::default()], 0usize);
    for step in 0..STEPS {
        match pick(8) {
            0 => (0..=pick(4)).for_each(|_| {
                assert_eq!(app.ask("POST", "undo", &Value::Null).is_null(), now == 0);
                now = now.saturating_sub(1);
            }),
            1 => (0..=pick(4)).for_each(|_| {
                let is_last = now + 1 == states.len();
                assert_eq!(app.ask("POST", "redo", &Value::Null).is_null(), is_last);
                now += usize::from(!is_last);
            }),
            _ => {
                let next = change(&app, &states[now], &mut pick);
                if next != states[now] {
                    now += 1;
                    states.splice(now.., [next]);
                }
            }
        }
        assert_eq!(stored(&app), states[now], "seed {seed}, step {step}");
    }
    app.stop();
}

#[test]
fn the_history_grows_with_the_changes_and_not_with_the_string_out() {
    const ENTRIES: usize = 100;
    let bench = Bench::with_clips(1);
    let app = App::start(&mut bench.command("serve"));
    let add = json!({"clips": [1], "whole": true});
    app.ask("POST", "string-outs", &json!({"name": "long", "add": add}));
    app.ask("POST", "string-outs/1/entries", &json!({"clips": vec![1; ENTRIES - 1]}));
    let too_many = json!({"clips": vec![1; 10_001 - ENTRIES], "whole": true});
    let (status, refusal) = app.try_ask("POST", "string-outs/1/entries", &too_many);
    assert!(status == 400 && refusal.to_string().contains("at most 10000"), "{refusal}");
    let first_four = || {
        let order =
            "(SELECT id FROM string_out_entries WHERE is_current ORDER BY position LIMIT 4)";
        bench.rows("id", order)
    };

    // Each takes half of the room that is left after the first entry, until there is none.
    let moves = 30;
    for turn in 0..moves {
        let (entry, before) = (3 - turn % 2, 2 + turn % 2);
        let edit = json!({"kind": "move", "entries": [entry], "before": before});
        app.ask("POST", "string-outs/1/edits", &edit);
        assert_eq!(first_four(), json!([[1], [entry], [before], [4]]));
    }
    assert_eq!(
        bench.rows("n", "(SELECT count(*) n FROM string_out_entries)"),
        json!([[ENTRIES + moves]])
    );
    for turn in (0..moves).rev() {
        app.ask("POST", "undo", &Value::Null);
        assert_eq!(first_four(), json!([[1], [2 + turn % 2], [3 - turn % 2], [4]]));
    }

    app.ask("POST", "string-outs/1/edits", &json!({"kind": "delete"}));
    for turn in 0..CHANGES_KEPT {
        app.ask("POST", "edits", &json!({"clips": [1], "edit": {"rating": 1 + turn % 2}}));
    }
    assert_eq!(
        ["string_outs", "string_out_entries"].map(|it| bench.rows("id", it)),
        [json!([]), json!([])]
    );
    app.stop();
}
