//! Cases whose answers were recorded from Dawn. `STENCILBLIT_CASES` names a folder with other sets.

#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness;

mod copies;
mod draws;
mod pipelines;

#[test]
fn copies() {
    copies::run(&harness::cases!("copies.jsonl"));
}

#[test]
fn pipelines() {
    pipelines::run(&harness::cases!("pipelines.jsonl"));
}

#[test]
fn pipeline_rules() {
    pipelines::run(&harness::cases::parse(include_str!("../cases/pipeline_rules.jsonl")));
}

#[test]
fn draws() {
    draws::run(&harness::cases!("draws.jsonl"));
}
