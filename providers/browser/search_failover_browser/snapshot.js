// The frame as it is shown, as HTML: shadow roots opened, slots filled and hidden parts marked.
({mostChars, mostElements, frames}) => {
  const DEEPEST = 300
  const LEFT_OUT = new Set(["style", "noscript", "template", "path"])
  const VOID = new Set("area base br col embed frame hr img input link meta source track wbr".split(" "))
  const INLINE = /^(span|a|label|button|small|b|i|em|strong|time)$|-/
  const {shadowOf} = window[Symbol.for("search-failover")]
  const isInner = window !== top
  let html = ""
  let elements = 0
  let scripts = 0
  let cut = false

  // A form's fields stand in for its properties of the same names.
  const own = (node, property) => Reflect.get(Element.prototype, property, node)
  const escaped = text => text.replace(/[&<"]/g, sign => `&#${sign.charCodeAt(0)};`)

  const attributes = element => {
    let written = ""
    for (let {name, value} of own(element, "attributes")) {
      if (!/^[\w:-]+$/.test(name) || name === "srcdoc" || value.startsWith("data:")) continue
      // An inner frame's links will be read against the outer page's address.
      if (isInner && /^(href|src)$/.test(name) && typeof element[name] === "string") value = element[name]
      written += ` ${name}="${escaped(value.slice(0, 10_000))}"`
    }
    return written
  }

  // A script's start is enough to tell a wall by. Formulas and facts about the page are kept whole.
  const script = element => {
    const whole = /math|ld\+json/.test(element.type)
    if (!whole && (element.type.includes("json") || ++scripts > 40)) return ""
    const text = element.text.slice(0, whole ? 100_000 : 500).replace(/<(?=\/script|!--)/gi, "\\u003c")
    return `<script${attributes(element)}>${text}</script>`
  }

  const nameFor = (element, tag) => {
    // A button with several pieces of text is the heading of something folded, and no mere control.
    const pieces = tag === "button" ? [...element.children].filter(part => part.textContent.trim()) : []
    if (pieces.length > 1 || tag === "frameset" || (isInner && tag === "body")) return "div"
    return tag === "frame" ? "iframe" : tag
  }

  const childrenOf = element => {
    const given = element.localName === "slot" ? element.assignedNodes?.() : null
    return given?.length ? given : own(shadowOf(element) ?? element, "childNodes")
  }

  const writeAll = (nodes, depth, unseen) => {
    for (const node of nodes) {
      if ((cut ||= html.length > mostChars || elements > mostElements)) return
      const kind = own(node, "nodeType")
      if (kind === Node.TEXT_NODE) html += escaped(node.data.slice(0, mostChars))
      else if (kind === Node.ELEMENT_NODE) write(node, depth, unseen)
    }
  }

  const write = (element, depth, unseen) => {
    const tag = own(element, "localName")
    elements += 1
    if (LEFT_OUT.has(tag)) return
    if (tag === "script") return void (html += element.text === undefined ? "" : script(element))
    if (depth > DEEPEST) return void (html += escaped(element.textContent.slice(0, mostChars)))
    if (tag === "slot") return writeAll(childrenOf(element), depth + 1, unseen)
    const style = unseen || tag === "head" ? null : getComputedStyle(element)
    const hidden = style && (style.display === "none" || style.visibility === "hidden")
    const frame = style && !hidden ? frames.indexOf(element) : -1
    if (frame >= 0) return void (html += `<!--frame ${frame}-->`)
    // Text in boxes of its own would otherwise run together.
    const boxed = style && INLINE.test(tag) && /^(block|flex|grid|table)/.test(style.display)
    const gap = boxed && !style.whiteSpace.startsWith("pre") ? " " : ""
    const name = nameFor(element, tag)
    // A parser drops the first line break of a `pre`.
    html += `${gap}<${name}${attributes(element)}${hidden ? " hidden" : ""}>${tag === "pre" ? "\n" : ""}`
    if (name !== "iframe") writeAll(childrenOf(element), depth + 1, !style || hidden)
    if (!VOID.has(name)) html += `</${name}>${gap}`
  }

  writeAll([isInner ? document.body : document.documentElement].filter(Boolean), 0, false)
  return {html: html.slice(0, mostChars), cut: cut || html.length > mostChars}
}
