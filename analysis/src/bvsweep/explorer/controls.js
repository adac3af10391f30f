// Plain form controls, which a keyboard can work, and what follows each change.

const form = document.getElementById("controls");
const refreshers = [];

function add(parent, tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return parent.appendChild(node);
}

function control(parent, label, tag, properties, change) {
  const node = add(add(parent, "label", {}, `${label} `), tag, properties);
  node.addEventListener("input", () => {
    change(node);
    refresh();
  });
  return node;
}

function menu(parent, label, name, texts, change) {
  const node = control(parent, label, "select", { name }, (own) => change(own.selectedIndex));
  texts.forEach((text) => add(node, "option", {}, text));
  return node;
}

const checkbox = (parent, label, name, checked, change) =>
  control(parent, label, "input", { type: "checkbox", name, checked }, (own) => change(own.checked));

function addHold(parent, hold, mayBeBest) {
  const values = [...hold.texts.keys()];
  if (values.length < 2) return;
  const row = add(parent, "div", { className: "hold" });
  const move = (place) => Object.assign(hold, { value: values[place], isBest: false });
  if (typeof values[0] === "string") {
    const node = menu(row, hold.name, hold.key, values, move);
    refreshers.push(() => (node.selectedIndex = values.indexOf(hold.value)));
  } else {
    values.sort((a, b) => a - b);
    const range = { type: "range", name: hold.key, min: 0, max: values.length - 1 };
    const node = control(row, hold.name, "input", range, (own) => move(own.valueAsNumber));
    const shown = add(row, "output");
    refreshers.push(() => {
      node.value = values.indexOf(hold.value);
      node.ariaValueText = shown.value = hold.texts.get(hold.value);
    });
  }
  if (mayBeBest) {
    const box = checkbox(row, "best", `best ${hold.key}`, true, (isOn) => (hold.isBest = isOn));
    refreshers.push(() => (box.checked = hold.isBest));
  }
}

function showFacts(pairs) {
  const table = document.getElementById("readout");
  const facts = pairs.map(([model, cell]) => new Map(factsOf(model, cell)));
  const names = [...new Set(facts.flatMap((own) => [...own.keys()]))];
  table.replaceChildren();
  const head = add(table, "tr");
  names.forEach((name) => add(head, "th", {}, name));
  for (const own of facts) {
    const row = add(table, "tr");
    names.forEach((name) => add(row, "td", {}, own.get(name) ?? ""));
  }
}

function holdAt(model, cell) {
  model.axes.forEach((axis) => (axis.hold.value = axis.values[placeOf(axis, cell)]));
}

function refresh() {
  const shown = models.filter((model) => model.isShown);
  const current = shown.map((model) => [model, selectCell(model)]).filter(([, cell]) => cell !== undefined);
  current.forEach(([model, cell]) => holdAt(model, cell));
  refreshers.forEach((own) => own());
  showFacts(current);
  document.getElementById("bars").hidden = !current.length;
  drawTradeoff(current);
  drawPicture(current);
  if (current.length) drawBars(current);
}

const general = add(form, "fieldset");
if (sweeps.length) {
  const nameOf = (key) => [...new Set(models.filter((model) => model.sweeps.includes(key)).map((model) => axisOf(model, key).name))].join("; ");
  menu(general, "run along", "along", sweeps.map(nameOf), (place) => (chosen.along = sweeps[place]));
  checkbox(general, "log scale", "log", false, (isOn) => (chosen.isLog = isOn));
}
problemHolds.forEach((hold) => addHold(general, hold, false));
for (const model of models) {
  const own = models.length > 1 ? add(form, "fieldset") : general;
  if (models.length > 1) checkbox(add(own, "legend"), model.name, "model", true, (isOn) => (model.isShown = isOn));
  model.axes.filter((axis) => !axis.isProblem).forEach((axis) => addHold(own, axis.hold, true));
}
document.getElementById("explorer").hidden = false;
refresh();
document.getElementById("tradeoff").on?.("plotly_click", ({ points: [{ customdata }] }) => {
  const [model, cell] = [models[customdata[0]], customdata[1]];
  holdAt(model, cell);
  axisOf(model, chosen.along).hold.isBest = false;
  refresh();
});
