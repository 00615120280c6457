// The images that the scenes use, so that they need no files.

function paint(side, draw) {
  const canvas = Object.assign(document.createElement('canvas'), { width: side, height: side });
  draw(canvas.getContext('2d', { willReadFrequently: true }), side);
  return canvas;
}

export const tiles = () => paint(64, (context, side) => {
  for (const [index, colour] of ['#d8ccb4', '#8f8a86', '#8f8a86', '#d8ccb4'].entries()) {
    context.fillStyle = colour;
    context.fillRect((index % 2) * side / 2, (index >> 1) * side / 2, side / 2, side / 2);
  }
});

/** The six faces of an evening sky. */
export const sky = () => [0, 1, 2, 3, 4, 5].map(face => paint(32, (context, side) => {
  const gradient = context.createLinearGradient(0, 0, 0, side);
  ['#3d63b0', '#ffc48c', '#4a3c3c'].forEach((colour, index) => gradient.addColorStop(index / 2, colour));
  context.fillStyle = { 2: '#3d63b0', 3: '#4a3c3c' }[face] ?? gradient;
  context.fillRect(0, 0, side, side);
}));

/** Where the `index`th of `count` things stands on a ring, as x and z. */
export const onRing = (index, count, radius) => [Math.cos, Math.sin].map(wave => radius * wave(index / count * 2 * Math.PI));
