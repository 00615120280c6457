import * as PIXI from 'pixi.js';
import { onRing, sky, tiles } from './pictures.js';

/** An evening sky. */
export async function stage(canvas, options) {
  const renderer = new PIXI.WebGPURenderer();
  await renderer.init({ canvas, width: canvas.width, height: canvas.height, ...options });
  const root = new PIXI.Container();
  const add = (child, members) => root.addChild(Object.assign(child, members));
  add(PIXI.Sprite.from(sky()[0]), { width: canvas.width, height: canvas.height * 1.3 });
  return { renderer, root, add, draw: () => renderer.render(root) };
}

/** Batched shapes, tiles behind a stencil mask, a blurred glow and text, with multisampling. */
export async function badge(canvas) {
  const { add, draw } = await stage(canvas, { antialias: true });
  const centre = { x: 192, y: 112 };
  const star = radius => new PIXI.Graphics().star(centre.x, centre.y, 7, radius, radius * 0.62).fill(0xfff0b0);
  add(star(78), { filters: [new PIXI.BlurFilter({ strength: 10 })] });
  add(new PIXI.TilingSprite({ texture: PIXI.Texture.from(tiles()), width: 384, height: 256 }), { mask: add(star(66)), tileScale: 0.4, tileRotation: 0.5, tint: 0xff9060 });
  for (let index = 0; index < 14; index++) {
    const [x, y] = onRing(index, 14, 92);
    const gem = new PIXI.Graphics().roundRect(-10, -10, 20, 20, 5).fill({ h: index * 26, s: 75, l: 55 }).stroke({ color: 'white', width: 2 });
    add(gem, { x: centre.x + x * 1.6, y: centre.y + y, rotation: index / 2 });
  }
  const style = { fontFamily: 'DejaVu Sans', fontSize: 20, fill: 'white' };
  add(new PIXI.Text({ text: 'WebGPU on OpenGL ES', style }), { anchor: 0.5, x: centre.x, y: 236 });
  return draw;
}

/** A render texture, drawn with blend modes, a colour filter and an alpha mask. */
export async function blends(canvas) {
  const { renderer, add, draw } = await stage(canvas);
  const texture = renderer.generateTexture(new PIXI.Graphics().circle(40, 40, 40).fill(0x40c0a0).rect(25, 25, 30, 30).fill(0xe05040));
  ['normal', 'add', 'multiply', 'screen'].forEach((blendMode, index) => add(new PIXI.Sprite(texture), { blendMode, x: 20 + index * 88, y: 24 }));
  const filter = new PIXI.ColorMatrixFilter();
  filter.hue(120);
  add(new PIXI.Sprite(texture), { filters: [filter], x: 64, y: 140 });
  add(PIXI.Sprite.from(tiles()), { mask: add(new PIXI.Sprite(texture), { x: 240, y: 140 }), x: 240, y: 140, scale: 1.25 });
  return draw;
}
