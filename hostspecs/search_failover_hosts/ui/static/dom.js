// Builds the page from nodes, never from markup, so that foreign text is only ever text.

export const byId = (id) => document.getElementById(id)

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0)

/** `h('p.hint', {title, onclick, style: {width}}, ...children)`. Absent values are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split('.')
  const node = document.createElement(tag)
  node.classList.add(...classes.filter(Boolean))
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value)
    else if (name === 'style') Object.assign(node.style, value)
    else if (value !== undefined && value !== null) node.setAttribute(name, value)
  }
  node.append(...present(children))
  return node
}

/** Replaces a container's content if it differs, keeping the keyboard's place. */
export function redraw(container, ...children) {
  const fresh = h('div', {}, children).childNodes
  const old = container.childNodes
  if (fresh.length === old.length && [...fresh].every((node, index) => node.isEqualNode(old[index]))) return
  const focused = container.contains(document.activeElement) && document.activeElement.id
  container.replaceChildren(...fresh)
  if (focused) byId(focused)?.focus()
}

const ICONS = {
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  edit: 'M4 20l1-4L16 5l3 3L8 19zM14 7l3 3',
  delete: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  up: 'M6 15l6-6 6 6',
  down: 'M6 9l6 6 6-6',
}

export function iconButton(icon, label, attributes) {
  const [svg, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag))
  svg.setAttribute('viewBox', '0 0 24 24')
  svg.setAttribute('aria-hidden', true)
  path.setAttribute('d', ICONS[icon])
  svg.append(path)
  return h('button.icon', { type: 'button', 'aria-label': label, title: label, ...attributes }, svg)
}

export const toggle = (on, attributes) =>
  h('button.switch', { type: 'button', role: 'switch', 'aria-checked': on, ...attributes })

/** A link if `url` is a web address, else just its text. */
export const link = (url, text) =>
  /^https?:\/\//i.test(url) ? h('a', { href: url, target: '_blank', rel: 'noreferrer' }, text) : text

/** A handler that does nothing while its last run is under way. `disabled` would drop the focus. */
export function oneAtATime(button, work) {
  return async (event) => {
    event?.preventDefault()
    if (button.ariaBusy) return
    button.ariaBusy = button.ariaDisabled = 'true'
    try {
      await work()
    } finally {
      button.ariaBusy = button.ariaDisabled = null
    }
  }
}

/** Shows, or with no text clears, the problem beside the field with this id. */
export function showProblem(id, text = '') {
  byId(`${id}-problem`).textContent = text
  byId(id)?.setAttribute('aria-invalid', Boolean(text))
}

let toastTimer

export function toast(text) {
  byId('toast').textContent = text
  clearTimeout(toastTimer)
  toastTimer = setTimeout(() => byId('toast').replaceChildren(), 6000)
}
