//! Creates, attaches and deletes GL objects.

use stencilblit::glow::{self, HasContext};
use stencilblit::{Target, Texture, TextureDescription};

pub fn int(value: impl TryInto<i32>) -> i32 {
    value.try_into().ok().expect("fits a GLint")
}

/// A buffer of exactly these bytes.
pub fn buffer(gl: &glow::Context, bytes: &[u8]) -> glow::Buffer {
    buffer_on(gl, glow::COPY_WRITE_BUFFER, bytes)
}

/// llvmpipe makes a write wait for the fragments that read a storage buffer only if it was allocated as one.
pub fn storage_buffer(gl: &glow::Context, bytes: &[u8]) -> glow::Buffer {
    let glow::Version { major, minor, is_embedded, .. } = *gl.version();
    let has_target = (major, minor) >= if is_embedded { (3, 1) } else { (4, 3) };
    buffer_on(
        gl,
        if has_target { glow::SHADER_STORAGE_BUFFER } else { glow::COPY_WRITE_BUFFER },
        bytes,
    )
}

fn buffer_on(gl: &glow::Context, target: u32, bytes: &[u8]) -> glow::Buffer {
    unsafe {
        let buffer = gl.create_buffer().unwrap();
        gl.bind_buffer(target, Some(buffer));
        gl.buffer_data_u8_slice(target, bytes, glow::DYNAMIC_COPY);
        gl.bind_buffer(target, None);
        buffer
    }
}

pub fn read_buffer(gl: &glow::Context, buffer: glow::Buffer, length: usize) -> Vec<u8> {
    let (target, mut bytes) = (glow::COPY_READ_BUFFER, vec![0; length]);
    unsafe {
        gl.bind_buffer(target, Some(buffer));
        if cfg!(target_family = "wasm") {
            gl.get_buffer_sub_data(target, 0, &mut bytes);
        } else if length > 0 {
            let mapping = gl.map_buffer_range(target, 0, int(length), glow::MAP_READ_BIT);
            assert!(!mapping.is_null());
            bytes.copy_from_slice(std::slice::from_raw_parts(mapping, length));
            gl.unmap_buffer(target);
        }
        gl.bind_buffer(target, None);
    }
    bytes
}

const TRIANGLE: &str = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";

/// A full-screen triangle with this fragment shader.
pub fn program(gl: &glow::Context, fragment: &str) -> glow::Program {
    let version = fragment.lines().next().unwrap();
    link(gl, &format!("{version}\n{TRIANGLE}"), fragment)
}

/// A program of these two GLSL shaders.
pub fn link(gl: &glow::Context, vertex: &str, fragment: &str) -> glow::Program {
    unsafe {
        let program = gl.create_program().unwrap();
        for (stage, source) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
            let shader = gl.create_shader(stage).unwrap();
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            assert!(gl.get_shader_compile_status(shader), "{}", gl.get_shader_info_log(shader));
            gl.attach_shader(program, shader);
            gl.delete_shader(shader);
        }
        gl.link_program(program);
        assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        program
    }
}

/// Binds a new framebuffer to `side`, with one mip and layer of a depth/stencil texture on it.
pub fn attach(
    gl: &glow::Context,
    side: u32,
    texture: Texture,
    description: &TextureDescription,
    [mip, layer]: [u32; 2],
) -> glow::Framebuffer {
    let format = description.storage.format();
    let point = match (format.has_depth(), format.has_stencil()) {
        (true, true) => glow::DEPTH_STENCIL_ATTACHMENT,
        (true, false) => glow::DEPTH_ATTACHMENT,
        _ => glow::STENCIL_ATTACHMENT,
    };
    unsafe {
        let framebuffer = gl.create_framebuffer().unwrap();
        gl.bind_framebuffer(side, Some(framebuffer));
        match (texture, description.target) {
            (Texture::Renderbuffer(object), _) => {
                gl.framebuffer_renderbuffer(side, point, glow::RENDERBUFFER, Some(object))
            }
            (Texture::Texture(object), Target::D2 | Target::Cube) => {
                gl.framebuffer_texture_2d(
                    side,
                    point,
                    face(description, layer),
                    Some(object),
                    int(mip),
                );
            }
            (Texture::Texture(object), _) => {
                gl.framebuffer_texture_layer(side, point, Some(object), int(mip), int(layer))
            }
        }
        framebuffer
    }
}

pub(crate) fn face(description: &TextureDescription, layer: u32) -> u32 {
    match description.target {
        Target::Cube => glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer,
        _ => description.gl_target(),
    }
}

/// Copies every aspect of the read framebuffer to the draw framebuffer, then deletes both.
pub(crate) fn blit_and_delete(
    gl: &glow::Context,
    framebuffers: [glow::Framebuffer; 2],
    [width, height]: [i32; 2],
) {
    let mask = glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT;
    unsafe {
        gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, mask, glow::NEAREST);
        framebuffers.into_iter().for_each(|framebuffer| gl.delete_framebuffer(framebuffer));
    }
}

pub(crate) fn nearest(gl: &glow::Context, target: u32) {
    for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
        unsafe { gl.tex_parameter_i32(target, filter, int(glow::NEAREST)) };
    }
}

pub fn delete(gl: &glow::Context, texture: Texture) {
    match texture {
        Texture::Texture(object) => unsafe { gl.delete_texture(object) },
        Texture::Renderbuffer(object) => unsafe { gl.delete_renderbuffer(object) },
    }
}
