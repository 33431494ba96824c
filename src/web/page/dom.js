// Building elements. Text only ever becomes a text node, so no name or reason can be markup.

const SVG_TAGS = new Set(['svg', 'path', 'line']);

// h('a.job', {href}, 'text', ...). Children may be nested in arrays; null and false are skipped.
// `style` is set through the object model, which the content security policy allows.
export function h(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split('.');
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);

  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (name === 'style') element.style.cssText = value;
    else if (name.startsWith('on')) element[name] = value;
    else element.setAttribute(name, value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

// Gives `parent` these children, and changes only what differs. So the focus, a selection and the
// scroll position outlast a refresh. Elements with a `data-key` are matched by that.
export function render(parent, ...children) {
  patchChildren(parent, present(children).map(c => (c instanceof Node ? c : new Text(c))));
}

function present(children) {
  return children.flat(Infinity).filter(child => child != null && child !== false);
}

function keyOf(node) {
  return node.dataset?.key;
}

function patchChildren(parent, wanted) {
  const keys = new Set(wanted.map(keyOf));
  const kept = new Map();

  for (const old of [...parent.childNodes]) {
    if (keyOf(old) === undefined) continue;
    if (keys.has(keyOf(old))) kept.set(keyOf(old), old);
    else old.remove();
  }

  let next = parent.firstChild;
  for (const node of wanted) {
    const old = keyOf(node) !== undefined ? kept.get(keyOf(node))
      : next?.nodeName === node.nodeName && keyOf(next) === undefined ? next : null;

    if (old) patch(old, node);
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? node, next);
  }
  while (next) {
    const spare = next;
    next = next.nextSibling;
    spare.remove();
  }
}

function patch(old, node) {
  if (node instanceof Text) {
    if (old.data !== node.data) old.data = node.data;
    return;
  }
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const {name, value} of node.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === 'style') old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of ['onclick', 'onkeydown', 'onpointermove', 'onpointerleave']) old[name] = node[name];
  patchChildren(old, [...node.childNodes]);
}
