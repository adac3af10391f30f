// The result's numbers, what the reader has chosen, and the cells that follow from both.

const ARRAYS = { f8: Float64Array, f4: Float32Array, u1: Uint8Array };

function unpack(key, value) {
  if (!value?.packed) return value;
  const text = atob(value.bytes);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return new ARRAYS[value.packed](bytes.buffer);
}

const { colours, models } = JSON.parse(document.getElementById("payload").textContent, unpack);

// An axis is held at a value, or at its best one. All models share the hold of a problem's axis.
const problemHolds = new Map();
for (const model of models) {
  model.isShown = true;
  let stride = 1;
  for (const axis of [...model.axes].reverse()) {
    axis.stride = stride;
    stride *= axis.values.length;
    const own = { key: axis.key, name: axis.name, texts: new Map(), value: axis.values[axis.start] };
    own.isBest = !axis.isProblem;
    if (axis.isProblem && !problemHolds.has(axis.key)) problemHolds.set(axis.key, own);
    axis.hold = axis.isProblem ? problemHolds.get(axis.key) : own;
    axis.values.forEach((value, i) => axis.hold.texts.set(value, axis.texts[i]));
  }
}

const sweeps = [...new Set(models.flatMap((model) => model.sweeps))];
const chosen = { along: sweeps[0], isLog: false };

const axisOf = (model, key) => model.axes.find((axis) => axis.key === key);
const placeOf = (axis, cell) => Math.floor(cell / axis.stride) % axis.values.length;

// The competing cell of least loss that the holds allow, with `fixed` at `place`. If none
// competes, the first. It is undefined if the model lacks the problem.
function selectCell(model, fixed, place) {
  let allowed = [0];
  for (const axis of model.axes) {
    let places = axis.values.map((_, i) => i);
    if (axis === fixed) places = [place];
    else if (!axis.hold.isBest) places = places.filter((i) => axis.values[i] === axis.hold.value);
    allowed = allowed.flatMap((cell) => places.map((i) => cell + i * axis.stride));
  }
  const loss = model.parts[0].values;
  const isBetter = (cell, best) => model.competes[cell] && (!model.competes[best] || loss[cell] < loss[best]);
  return allowed.reduce((best, cell) => (isBetter(cell, best) ? cell : best), allowed[0]);
}

function withError(value, error) {
  if (Number.isNaN(value)) return "unknown";
  const digits = error > 0 ? Math.floor(Math.log10(Math.abs(value) || error)) - Math.floor(Math.log10(error)) + 2 : 4;
  const text = String(Number(value.toPrecision(Math.min(Math.max(digits || 4, 2), 10))));
  return error > 0 ? `${text} ± ${Number(error.toPrecision(2))}` : text;
}

// Pairs of a name and a text.
function factsOf(model, cell) {
  const swept = model.axes.filter((axis) => axis.values.length > 1);
  return [
    ["model", model.name],
    ["cell", swept.map((axis) => `${axis.name} = ${axis.texts[placeOf(axis, cell)]}`).join(", ")],
    ...model.parts.map((part) => [part.name, withError(part.values[cell], part.errors?.[cell])]),
    ["caution", model.marks[model.caution[cell]] ?? "none"],
  ];
}

const lossName = (model) => model.losses[problemHolds.get("metric")?.value] ?? Object.values(model.losses)[0];
