import * as pc from 'playcanvas';
import { onRing, sky, tiles } from './pictures.js';

/** A tiled floor under a sun that casts shadows. */
export async function stage(canvas, options) {
  const graphicsDevice = await pc.createGraphicsDevice(canvas, { deviceTypes: ['webgpu'], antialias: false, ...options });
  const app = new pc.Application(canvas, { graphicsDevice });
  const entity = (component, members, ...position) => {
    const made = new pc.Entity();
    made.addComponent(component, members);
    made.setPosition(...position);
    app.root.addChild(made);
    return made;
  };
  const add = (type, members, scale, ...position) => {
    const material = Object.assign(new pc.StandardMaterial(), { useMetalness: true, metalness: 0, gloss: 0.4, ...members });
    const made = entity('render', { type, material }, ...position);
    made.setLocalScale(...scale);
    return made;
  };
  const texture = (source, members) => {
    const made = new pc.Texture(graphicsDevice, { format: pc.PIXELFORMAT_SRGBA8, ...members });
    made.setSource(source);
    return made;
  };

  const camera = entity('camera', { clearColor: new pc.Color(0.1, 0.1, 0.16), farClip: 50 }, 1.5, 2.8, 6.2);
  camera.lookAt(0, 0.6, 0);
  const sun = entity('light', { castShadows: true, shadowDistance: 12, shadowBias: 0.2, normalOffsetBias: 0.05, shadowResolution: 512 }, 0, 0, 0);
  sun.setEulerAngles(45, -60, 0);
  add('cylinder', { diffuseMap: texture(tiles()), diffuseMapTiling: new pc.Vec2(4, 4) }, [7.2, 0.2, 7.2], 0, -0.1, 0);

  const draw = () => {
    app.update(1 / 60);
    graphicsDevice.frameStart();
    app.render();
    graphicsDevice.frameEnd();
  };
  return { app, camera, sun, entity, add, texture, draw };
}

/** Cones around a metal torus, lit by a cube map that the engine filters, with multisampling. */
export async function cones(canvas) {
  const { app, add, texture, draw } = await stage(canvas, { antialias: true });
  const evening = texture(sky(), { cubemap: true, width: 32, height: 32 });
  app.scene.skybox = pc.EnvLighting.generateSkyboxCubemap(evening, 32);
  const lighting = pc.EnvLighting.generateLightingSource(evening, { size: 32 });
  app.scene.envAtlas = pc.EnvLighting.generateAtlas(lighting, { size: 128, numReflectionSamples: 64, numAmbientSamples: 64 });
  add('torus', { diffuse: new pc.Color(1, 0.6, 0.5), metalness: 1, gloss: 0.7 }, [2.2, 2.2, 2.2], 0, 1.2, 0).setEulerAngles(60, 30, 0);
  for (let index = 0; index < 9; index++) {
    const [x, z] = onRing(index, 9, 2.4);
    add('cone', { diffuse: new pc.Color(0.2 + index / 12, 0.7 - index / 20, 0.9 - index / 12) }, [0.6, 1, 0.6], x, 0.5, z);
  }
  return draw;
}

/** Clustered lamps, through the engine's bloom and vignette. */
export async function glow(canvas) {
  const { app, camera, entity, add, draw } = await stage(canvas);
  add('capsule', {}, [1, 1, 1], 0, 1, 0);
  [pc.Color.RED, pc.Color.GREEN, pc.Color.BLUE].forEach((color, index) => {
    const [x, z] = onRing(index, 3, 1.8);
    entity('light', { type: 'omni', color, intensity: 3, range: 5 }, x, 1.2, z);
    add('sphere', { emissive: color, emissiveIntensity: 20 }, [0.3, 0.3, 0.3], x, 1.2, z);
  });
  const effects = new pc.CameraFrame(app, camera.camera);
  effects.bloom.intensity = 0.05;
  effects.vignette.intensity = 0.5;
  effects.update();
  return draw;
}
