//! End-to-end tests of index, recommend, similar, suggest-tags and evaluate.

mod content;
mod evaluation;
mod queries;
mod reference;
mod spellings;
mod untagged;
mod updates;

use crate::sandbox::{Sandbox, fixture};

/// A sandbox with the made-up reference cube in its store.
fn reference_store() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("cube.csv", std::fs::read(fixture("reference/cube.csv")).unwrap());
    sandbox.ok("import cube.csv");
    sandbox
}
