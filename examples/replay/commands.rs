//! Gives a trace's copies and passes to a command encoder.

use std::ops::Range;

use anyhow::{Context as _, Result, bail, ensure};
use harness::pipeline::json::{Parse, get, get_or, list};
use layer::webgpu::{
    Buffer, ColorAttachment, CommandEncoder, ComputePass, DepthStencilAttachment, RenderPass,
};
use serde_json::Value;
use stencilblit::pipeline::{LoadOp, Operations, StoreOp};

use crate::objects::Objects;

/// # Safety
/// As for [`Replay::run`](crate::Replay::run).
pub unsafe fn encode(
    encoder: &mut CommandEncoder,
    objects: &Objects,
    op: &str,
    call: &Value,
) -> Result<()> {
    let linear = |key| anyhow::Ok((objects.get(&call[key]["buffer"])?, get(call, key)?));
    let (image, size) = (|key| objects.image(call, key), || get(call, "size"));
    let a = &call["a"];
    let rest = |buffer: &Buffer, offset| buffer.size().saturating_sub(offset);
    match op {
        "copyBufferToTexture" => {
            encoder.copy_buffer_to_texture(linear("from")?, image("to")?, size()?)
        }
        "copyTextureToBuffer" => {
            encoder.copy_texture_to_buffer(image("from")?, linear("to")?, size()?)
        }
        "copyTextureToTexture" => {
            encoder.copy_texture_to_texture(image("from")?, image("to")?, size()?)
        }
        // Its short form has no offsets.
        "copyBufferToBuffer" if a[1].is_object() => {
            let (source, destination) = (objects.get(&a[0])?, objects.get(&a[1])?);
            encoder.copy_buffer_to_buffer(
                (source, 0),
                (destination, 0),
                get_or(a, 2, rest(source, 0))?,
            )
        }
        "copyBufferToBuffer" => {
            let (from, to) = ((objects.get(&a[0])?, get(a, 1)?), (objects.get(&a[2])?, get(a, 3)?));
            encoder.copy_buffer_to_buffer(from, to, get_or(a, 4, rest(from.0, from.1))?)
        }
        "clearBuffer" => {
            let (buffer, offset) = (objects.get(&a[0])?, get_or(a, 1, 0)?);
            encoder.clear_buffer(buffer, offset, get_or(a, 2, rest(buffer, offset))?)
        }
        "renderPass" => {
            let (colours, depth_stencil) =
                (&call["d"]["colorAttachments"], &call["d"]["depthStencilAttachment"]);
            let colours =
                list(colours)?.iter().map(|json| unless_null(json, || colour(objects, json)));
            let depth_stencil =
                unless_null(depth_stencil, || self::depth_stencil(objects, depth_stencil))?;
            let mut pass =
                encoder.begin_render_pass(&colours.collect::<Result<Vec<_>>>()?, depth_stencil);
            for json in list(&call["steps"])? {
                unsafe { step(&mut pass, objects, json) }.with_context(|| format!("in {json}"))?;
            }
            pass.end()
        }
        "computePass" => {
            let mut pass = encoder.begin_compute_pass();
            for json in list(&call["steps"])? {
                compute_step(&mut pass, objects, json).with_context(|| format!("in {json}"))?;
            }
            pass.end()
        }
        _ => bail!("unknown call"),
    }
}

fn unless_null<T>(json: &Value, parse: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    (!json.is_null()).then(parse).transpose()
}

/// From the members that hold the load operation, the store operation and the clear value.
fn operations<T: Parse>(json: &Value, [load, store, clear]: [&str; 3]) -> Result<Operations<T>> {
    let load = match json[load].as_str() {
        Some("load") => LoadOp::Load,
        Some("clear") => LoadOp::Clear(get(json, clear)?),
        _ => bail!("`{load}` is {}", json[load]),
    };
    let store = match json[store].as_str() {
        Some("store") => StoreOp::Store,
        Some("discard") => StoreOp::Discard,
        _ => bail!("`{store}` is {}", json[store]),
    };
    Ok(Operations { load, store })
}

fn colour(objects: &Objects, json: &Value) -> Result<ColorAttachment> {
    Ok(ColorAttachment {
        view: objects.view(&json["view"])?,
        depth_slice: get(json, "depthSlice")?,
        resolve_target: unless_null(&json["resolveTarget"], || {
            objects.view(&json["resolveTarget"])
        })?,
        operations: operations(json, ["loadOp", "storeOp", "clearValue"])?,
    })
}

fn depth_stencil(objects: &Objects, json: &Value) -> Result<DepthStencilAttachment> {
    let depth = || operations(json, ["depthLoadOp", "depthStoreOp", "depthClearValue"]);
    let stencil = || {
        let Operations { load, store } = operations::<Option<u32>>(
            json,
            ["stencilLoadOp", "stencilStoreOp", "stencilClearValue"],
        )?;
        let load = match load {
            LoadOp::Load => LoadOp::Load,
            LoadOp::Clear(value) => LoadOp::Clear(value.unwrap_or(0)),
        };
        Ok(Operations { load, store })
    };
    let (depth, stencil) =
        (unless_null(&json["depthLoadOp"], depth)?, unless_null(&json["stencilLoadOp"], stencil)?);
    for (is_written, key) in
        [(depth.is_some(), "depthReadOnly"), (stencil.is_some(), "stencilReadOnly")]
    {
        ensure!(!(is_written && get_or(json, key, false)?), "`{key}` allows no load operation");
    }
    Ok(DepthStencilAttachment { view: objects.view(&json["view"])?, depth, stencil })
}

/// # Safety
/// As for [`Replay::run`](crate::Replay::run).
unsafe fn step(pass: &mut RenderPass<'_>, objects: &Objects, a: &Value) -> Result<()> {
    let range = |first: usize, count: u32| -> Result<Range<u32>> {
        let first: u32 = get_or(a, first, 0)?;
        Ok(first..first.checked_add(count).context("the draw ends past 2^32")?)
    };
    match a[0].as_str().unwrap_or_default() {
        "setPipeline" => pass.set_pipeline(objects.get(&a[1])?),
        "setBindGroup" => pass.set_bind_group(get(a, 1)?, objects.nullable(&a[2])?, &offsets(a)?),
        "setVertexBuffer" => pass.set_vertex_buffer(
            get(a, 1)?,
            objects.nullable(&a[2])?,
            get_or(a, 3, 0)?,
            get(a, 4)?,
        ),
        "setIndexBuffer" => {
            pass.set_index_buffer(objects.get(&a[1])?, get(a, 2)?, get_or(a, 3, 0)?, get(a, 4)?)
        }
        "setViewport" => pass.set_viewport(
            [get(a, 1)?, get(a, 2)?, get(a, 3)?, get(a, 4)?],
            [get(a, 5)?, get(a, 6)?],
        ),
        "setScissorRect" => pass.set_scissor_rect([get(a, 1)?, get(a, 2)?, get(a, 3)?, get(a, 4)?]),
        "setStencilReference" => pass.set_stencil_reference(get(a, 1)?),
        #[expect(clippy::cast_possible_truncation, reason = "GL takes single precision")]
        "setBlendConstant" => {
            pass.set_blend_constant(get::<[f64; 4], _>(a, 1)?.map(|each| each as f32))
        }
        "draw" => pass.draw(range(3, get(a, 1)?)?, range(4, get_or(a, 2, 1)?)?),
        "drawIndexed" => unsafe {
            pass.draw_indexed(range(3, get(a, 1)?)?, get_or(a, 4, 0)?, range(5, get_or(a, 2, 1)?)?)
        },
        "drawIndirect" => unsafe { pass.draw_indirect(objects.get(&a[1])?, get(a, 2)?) },
        "drawIndexedIndirect" => unsafe {
            pass.draw_indexed_indirect(objects.get(&a[1])?, get(a, 2)?)
        },
        // The bundles' steps follow, and set all the state that they use.
        "executeBundles" => {}
        _ => bail!("unknown step"),
    }
    Ok(())
}

fn compute_step(pass: &mut ComputePass<'_>, objects: &Objects, a: &Value) -> Result<()> {
    match a[0].as_str().unwrap_or_default() {
        "setPipeline" => pass.set_pipeline(objects.get(&a[1])?),
        "setBindGroup" => pass.set_bind_group(get(a, 1)?, objects.nullable(&a[2])?, &offsets(a)?),
        "dispatchWorkgroups" => {
            pass.dispatch_workgroups([get(a, 1)?, get_or(a, 2, 1)?, get_or(a, 3, 1)?])
        }
        "dispatchWorkgroupsIndirect" => {
            pass.dispatch_workgroups_indirect(objects.get(&a[1])?, get(a, 2)?)
        }
        _ => bail!("unknown step"),
    }
    Ok(())
}

/// The dynamic offsets of `setBindGroup`, of which two more arguments can choose some.
fn offsets(a: &Value) -> Result<Vec<u32>> {
    let all: Vec<u32> = get(a, 3)?;
    let (first, count): (u32, u32) = (get_or(a, 4, 0)?, get_or(a, 5, all.len().try_into()?)?);
    let chosen = all.get(first as usize..).and_then(|rest| rest.get(..count as usize));
    Ok(chosen.context("too few offsets")?.to_vec())
}
