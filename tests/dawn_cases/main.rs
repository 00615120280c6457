//! Cases whose answers were recorded from Dawn. `STENCILBLIT_CASES` names a folder with other sets.

#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness;

mod copies;
mod draws;
#[cfg(not(target_family = "wasm"))]
mod glslang;
mod pipelines;
mod refusals;
mod scene;
mod shaders;

#[test]
fn copies() {
    copies::run(&harness::cases!("copies.jsonl"));
}

#[test]
fn pipelines() {
    pipelines::run("pipelines.jsonl", &harness::cases!("pipelines.jsonl"));
}

#[test]
fn pipeline_rules() {
    let cases = harness::cases::parse(include_str!("../cases/pipeline_rules.jsonl"));
    pipelines::run("pipeline_rules.jsonl", &cases);
}

#[test]
fn draws() {
    draws::run(&harness::cases!("draws.jsonl"));
}

#[test]
fn overloads() {
    pipelines::run("overloads.jsonl", &harness::cases!("overloads.jsonl"));
}

#[test]
fn shaders() {
    shaders::run("shaders.jsonl", &harness::cases!("shaders.jsonl"));
}

#[test]
fn families() {
    let cases = harness::cases::parse(include_str!("../cases/shader_families.jsonl"));
    shaders::run("shader_families.jsonl", &cases);
}
