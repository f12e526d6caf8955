// Builds elements. The worker joins the scripts into one module, in the order that DashboardPage.java gives.

const byId = id => document.getElementById(id);

/** An element with a text. This is how strangers' text reaches the page. */
function text(tag, className, content) {
  const node = box(tag, className);
  node.textContent = content;
  return node;
}

/** An element that holds other elements. A child that is false or empty is left out. */
function box(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) if (child) node.appendChild(child);
  return node;
}

function setText(node, content) {
  if (node.textContent !== content) node.textContent = content;
}

const builtFrom = new WeakMap();

/** Shows one child for each row. A row that is as it was keeps its element, and so any selected text. */
function fill(parent, rows, build) {
  const stale = new Set(parent.children);
  const nodes = rows.map(row => {
    const json = JSON.stringify(row);
    const node = [...stale].find(child => builtFrom.get(child) === json) ?? build(row);
    builtFrom.set(node, json);
    stale.delete(node);
    return node;
  });
  stale.forEach(node => node.remove());
  nodes.forEach((node, i) => node === parent.children[i] || parent.insertBefore(node, parent.children[i] ?? null));
}
