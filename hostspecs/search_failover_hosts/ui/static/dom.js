// Builds the page from nodes, never from markup, so that foreign text is only ever text.

export const byId = (id) => document.getElementById(id)

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0)

/** `h('p.hint', {title, onclick, style: {width}}, ...children)`. Absent values are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split('.')
  const node = document.createElement(tag)
  node.classList.add(...classes.filter(Boolean))
  node.handlers = {}
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node[name] = node.handlers[name] = value
    else if (name === 'style') Object.assign(node.style, value)
    else if (value !== undefined && value !== null) node.setAttribute(name, value)
  }
  node.append(...present(children))
  return node
}

/** Updates a container's nodes in place, so that a click, a drag or typing under way is not disturbed. */
export function redraw(container, ...children) {
  const keyed = new Map([...container.children].map((node) => [node.id, node]))
  const others = [...container.childNodes].filter((node) => !node.id)
  const wanted = [...h('div', {}, children).childNodes].map((fresh) => {
    const old = fresh.id ? keyed.get(fresh.id) : others.shift()
    return old?.nodeName === fresh.nodeName ? update(old, fresh) : fresh
  })
  for (const node of [...container.childNodes]) if (!wanted.includes(node)) node.remove()
  for (const [index, node] of wanted.entries()) {
    if (container.childNodes[index] !== node) container.insertBefore(node, container.childNodes[index] ?? null)
  }
}

function update(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data
    return old
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name)
    // Whether a fold is open is the user's choice.
    if (name === 'open' || old.getAttribute(name) === value) continue
    if (name === 'style') old.style.cssText = fresh.style.cssText
    else if (value === null) old.removeAttribute(name)
    else old.setAttribute(name, value)
  }
  for (const name of Object.keys({ ...old.handlers, ...fresh.handlers })) old[name] = fresh[name]
  old.handlers = fresh.handlers
  redraw(old, [...fresh.childNodes])
  return old
}

/** Returns a function that puts the focus back where it now is or, if that is gone, on what held it. */
export function rememberFocus() {
  const ids = []
  for (let node = document.activeElement; node; node = node.parentElement) if (node.id) ids.push(node.id)
  return () => {
    for (const id of ids) if (document.activeElement === document.body) byId(id)?.focus({ preventScroll: true })
  }
}

const ICONS = {
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  edit: 'M4 20l1-4L16 5l3 3L8 19zM14 7l3 3',
  delete: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  up: 'M6 15l6-6 6 6',
  down: 'M6 9l6 6 6-6',
  good: 'M5 13l4 4L19 7',
  warn: 'M12 6v8M12 18v.01',
  bad: 'M7 7l10 10M17 7L7 17',
}

export function icon(name) {
  const [svg, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag))
  svg.setAttribute('viewBox', '0 0 24 24')
  svg.setAttribute('aria-hidden', true)
  path.setAttribute('d', ICONS[name])
  svg.append(path)
  return svg
}

export const button = (kind, attributes, ...children) =>
  h(`button.${kind}`, { type: 'button', ...attributes }, children)

export const iconButton = (name, label, attributes) =>
  button('icon', { 'aria-label': label, title: label, ...attributes }, icon(name))

export const toggle = (on, attributes) => button('switch', { role: 'switch', 'aria-checked': on, ...attributes })

/** One button for each of `choices`, an object of values and their words. */
export const tabs = (group, choices, chosen, choose) =>
  Object.entries(choices).map(([value, words]) =>
    button('', { id: `${group}-${value}`, 'aria-pressed': value === chosen, onclick: () => choose(value) }, words),
  )

/** A link if `url` is a web address, else just its text. */
export const link = (url, text) =>
  /^https?:\/\//i.test(url) ? h('a', { href: url, target: '_blank', rel: 'noreferrer' }, text) : text
