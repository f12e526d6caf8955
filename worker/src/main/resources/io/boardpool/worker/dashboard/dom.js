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

function link(className, href, ...children) {
  const node = box('a', className, ...children);
  node.href = href;
  return node;
}

function button(className, label, action) {
  const node = text('button', className, label);
  node.type = 'button';
  onPress(node, action);
  return node;
}

/** The second half of a double click is ignored, since it may land on a button that the first half has brought up. */
function onPress(node, action) {
  node.addEventListener('click', event => event.detail > 1 || node.ariaDisabled === 'true' || action(node));
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
function setUsable(node, usable) {
  node.ariaDisabled = String(!usable);
}

const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** What draws nothing, passes for a space or reorders a line, and combining marks beyond the third on one letter. */
const UNSEEN = /((?:(?![ \n\t])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC]|(?<=\p{M}{3})\p{M})+)/u;

/** As text(), with the code of each unseen character in its place. */
function revealed(tag, className, content) {
  const node = box(tag, className);
  const code = character => `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  content.split(UNSEEN).forEach((part, i) => node.append(i % 2 ? text('mark', '', [...part].map(code).join(' ')) : part));
  return node;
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
