//! Every answer in fixtures/reference/expected.jsonl, which an independent dense implementation gave.

use serde_json::Value;

use super::reference_store;
use crate::sandbox::fixture;

fn agrees(found: &Value, expected: &Value) -> bool {
    match (found.as_f64(), expected.as_f64()) {
        (Some(found), Some(expected)) => (found - expected).abs() <= 1e-8 + 1e-5 * expected.abs(),
        _ => found == expected,
    }
}

#[test]
fn every_command_gives_the_reference_answer() {
    let sandbox = reference_store();
    let lines = std::fs::read_to_string(fixture("reference/expected.jsonl")).unwrap();
    let mut wrong = Vec::new();
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (command, expected) = (case["command"].as_str().unwrap(), case["expect"].as_array().unwrap());
        let found = sandbox.rows(command);
        let row_agrees = |(found, expected): (&Value, &Value)| {
            expected.as_object().unwrap().iter().all(|(field, value)| agrees(&found[field], value))
        };
        if found.len() != expected.len() || !found.iter().zip(expected).all(row_agrees) {
            wrong.push(format!("{command}\n   found {found:?}\nexpected {expected:?}"));
        }
    }
    assert!(lines.lines().count() > 90);
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
