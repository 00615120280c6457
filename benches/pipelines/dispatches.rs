//! Times dispatches beside Dawn's, and beside the bare GL calls that no implementation can beat.

use std::time::Instant;

use anyhow::{Result, ensure};
use harness::dawn::Dawn;
use harness::median;
use serde::Serialize;
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use crate::ROUNDS;

/// The dispatches in a sample.
const COUNT: u32 = 600;
/// The invocations in a workgroup of `dispatches.wgsl`.
const WORKGROUP: u32 = 64;

/// `dawn_pipelines.mjs` takes it as it is.
#[derive(Clone, Copy, Serialize)]
struct Workload {
    count: u32,
    workgroups: u32,
    /// How many pairs of a pipeline and a bind group take turns.
    turns: u32,
    per_pass: u32,
    is_indirect: bool,
}

const PLAIN: Workload =
    Workload { count: COUNT, workgroups: 1, turns: 1, per_pass: COUNT, is_indirect: false };
const ROWS: [(&str, Workload); 6] = [
    ("Dispatch of one workgroup", PLAIN),
    ("With another pipeline and bind group", Workload { turns: 2, ..PLAIN }),
    ("The same, in a pass of its own", Workload { turns: 2, per_pass: 1, ..PLAIN }),
    ("The same, of 37 workgroups", Workload { turns: 2, per_pass: 1, workgroups: 37, ..PLAIN }),
    ("Indirect dispatch of one workgroup", Workload { is_indirect: true, ..PLAIN }),
    ("Indirect, in a pass of its own", Workload { is_indirect: true, per_pass: 1, ..PLAIN }),
];

struct Scene<'a> {
    gl: &'a glow::Context,
    workload: Workload,
    words: HostBuffer,
    counts: HostBuffer,
    turns: Vec<(ComputePipeline, BindGroup)>,
}

impl<'a> Scene<'a> {
    fn new(gl: &'a glow::Context, device: &mut Device, workload: Workload) -> Result<Self> {
        let buffer = |words: &[u32]| {
            let bytes = bytemuck::cast_slice(words);
            HostBuffer::new(harness::buffer(gl, bytes), bytes.len() as u64, BufferUsages::all())
        };
        let module = ShaderModule::new(include_str!("../dispatches.wgsl"), Features::empty())?;
        let words = buffer(&vec![0; (WORKGROUP * workload.workgroups) as usize]);
        let turn = |name| {
            let stage = ProgrammableStage { entry_point: Some(name), ..(&module).into() };
            let pipeline = unsafe {
                device.create_compute_pipeline(gl, &ComputePipelineDescriptor::new(stage))
            }?;
            let entries = [BindGroupEntry::new(0, words), BindGroupEntry::new(1, buffer(&[1; 4]))];
            let group = BindGroup::new(&pipeline.bind_group_layout(0).unwrap(), &entries)?;
            Ok((pipeline, group))
        };
        let turns = ["first", "second"].into_iter().take(workload.turns as usize).map(turn);
        let (turns, counts) = (turns.collect::<Result<_>>()?, buffer(&[workload.workgroups, 1, 1]));
        Ok(Self { gl, workload, words, counts, turns })
    }

    fn encode(&self, device: &mut Device) -> Result<()> {
        let Workload { count, workgroups, per_pass, is_indirect, .. } = self.workload;
        let mut turns = self.turns.iter().cycle();
        for _ in 0..count / per_pass {
            let mut encoder = unsafe { device.begin_compute_pass(self.gl) }?;
            for (index, (pipeline, group)) in (0..per_pass).zip(&mut turns) {
                if index == 0 || self.turns.len() > 1 {
                    encoder.set_pipeline(pipeline)?;
                    encoder.set_bind_group(0, group, &[])?;
                }
                match is_indirect {
                    true => unsafe { encoder.dispatch_workgroups_indirect(&self.counts, 0) },
                    false => unsafe { encoder.dispatch_workgroups([workgroups, 1, 1]) },
                }?;
            }
            unsafe { encoder.end() }?;
        }
        Ok(())
    }

    /// As many direct dispatches and barriers, with one program and the buffers that `encode` left bound.
    fn call_gl(&self) -> Result<()> {
        unsafe {
            self.gl.use_program(Some(self.turns[0].0.program()));
            for _ in 0..self.workload.count {
                self.gl.dispatch_compute(self.workload.workgroups, 1, 1);
                self.gl.memory_barrier(glow::ALL_BARRIER_BITS);
            }
        }
        Ok(())
    }

    /// The microseconds for each dispatch of `work`, until GL has finished.
    fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<f64> {
        let first_word = || -> Result<u32> {
            Ok(u32::from_le_bytes(harness::read_buffer(self.gl, self.words.raw, 4)[..].try_into()?))
        };
        let (before, start) = (first_word()?, Instant::now());
        work()?;
        unsafe { self.gl.finish() };
        let elapsed = start.elapsed();
        ensure!(first_word()? == before + self.workload.count, "the wrong sum");
        Ok(elapsed.as_secs_f64() * 1e6 / f64::from(self.workload.count))
    }
}

pub fn report(context: &harness::Context, mut dawn: Option<&mut Dawn>) -> Result<()> {
    let gl = context.gl();
    if unsafe { Adapter::new(gl, context.platform(), false) }?.limits.max_compute_workgroup_size_x
        == 0
    {
        println!("\nThis context has no compute shaders to time.");
        return Ok(());
    }
    let mut device = unsafe { Device::new(gl, context.platform(), DeviceDescriptor::default()) }?;
    println!(
        "\n| Median of {ROUNDS}, µs each | Bare GL | stencilblit | Dawn | Dawn / stencilblit |"
    );
    println!("|---|---:|---:|---:|---:|");
    for (title, workload) in ROWS {
        let scene = Scene::new(gl, &mut device, workload)?;
        let [mut bare, mut ours, mut theirs] = [(); 3].map(|()| Vec::new());
        for _ in 0..=ROUNDS {
            ours.push(scene.time(|| scene.encode(&mut device))?);
            bare.push(scene.time(|| scene.call_gl())?);
            if let Some(dawn) = &mut dawn {
                theirs.push(dawn.call("timeDispatches", json!(workload))?);
            }
        }
        // The first round warms each up.
        let [bare, ours] = [bare, ours].map(|all| median(all[1..].to_vec()));
        match theirs.get(1..).map(|rest| median(rest.to_vec())) {
            Some(theirs) => {
                println!("| {title} | {bare:.2} | {ours:.2} | {theirs:.2} | {:.1} |", theirs / ours)
            }
            None => println!("| {title} | {bare:.2} | {ours:.2} | no DAWN_DIR | |"),
        }
    }
    unsafe { device.destroy(gl) };
    Ok(())
}
