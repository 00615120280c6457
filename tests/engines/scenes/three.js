import * as THREE from 'three/webgpu';
import {
  Fn, float, instanceIndex, instancedArray, mx_fractal_noise_vec3, pass, positionLocal, textureStore, uvec2, vec2, vec3, vec4,
} from 'three/tsl';
import { bloom } from 'three/addons/tsl/display/BloomNode.js';
import { onRing, sky, tiles } from './pictures.js';

/** A tiled floor under a sun that casts shadows. */
export async function stage(canvas, options) {
  const renderer = new THREE.WebGPURenderer({ canvas, ...options });
  await renderer.init();
  renderer.shadowMap.enabled = true;
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(45, canvas.width / canvas.height, 0.5, 50);
  camera.position.set(0, 2.8, 6.2);
  camera.lookAt(0, 0.7, 0);
  const sun = Object.assign(new THREE.DirectionalLight(0xffe2c0, 2.5), { castShadow: true });
  sun.position.set(-4, 5, 2);
  sun.shadow.normalBias = 0.05;
  scene.add(sun, new THREE.AmbientLight(0x8090c0, 0.4));

  const add = (mesh, ...position) => {
    mesh.position.set(...position);
    scene.add(Object.assign(mesh, { castShadow: true, receiveShadow: true }));
    return mesh;
  };
  const map = Object.assign(new THREE.CanvasTexture(tiles()), { colorSpace: THREE.SRGBColorSpace });
  map.wrapS = map.wrapT = THREE.RepeatWrapping;
  map.repeat.set(4, 4);
  add(new THREE.Mesh(new THREE.CylinderGeometry(3.6, 3.6, 0.2, 48), new THREE.MeshStandardMaterial({ map })), 0, -0.1, 0);
  return { renderer, scene, camera, add };
}

/** A metal knot among instanced pillars, lit by a filtered cube map, with multisampling. */
export async function knot(canvas) {
  const { renderer, scene, camera, add } = await stage(canvas, { antialias: true });
  const evening = Object.assign(new THREE.CubeTexture(sky()), { colorSpace: THREE.SRGBColorSpace, needsUpdate: true });
  scene.background = scene.environment = evening;
  const gold = new THREE.MeshStandardMaterial({ color: 0xffc060, metalness: 1, roughness: 0.3 });
  add(new THREE.Mesh(new THREE.TorusKnotGeometry(0.7, 0.24, 96, 16), gold), 0, 1.3, 0);
  const pillars = add(new THREE.InstancedMesh(new THREE.BoxGeometry(0.35, 0.8, 0.35), new THREE.MeshStandardMaterial(), 12), 0, 0.4, 0);
  for (let index = 0; index < 12; index++) {
    const [x, z] = onRing(index, 12, 2.4);
    pillars.setMatrixAt(index, new THREE.Matrix4().makeTranslation(x, 0, z));
    pillars.setColorAt(index, new THREE.Color().setHSL(index / 12, 0.7, 0.4));
  }
  return () => renderer.render(scene, camera);
}

/** A ball of fractal noise that blooms, beside a skinned column. */
export async function glow(canvas) {
  const { renderer, scene, camera, add } = await stage(canvas);
  const lava = new THREE.MeshBasicNodeMaterial({ colorNode: mx_fractal_noise_vec3(positionLocal.mul(2)).add(0.6) });
  add(new THREE.Mesh(new THREE.SphereGeometry(0.9), lava), -1.2, 1, 0);

  const geometry = new THREE.CylinderGeometry(0.3, 0.3, 2, 16, 8).translate(0, 1, 0);
  const heights = Array.from({ length: geometry.attributes.position.count }, (_, index) => geometry.attributes.position.getY(index) / 2);
  geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(heights.flatMap(() => [0, 1, 0, 0]), 4));
  geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(heights.flatMap(height => [1 - height, height, 0, 0]), 4));
  const column = add(new THREE.SkinnedMesh(geometry, new THREE.MeshStandardMaterial({ color: 0x40a0c0 })), 1.6, 0, 0);
  const bones = [new THREE.Bone(), new THREE.Bone()];
  column.add(bones[0].add(bones[1])).updateMatrixWorld();
  column.bind(new THREE.Skeleton(bones));
  bones[1].rotation.z = 0.6;

  const colour = pass(scene, camera).getTextureNode();
  const pipeline = new THREE.RenderPipeline(renderer, colour.add(bloom(colour, 0.6, 0.2, 0.7)));
  return () => pipeline.render();
}

/** A spiral of beads that a compute shader turns a step in each frame, around a drum that another one paints. */
export async function beads(canvas) {
  const { renderer, scene, camera, add } = await stage(canvas);
  const [count, side] = [256, 128];
  const [angles, places] = [instancedArray(count, 'float'), instancedArray(count, 'vec4')];
  const turn = Fn(() => {
    const [along, turned] = [float(instanceIndex).div(count), angles.element(instanceIndex)];
    turned.addAssign(along.mul(0.2).add(0.1));
    const [angle, radius] = [along.mul(25).add(turned), along.oneMinus().mul(1.6).add(1)];
    places.element(instanceIndex).assign(vec4(angle.cos().mul(radius), along.mul(2).add(0.15), angle.sin().mul(radius), along));
  })().compute(count);
  // Compatibility mode has no storage buffers in the vertex stage.
  const place = places.toAttribute();
  const material = new THREE.MeshStandardNodeMaterial({ positionNode: positionLocal.add(place.xyz), colorNode: vec3(place.w, 0.3, place.w.oneMinus()) });
  add(Object.assign(new THREE.Mesh(new THREE.IcosahedronGeometry(0.09, 1), material), { count, frustumCulled: false }), 0, 0, 0);

  const map = Object.assign(new THREE.StorageTexture(side, side), { generateMipmaps: false });
  const paint = Fn(() => {
    const texel = uvec2(instanceIndex.mod(side), instanceIndex.div(side));
    const waves = vec2(texel).mul(8 * Math.PI / side).sin().mul(0.4).add(0.5);
    textureStore(map, texel, vec4(waves, waves.x.mul(waves.y), 1));
  })().compute(side * side);
  add(new THREE.Mesh(new THREE.CylinderGeometry(0.6, 0.6, 1.8, 32), new THREE.MeshStandardMaterial({ map })), 0, 0.9, 0);
  return () => {
    renderer.compute([turn, paint]);
    renderer.render(scene, camera);
  };
}
