// What Plotly is to draw. `current` lists each shown model with its selected cell.

const DASHES = { loss: "solid", bias2: "dash", variance: "dot", noise: "longdashdot" };

// Plotly reads tags in its texts.
const literal = (text) => String(text).replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);
const titled = (text, axis = {}) => ({ title: { text: literal(text) }, automargin: true, ...axis });

function draw(id, traces, layout) {
  const legend = { orientation: "h", y: 1.02, yanchor: "bottom" };
  const frame = { margin: { l: 10, r: 10, t: 10, b: 10 }, legend, hovermode: "closest", dragmode: false };
  Plotly.react(id, traces, { ...frame, ...layout }, { displayModeBar: false, responsive: true });
}

// A log scale has no place for 0, so such an axis is drawn in even steps.
const isStepped = (axis) => typeof axis.values[0] === "string" || (axis.isLog && axis.values.includes(0));

function curvesOf(model, isAlone, stepped) {
  const axis = axisOf(model, chosen.along);
  const places = axis.values.map((_, i) => i);
  if (typeof axis.values[0] === "number") places.sort((a, b) => axis.values[a] - axis.values[b]);
  const cells = places.map((place) => selectCell(model, axis, place));
  const hovertext = cells.map((cell) => factsOf(model, cell).map((fact) => literal(fact.join(": "))).join("<br>"));
  return model.parts.map((part) => ({
    name: literal(isAlone ? part.name : model.name),
    legendgroup: isAlone ? part.key : literal(model.name),
    showlegend: isAlone || part.key === "loss",
    x: places.map((place) => (stepped ? literal(axis.texts[place]) : axis.values[place])),
    y: cells.map((cell) => part.values[cell]),
    error_y: { array: cells.map((cell) => 2 * (part.errors?.[cell] || 0)), thickness: 1, width: 0 },
    mode: part.key === "noise" ? "lines" : "lines+markers",
    line: { color: isAlone ? colours[part.key] : model.colour, dash: DASHES[part.key], width: part.key === "loss" ? 2.5 : 1.3 },
    marker: { size: 6, symbol: cells.map((cell) => (model.caution[cell] ? "circle-open" : "circle")) },
    hoverinfo: "text",
    hovertext,
    customdata: cells.map((cell) => [models.indexOf(model), cell]),
    // Unreliable means must not set the scale.
    meta: { most: cells.reduce((most, cell) => (model.competes[cell] ? Math.max(most, part.values[cell] || 0) : most), 0) },
  }));
}

function drawTradeoff(current) {
  const swept = current.filter(([model]) => model.sweeps.includes(chosen.along));
  document.getElementById("tradeoff").hidden = !swept.length;
  if (!swept.length) return;
  const axes = swept.map(([model]) => axisOf(model, chosen.along));
  const stepped = axes.some(isStepped);
  const traces = swept.flatMap(([model]) => curvesOf(model, swept.length === 1, stepped));
  const most = Math.max(...traces.map((trace) => trace.meta.most));
  const least = traces.flatMap((trace) => trace.y).reduce((low, y) => Math.min(low, y || 0), 0);
  for (const part of swept.length > 1 ? swept[0][0].parts.slice(1) : []) {
    traces.push({ name: literal(part.name), x: [null], y: [null], mode: "lines", line: { color: "#777", dash: DASHES[part.key] } });
  }
  traces.push({
    name: "selected",
    x: swept.map(([, cell], i) => (stepped ? literal(axes[i].texts[placeOf(axes[i], cell)]) : axes[i].values[placeOf(axes[i], cell)])),
    y: swept.map(([model, cell]) => model.parts[0].values[cell]),
    mode: "markers",
    marker: { symbol: "star", size: 15, color: "#F0E442", line: { color: colours.loss, width: 1 } },
    hoverinfo: "skip",
  });
  const steps = axes.flatMap((axis) => axis.values.map((value, i) => [value, literal(axis.texts[i])]));
  const categoryarray = [...new Set(steps.sort((a, b) => a[0] - b[0] || 0).map((step) => step[1]))];
  const type = stepped ? "category" : axes.some((axis) => axis.isLog) && steps[0][0] > 0 ? "log" : "linear";
  const scale = chosen.isLog ? { type: "log" } : { type: "linear", range: most > 0 ? [1.2 * least, 1.1 * most] : undefined };
  draw("tradeoff", traces, {
    xaxis: titled([...new Set(axes.map((axis) => axis.name))].join("; "), { type, categoryarray, nticks: 9 }),
    yaxis: titled(lossName(swept[0][0]), scale),
  });
}

function drawBars(current) {
  const traces = current[0][0].parts.slice(1).map((part) => ({
    type: "bar",
    name: literal(part.name),
    x: current.map(([model]) => literal(model.name)),
    y: current.map(([model, cell]) => model.parts.find((own) => own.key === part.key)?.values[cell]),
    marker: { color: colours[part.key] },
  }));
  draw("bars", traces, { barmode: "relative", showlegend: true, xaxis: { type: "category", automargin: true }, yaxis: titled(lossName(current[0][0])) });
}

function drawPicture(current) {
  const [model, cell] = current.find(([own]) => own.picture) ?? [];
  document.getElementById("picture").hidden = !model;
  if (!model) return;
  const { x, isPlane, hasTruth, curves, layers, values } = model.picture;
  const size = isPlane ? x.length ** 2 : x.length;
  const kinds = [
    [isPlane ? "Bayes boundary" : "truth", { color: colours.loss, dash: "dash", width: 2 }],
    ["mean of all fits", { color: colours.variance, width: 2.5 }],
    ["single fits", { color: "#7FB8D8", width: 1 }],
  ];
  const traces = [];
  for (let curve = curves - 1; curve >= 0; curve--) {
    const [name, line] = kinds[Math.min(curve + !hasTruth, 2)];
    layers.forEach((_, layer) => {
      const start = ((cell * curves + curve) * layers.length + layer) * size;
      const own = Array.from(values.subarray(start, start + size));
      const showlegend = !traces.some((trace) => trace.name === name);
      const contour = { type: "contour", y: x, autocontour: false, contours: { start: 0, end: 0, size: 1, coloring: "none" } };
      const shape = isPlane ? { ...contour, z: x.map((_, row) => own.slice(row * x.length, (row + 1) * x.length)) } : { y: own, mode: "lines" };
      traces.push({ name, line, x, showlegend, legendgroup: name, hoverinfo: "skip", ...shape });
    });
  }
  // One scale for all cells shows how the fits spread. A wild fit leaves the picture.
  const anchor = traces.slice(-layers.length).flatMap((trace) => trace.y);
  const [low, high] = [Math.min(...anchor), Math.max(...anchor)];
  const range = isPlane ? undefined : layers[0] !== "" ? [0, 1] : high > low ? [1.5 * low - high / 2, 1.5 * high - low / 2] : undefined;
  const up = isPlane ? "x2" : layers[0] === "" ? "prediction" : `probability of ${layers.join(", ")}`;
  draw("picture", traces, { xaxis: titled(`${isPlane ? "x1" : "x"}, for ${model.name}`), yaxis: titled(up, { range }) });
}
