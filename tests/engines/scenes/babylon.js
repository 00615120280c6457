import { onRing, sky, tiles } from './pictures.js';

// The package is a classic script, which defines a global.
await new Promise(onload => document.head.append(Object.assign(document.createElement('script'), { src: 'node_modules/babylonjs/babylon.js', onload })));
const B = globalThis.BABYLON;

/** A tiled floor under a sun that casts shadows. `ready` waits for the scene, and returns its frame. */
export async function stage(canvas, options) {
  const engine = new B.WebGPUEngine(canvas, { antialias: false, enableAllFeatures: true, ...options });
  await engine.initAsync();
  const scene = new B.Scene(engine);
  const camera = new B.ArcRotateCamera('camera', -1.3, 1.2, 6.8, new B.Vector3(0, 0.6, 0), scene);
  const sun = Object.assign(new B.DirectionalLight('sun', new B.Vector3(4, -5, 2), scene), { intensity: 2, autoCalcShadowZBounds: true });
  const shadows = Object.assign(new B.ShadowGenerator(512, sun), { usePercentageCloserFiltering: true, bias: 0.02 });

  const add = (mesh, members, ...position) => {
    mesh.position.set(...position);
    mesh.material = Object.assign(new B.PBRMaterial(mesh.name, scene), { metallic: 0, roughness: 0.8, ...members });
    shadows.addShadowCaster(Object.assign(mesh, { receiveShadows: true }));
    return mesh;
  };
  const albedoTexture = Object.assign(new B.Texture(tiles().toDataURL(), scene), { uScale: 4, vScale: 4, anisotropicFilteringLevel: 1 });
  add(B.CreateCylinder('floor', { diameter: 7.2, height: 0.2, tessellation: 48 }), { albedoTexture }, 0, -0.1, 0);

  const draw = () => {
    engine.beginFrame();
    scene.render();
    engine.endFrame();
  };
  const ready = () => scene.whenReadyAsync(true).then(() => draw);
  return { engine, scene, camera, sun, shadows, add, ready };
}

/** Balls from smooth to rough around a mirror, whose cube map is drawn face by face. */
export async function balls(canvas) {
  const { scene, add, ready } = await stage(canvas, { antialias: true });
  // The engine takes the three positive faces first.
  const faces = sky().map(face => face.toDataURL());
  scene.environmentTexture = B.CubeTexture.CreateFromImages([0, 2, 4, 1, 3, 5].map(index => faces[index]), scene);
  scene.createDefaultSkybox(scene.environmentTexture, true, 100, 0, false);
  for (let index = 0; index < 8; index++) {
    const [x, z] = onRing(index, 8, 2.3);
    const albedoColor = B.Color3.FromHSV(index * 45, 0.85, 0.7);
    add(B.CreateSphere('ball', { diameter: 0.8, segments: 12 }), { albedoColor, roughness: 0.3 + index / 12 }, x, 0.4, z);
  }
  const probe = new B.ReflectionProbe('probe', 128, scene, true, false, true);
  probe.renderList.push(...scene.meshes);
  // Right above the floor's central vertex, SwiftShader and llvmpipe draw different side faces.
  probe.attachToMesh(add(B.CreateSphere('mirror', { diameter: 2 }), { metallic: 1, roughness: 0.1, reflectionTexture: probe.cubeTexture }, 0.1, 1.1, 0.15));
  return ready();
}

/** Instanced boxes and a glowing ring, through bloom and FXAA. */
export async function glow(canvas) {
  const { scene, camera, add, ready } = await stage(canvas);
  const box = add(B.CreateBox('box', { size: 0.5 }), { albedoColor: new B.Color3(0.1, 0.4, 0.6) }, 0, 0.25, 0);
  for (let index = 0; index < 10; index++) {
    const [x, z] = onRing(index, 10, 2.3);
    box.thinInstanceAdd(B.Matrix.Translation(x, 0, z));
  }
  add(B.CreateTorus('ring', { diameter: 2, thickness: 0.3, tessellation: 32 }), { emissiveColor: new B.Color3(3, 1, 0.3) }, 0, 1.2, 0).rotation.x = 1;
  Object.assign(new B.DefaultRenderingPipeline('effects', true, scene, [camera]), { bloomEnabled: true, bloomWeight: 0.5, fxaaEnabled: true });
  return ready();
}
